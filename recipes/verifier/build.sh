#!/usr/bin/env bash
# Rebuilds the bundled verifier, in one stage for each round of labels. The same command resumes it.
# usage: recipes/verifier/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}

python -m recipes.verifier.train first "$work/first-run" "$work/first"
python -m recipes.verifier.train second "$work/second-run" pid/bundled/verifier --init="$work/first"
