#!/usr/bin/env bash
# Rebuilds the bundled default, or with SIZE=lite the same recipe on flan-t5-small. The same command resumes it.
# usage: DGE_DATA=data recipes/default/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}
data=${DGE_DATA:?set it to the folder of public data}
size=${SIZE:-default}

[ -f "$work/train.jsonl" ] || python -m recipes.default.pairs "$work"
[ -f "$work/public.jsonl" ] || python -m recipes.default.public "$work/public.jsonl"
[ -f "$work/dictionary.tsv" ] || dge dictionary mine --train="$work/written.jsonl" \
  --wordnet="$data/lexicons/wordnet-3.0.tar.xz" --text="$data/corpus/enwiki-AC.wikiextractor.txt.xz" --min-count=5 \
  --evidence="$data/ppdb/ppdb-xxl-lexical-equivalence.tsv" --output="$work/dictionary.tsv"
dge train --flagfile="launch/configs/$size.cfg" --train="$work/train.jsonl" --train="$work/public.jsonl" \
  --dev="$work/dev.jsonl" --dictionary="$work/dictionary.tsv" --workdir="$work/$size"
dge export --model="$work/$size" --output="dge_jax/bundled/$size" --half
