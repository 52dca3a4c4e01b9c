/* Agents' structs and their steps. An agent keeps its own time under any regime: what its step
 * returns is armed as its wake. */
#include <string.h>

#include "engine/agent_flock.h"
#include "engine/due.h"

enum { FETCH_AHEAD = 8 };

static Value member_read(const char *structure, const orr_field *member)
{
    Value value;
    if (member->type == ORR_BOOL)
        return (Value){structure[member->offset] != 0};
    memcpy(&value, structure + member->offset, sizeof value);
    return member->type == ORR_DOUBLE ? value_of_float(value.f) : value;
}

static void member_write(char *structure, const orr_field *member, Value value)
{
    if (member->type == ORR_BOOL)
        structure[member->offset] = (char)value.i;
    else
        memcpy(structure + member->offset, &value, sizeof value);
}

static void fill_params(Flock *flock, const AgentKind *kind, const Model *model,
                        const Value *params)
{
    if (kind->supply.params)
        memcpy(flock->params, kind->supply.params, flock->type.params_size);
    for (size_t i = 0; kind->params && i < flock->type.param_count; i++) {
        const orr_field *member = &flock->type.params[i];
        Value value = params[kind->params[i]];
        if (member->type == ORR_DOUBLE && model->params[kind->params[i]].type == TYPE_INT)
            value.f = (double)value.i;
        member_write(flock->params, member, value);
    }
}

static size_t at_least_one(size_t size)
{
    return size > 0 ? size : 1;
}

static bool flock_init(Flock *flock, Partition *part, uint32_t machine, const Value *params)
{
    const AgentKind *kind = &part->model->agents[machine];
    const Machine *about = &part->model->schema.machines[machine];
    const orr_agent_type *type = kind->supply.type;
    if (!type) {
        partition_fail(part, "the plug-in library of %s is not loaded", about->name);
        return true;
    }
    *flock = (Flock){.type = *type,
                     .machine = machine,
                     .first_field = about->first_field,
                     .first_route = kind->first_route,
                     .done_state = about->first_state + AGENT_DONE,
                     .params = calloc(1, at_least_one(type->params_size)),
                     .ring_size = type->mailbox_capacity * type->message_size};
    if (!flock->params)
        return false;
    fill_params(flock, kind, part->model, params);
    World *world = &part->world;
    return world_add_strip(world, machine, &flock->states, at_least_one(type->state_size), 0) &&
           world_add_strip(world, machine, &flock->rings, at_least_one(flock->ring_size), 0) &&
           world_add_strip(world, machine, &flock->mailboxes, sizeof(Mailbox), 0);
}

bool agents_init(Partition *part, const Value *params)
{
    size_t size = sizeof(orr_context) + part->model->schema.machine_count * sizeof(Flock);
    orr_context *context = part->agents = calloc(1, size);
    for (size_t i = 0; context && i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        if (model_is_agent(part->model, machine) &&
            !flock_init(&context->flocks[machine], part, machine, params))
            return false;
    }
    return context != NULL;
}

void agents_free(Partition *part)
{
    orr_context *context = part->agents;
    if (!context)
        return;
    for (size_t i = 0; i < part->machines.count; i++) {
        Flock *flock = &context->flocks[part->machines.items[i]];
        free(flock->params);
        free(flock->unpublished.items);
    }
    free(context->batches.slots);
    free(context);
}

const void *agents_state(const Partition *part, uint32_t machine, Handle who)
{
    return flock_state(&part->agents->flocks[machine], who);
}

void context_blame(orr_context *context)
{
    Partition *part = context->frame.part;
    if (part->outcome.failure)
        return;
    part->outcome.failure =
        arena_format(&part->texts, "turn %" PRId64 ", %s %" PRId64 ": %s", part->world.turn,
                     part->model->schema.machines[context->frame.machine].name, context->frame.self,
                     part->cause);
}

