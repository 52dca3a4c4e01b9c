#include "world/id_index.h"

#include <string.h>

bool id_index_append_to_full(IdIndex *id_index, Handle who)
{
    if (id_index->start > id_index->count / 2) {
        id_index->count -= id_index->start;
        memmove(id_index->items, id_index->items + id_index->start,
                id_index->count * sizeof(Handle));
        id_index->start = 0;
    }
    return array_push(id_index, who);
}

static bool is_listed_live(const EntityTable *table, size_t at)
{
    Handle who = table->id_index.items[at];
    return table->handles[handle_row(who)] == who;
}

uint32_t id_index_find_live(const EntityTable *table, size_t first)
{
    first += table->id_index.start;
    size_t left = table->id_index.count - first;
    uint32_t live = 0;
    for (size_t i = left < ID_INDEX_GROUP ? left : ID_INDEX_GROUP; i-- > 0;)
        live = 2 * live + is_listed_live(table, first + i);
    return live;
}

/* `pick` draws places in the index, tombstones included. So results depend on exactly when the
 * index is compacted, and this rule must not change. */
void id_index_compact(EntityTable *table)
{
    IdIndex *id_index = &table->id_index;
    while (id_index->start < id_index->count && !is_listed_live(table, id_index->start))
        id_index->start++;
    while (id_index->start < id_index->count && !is_listed_live(table, id_index->count - 1))
        id_index->count--;
    if (id_index->count - id_index->start <= 2 * (size_t)table->count)
        return;
    size_t kept = 0;
    /* About half are live, at random, so a branch on that would often be mispredicted. */
    for (size_t at = id_index->start, end = id_index->count; at < end; at++) {
        bool is_live = is_listed_live(table, at);
        id_index->items[kept] = id_index->items[at];
        kept += is_live;
    }
    id_index->start = 0;
    id_index->count = kept;
}
