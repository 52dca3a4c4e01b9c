/* The upkeep of a droppable machine's IdIndex. */
#ifndef ORRERY_WORLD_ID_INDEX_H
#define ORRERY_WORLD_ID_INDEX_H

#include "world/world.h"

/* These two are false when memory runs out. */
bool id_index_append_to_full(IdIndex *id_index, Handle who);

ALWAYS_INLINE bool id_index_append(IdIndex *id_index, Handle who)
{
    if (UNLIKELY(id_index->count == id_index->capacity))
        return id_index_append_to_full(id_index, who);
    id_index->items[id_index->count++] = who;
    return true;
}

enum { ID_INDEX_GROUP = 32 };

/* For a group of places from `first`, which counts from the index's `start`: bit i is set if the
 * place first + i has a live entity. */
uint32_t id_index_find_live(const EntityTable *table, size_t first);

/* Call it after each drop. */
void id_index_compact(EntityTable *table);

#endif
