#include "engine/spawn.h"

#include <inttypes.h>

bool spawn_has_room(Partition *part, uint32_t machine, int64_t more)
{
    const EntityTable *table = &part->world.tables[machine];
    const char *name = part->model->schema.machines[machine].name;
    if (table->live + more > part->runtimes[machine].max_count)
        return lane_fail(&part->lane, "%s would pass its max_count of %" PRId64, name,
                         part->runtimes[machine].max_count);
    if (part->world.live + more > part->limits.entities)
        return lane_exceed_limit(&part->lane, "entities", part->limits.entities);
    if (table->live + more > MAX_ROWS || table->next_id + more > MAX_IDS)
        return lane_fail(&part->lane,
                         "%s would pass the most that a machine can have: %d alive, or %" PRId64
                         " in all",
                         name, MAX_ROWS, MAX_IDS);
    return true;
}

bool spawn_activate_pending(Partition *part)
{
    for (size_t i = 0; i < part->activations.count; i++)
        if (!spawn_activate(part, &part->spec, part->backend->run,
                            part->activations.items[i].machine, part->activations.items[i].handle))
            return false;
    part->activations.count = 0;
    return true;
}
