#!/usr/bin/env bash
# Rebuilds the bundled default. The same command resumes it.
# usage: DGE_DATA=data recipes/default/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}

"$(dirname "$0")/data.sh" "$work"
dge train --flagfile=launch/configs/default.cfg --train="$work/train.jsonl" --train="$work/public.jsonl" \
  --dev="$work/dev.jsonl" --dictionary="$work/dictionary.tsv" --workdir="$work/run"
python -m recipes.default.prefer "$work/run" "$work/train.jsonl" "$work/first-run" "$work/first" --rounds='[12]'
python -m recipes.default.prefer "$work/first" "$work/train.jsonl" "$work/second-run" "$work/second" \
  --rounds=3 --learning-rate=5e-4
python -m recipes.default.utterances "$work"
dge train --init="$work/second" --train="$work/utterances.jsonl" --dev="$work/dev.jsonl" --workdir="$work/third-run" \
  --steps=1030 --batch-size=32 --learning-rate=1.2e-3 --warmup-steps=30 --eval-every=1030 --checkpoint-every=100
dge export --model="$work/third-run" --output="$work/third" --half
python -m recipes.default.prefer "$work/third" "$work/utterances.jsonl" "$work/fourth-run" dge_jax/bundled/default \
  --rounds='[34]' --learning-rate=5e-4
