#!/usr/bin/env bash
# Rebuilds pid's bundled fast.
# usage: DGE_DATA=data DGE_METEOR_TABLE=paraphrase-en.gz recipes/pid_fast/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}
data=${DGE_DATA:?set it to the folder of public data}
meteor=${DGE_METEOR_TABLE:?set it to the paraphrase table of Meteor 1.5}

python -m recipes.pid_fast.data --output="$work"
[ -d "$work/vectors" ] || pid embed --corpus="$data/corpus" --threads=1 --output="$work/vectors" \
  --lexicon="$data/lexicons/enwiktionary-2015.english-multiword.tsv"
python -m recipes.pid_fast.synonyms --embeddings="$work/vectors" --meteor="$meteor" >"$work/synonyms.tsv"
pid train --preset=fast --embeddings="$work/vectors" --dictionary="$work/synonyms.tsv" \
  --text="$work/news.txt" --text="$work/examples.txt" \
  --train="$data/msrp/msr_paraphrase_train.txt" --weight=11 \
  --train="$data/paws/train.tsv" --weight=1 \
  --train="$work/quora.jsonl" --weight=0.7 --workdir=pid/bundled/fast
