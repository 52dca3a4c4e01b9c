/* The end of a frozen turn. */
#ifndef ORRERY_ENGINE_SYNC_H
#define ORRERY_ENGINE_SYNC_H

#include "engine/partition.h"

/* Applies the writes made since the freeze, in the order made. */
bool sync_commit(Partition *part);

#endif
