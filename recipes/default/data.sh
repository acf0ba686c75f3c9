#!/usr/bin/env bash
# Writes the default generator's pairs and dictionary, unless they are there.
# usage: DGE_DATA=data recipes/default/data.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}
data=${DGE_DATA:?set it to the folder of public data}

[ -f "$work/train.jsonl" ] || python -m recipes.default.pairs "$work"
[ -f "$work/public.jsonl" ] || python -m recipes.default.public "$work/public.jsonl"
[ -f "$work/dictionary.tsv" ] || dge dictionary mine --train="$work/written.jsonl" \
  --wordnet="$data/lexicons/wordnet-3.0.tar.xz" --text="$data/corpus/enwiki-AC.wikiextractor.txt.xz" --min-count=5 \
  --evidence="$data/ppdb/ppdb-xxl-lexical-equivalence.tsv" --output="$work/dictionary.tsv"
