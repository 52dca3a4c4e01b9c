/* A branch is its trunk up to the close of one turn, and from there has its own params and random
 * streams. The switch is made only as the next turn opens. So a checkpoint at the trunk's last turn
 * has nothing of the branch in it, and serves all the trunk's branches alike.
 *
 * The partition keeps the trunk's seed, and a checkpoint is loaded under the trunk's params, since
 * topologies and fixed networks are built again from those. */
#ifndef ORRERY_ENGINE_BRANCH_H
#define ORRERY_ENGINE_BRANCH_H

#include "engine/engine.h"

typedef struct Branch {
    Value *params; /* the branch's own; NULL once it has switched, or if the run is no branch */
    int64_t at;
    uint64_t seed;
    LogSink sink;    /* the run's, which is set aside while the trunk's rows are left out */
    bool opens_turn; /* the next turn is opened even if nothing is due in it */
} Branch;

/* Makes a new partition, which has the trunk's params, a branch. False when memory runs out. */
bool branch_init(Partition *part, const RunOptions *options);

/* Switches at the close of the trunk's last turn. It returns false if the run has failed. */
bool branch_start(Partition *part);
/* Switches a partition that was just loaded, if its checkpoint is of a later turn than that. */
bool branch_resume(Partition *part);
/* For a run that has ended: if it never left its trunk, it may have rows to leave out. */
void branch_end(Partition *part);

#endif
