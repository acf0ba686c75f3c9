#!/usr/bin/env bash
# Builds the two dictionaries that the docs use: OUTPUT/ppdb-meteor and OUTPUT/default, the bundled one.
# usage: DGE_DATA=data DGE_METEOR_TABLE=paraphrase-en.gz recipes/fast/dictionary.sh OUTPUT
set -euo pipefail
output=${1:?name the folder for the dictionaries}
data=${DGE_DATA:?set it to the folder of public data}
meteor=${DGE_METEOR_TABLE:?set it to the paraphrase table of Meteor 1.5}
mkdir -p "$output"

dge dictionary build "$data/ppdb/ppdb-l-lexical-equivalence.tsv" --pivoted "$meteor" --clean \
  --output "$output/ppdb-meteor"
dge dictionary mine --train "$data/quora/clean/train.jsonl.gz" --wordnet system --text "$data/corpus" \
  --evidence "$output/ppdb-meteor" --evidence "$data/ppdb/ppdb-xxl-lexical-equivalence.tsv" \
  --labels "$(dirname "$0")/model-labelled.tsv" --output "$output/default.tsv"
dge dictionary build "$output/default.tsv" --output "$output/default"
