#!/usr/bin/env bash
# Runs `dge train` or `dge decode` with one process for each GPU. A requeued job resumes.
# usage: sbatch --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 launch/slurm.sh train --flagfile=F [FLAG...]
#SBATCH --job-name=dge
#SBATCH --cpus-per-task=4
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
: "${1:?give a job: train or decode}"
exec srun --kill-on-bad-exit=1 dge "$@" --hosts=auto
