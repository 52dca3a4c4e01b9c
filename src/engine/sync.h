/* The two ends of a frozen turn. */
#ifndef ORRERY_ENGINE_SYNC_H
#define ORRERY_ENGINE_SYNC_H

#include "engine/partition.h"

/* Before there are rows. False when memory runs out. */
bool sync_init(Partition *part);

void sync_freeze(Partition *part);

/* Applies the writes made since the freeze, in the order made. */
bool sync_commit(Partition *part);

#endif
