/* What is done, known from sealed files alone. It holds stretches of tasks, and reads a task's
 * record only when asked. It never calls HDF5, and serves one thread at a time. */
#ifndef ORRERY_STORE_PARTS_INVENTORY_H
#define ORRERY_STORE_PARTS_INVENTORY_H

#include "engine/outcome.h"
#include "store/folder.h"

typedef struct Inventory Inventory;

typedef struct WarningSink {
    void (*warn)(void *context, const char *text); /* may be NULL */
    void *context;
} WarningSink;

/* Reads the indexes and changes nothing, so it is safe beside a live writer. Damaged files are left
 * out. For `status`, and for the merge after a run. */
orr_status inventory_scan(const Experiment *experiment, const char *folder, WarningSink warnings,
                          Inventory **inventory, Error *error);

/* For a writer that is starting. Also checks every byte that its claim covers, removes what is
 * damaged, and warns of that and of files that have gone missing: their tasks are not done. */
orr_status inventory_audit(const Experiment *experiment, const Folder *folder, WarningSink warnings,
                           Inventory **inventory, Error *error);
void inventory_free(Inventory *inventory);

/* The first task from `task` on that is not done, and the first that is (UINT64_MAX if none). */
uint64_t inventory_next_undone(const Inventory *inventory, uint64_t task);
uint64_t inventory_next_done(const Inventory *inventory, uint64_t task);

/* The tasks that are not done and can be resumed, ascending. */
const uint64_t *inventory_checkpoints(const Inventory *inventory, size_t *count);

/* Of a task that is done. `results` is as long as the model's; the partition's own are set. */
orr_status inventory_read_task(Inventory *inventory, uint64_t task, bool *failed, Value *results,
                               Error *error);

/* Counts of runs. With adaptive replicates, surplus runs are in none, and `left` is the most that
 * unsettled points may still need. */
typedef struct RunCounts {
    uint64_t done; /* the failed included */
    uint64_t failed;
    uint64_t checkpointed; /* among those left */
    uint64_t left;
    uint64_t part_count, bytes; /* of the whole folder */
    char missing[256];          /* the first of the runs left, as "3, 7-12, ..." */
} RunCounts;

/* Of all the runs, or a shard's. */
orr_status inventory_count_runs(Inventory *inventory, RunRange runs, RunCounts *counts,
                                Error *error);

#endif
