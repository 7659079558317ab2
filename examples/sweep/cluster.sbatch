#!/usr/bin/env bash
# One bed on two nodes of four GPUs, with a rank for each card. Before its time runs out, the job
# writes a checkpoint and requeues itself. It needs a build with MPI.
#
#   sbatch cluster.sbatch silo.toml
#
#SBATCH --job-name=coulee
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=TERM@300
set -u
scene=${1:?usage: sbatch $0 SCENE}

srun --mpi=pmix coulee run "$scene" --backend "${BACKEND:-gpu}" --resume \
    --set output.checkpoint_every="${CHECKPOINT_EVERY:-0.25}"
status=$?
if ((status == 130)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
