/* Which tasks are still to be handed out: those of a stretch of runs, less what earlier attempts
 * sealed. It holds cursors, never a list of tasks. */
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
    ARRAY(TaskRange) returned; /* dealt again before any others */
    uint64_t returned_tasks;
    uint64_t sealed;      /* tasks that earlier attempts did; if adaptive, those met so far */
    uint64_t outstanding; /* dealt, and neither finished nor returned */
    Value *stored_results;
} Schedule;

/* Free it even if this fails. */
orr_status schedule_init(Schedule *schedule, const Experiment *experiment, Inventory *inventory,
                         RunRange runs, uint64_t threads, Error *error);
void schedule_free(Schedule *schedule);

/* Appends TaskRanges that hold up to `max_tasks` tasks. */
orr_status schedule_next_batch(Schedule *schedule, uint64_t max_tasks, Buffer *batch, Error *error);

orr_status schedule_apply_report(Schedule *schedule, const RankReport *report, Error *error);

/* The tasks not yet dealt: a guess, if the job is adaptive. */
double schedule_left(const Schedule *schedule);

/* Whether every task that counts has finished. Any still outstanding are surplus. */
bool schedule_complete(const Schedule *schedule);

#endif
