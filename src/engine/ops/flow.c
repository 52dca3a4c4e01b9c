#include "engine/ops/flow.h"

#include <string.h>

bool stash_state(Partition *part, uint32_t state)
{
    World *world = &part->world;
    uint32_t machine = world->layout.schema.states[state].machine;
    size_t count = world->members[state].count;
    if (count == 0)
        return true;
    if (!array_reserve(&part->lane.rows, count) ||
        !array_reserve(&part->lane.stash, part->lane.stash.count + count))
        return false;
    uint32_t *rows =
        memcpy(part->lane.rows.items, world->members[state].items, count * sizeof *rows);
    if (!world_sort_rows(world, &part->lane.sort_scratch, machine, rows, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        part->lane.stash.items[part->lane.stash.count++].i =
            world_handle(world, &world->layout, machine, rows[i]);
    return true;
}
