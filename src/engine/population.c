#include "engine/population.h"

#include "engine/networks.h"
#include "engine/parallel/phases.h"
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
        Team *team = partition_team_for(part, (size_t)shape.count);
        if (!topology_build(&shape, stream_for(key, 0), team, &runtime->adjacency))
            return lane_out_of_memory(&part->lane);
    }
    return true;
}

static bool is_reference(const Partition *part, const InitialColumn *column)
{
    return column->field != STATE_COLUMN &&
           part->model->schema.fields[column->field].type.kind == TYPE_ENTITY;
}

bool population_supply(Partition *part, uint32_t machine, Handle id)
{
    const Population *population = &part->model->populations[machine];
    for (uint32_t i = 0; i < population->column_count; i++) {
        const InitialColumn *column = &population->columns[i];
        if (column->present[id] && !is_reference(part, column) &&
            !array_push(&part->lane.supplied, (InitialValue){column->field, column->values[id]}))
            return lane_out_of_memory(&part->lane);
    }
    return true;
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

typedef bool EntityPass(Partition *part, uint32_t machine, Handle id);

ALWAYS_INLINE bool for_each(Partition *part, uint32_t machine, size_t first, size_t end,
                            EntityPass *pass)
{
    for (size_t id = first; id < end; id++)
        if (!lane_may_continue(&part->lane) || !pass(part, machine, (Handle)id))
            return false;
    return true;
}

/* Whether admitting an entity does more than count it. */
static bool is_indexed(const Schema *schema, uint32_t machine)
{
    const Machine *about = &schema->machines[machine];
    bool has_inverse = false;
    for (uint32_t i = 0; i < about->field_count; i++)
        has_inverse |= schema->fields[about->first_field + i].kind == FIELD_INVERTED;
    return has_inverse || about->droppable || about->space || about->is_grouped ||
           about->lists_states;
}

/* Makes the table look as if so many entities had been created, and if `admitted` admitted too. */
static void skip_to(EntityTable *table, size_t count, bool admitted)
{
    table->next_id = table->rows = table->live = (uint32_t)count;
    table->count = admitted ? (uint32_t)count : 0;
}

static bool create_on_lane(Partition *view, uint32_t machine, size_t first, size_t end)
{
    bool admits = !is_indexed(&view->model->schema, machine);
    skip_to(&view->world.tables[machine], first, admits);
    return view->backend->create(view, machine, first, end, admits);
}

static bool admit(Partition *part, uint32_t machine, Handle id)
{
    return spawn_admit(part, &part->spec, machine, id);
}

static bool suits_lanes(const Partition *part, uint32_t machine, Obstacle obstacle, size_t count)
{
    return count >= part->parallel_from && !part->spec.machines[machine].is_agent &&
           obstacle.kind == OBSTACLE_NONE;
}

static bool create_all(Partition *part, uint32_t machine, size_t count)
{
    uint32_t init = part->spec.machines[machine].init;
    if (!world_reserve(&part->world, machine, (uint32_t)count))
        return lane_out_of_memory(&part->lane);
    if (!suits_lanes(part, machine, part->program->init_obstacles[machine], count))
        return part->backend->create(part, machine, 0, count, true);
    if (!phases_run_range(part, machine, init, count, create_on_lane))
        return false;
    bool admitted = !is_indexed(&part->model->schema, machine);
    skip_to(&part->world.tables[machine], count, admitted);
    return admitted || for_each(part, machine, 0, count, admit);
}

static bool set_all_references(Partition *part, uint32_t machine, size_t count)
{
    return part->model->populations[machine].column_count == 0 ||
           for_each(part, machine, 0, count, set_given_references);
}

/* An initial entity can drop only itself, so each is still live when its on_create comes. */
static bool on_create_range(Partition *part, uint32_t machine, size_t first, size_t end)
{
    return for_each(part, machine, first, end, run_on_create);
}

static bool activate_range(Partition *part, uint32_t machine, size_t first, size_t end)
{
    return for_each(part, machine, first, end, activate);
}

static bool run_range(Partition *part, uint32_t machine, uint32_t routine, size_t count,
                      RangeFunction *function)
{
    return suits_lanes(part, machine, part->program->obstacles[routine], count)
               ? phases_run_range(part, machine, routine, count, function)
               : function(part, machine, 0, count);
}

static bool run_all_on_create(Partition *part, uint32_t machine, size_t count)
{
    const MachineProgram *program = &part->spec.machines[machine];
    return (!program->on_create && !program->is_agent) ||
           run_range(part, machine, program->on_create, count, on_create_range);
}

static bool activate_all(Partition *part, uint32_t machine, size_t count)
{
    return part->spec.regime.work == WORK_TURN ||
           run_range(part, machine, part->spec.machines[machine].arm, count, activate_range);
}

static bool for_each_machine(Partition *part, bool (*pass)(Partition *, uint32_t, size_t))
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        if (!pass(part, machine, (size_t)settings_count(part->model, part->settings, machine)))
            return false;
    }
    return true;
}

bool population_create(Partition *part)
{
    return has_initial_room(part) && partition_build_topologies(part) &&
           for_each_machine(part, create_all) && for_each_machine(part, set_all_references) &&
           networks_start(part) && for_each_machine(part, run_all_on_create) &&
           for_each_machine(part, activate_all);
}
