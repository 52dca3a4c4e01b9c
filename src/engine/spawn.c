#include "engine/spawn.h"

#include <inttypes.h>

#include "engine/agent/agent.h"
#include "engine/buffer.h"
#include "engine/networks.h"
#include "engine/resource/resource.h"
#include "engine/settings.h"
#include "engine/space.h"
#include "engine/wake.h"

/* on_create may spawn, and each level takes room on the thread's stack. */
enum { MAX_SPAWN_DEPTH = 1000 };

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

static bool has_room(Partition *part, uint32_t machine, int64_t more)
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

static bool write_supplied(Partition *part, uint32_t machine, Handle who)
{
    for (size_t i = 0; i < part->lane.supplied.count; i++) {
        InitialValue *given = &part->lane.supplied.items[i];
        if (given->field != STATE_COLUMN && part->model->schema.fields[given->field].axis &&
            !fit_coordinate(part, &part->spec.layout, given->field, &given->value.f))
            return false;
        if (given->field == STATE_COLUMN)
            world_init_state(&part->world, machine, who, (uint32_t)given->value.i);
        else
            world_init_field(&part->world, given->field, who, given->value);
    }
    return true;
}

/* An entity with its initial values, not yet admitted. */
static bool create(Partition *part, uint32_t machine, Handle *created)
{
    Handle who = *created = world_create(&part->world, machine);
    if (who == HANDLE_NONE)
        return lane_out_of_memory(&part->lane);
    MachineRuntime *runtime = &part->runtimes[machine];
    uint32_t row = handle_row(who);
    runtime->streams[row] = stream_for(runtime->stream_key, (uint64_t)handle_id(who));
    if (runtime->pending)
        runtime->pending[row] = true;
    if (part->spec.has_resources && !resources_add_entity(part, machine, who))
        return false;
    uint32_t init = part->spec.machines[machine].init;
    bool initialised =
        write_supplied(part, machine, who) && (!init || part->backend->run(part, init, who));
    part->lane.supplied.count = 0;
    if (runtime->next_state)
        runtime->next_state[row] = part->world.tables[machine].state[row];
    return initialised;
}

static bool admit(Partition *part, uint32_t machine, Handle who)
{
    return world_admit(&part->world, machine, who) || lane_out_of_memory(&part->lane);
}

static bool run_on_create(Partition *part, uint32_t machine, Handle who)
{
    if (part->spec.machines[machine].is_agent)
        return agents_start(part, machine, who);
    uint32_t on_create = part->spec.machines[machine].on_create;
    return !on_create || part->backend->run(part, on_create, who);
}

/* Starts an entity's first dwell, unless it has been dropped or set_next_wake has armed it. */
static bool activate(Partition *part, uint32_t machine, Handle who)
{
    bool *pending = part->runtimes[machine].pending;
    if (!pending || !world_is_live(&part->world, &part->spec.layout, machine, who) ||
        !pending[handle_row(who)])
        return true;
    pending[handle_row(who)] = false;
    /* A handler may have armed it for this very turn, whose entries are not yet taken. */
    if (part->world.tables[machine].wake[handle_row(who)] == part->world.turn)
        wake_mark_stale(part);
    return part->backend->run(part, part->spec.machines[machine].arm, who);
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
    return create(part, machine, &who) && admit(part, machine, who);
}

/* References from a file are set only once all their targets exist. At this point an entity's
 * handle is its id. */
static bool set_given_references(Partition *part, uint32_t machine, Handle id)
{
    const Population *population = &part->model->populations[machine];
    for (uint32_t i = 0; i < population->column_count; i++) {
        const InitialColumn *column = &population->columns[i];
        if (column->present[id] && is_reference(part, column))
            world_set_reference(&part->world, column->field, id, column->values[id].i);
    }
    return true;
}

/* The limits are checked before anything is made, so that a run past a limit fails before it has
 * taken time or memory. */
static bool has_initial_room(Partition *part)
{
    int64_t total = 0;
    for (size_t i = 0; i < part->machines.count; i++) {
        int64_t count = settings_count(part->model, part->settings, part->machines.items[i]);
        if (!has_room(part, part->machines.items[i], count))
            return false;
        total += count;
    }
    return total <= part->limits.entities ||
           lane_exceed_limit(&part->lane, "entities", part->limits.entities);
}

/* An initial entity can drop only itself, so each is still live when its on_create comes. */
bool spawn_population(Partition *part)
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

static bool admit_spawn(Partition *part, uint32_t site, uint32_t machine, Handle who)
{
    if (!part->frozen)
        return admit(part, machine, who);
    return array_push(&part->lane.writes, (DeferredWrite){.site = site, .row = handle_row(who)}) ||
           lane_out_of_memory(&part->lane);
}

static bool schedule_activation(Partition *part, uint32_t machine, Handle who)
{
    return part->spec.regime.work == WORK_TURN ||
           array_push(&part->activations, (EntityRef){machine, who}) ||
           lane_out_of_memory(&part->lane);
}

/* Only going deeper can fail. */
static bool change_spawn_depth(Partition *part, int change)
{
    uint32_t buffers = part->program->buffer_count;
    part->lane.spawn_depth += change;
    return buffers == 0 || lane_select_buffers(&part->lane, buffers) ||
           lane_out_of_memory(&part->lane);
}

bool spawn_entity(Partition *part, uint32_t site, uint32_t machine, bool instant, Handle *child)
{
    if (part->lane.spawn_depth == MAX_SPAWN_DEPTH)
        return lane_fail(&part->lane, "spawns in on_create are nested more than %d deep",
                         MAX_SPAWN_DEPTH);
    Handle who = HANDLE_NONE;
    bool born = change_spawn_depth(part, 1) && has_room(part, machine, 1) &&
                create(part, machine, &who) && admit_spawn(part, site, machine, who) &&
                (instant || schedule_activation(part, machine, who)) &&
                run_on_create(part, machine, who) && (!instant || activate(part, machine, who));
    change_spawn_depth(part, -1);
    *child = world_live_or_none(&part->world, &part->spec.layout, machine, who);
    return born;
}

bool spawn_activate_pending(Partition *part)
{
    for (size_t i = 0; i < part->activations.count; i++)
        if (!activate(part, part->activations.items[i].machine, part->activations.items[i].handle))
            return false;
    part->activations.count = 0;
    return true;
}
