/* What the stages of an attempt share on the root. */
#ifndef ORRERY_CLUSTER_ROOT_H
#define ORRERY_CLUSTER_ROOT_H

#include "cluster/rank_loop.h"

typedef struct Root {
    Comm *comm;
    RankLoop *loop; /* its own, which it must keep stepping */
    const Experiment *experiment;
    const AttemptOptions *options;
    const AttemptListener *listener;
    AttemptReport *report;
    RankPlacement *placements; /* by rank */
    uint64_t threads;          /* of all ranks */
    Folder folder;
    const char *backend; /* the last that it ran tasks on; NULL if it ran none */
} Root;

/* As rank_loop_step, on its own member. */
static inline bool root_step(Root *root, RankMessage *message)
{
    if (rank_loop_is_told_to_stop(root->loop))
        folder_announce_exit(&root->folder);
    return rank_loop_step(root->loop, message);
}

/* Hands out the claim's tasks until all are sealed, or sets ATTEMPT_STOPPED. */
orr_status coordinator_run(Root *root, Inventory *inventory, Error *error);

/* Shares the merge among all ranks' threads. It may set ATTEMPT_STOPPED instead of finishing. */
orr_status merge_coordinator_run(Root *root, Inventory *inventory, Error *error);

#endif
