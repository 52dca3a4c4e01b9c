/* Synchronous update: freezing the world before the steps of a turn or of one machine, and
 * committing their writes. */
#ifndef ORRERY_ENGINE_SYNC_H
#define ORRERY_ENGINE_SYNC_H

#include "engine/partition.h"

/* `machine` is the one that is about to step, or NO_MACHINE if all are. */
void sync_freeze(Partition *part, uint32_t machine);

/* Applies the writes made since the freeze, in the order made. */
bool sync_commit(Partition *part);
/* Executes some of a commit's writes. */
bool sync_execute(Partition *part, DeferredWrite *writes, size_t count);

#endif
