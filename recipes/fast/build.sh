#!/usr/bin/env bash
# Rebuilds dge's bundled fast. The same command resumes it.
# usage: DGE_DATA=data DGE_METEOR_TABLE=paraphrase-en.gz recipes/fast/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}
data=${DGE_DATA:?set it to the folder of public data}
quora=$data/quora/clean

[ -d "$work/default" ] || "$(dirname "$0")/dictionary.sh" "$work"
dge train --flagfile=launch/configs/quora_editor.cfg --dictionary="$work/default" --workdir="$work/editor" \
  --train="$quora/train.jsonl.gz" --dev="$quora/dev.jsonl" \
  --text="$data/corpus/enwiki-AA.wikiextractor.txt.xz" --text="$data/corpus/enwiki-AB.wikiextractor.txt.xz" \
  --text="$data/corpus/news-lm1b-heldout.txt.xz"
python - "$quora/train.jsonl.gz" >"$work/questions.txt" <<'PYTHON'
import sys
from paracore.readers import read_pairs
print(*dict.fromkeys(text for pair in read_pairs(sys.argv[1]) for text in (pair.a, pair.b)), sep="\n")
PYTHON
dge export --model="$work/editor" --output=dge_jax/bundled/fast --half \
  --fluency-text="$data/corpus" --fluency-text="$work/questions.txt"
