/* What the stages of an attempt share on the root. */
#ifndef ORRERY_CLUSTER_ROOT_H
#define ORRERY_CLUSTER_ROOT_H

#include "cluster/member.h"

typedef struct Root {
    Link *link;
    Member *member; /* its own, which it must keep stepping */
    const Experiment *experiment;
    const AttemptOptions *options;
    const Listener *listener;
    AttemptReport *report;
    Seat *seats;      /* by rank */
    uint64_t threads; /* of all ranks */
    Folder folder;
    const char *backend; /* the last that it ran tasks on; NULL if it ran none */
} Root;

/* As member_step, on its own member. */
static inline bool root_step(Root *root, Message *message)
{
    if (member_is_told_to_stop(root->member))
        folder_give_notice(&root->folder);
    return member_step(root->member, message);
}

/* Hands out the claim's tasks until all are sealed, or sets ENDING_STOPPED. */
orr_status coordinator_run(Root *root, Inventory *inventory, Error *error);

/* Shares the merge among all ranks' threads. It may set ENDING_STOPPED instead of finishing. */
orr_status merging_run(Root *root, Inventory *inventory, Error *error);

#endif