ALWAYS_INLINE bool publish(Partition *part, const Flock *flock, Handle who, bool done)
{
    World *world = &part->world;
    const char *state = flock_state(flock, who);
    for (uint32_t i = 0; i < flock->type.field_count; i++) {
        const orr_field *member = &flock->type.fields[i];
        Value value = member_read(state, member);
        if (member->type == ORR_BOOL)
            world_set_bool(world, &world->layout, flock->first_field + i, who, value.i);
        else
            world_set_number(world, &world->layout, flock->first_field + i, who, value);
    }
    return LIKELY(!done) ||
           world_set_state(world, &world->layout, flock->machine, who, flock->done_state) ||
           partition_starve(part);
}

/* Arms what a step has returned, and shows the world its changes. */
ALWAYS_INLINE bool settle(orr_context *context, Flock *flock, Handle who, orr_next next)
{
    Partition *part = context->frame.part;
    if (UNLIKELY((unsigned)next.kind > ORR_NEXT_DONE)) {
        partition_fail(part, "a step must return orr_sleep(), orr_wait() or orr_done()");
        context_blame(context);
    }
    if (UNLIKELY(part->ending != ENDING_NOT_YET))
        return false;
    bool done = next.kind == ORR_NEXT_DONE;
    if (UNLIKELY(part->frozen)) {
        if (!array_push(&flock->unpublished, (Stepped){handle_row(who), done}))
            return partition_starve(part);
    } else if (!publish(part, flock, who, done)) {
        return false;
    }
    int64_t when = next.kind == ORR_NEXT_SLEEP
                       ? turn_after(part->world.turn, next.turns > 1 ? next.turns : 1)
                       : TURN_FOREVER;
    return wake_rearm(part, &part->shape, flock->machine, who, when);
}

static Flock *enter(Partition *part, uint32_t machine)
{
    part->agents->frame = frame_open(part, &part->shape, machine, HANDLE_NONE, NULL);
    return part->agents->flock = &part->agents->flocks[machine];
}

ALWAYS_INLINE bool call(orr_context *context, Flock *flock, orr_step_function *function, Handle who)
{
    context->frame.self = who;
    context->batches.step++;
    context->batches.count = 0;
    return settle(context, flock, who, function(context, flock_state(flock, who), who));
}

static orr_next step_in_turn_one(orr_context *context, void *state, int64_t id)
{
    (void)context, (void)state, (void)id;
    return orr_sleep(1);
}

/* The columns hold what a `from` file has given. */
bool agents_start(Partition *part, uint32_t machine, Handle who)
{
    Flock *flock = enter(part, machine);
    const AgentSupply *supply = &part->model->agents[machine].supply;
    char *state = flock_state(flock, who);
    for (uint32_t i = 0; i < flock->type.field_count; i++)
        member_write(
            state, &flock->type.fields[i],
            world_get(&part->world, &part->shape.layout, flock->first_field + i, handle_row(who)));
    if ((size_t)who < supply->state_count)
        memcpy(state, supply->states + (size_t)who * flock->type.state_size,
               flock->type.state_size);
    return part->world.tables[machine].state[who] == flock->done_state ||
           call(part->agents, flock, flock->type.init ? flock->type.init : step_in_turn_one, who);
}

bool agents_step_one(Partition *part, uint32_t machine, Handle who)
{
    Flock *flock = enter(part, machine);
    return call(part->agents, flock, flock->type.step, who);
}

bool agents_step_due(Partition *part, uint32_t machine)
{
    Cohort *cohort = &part->cohorts[machine];
    if (cohort->due.count == 0)
        return true;
    if (cohort->due.count > 1 && !due_order(part, machine))
        return false;
    Flock *flock = enter(part, machine);
    const uint32_t *rows = cohort->due.items;
    size_t count = cohort->due.count;
    cohort->due.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + FETCH_AHEAD < count)
            __builtin_prefetch(flock_state(flock, rows[i + FETCH_AHEAD]), 1);
        part->outcome.counters.steps++;
        if (UNLIKELY(!call(part->agents, flock, flock->type.step, rows[i])))
            return false;
    }
    return true;
}

bool agents_commit(Partition *part)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        Flock *flock = &part->agents->flocks[part->machines.items[i]];
        for (size_t k = 0; k < flock->unpublished.count; k++) {
            Stepped stepped = flock->unpublished.items[k];
            if (!publish(part, flock, stepped.row, stepped.done))
                return false;
        }
        flock->unpublished.count = 0;
    }
    return true;
}
