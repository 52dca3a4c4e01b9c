/* Tracks which tasks are still to be handed out: those of a range of runs, less those that
 * earlier attempts sealed. It holds cursors and never a list of tasks, so a job of any size
 * costs little memory. */
#ifndef ORRERY_CLUSTER_SCHEDULE_H
#define ORRERY_CLUSTER_SCHEDULE_H

#include "cluster/replicates.h"
#include "store/parts/inventory.h"

typedef struct Schedule {
    const Experiment *experiment;
    Inventory *inventory;
    Replicates *replicates;    /* if the job is adaptive */
    uint64_t next, end;        /* if not: the tasks that have not been looked at */
    uint64_t undone;           /* how many of those earlier attempts left */
    ARRAY(TaskRange) returned; /* given back by ranks; these go out again first */
    uint64_t returned_tasks;
    uint64_t sealed;       /* tasks that earlier attempts did; if adaptive, those met so far */
    uint64_t outstanding;  /* handed out, and neither finished nor returned */
    Value *stored_results; /* scratch space for reading a sealed task's results */
    /* With branches, `next` goes from `start` to `end` twice: for each trunk's first branch, so
     * that the trunks are executed side by side, and then for the other branches. */
    uint64_t start;
    bool trunks_assigned;
} Schedule;

/* Free the schedule even if this fails. */
orr_status schedule_init(Schedule *schedule, const Experiment *experiment, Inventory *inventory,
                         RunRange runs, uint64_t threads, Error *error);
void schedule_free(Schedule *schedule);

/* Hands out up to `max_tasks` tasks, by appending TaskRanges to `batch`. It appends nothing if
 * no task can be run yet. */
orr_status schedule_next_batch(Schedule *schedule, uint64_t max_tasks, Buffer *batch, Error *error);

/* Takes account of the tasks that a rank has finished or given back. */
orr_status schedule_apply_report(Schedule *schedule, const RankReport *report, Error *error);

/* Returns how many tasks have not been handed out. That is an estimate if the job is adaptive. */
double schedule_left(const Schedule *schedule);

/* Whether every task that counts has finished. Any still outstanding are surplus. */
bool schedule_complete(const Schedule *schedule);

#endif
