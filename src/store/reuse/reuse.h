/* Reuse takes from earlier output the runs that an experiment would repeat. They are copied into
 * ordinary parts before any task is handed out, so to the rest of Orrery the sweep is merely being
 * resumed.
 *
 *   job/run_key.c    says when two runs are the same
 *   source.c         pairs the runs of one earlier experiment with those of the new one
 *   old_runs.h       reads the earlier runs, from a canonical log or from parts
 *   run_copier.c     writes them into parts
 *
 * Every function here calls HDF5, and none may run while tasks do. */
#ifndef ORRERY_STORE_REUSE_REUSE_H
#define ORRERY_STORE_REUSE_REUSE_H

#include "store/parts/inventory.h"
#include "store/parts/part_index.h"

/* Each is an output folder, finished or not, or a canonical log. */
typedef struct ReusePaths {
    const char *const *items;
    size_t count;
} ReusePaths;

/* As folder_open, but the folder may grow in place if it is one of the paths; unless it is forced,
 * only if it keeps all its runs. Any other path must hold output of Orrery's. If another
 * experiment's folder is refused, the error says what reusing it would keep, unless `paths` is
 * NULL, as for a command that cannot reuse. */
orr_status reuse_open_folder(Folder *folder, const char *path, const Experiment *experiment,
                             FolderClaim claim, const ReusePaths *paths, Error *error);

/* Counts the runs that a sweep into `folder` would find at the paths. If there are none,
 * `obstacle` says why. */
orr_status reuse_count(const Experiment *experiment, ReusePaths paths, const char *folder,
                       uint64_t *count, Error *obstacle, Error *error);

typedef struct ReuseRequest {
    ReusePaths paths;
    WriterOrigin origin; /* its threads share the copying */
    WarningSink warnings;
    bool (*should_stop)(void *context); /* any of them asks after each run */
    void *context;
    /* That of threads/parallel.h, since the store starts no threads. */
    orr_status (*parallel_for)(uint32_t threads, uint64_t count,
                               orr_status (*body)(void *, uint32_t, uint64_t, Error *),
                               void *context, Error *error);
} ReuseRequest;

typedef struct ReuseReport {
    uint64_t copied; /* runs */
    bool stopped;
} ReuseReport;

/* Copies into a folder that has just been opened the runs of its claim that it lacks. Damaged work
 * is warned of and left to be done again. Unless it is stopped, it ends any takeover. */
orr_status reuse_copy(const Experiment *experiment, Folder *folder, const ReuseRequest *request,
                      ReuseReport *report, Error *error);

#endif
