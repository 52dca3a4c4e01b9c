/* The state that the stages of an attempt share on the root, and the entry points of the two
 * stages that coordinate the other ranks. */
#ifndef ORRERY_CLUSTER_ROOT_H
#define ORRERY_CLUSTER_ROOT_H

#include "cluster/rank_loop.h"

typedef struct Root {
    Comm *comm;
    RankLoop *loop; /* the root's own, which every stage must keep stepping */
    const Experiment *experiment;
    const AttemptOptions *options;
    const AttemptListener *listener;
    AttemptReport *report;
    RankPlacement *placements; /* by rank */
    uint64_t threads;          /* of all ranks */
    Folder folder;
    const char *backend; /* the last back end that ran tasks; NULL if none ran */
} Root;

/* Calls rank_loop_step on the root's own loop. If the root has been told to stop, it first marks
 * the folder as soon to be free. */
static inline bool root_step(Root *root, RankMessage *message)
{
    if (rank_loop_is_told_to_stop(root->loop))
        folder_announce_exit(&root->folder);
    return rank_loop_step(root->loop, message);
}

/* Hands out the shard's tasks until all are sealed. If it is stopped before then, it sets
 * ATTEMPT_STOPPED. */
orr_status coordinator_run(Root *root, Inventory *inventory, Error *error);

/* Shares the merge among all ranks' threads. It may set ATTEMPT_STOPPED instead of finishing. */
orr_status merge_coordinator_run(Root *root, Inventory *inventory, Error *error);

#endif
