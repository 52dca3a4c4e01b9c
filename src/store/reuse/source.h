/* A ReuseSource is one earlier experiment's stored work, with the runs in it that a new experiment
 * would repeat. */
#ifndef ORRERY_STORE_REUSE_SOURCE_H
#define ORRERY_STORE_REUSE_SOURCE_H

#include "job/run_key.h"
#include "store/reuse/failure_text.h"
#include "store/reuse/old_runs.h"

#define UNCOUNTED UINT64_MAX

typedef struct RunMatch {
    uint64_t position; /* of the old run */
    uint64_t run;      /* of the new experiment */
} RunMatch;

/* A zeroed ReuseSource may be freed. */
typedef struct ReuseSource {
    Experiment *experiment;
    RunKeys keys;
    OldRuns *runs; /* NULL if none could match */
    FailureRewriter failures;
    ARRAY(RunMatch) matches; /* by position */
    const char *obstacle;    /* why there are none, as a clause about the source; else NULL */
    /* Its runs that could be reused, but are not wanted; UNCOUNTED if they were not looked at. */
    uint64_t unmatched;
} ReuseSource;

/* `file` is a canonical log, or the marker of the unfinished folder `parts_folder`, which is NULL
 * otherwise. It finds the matches of the `wanted` runs of the experiment that has the keys
 * `current`. The source must not move; free it after a failure too. Calls HDF5. */
orr_status reuse_source_open(ReuseSource *source, const char *file, const char *parts_folder,
                             RunKeys *current, RunRange wanted, Error *error);
void reuse_source_free(ReuseSource *source);

#endif
