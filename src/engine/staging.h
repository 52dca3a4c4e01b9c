/* The second columns into which a synchronous step stores its next fields and state, if its writes
 * are staged. lower/staging.c says which are, and why. */
#ifndef ORRERY_ENGINE_STAGING_H
#define ORRERY_ENGINE_STAGING_H

#include "engine/partition.h"

/* Call it before any entity is made. False when memory runs out. */
bool staging_init(Partition *part);

/* Call it as the world is frozen, once the due are listed. */
void staging_begin(Partition *part);

/* Lands all that has been staged since then. Call it before the deferred writes are executed. */
void staging_commit(Partition *part);

#endif
