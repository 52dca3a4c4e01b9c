/* The numbers that follow from a run's params, by what they are for. */
#ifndef ORRERY_ENGINE_SETTINGS_H
#define ORRERY_ENGINE_SETTINGS_H

#include "engine/partition.h"

/* Of one series. */
enum { MAX_SAMPLES = 10000000 };

/* Gives a partition with only its model set its registers and its settings. */
bool settings_prepare(Partition *part, const Value *params);
/* Refuses impossible settings. The functions below may be used only on those that pass. */
orr_status settings_check(const Model *model, const Value *settings, Error *error);

int64_t settings_int(const Value *settings, SettingId id, int64_t otherwise);
int64_t settings_count(const Model *model, const Value *settings, uint32_t machine);
TopologyShape settings_topology(const Model *model, const Value *settings, uint32_t machine);

#endif
