/* The entities and the topologies that a run starts with. */
#ifndef ORRERY_ENGINE_POPULATION_H
#define ORRERY_ENGINE_POPULATION_H

#include "engine/partition.h"

/* Builds the topologies, which a checkpoint does not hold. */
bool partition_build_topologies(Partition *part);
/* Does turn 0, up to the delivery of its messages. */
bool population_create(Partition *part);

#endif
