/* Agents' structs and their steps. An agent keeps its own time under any regime: what its step
 * returns is armed as its wake. */
#include <string.h>

#include "engine/agent/table.h"
#include "engine/due.h"
#include "engine/prefetch.h"

static void member_write(char *structure, const orr_field *member, Value value)
{
    if (member->type == ORR_BOOL)
        structure[member->offset] = (char)value.i;
    else
        memcpy(structure + member->offset, &value, sizeof value);
}

static void fill_params(AgentTable *group, const AgentKind *kind, const Model *model,
                        const Value *params)
{
    if (kind->supply.params)
        memcpy(group->params, kind->supply.params, group->type.params_size);
    for (size_t i = 0; kind->params && i < group->type.param_count; i++) {
        const orr_field *member = &group->type.params[i];
        Value value = params[kind->params[i]];
        if (member->type == ORR_DOUBLE && model->params[kind->params[i]].type == TYPE_INT)
            value.f = (double)value.i;
        member_write(group->params, member, value);
    }
}

static size_t at_least_one(size_t size)
{
    return size > 0 ? size : 1;
}

static bool agent_table_init(AgentTable *group, Partition *part, uint32_t machine,
                             const Value *params)
{
    const AgentKind *kind = &part->model->agents[machine];
    const Machine *about = &part->model->schema.machines[machine];
    const orr_agent_type *type = kind->supply.type;
    if (!type) {
        lane_fail(&part->lane, "the plug-in library of %s is not loaded", about->name);
        return true;
    }
    *group = (AgentTable){.type = *type,
                          .machine = machine,
                          .first_field = about->first_field,
                          .end_field = about->first_field + about->field_count,
                          .first_route = kind->first_route,
                          .done_state = about->first_state + AGENT_DONE,
                          .params = calloc(1, at_least_one(type->params_size)),
                          .table = &part->world.tables[machine]};
    if (!group->params)
        return false;
    fill_params(group, kind, part->model, params);
    World *world = &part->world;
    size_t ring_size = type->mailbox_capacity * type->message_size;
    return agent_table_watch_fields(group, part) &&
           world_add_row_array(world, machine, &group->states, at_least_one(type->state_size), 0) &&
           world_add_row_array(world, machine, &group->rings, at_least_one(ring_size), 0) &&
           world_add_row_array(world, machine, &group->mailboxes, sizeof(Mailbox), 0);
}

bool agents_init(Partition *part, const Value *params)
{
    size_t size = sizeof(orr_context) + part->model->schema.machine_count * sizeof(AgentTable);
    orr_context *context = part->agents = calloc(1, size);
    for (size_t i = 0; context && i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        if (model_is_agent(part->model, machine) &&
            !agent_table_init(&context->groups[machine], part, machine, params))
            return false;
    }
    return context != NULL;
}

void agents_set_params(Partition *part, const Value *params)
{
    for (size_t i = 0; part->agents && i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        if (model_is_agent(part->model, machine))
            fill_params(&part->agents->groups[machine], &part->model->agents[machine], part->model,
                        params);
    }
}

void agents_free(Partition *part)
{
    orr_context *context = part->agents;
    if (!context)
        return;
    for (size_t i = 0; i < part->machines.count; i++) {
        AgentTable *group = &context->groups[part->machines.items[i]];
        free(group->params);
        free(group->unpublished.items);
        free(group->watched.items);
        free(group->stale_rows.items);
    }
    free(context->batches.slots);
    free(context);
}

const void *agents_state(const Partition *part, uint32_t machine, Handle who)
{
    return agent_table_state(&part->agents->groups[machine], who);
}

void context_locate_failure(orr_context *context)
{
    partition_date_failure(context->frame.part, context->frame.machine, context->frame.self);
}

ALWAYS_INLINE bool publish(Partition *part, const Layout *layout, AgentTable *group, uint32_t row,
                           bool done)
{
    World *world = &part->world;
    for (size_t i = 0; i < group->watched.count; i++)
        publish_field(world, layout, group, group->watched.items[i], row);
    if (group->is_stale && UNLIKELY(!group->is_stale[row])) {
        if (!array_push(&group->stale_rows, row))
            return lane_out_of_memory(&part->lane);
        group->is_stale[row] = true;
    }
    return LIKELY(!done) ||
           world_set_state(world, layout, group->machine, row, group->done_state) ||
           lane_out_of_memory(&part->lane);
}

static COLD bool refuse_return(orr_context *context)
{
    lane_fail(context->frame.lane, "a step must return orr_sleep(), orr_wait() or orr_done()");
    context_locate_failure(context);
    return false;
}

