#!/usr/bin/env bash
# Trains on this machine's devices, and exports the best checkpoint to WORKDIR/model.
# usage: launch/local.sh CONFIG WORKDIR --train=F --dev=F --dictionary=F [FLAG...]
set -euo pipefail
config=${1:?give a flagfile from launch/configs} workdir=${2:?give a workdir}
shift 2
dge train --flagfile="$config" --workdir="$workdir" "$@"
dge export --model="$workdir" --output="$workdir/model"
