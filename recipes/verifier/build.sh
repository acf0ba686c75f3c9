#!/usr/bin/env bash
# Rebuilds the bundled verifier, stage by stage. The same command resumes it.
# usage: recipes/verifier/build.sh WORK
set -euo pipefail
work=${1:?name a folder to work in}

python -m recipes.verifier.train first "$work/first-run" "$work/first"
python -m recipes.verifier.train second "$work/second-run" "$work/second" --init="$work/first"
python -m recipes.verifier.train third "$work/third-run" "$work/third" --init="$work/second"
python -m recipes.verifier.train fourth "$work/fourth-run" "$work/fourth" --init="$work/third"
python -m recipes.verifier.train fifth "$work/fifth-run" pid/bundled/verifier --init="$work/fourth"
