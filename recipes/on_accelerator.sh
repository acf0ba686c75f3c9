#!/usr/bin/env bash
# Trains larger recipes than the bundled models', into WORK/models. It wants a GPU. The same command resumes it.
# usage: DGE_DATA=data recipes/on_accelerator.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}
here=$(dirname "$0")

"$here/default/data.sh" "$work"
[ -f "$work/sources.txt" ] || python -m recipes.default.sources "$work/sources.txt"
python -m recipes.verifier.train teacher "$work/teacher-run" "$work/teacher"

generator() {
  dge train --flagfile="launch/configs/$1.cfg" --train="$work/train.jsonl" --train="$work/public.jsonl" \
    --dev="$work/dev.jsonl" --dictionary="$work/dictionary.tsv" --workdir="$work/$1/supervised"
  python -m recipes.default.reinforce "$work/$1/supervised" "$work/teacher" "$work/sources.txt" \
    "$work/train.jsonl" "$work/$1" --rounds="$2"
  dge export --model="$work/$1/model" --output="$work/models/$1" --half
}
generator rewriter_base 300
generator rewriter_small 160

for name in distilled-base distilled-xsmall; do
  python -m recipes.verifier.train $name "$work/$name" "$work/models/$name" --samples="$work/rewriter_base/samples"
done

python -m recipes.pid_default.data --output="$work/identifier"
pid train --preset=entailment --no-copy-features --generated=0 --adapter-rank=16 \
  --steps=1230 --batch-size=128 --learning-rate=3e-3 \
  --train="$work/identifier/train.jsonl" --dev="$work/identifier/dev.jsonl" --workdir="$work/models/identifier"
