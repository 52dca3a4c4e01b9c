/* Sharing out a phase in which an entity may come many times, by the entity that each item is for.
 * One lane then does all of an entity's items, in their order. */
#ifndef ORRERY_ENGINE_PARALLEL_BY_OWNER_H
#define ORRERY_ENGINE_PARALLEL_BY_OWNER_H

#include "engine/parallel/phases.h"

/* An item's *needs* have a bit for each journal that it can add to, and this bit if it has an
 * obstacle. A phase's are those of all its items, and of the log. */
enum { NEEDS_ONE_LANE = 1 << JOURNAL_KINDS };

static inline unsigned needs_of_log(const Partition *part)
{
    return part->spec.layout.log != LOG_NONE ? 1U << JOURNAL_ROWS : 0;
}

/* Delivers the present depth. `route_needs` has the needs of an envelope of each route. */
PhaseResult by_owner_deliver(Partition *part, const unsigned *route_needs);

#endif
