#!/usr/bin/env bash
# Rebuilds the bundled default. The same command resumes it.
# usage: DGE_DATA=data recipes/default/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}

"$(dirname "$0")/data.sh" "$work"
dge train --flagfile=launch/configs/default.cfg --train="$work/train.jsonl" --train="$work/public.jsonl" \
  --dev="$work/dev.jsonl" --dictionary="$work/dictionary.tsv" --workdir="$work/run"
python -m recipes.default.prefer "$work/run" "$work/train.jsonl" "$work/first-run" "$work/first" --rounds='[12]'
python -m recipes.default.prefer "$work/first" "$work/train.jsonl" "$work/second-run" dge_jax/bundled/default \
  --rounds=3 --learning-rate=5e-4
