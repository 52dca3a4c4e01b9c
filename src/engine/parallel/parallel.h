/* A partition's use of a team: which method it runs by, and whether that pays. */
#ifndef ORRERY_ENGINE_PARALLEL_PARALLEL_H
#define ORRERY_ENGINE_PARALLEL_PARALLEL_H

#include "engine/engine.h"
#include "engine/parallel/next_outbox.h"
#include "engine/parallel/tuner.h"

typedef struct Parallel {
    Team *team; /* or NULL */
    ParallelMethod method;
    Tuner tuner;
    Doubt doubt;        /* of the tuner's present period */
    double row_seconds; /* in which lane 0 has put phases' rows in the log, in that period */
    struct PhaseLanes *phases;
    NextOutbox next_outbox;
    struct Warp *warp;
    Redo redo; /* from the run's options */
} Parallel;

/* As a back end's run_turns, for a partition that has a team. */
bool parallel_run_turns(Partition *part, int64_t until, int64_t effort);

/* Fails the run in a way that asks its owner to execute it again. Returns false. */
COLD bool parallel_ask_for_redo(Partition *part);

void parallel_free(Partition *part);

#endif
