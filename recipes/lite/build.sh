#!/usr/bin/env bash
# Rebuilds the bundled lite, with the bundled default's dictionary. The same command resumes it.
# usage: recipes/lite/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}

[ -f "$work/train.jsonl" ] || python -m recipes.default.pairs "$work"
dge train --flagfile=launch/configs/lite.cfg --train="$work/train.jsonl" --dev="$work/dev.jsonl" \
  --dictionary=dge_jax/bundled/default/dictionary --workdir="$work/lite-run"
python -m recipes.default.prefer "$work/lite-run" "$work/train.jsonl" "$work/lite-preferred" dge_jax/bundled/lite \
  --rounds='[123]' --learning-rate=1.2e-3
