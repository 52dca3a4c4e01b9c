/* Making one entity, at turn 0 or by a spawn. `run` is the back end's. */
#ifndef ORRERY_ENGINE_SPAWN_H
#define ORRERY_ENGINE_SPAWN_H

#include "engine/agent/agent.h"
#include "engine/buffer.h"
#include "engine/resource/resource.h"
#include "engine/space.h"
#include "engine/wake.h"

/* on_create may spawn, and each level takes room on the thread's stack. */
enum { MAX_SPAWN_DEPTH = 1000 };

/* Fails the run unless the limits allow so many more entities. */
bool spawn_has_room(Partition *part, uint32_t machine, int64_t more);
/* Arms the entities spawned for this turn. */
bool spawn_activate_pending(Partition *part);

/* As spawn_has_room for one, with no call unless it has none. */
ALWAYS_INLINE bool spawn_has_room_for_one(Partition *part, uint32_t machine)
{
    const EntityTable *table = &part->world.tables[machine];
    return LIKELY(table->live < part->runtimes[machine].max_count &&
                  part->world.live < part->limits.entities && table->live < MAX_ROWS &&
                  table->next_id < MAX_IDS) ||
           spawn_has_room(part, machine, 1);
}

ALWAYS_INLINE bool spawn_write_supplied(Partition *part, const Specialization *spec,
                                        uint32_t machine, Handle who)
{
    for (size_t i = 0; i < part->lane.supplied.count; i++) {
        InitialValue *given = &part->lane.supplied.items[i];
        if (given->field != STATE_COLUMN && spec->layout.schema.fields[given->field].axis &&
            !fit_coordinate(part, &spec->layout, given->field, &given->value.f))
            return false;
        if (given->field == STATE_COLUMN)
            world_init_state(&part->world, &spec->layout, machine, who, (uint32_t)given->value.i);
        else
            world_init_field(&part->world, &spec->layout, given->field, who, given->value);
    }
    return true;
}

/* An entity with its initial values, not yet admitted. */
ALWAYS_INLINE bool spawn_create(Partition *part, const Specialization *spec, RunRoutine *run,
                                uint32_t machine, Handle *created)
{
    Handle who = *created = world_create(&part->world, &spec->layout, machine);
    if (who == HANDLE_NONE)
        return lane_out_of_memory(&part->lane);
    MachineRuntime *runtime = &part->runtimes[machine];
    uint32_t row = handle_row(who);
    runtime->streams[row] = stream_for(runtime->stream_key, (uint64_t)handle_id(who));
    if (spec->regime.work != WORK_TURN)
        runtime->pending[row] = true;
    if (spec->has_resources && part->model->resources.machines[machine].owned_count > 0 &&
        !resources_add_owner(part, machine, who))
        return false;
    uint32_t init = spec->machines[machine].init;
    bool initialised =
        spawn_write_supplied(part, spec, machine, who) && (!init || run(part, init, who));
    part->lane.supplied.count = 0;
    if (runtime->next_state)
        runtime->next_state[row] = part->world.tables[machine].state[row];
    return initialised;
}

ALWAYS_INLINE bool spawn_admit(Partition *part, const Specialization *spec, uint32_t machine,
                               Handle who)
{
    return world_admit(&part->world, &spec->layout, machine, who) ||
           lane_out_of_memory(&part->lane);
}

ALWAYS_INLINE bool spawn_run_on_create(Partition *part, const Specialization *spec, RunRoutine *run,
                                       uint32_t machine, Handle who)
{
    if (spec->machines[machine].is_agent)
        return agents_start(part, machine, who);
    uint32_t on_create = spec->machines[machine].on_create;
    return !on_create || run(part, on_create, who);
}

/* Starts an entity's first dwell, unless it has been dropped or set_next_wake has armed it. */
ALWAYS_INLINE bool spawn_activate(Partition *part, const Specialization *spec, RunRoutine *run,
                                  uint32_t machine, Handle who)
{
    bool *pending = part->runtimes[machine].pending;
    if (spec->regime.work == WORK_TURN ||
        !world_is_live(&part->world, &spec->layout, machine, who) || !pending[handle_row(who)])
        return true;
    pending[handle_row(who)] = false;
    /* A handler may have armed it for this very turn, whose entries are not yet taken. */
    if (part->world.tables[machine].wake[handle_row(who)] == part->world.turn)
        wake_mark_stale(part);
    return run(part, spec->machines[machine].arm, who);
}

ALWAYS_INLINE bool spawn_admit_or_defer(Partition *part, const Specialization *spec, uint32_t site,
                                        uint32_t machine, Handle who)
{
    if (!part->frozen)
        return spawn_admit(part, spec, machine, who);
    return array_push(&part->lane.writes, (DeferredWrite){.site = site, .row = handle_row(who)}) ||
           lane_out_of_memory(&part->lane);
}

ALWAYS_INLINE bool spawn_schedule_activation(Partition *part, const Specialization *spec,
                                             uint32_t machine, Handle who)
{
    return spec->regime.work == WORK_TURN ||
           array_push(&part->activations, (EntityRef){machine, who}) ||
           lane_out_of_memory(&part->lane);
}

/* Only going deeper can fail. */
ALWAYS_INLINE bool spawn_change_depth(Partition *part, int change)
{
    uint32_t buffers = part->program->buffer_count;
    part->lane.spawn_depth += change;
    return buffers == 0 || lane_select_buffers(&part->lane, buffers) ||
           lane_out_of_memory(&part->lane);
}

/* Makes an entity with the lane's supplied values. `child` is none if it dropped itself at once. */
ALWAYS_INLINE bool spawn_entity(Partition *part, const Specialization *spec, RunRoutine *run,
                                uint32_t site, uint32_t machine, bool instant, Handle *child)
{
    if (part->lane.spawn_depth == MAX_SPAWN_DEPTH)
        return lane_fail(&part->lane, "spawns in on_create are nested more than %d deep",
                         MAX_SPAWN_DEPTH);
    Handle who = HANDLE_NONE;
    bool born = spawn_change_depth(part, 1) && spawn_has_room_for_one(part, machine) &&
                spawn_create(part, spec, run, machine, &who) &&
                spawn_admit_or_defer(part, spec, site, machine, who) &&
                (instant || spawn_schedule_activation(part, spec, machine, who)) &&
                spawn_run_on_create(part, spec, run, machine, who) &&
                (!instant || spawn_activate(part, spec, run, machine, who));
    spawn_change_depth(part, -1);
    *child = world_live_or_none(&part->world, &spec->layout, machine, who);
    return born;
}

#endif
