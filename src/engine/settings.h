/* Working out the numbers that follow from a run's params, and refusing impossible ones. */
#ifndef ORRERY_ENGINE_SETTINGS_H
#define ORRERY_ENGINE_SETTINGS_H

#include "engine/partition.h"
#include "model/settings.h"

/* Of one series. */
enum { MAX_SAMPLES = 10000000 };

/* Gives a partition with only its model set its registers and its settings. */
bool settings_prepare(Partition *part, const Value *params);
/* Works both out again for other params, between turns. */
bool settings_take_params(Partition *part, const Value *params);
/* Only settings that pass may be used. */
orr_status settings_check(const Model *model, const Value *settings, Error *error);

/* `count` is that of the entities which it links. */
TopologyParams settings_generator(const Topology *topology, const Value *settings, int64_t count);
TopologyParams settings_topology(const Model *model, const Value *settings, uint32_t machine);

#endif