/* Runs a step, shows the world its changes, and arms what it returns. */
ALWAYS_INLINE bool call(Partition *part, const Specialization *spec, AgentTable *group,
                        orr_step_function *function, uint32_t row)
{
    orr_context *context = part->agents;
    context->frame.self = row;
    context->batches.step++;
    context->batches.count = 0;
    orr_next next = function(context, agent_table_state(group, row), row);
    if (UNLIKELY(part->lane.failure.kind != FAILURE_NONE))
        return false;
    if (UNLIKELY((unsigned)next.kind > ORR_NEXT_DONE))
        return refuse_return(context);
    bool done = next.kind == ORR_NEXT_DONE;
    if (spec->regime.update == UPDATE_SYNC && part->frozen) {
        if (!array_push(&group->unpublished, (UnpublishedStep){row, done}))
            return lane_out_of_memory(&part->lane);
    } else if (!publish(part, &spec->layout, group, row, done)) {
        return false;
    }
    int64_t when = next.kind == ORR_NEXT_SLEEP
                       ? turn_after(part->world.turn, next.turns > 1 ? next.turns : 1)
                       : TURN_FOREVER;
    return wake_rearm(part, spec, group->machine, row, when);
}

static AgentTable *enter(Partition *part, uint32_t machine)
{
    part->agents->frame = frame_open(part, &part->spec, machine, HANDLE_NONE, NULL);
    return part->agents->group = &part->agents->groups[machine];
}

static bool call_one(Partition *part, AgentTable *group, orr_step_function *function, Handle who)
{
    return call(part, &part->spec, group, function, handle_row(who));
}

static orr_next step_in_turn_one(orr_context *context, void *state, int64_t id)
{
    (void)context, (void)state, (void)id;
    return orr_sleep(1);
}

/* The struct starts from the columns, which hold any values that a `from` file gave. */
bool agents_start(Partition *part, uint32_t machine, Handle who)
{
    AgentTable *group = enter(part, machine);
    const AgentSupply *supply = &part->model->agents[machine].supply;
    char *state = agent_table_state(group, who);
    for (uint32_t i = 0; i < group->type.field_count; i++)
        member_write(
            state, &group->type.fields[i],
            world_get(&part->world, &part->spec.layout, group->first_field + i, handle_row(who)));
    if ((size_t)who < supply->state_count)
        memcpy(state, supply->states + (size_t)who * group->type.state_size,
               group->type.state_size);
    return part->world.tables[machine].state[who] == group->done_state ||
           call_one(part, group, group->type.init ? group->type.init : step_in_turn_one, who);
}

bool agents_step_one(Partition *part, uint32_t machine, Handle who)
{
    AgentTable *group = enter(part, machine);
    return call_one(part, group, group->type.step, who);
}

/* A lane's copy of the context is entered only here, so its frame lasts from step to step. */
bool agents_step_woken(Partition *part, uint32_t machine, Handle who)
{
    AgentTable *group = &part->agents->groups[machine];
    if (UNLIKELY(part->agents->group != group))
        enter(part, machine);
    group->mailboxes[who].woken = 0;
    return call_one(part, group, group->type.step, who);
}

ALWAYS_INLINE bool step_rows(Partition *part, const Specialization *spec, AgentTable *group,
                             const uint32_t *rows, size_t count)
{
    size_t fetched = group->table->count >= PREFETCH_FROM_LIVE ? count : 0;
    part->lane.counters.steps += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < fetched)
            __builtin_prefetch(agent_table_state(group, rows[i + PREFETCH_DISTANCE]), 1);
        if (UNLIKELY(!lane_may_continue(&part->lane) ||
                     !call(part, spec, group, group->type.step, rows[i] & MAX_ROWS))) {
            part->lane.counters.steps -= (int64_t)(count - i - 1);
            return false;
        }
    }
    return true;
}

/* Agents that all sleep alike wake in the order in which they stepped. */
static bool is_in_order(const Partition *part, const uint32_t *rows, size_t count)
{
    unsigned descents = 0;
    for (size_t i = 1; i < count; i++)
        descents += rows[i - 1] >= rows[i];
    return count == 1 || (descents == 0 && part->spec.regime.order == ORDER_FIXED);
}

bool agents_step_due(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    if (runtime->due.count == 0)
        return true;
    if (!is_in_order(part, runtime->due.items, runtime->due.count) && !due_order(part, machine))
        return false;
    AgentTable *group = enter(part, machine);
    size_t count = runtime->due.count;
    runtime->due.count = 0;
    const Specialization *spec = &part->spec;
    if (spec->layout.log != LOG_NONE || spec->regime.update == UPDATE_SYNC)
        return step_rows(part, spec, group, runtime->due.items, count);
    /* The same loop again, with the compiler told what is known here. */
    Specialization plain = *spec;
    plain.layout.log = LOG_NONE;
    plain.regime.update = UPDATE_ASYNC;
    return step_rows(part, &plain, group, runtime->due.items, count);
}

bool agents_commit(Partition *part)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        AgentTable *group = &part->agents->groups[part->machines.items[i]];
        for (size_t k = 0; k < group->unpublished.count; k++) {
            UnpublishedStep stepped = group->unpublished.items[k];
            if (!publish(part, &part->spec.layout, group, stepped.row, stepped.done))
                return false;
        }
        group->unpublished.count = 0;
    }
    return true;
}
