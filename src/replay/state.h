/* Gives a run's entities as they were at the close of any turn. */
#ifndef ORRERY_REPLAY_STATE_H
#define ORRERY_REPLAY_STATE_H

#include "replay/rebuild.h"

typedef struct Snapshot {
    uint64_t run;
    uint32_t partition;
    int64_t turn;
    const World *world;
    const World *fixed_links;  /* a world that has the networks that never change, or NULL */
    const Partition *executed; /* the owner of that world, which has the topologies */
} Snapshot;

typedef orr_status SnapshotVisitor(const void *context, const Snapshot *snapshot, Error *error);

/* Calls `visit` with each partition of the run in `row` of /runs, at a turn that the run reached.
 * The partitions are rebuilt from the log or, if there is none, by executing `experiment`. With a
 * log, that may be NULL, and gives only the fixed networks. Nothing is verified here, so verify or
 * rerun the run first. */
orr_status state_visit(Replayer *replayer, const Experiment *experiment, uint64_t row, int64_t turn,
                       SnapshotVisitor *visit, const void *context, Error *error);

typedef struct TurnList {
    const int64_t *items; /* rising */
    size_t count;
} TurnList;

/* The same for one partition at several turns, in one pass. */
orr_status state_visit_turns(Replayer *replayer, const Experiment *experiment, uint64_t row,
                             uint32_t partition, TurnList turns, SnapshotVisitor *visit,
                             const void *context, Error *error);

#endif
