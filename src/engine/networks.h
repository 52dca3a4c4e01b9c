/* The first links of a run's networks. */
#ifndef ORRERY_ENGINE_NETWORKS_H
#define ORRERY_ENGINE_NETWORKS_H

#include "engine/partition.h"

/* Refuses settings with which a network cannot be built. */
orr_status networks_check(const Model *model, const Value *settings, Error *error);

/* At turn 0, once the entities exist. */
bool networks_start(Partition *part);
/* After a checkpoint is loaded, builds the networks that it does not hold: those that are fixed. */
bool networks_resume(Partition *part);

#endif
