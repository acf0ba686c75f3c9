#!/usr/bin/env bash
# Checks a new machine: trains, kills, resumes, decodes, compares with the CPU and prints throughput.
# It needs no network and no installed package. PYTHON names the interpreter; FOLDER keeps the files.
# usage: launch/smoke.sh [FOLDER]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export PYTHONPATH=$root${PYTHONPATH:+:$PYTHONPATH}
# Leaves a GPU's memory to whatever else runs on it.
export XLA_PYTHON_CLIENT_PREALLOCATE=false
exec "${PYTHON:-python3}" -u "$root/launch/smoke.py" "$@"
