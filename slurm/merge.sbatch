#!/bin/bash
# Merges what a job array left in a folder. If runs are missing, it names them and fails.
#
#   sbatch --dependency=afterany:ARRAY_JOB_ID slurm/merge.sbatch DIR
#
# It runs $ORRERY, or else orrery from PATH or ./build. See docs/cluster.md.
#SBATCH --job-name=orrery-merge
#SBATCH --kill-on-invalid-dep=yes

set -u
: "${SLURM_JOB_ID:?submit this script with sbatch}" "${1:?name an output folder}"
PATH=$PATH:$PWD/build

exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" -K1 ${SLURM_CPUS_PER_TASK:+-c "$SLURM_CPUS_PER_TASK"} \
    "${ORRERY:-orrery}" merge "$@"
