/* The upkeep of a droppable machine's IdIndex. */
#ifndef ORRERY_WORLD_ID_INDEX_H
#define ORRERY_WORLD_ID_INDEX_H

#include "world/world.h"

/* False when memory runs out. */
bool id_index_append(IdIndex *id_index, Handle who);
/* Call it after each drop. */
void id_index_compact(EntityTable *table);

#endif
