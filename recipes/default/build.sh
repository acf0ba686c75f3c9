#!/usr/bin/env bash
# Rebuilds the bundled default and lite, and their verifiers. It wants a GPU. The same command resumes it.
# usage: DGE_DATA=data recipes/default/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}
data=${DGE_DATA:?set it to the folder of public data}

[ -f "$work/train.jsonl" ] || python -m recipes.default.pairs "$work"
[ -f "$work/public.jsonl" ] || python -m recipes.default.public "$work/public.jsonl"
[ -f "$work/sources.txt" ] || python -m recipes.default.sources "$work/sources.txt"
[ -f "$work/dictionary.tsv" ] || dge dictionary mine --train="$work/written.jsonl" \
  --wordnet="$data/lexicons/wordnet-3.0.tar.xz" --text="$data/corpus/enwiki-AC.wikiextractor.txt.xz" --min-count=5 \
  --evidence="$data/ppdb/ppdb-xxl-lexical-equivalence.tsv" --output="$work/dictionary.tsv"
python -m recipes.verifier.train teacher "$work/teacher-run" "$work/teacher"

generator() {
  dge train --flagfile="launch/configs/$1.cfg" --train="$work/train.jsonl" --train="$work/public.jsonl" \
    --dev="$work/dev.jsonl" --dictionary="$work/dictionary.tsv" --workdir="$work/$1/supervised"
  python -m recipes.default.reinforce "$work/$1/supervised" "$work/teacher" "$work/sources.txt" \
    "$work/train.jsonl" "$work/$1" --rounds="$2"
  dge export --model="$work/$1/model" --output="dge_jax/bundled/$1" --half
}
generator default 300
generator lite 160

for name in verifier verifier-lite; do
  python -m recipes.verifier.train $name "$work/$name" pid/bundled/$name --samples="$work/default/samples"
done
