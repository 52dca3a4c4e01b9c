/* New entities: those of turn 0, and spawns. */
#ifndef ORRERY_ENGINE_SPAWN_H
#define ORRERY_ENGINE_SPAWN_H

#include "engine/partition.h"

/* Builds the topologies, which a checkpoint does not hold. */
bool partition_build_topologies(Partition *part);
/* Does turn 0, up to the delivery of its messages. */
bool spawn_population(Partition *part);

/* Makes an entity with the lane's supplied values. `child` is none if it dropped itself at once. */
bool spawn_entity(Partition *part, uint32_t site, uint32_t machine, bool instant, Handle *child);
/* Arms the entities spawned for this turn. */
bool spawn_activate_pending(Partition *part);

#endif
