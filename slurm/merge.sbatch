#!/bin/bash
# Merges what a job array left in a folder. If runs are missing, it names them and fails.
#
#   sbatch --dependency=afterany:ARRAY_JOB_ID slurm/merge.sbatch DIR
#
# It runs $ORRERY, or else orrery from PATH or ./build. See docs/reference/slurm.md.
#SBATCH --job-name=orrery-merge
#SBATCH --kill-on-invalid-dep=yes

set -u
: "${SLURM_JOB_ID:?submit this script with sbatch}" "${1:?name an output folder}"
PATH=$PATH:$PWD/build

# Each MPI needs its own plug-in. Where Slurm lacks that one, the site's default is the best guess.
if [ -z "${SLURM_MPI_TYPE:-}" ]; then
    plugin=$("${ORRERY:-orrery}" --srun-plugin) || exit
    srun --mpi=list 2>&1 | grep -qw "$plugin" && export SLURM_MPI_TYPE=$plugin
fi

exec srun -K1 ${SLURM_CPUS_PER_TASK:+-c "$SLURM_CPUS_PER_TASK"} "${ORRERY:-orrery}" merge "$@"
