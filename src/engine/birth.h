/* New entities: those of turn 0, and spawns. */
#ifndef ORRERY_ENGINE_BIRTH_H
#define ORRERY_ENGINE_BIRTH_H

#include "engine/partition.h"

/* Builds the topologies, which a checkpoint does not hold. */
bool birth_build_topologies(Partition *part);
/* Turn 0, up to the drain. */
bool birth_populate(Partition *part);

/* With the values in part->given. `child` is none if it dropped itself at once. */
bool birth_spawn(Partition *part, uint32_t site, uint32_t machine, bool instant, Handle *child);
/* Arms the entities spawned for this turn. */
bool birth_activate_pending(Partition *part);

#endif
