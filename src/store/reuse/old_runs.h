/* The finished runs of an earlier experiment, whether they lie in a canonical log (old_log.c) or in
 * an unfinished folder's parts (old_parts.c). They are read fastest in ascending order. */
#ifndef ORRERY_STORE_REUSE_OLD_RUNS_H
#define ORRERY_STORE_REUSE_OLD_RUNS_H

#include "store/parts/task_record.h"
#include "store/read/canonical.h"

#define NO_OLD_RUN UINT64_MAX

typedef struct OldRun {
    uint64_t position; /* among the stored runs, or NO_OLD_RUN; it rises with `index` */
    uint64_t index;    /* in its experiment */
    Counters counters;
    const Value *results; /* meaningless if it failed */
    const char *failure;  /* NULL if it did not */
} OldRun;

/* Takes some consecutive rows of a log. */
typedef struct RowSink {
    orr_status (*take)(void *context, const LogBlock *block, uint32_t first, uint32_t count,
                       Error *error);
    void *context;
} RowSink;

/* An OldRuns serves one thread. What each function gives lasts until it is called again. */
typedef struct OldRuns OldRuns;
struct OldRuns {
    /* Reads the first run at or after a position. */
    orr_status (*read_run)(OldRuns *runs, uint64_t position, OldRun *run, Error *error);
    /* Reads one partition of that run, but for the counters, results and failure text. Its wheel
     * slots, if it has any, are given as a histogram in the outcome. It passes the log to `rows`
     * unless that is NULL. ORR_DAMAGED may come after some rows have gone. */
    orr_status (*read_task)(OldRuns *runs, const OldRun *run, uint32_t partition,
                            const RowSink *rows, TaskRecord *record, Error *error);
    /* Makes another reader of the same runs, for another thread, which may itself call this. Close
     * it before the original, and after a failure too if it is set. */
    orr_status (*duplicate)(const OldRuns *runs, OldRuns **copy, Error *error);
    void (*close)(OldRuns *runs);
    bool has_slots; /* Orrery 0.1.0 kept only their sums in a canonical log, even with metrics */
};

/* The experiment is the one that made the runs, and must outlive them. If `*runs` is set, close it
 * after a failure too. The first calls HDF5, and so does closing what it opened. */
orr_status old_log_open(const char *path, const Experiment *experiment, OldRuns **runs,
                        Error *error);
orr_status old_parts_open(const char *folder, const Experiment *experiment, OldRuns **runs,
                          Error *error);

#endif
