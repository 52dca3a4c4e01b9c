/* Runs an experiment and tells the user how it went. The commands run, sweep and merge all come
 * here. */
#ifndef ORRERY_CLI_EXECUTE_H
#define ORRERY_CLI_EXECUTE_H

#include "cli/command.h"
#include "cluster/attempt.h"

#define DEFAULT_CHECKPOINT_SECONDS 600

/* A zeroed ExecuteOptions has the defaults. */
typedef struct ExecuteOptions {
    const char *folder;
    int64_t threads;
    int backend;  /* a BackendChoice */
    int parallel; /* a ParallelMethod */
    bool force, quiet, merge_only;
    bool has_time_limit, has_checkpoint_every, has_timeout;
    double time_limit, checkpoint_every, timeout;
    const char *partial_from; /* the folder whose finished runs a partial merge takes, or NULL */
    ReusePaths reuse;
    uint32_t shard, shard_count; /* a count of 0 means the whole job */
    bool has_shard_runs;         /* if not, the shard takes an equal share */
    RunRange shard_runs;
    void (*print)(const char *line); /* as in RunOptions */
} ExecuteOptions;

/* Every rank calls this. It joins the MPI job first, unless ranks_call has already done so. */
ExitCode execute_experiment(Invocation *call, const Experiment *experiment,
                            const ExecuteOptions *options);

#endif
