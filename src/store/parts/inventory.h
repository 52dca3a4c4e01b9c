/* An inventory knows which tasks of an experiment are done, from the sealed files in parts/ alone.
 * It keeps spans of consecutive tasks in memory, and reads a task's record only when asked. It
 * never calls HDF5, and serves one thread at a time. */
#ifndef ORRERY_STORE_PARTS_INVENTORY_H
#define ORRERY_STORE_PARTS_INVENTORY_H

#include "engine/outcome.h"
#include "store/folder.h"

typedef struct Inventory Inventory;

typedef struct WarningSink {
    void (*warn)(void *context, const char *text); /* may be NULL */
    void *context;
} WarningSink;

/* Builds an inventory from the files' indexes, leaving out damaged files. It changes nothing, so it
 * is safe beside a live writer. */
orr_status inventory_scan(const Experiment *experiment, const char *folder, WarningSink warnings,
                          Inventory **inventory, Error *error);

/* The same, but it may leave out any task that the folder's claim does not cover. */
orr_status inventory_scan_claim(const Experiment *experiment, const Folder *folder,
                                WarningSink warnings, Inventory **inventory, Error *error);

/* Builds an inventory of the claim of a writer that is starting. It also checks every byte of the
 * files that hold the writer's tasks, and removes those that are damaged. It warns of each damaged
 * or missing file, whose tasks then count as not done. */
orr_status inventory_audit(const Experiment *experiment, const Folder *folder, WarningSink warnings,
                           Inventory **inventory, Error *error);
void inventory_free(Inventory *inventory);

/* These return the first task, from `task` on, that is not done, and the first that is done (or
 * UINT64_MAX if there is none). */
uint64_t inventory_next_undone(const Inventory *inventory, uint64_t task);
uint64_t inventory_next_done(const Inventory *inventory, uint64_t task);

/* Returns the tasks that are not done and can be resumed, in ascending order. */
const uint64_t *inventory_checkpoints(const Inventory *inventory, size_t *count);

/* Reads the outcome of a task, which must be done. `results` has room for all of the model's
 * results, and those of the task's partition are set. */
orr_status inventory_read_task(Inventory *inventory, uint64_t task, bool *failed, Value *results,
                               Error *error);

/* How many runs are in each state. With adaptive replicates, runs that a point did not need are not
 * counted, and `left` is the most that the unsettled points may still need. */
typedef struct RunCounts {
    uint64_t done;   /* including those that failed */
    uint64_t failed; /* including those that timed out */
    uint64_t timed_out;
    uint64_t checkpointed; /* among those left */
    uint64_t left;
    uint64_t part_count, bytes; /* of the whole folder */
    double task_seconds;        /* the mean of its finished tasks; NaN if it has none */
    bool partial;               /* they are the counts of a partial merge's output */
    char missing[256];          /* the first of the runs left, as "3, 7-12, ..." */
} RunCounts;

/* Counts the runs in a range, which is the whole experiment or one shard. */
orr_status inventory_count_runs(Inventory *inventory, RunRange runs, RunCounts *counts,
                                Error *error);

#endif
