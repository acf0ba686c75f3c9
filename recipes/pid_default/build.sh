#!/usr/bin/env bash
# Rebuilds pid's bundled default, on top of its bundled fast.
# usage: DGE_DATA=data recipes/pid_default/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}
data=${DGE_DATA:?set it to the folder of public data}
msrp=$data/msrp/msr_paraphrase_train.txt

python -m recipes.pid_fast.data --output="$work"
pid train --preset=entailment --no-copy-features --steps=2720 --generated=0.08 --text="$work/examples.txt" \
  --train="$msrp" --train="$msrp" --train="$data/paws/train.tsv" --train="$work/quora-tuning.jsonl" \
  --dev="$work/quora-dev.jsonl" --workdir=pid/bundled/default
