/* Synchronous update: freezing the world before a turn's steps, and committing their writes. */
#ifndef ORRERY_ENGINE_SYNC_H
#define ORRERY_ENGINE_SYNC_H

#include "engine/partition.h"

/* Call it before any entity is made. False when memory runs out. */
bool sync_init(Partition *part);

void sync_freeze(Partition *part);

/* Applies the writes made since the freeze, in the order made. */
bool sync_commit(Partition *part);

#endif
