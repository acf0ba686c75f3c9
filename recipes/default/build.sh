#!/usr/bin/env bash
# Rebuilds the bundled default. The same command resumes it.
# usage: DGE_DATA=data recipes/default/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}

"$(dirname "$0")/data.sh" "$work"
dge train --flagfile=launch/configs/default.cfg --train="$work/train.jsonl" --train="$work/public.jsonl" \
  --dev="$work/dev.jsonl" --dictionary="$work/dictionary.tsv" --workdir="$work/run"
dge export --model="$work/run" --output=dge_jax/bundled/default --half
