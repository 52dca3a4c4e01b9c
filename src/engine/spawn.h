/* New entities: those of turn 0, and spawns. */
#ifndef ORRERY_ENGINE_SPAWN_H
#define ORRERY_ENGINE_SPAWN_H

#include "engine/partition.h"

/* Builds the topologies, which a checkpoint does not hold. */
bool partition_build_topologies(Partition *part);
/* Turn 0, up to the drain. */
bool spawn_population(Partition *part);

/* With the values in part->supplied. `child` is none if it dropped itself at once. */
bool spawn_entity(Partition *part, uint32_t site, uint32_t machine, bool instant, Handle *child);
/* Arms the entities spawned for this turn. */
bool spawn_activate_pending(Partition *part);

#endif
