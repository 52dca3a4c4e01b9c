#include "engine/population.h"

#include "engine/networks.h"
#include "engine/settings.h"
#include "engine/spawn.h"

bool partition_build_topologies(Partition *part)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        TopologyParams shape = settings_topology(part->model, part->settings, machine);
        if (shape.topology->kind == TOPOLOGY_NONE)
            continue;
        MachineRuntime *runtime = &part->runtimes[machine];
        runtime->width = shape.width;
        runtime->height = shape.height;
        runtime->depth = shape.depth;
        runtime->wraps = shape.wrap;
        uint64_t key =
            stream_key(part->seed, "topology", part->model->schema.machines[machine].name);
        if (!topology_build(&shape, stream_for(key, 0), &runtime->adjacency))
            return lane_out_of_memory(&part->lane);
    }
    return true;
}

static bool is_reference(const Partition *part, const InitialColumn *column)
{
    return column->field != STATE_COLUMN &&
           part->model->schema.fields[column->field].type.kind == TYPE_ENTITY;
}

static bool create_initial(Partition *part, uint32_t machine, Handle id)
{
    const Population *population = &part->model->populations[machine];
    for (uint32_t i = 0; i < population->column_count; i++) {
        const InitialColumn *column = &population->columns[i];
        if (column->present[id] && !is_reference(part, column) &&
            !array_push(&part->lane.supplied, (InitialValue){column->field, column->values[id]}))
            return lane_out_of_memory(&part->lane);
    }
    Handle who;
    return spawn_create(part, &part->spec, part->backend->run, machine, &who) &&
           spawn_admit(part, &part->spec, machine, who);
}

/* References from a file are set only once all their targets exist. At this point an entity's
 * handle is its id. */
static bool set_given_references(Partition *part, uint32_t machine, Handle id)
{
    const Population *population = &part->model->populations[machine];
    for (uint32_t i = 0; i < population->column_count; i++) {
        const InitialColumn *column = &population->columns[i];
        if (column->present[id] && is_reference(part, column))
            world_set_reference(&part->world, &part->spec.layout, column->field, id,
                                column->values[id].i);
    }
    return true;
}

static bool run_on_create(Partition *part, uint32_t machine, Handle id)
{
    return spawn_run_on_create(part, &part->spec, part->backend->run, machine, id);
}

static bool activate(Partition *part, uint32_t machine, Handle id)
{
    return spawn_activate(part, &part->spec, part->backend->run, machine, id);
}

/* The limits are checked before anything is made, so that a run past a limit fails before it has
 * taken time or memory. */
static bool has_initial_room(Partition *part)
{
    int64_t total = 0;
    for (size_t i = 0; i < part->machines.count; i++) {
        int64_t count = settings_count(part->model, part->settings, part->machines.items[i]);
        if (!spawn_has_room(part, part->machines.items[i], count))
            return false;
        total += count;
    }
    return total <= part->limits.entities ||
           lane_exceed_limit(&part->lane, "entities", part->limits.entities);
}

/* An initial entity can drop only itself, so each is still live when its on_create comes. */
bool population_create(Partition *part)
{
    static bool (*const PASSES[])(Partition *, uint32_t, Handle) = {
        create_initial, set_given_references, run_on_create, activate};
    if (!has_initial_room(part) || !partition_build_topologies(part))
        return false;
    for (size_t pass = 0; pass < LENGTH_OF(PASSES); pass++) {
        if (PASSES[pass] == run_on_create && !networks_start(part))
            return false;
        for (size_t i = 0; i < part->machines.count; i++) {
            uint32_t machine = part->machines.items[i];
            int64_t count = settings_count(part->model, part->settings, machine);
            if (pass == 0 && !world_reserve(&part->world, machine, (uint32_t)count))
                return lane_out_of_memory(&part->lane);
            for (Handle id = 0; id < count; id++)
                if (!lane_may_continue(&part->lane) || !PASSES[pass](part, machine, id))
                    return false;
        }
    }
    return true;
}
