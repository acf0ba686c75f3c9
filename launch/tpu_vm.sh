#!/usr/bin/env bash
# Runs `dge train` or `dge decode` on every worker of a TPU VM slice.
# The checkout (DGE_CHECKOUT, by default ~/dge-jax) must be set up on each worker as BUILD.md says.
# usage: launch/tpu_vm.sh NAME ZONE train --flagfile=F --workdir=gs://BUCKET/RUN [FLAG...]
set -euo pipefail
name=${1:?give the name of the TPU} zone=${2:?give its zone}
: "${3:?give a job: train or decode}"
shift 2
# Quoted, since a shell on the worker reads the command a second time.
command=$(printf 'cd %q && .venv/bin/dge' "${DGE_CHECKOUT:-dge-jax}"; printf ' %q' "$@" --hosts=auto)
exec gcloud compute tpus tpu-vm ssh "$name" --zone="$zone" --worker=all --command="$command"
