#!/bin/bash
# Runs a job over the allocation. Before the wall time ends it checkpoints, requeues itself, and
# later resumes. As a job array, each task runs one shard, and merge.sbatch follows.
#
#   sbatch --nodes=4 --ntasks-per-node=1 --cpus-per-task=32 --time=4:00:00 \
#       slurm/sweep.sbatch jobs/sir.yaml [OPTIONS OF orrery sweep]
#
# It runs $ORRERY, or else orrery from PATH or ./build. See docs/reference/slurm.md.
#SBATCH --job-name=orrery
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

set -u
: "${SLURM_JOB_ID:?submit this script with sbatch}" "${1:?name a job file}"
PATH=$PATH:$PWD/build
job=$SLURM_JOB_ID
options=()

# Inherited from the user's shell, these would filter or reshape what squeue and scontrol say.
unset "${!SQUEUE_@}" "${!SCONTROL_@}" SLURM_CLUSTERS

# Prints squeue's fields for this job, with times in seconds.
job_field() {
    SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format="$1"
}

# A job that was submitted from an array's task inherits its variables, so Slurm is asked.
if [ -n "${SLURM_ARRAY_TASK_ID:-}" ] && [ "$(job_field %K)" != N/A ]; then
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID # the bare number may mean the whole array
    shards=${ORRERY_SHARDS:-$SLURM_ARRAY_TASK_COUNT}
    if [ "$SLURM_ARRAY_TASK_MAX" -ge "$shards" ]; then
        echo "number the array from 0 with no gaps, or set ORRERY_SHARDS to its whole size" >&2
        exit 2
    fi
    options+=(--shard "$SLURM_ARRAY_TASK_ID/$shards")
    # For a job that is partly done, whatever submits it lists where each shard starts.
    read -ra shard_starts <<<"${ORRERY_SHARD_STARTS:-}"
    if [ "${#shard_starts[@]}" -gt 0 ]; then
        first=${shard_starts[SLURM_ARRAY_TASK_ID]} next=${shard_starts[SLURM_ARRAY_TASK_ID + 1]}
        options+=(--shard-runs "$first:$next")
    fi
fi

# Slurm's warning can come late or be switched off, so the program watches the time too.
end=$(job_field %e)
if [[ $end =~ ^[0-9]+$ ]]; then
    left=$((end - $(date +%s)))
    limit=$((left > 240 ? left - 120 : left / 2))
    options+=(--time-limit "$((limit > 1 ? limit : 1))")
fi

# Each MPI needs its own plug-in. Where Slurm lacks that one, the site's default is the best guess.
if [ -z "${SLURM_MPI_TYPE:-}" ]; then
    plugin=$("${ORRERY:-orrery}" --srun-plugin) || exit
    srun --mpi=list 2>&1 | grep -qw "$plugin" && export SLURM_MPI_TYPE=$plugin
fi

# Without -K1 the survivors of a dead rank hang. srun does not inherit --cpus-per-task.
launcher=(srun -K1 ${SLURM_CPUS_PER_TASK:+-c "$SLURM_CPUS_PER_TASK"})
if [ "${ORRERY_STUDY:-}" = 1 ]; then # It launches each of its rounds itself.
    "${ORRERY:-orrery}" study --launcher "${launcher[*]}" "${options[@]}" "$@" &
else
    "${launcher[@]}" "${ORRERY:-orrery}" sweep "${options[@]}" "$@" &
fi
step=$!

# A trapped signal ends a wait early. The ranks get their own SIGTERM, and need time to act on it.
warned='' interrupted=yes
trap 'warned=yes interrupted=yes; kill -USR1 "$step"' USR1
trap 'interrupted=yes' TERM
while [ -n "$interrupted" ]; do
    interrupted=''
    wait "$step"
    status=$?
done

# The warning kills a program that is still starting, and so has lost nothing.
[ -n "$warned" ] && [ "$status" -gt 128 ] && status=75
[ "$status" = 75 ] || exit "$status"

# A step that -K1 ended holds its PMIx socket for two more seconds. A restart on the same node would
# find that in its way.
sleep 4

state=$(job_field %T)
if [ "${SLURM_RESTART_COUNT:-0}" -ge "${ORRERY_MAX_REQUEUES:-100}" ]; then
    echo "not requeueing again (ORRERY_MAX_REQUEUES); submit the job again to resume" >&2
elif [ -z "$state" ]; then
    echo "squeue does not say if job $job was cancelled; submit it again to resume" >&2
elif [ "$state" = RUNNING ]; then # not cancelled or pre-empted
    echo "requeueing job $job" >&2
    scontrol requeue "$job"
fi
exit 75
