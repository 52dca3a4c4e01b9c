/* Phases on several lanes, as the turn calls them. lower/phases.h says which may run so.
 *
 * An entity's own fields, stream and wake are written in place. Shared effects go to the lanes'
 * journals, and are applied in the order in which one thread would have had them. */
#ifndef ORRERY_ENGINE_PARALLEL_PHASES_H
#define ORRERY_ENGINE_PARALLEL_PHASES_H

#include "engine/partition.h"

typedef enum PhaseResult {
    PHASE_FAILED,
    PHASE_DONE,
    PHASE_DECLINED /* It has an obstacle. Nothing has changed, and one lane must do it. */
} PhaseResult;

/* Does a machine's items from `first` up to `end`, on a partition or on a lane's view of it. */
typedef bool RangeFunction(Partition *part, uint32_t machine, size_t first, size_t end);

/* Shares out `count` items, no two of one entity, each of which runs `routine`. */
bool phases_run_range(Partition *part, uint32_t machine, uint32_t routine, size_t count,
                      RangeFunction *function);
/* Steps a machine's due entities, which are in their order. */
bool phases_step(Partition *part, uint32_t machine);
/* Runs a measure's pass for each entity of a machine, and leaves its terms on the stash. */
PhaseResult phases_stash_terms(Partition *part, uint32_t machine, uint32_t pass);
/* Delivers the present depth. */
PhaseResult phases_deliver(Partition *part);
/* Executes the deferred writes. */
PhaseResult phases_commit(Partition *part);

#endif
