#!/usr/bin/env bash
# Rebuilds pid's bundled default, on top of its bundled fast. The same command resumes it.
# usage: DGE_DATA=data recipes/pid_default/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}

python -m recipes.pid_default.data --output="$work"
python -m recipes.pid_default.messages "$work"
tune() { pid train --no-copy-features --generated=0 --dtype=bfloat16 "$@"; }
[ -d "$work/first" ] || tune --preset=entailment --adapter-rank=16 --steps=1230 --batch-size=128 --learning-rate=3e-3 \
  --train="$work/train.jsonl" --dev="$work/dev.jsonl" --workdir="$work/first"
tune --init="$work/first" --steps=480 --batch-size=64 --learning-rate=1.5e-3 \
  --train="$work/messages-train.jsonl" --dev="$work/messages-dev.jsonl" --workdir=pid/bundled/default
