/* Agents' structs and their steps. An agent keeps its own time under any regime: what its step
 * returns is armed as its wake. */
#include <string.h>

#include "engine/agent_flock.h"
#include "engine/due.h"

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
                     .end_field = about->first_field + about->field_count,
                     .first_route = kind->first_route,
                     .done_state = about->first_state + AGENT_DONE,
                     .params = calloc(1, at_least_one(type->params_size)),
                     .table = &part->world.tables[machine]};
    if (!flock->params)
        return false;
    fill_params(flock, kind, part->model, params);
    World *world = &part->world;
    size_t ring_size = type->mailbox_capacity * type->message_size;
    return world_add_strip(world, machine, &flock->states, at_least_one(type->state_size), 0) &&
           world_add_strip(world, machine, &flock->rings, at_least_one(ring_size), 0) &&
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

ALWAYS_INLINE bool publish(Partition *part, const Layout *layout, const Flock *flock, uint32_t row,
                           bool done)
{
    World *world = &part->world;
    const char *state = flock_state(flock, row);
    const orr_field *member = flock->type.fields;
    for (uint32_t field = flock->first_field; field < flock->end_field; field++, member++) {
        if (member->type == ORR_BOOL)
            world_set_bool(world, layout, field, row, member_read(state, member).i);
        else
            world_set_number(world, layout, field, row, member_read(state, member));
    }
    return LIKELY(!done) ||
           world_set_state(world, layout, flock->machine, row, flock->done_state) ||
           partition_starve(part);
}

static COLD bool refuse_return(orr_context *context)
{
    partition_fail(context->frame.part, "a step must return orr_sleep(), orr_wait() or orr_done()");
    context_blame(context);
    return false;
}

/* Runs a step, shows the world its changes, and arms what it returns. */
ALWAYS_INLINE bool call(Partition *part, const Shape *shape, Flock *flock,
                        orr_step_function *function, uint32_t row)
{
    orr_context *context = part->agents;
    context->frame.self = row;
    context->batches.step++;
    context->batches.count = 0;
    orr_next next = function(context, flock_state(flock, row), row);
    if (UNLIKELY(part->ending != ENDING_NOT_YET))
        return false;
    if (UNLIKELY((unsigned)next.kind > ORR_NEXT_DONE))
        return refuse_return(context);
    bool done = next.kind == ORR_NEXT_DONE;
    if (shape->regime.update == UPDATE_SYNC && part->frozen) {
        if (!array_push(&flock->unpublished, (Stepped){row, done}))
            return partition_starve(part);
    } else if (!publish(part, &shape->layout, flock, row, done)) {
        return false;
    }
    int64_t when = next.kind == ORR_NEXT_SLEEP
                       ? turn_after(part->world.turn, next.turns > 1 ? next.turns : 1)
                       : TURN_FOREVER;
    return wake_rearm(part, shape, flock->machine, row, when);
}

static Flock *enter(Partition *part, uint32_t machine)
{
    part->agents->frame = frame_open(part, &part->shape, machine, HANDLE_NONE, NULL);
    return part->agents->flock = &part->agents->flocks[machine];
}

static bool call_one(Partition *part, Flock *flock, orr_step_function *function, Handle who)
{
    return call(part, &part->shape, flock, function, handle_row(who));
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
           call_one(part, flock, flock->type.init ? flock->type.init : step_in_turn_one, who);
}

bool agents_step_one(Partition *part, uint32_t machine, Handle who)
{
    Flock *flock = enter(part, machine);
    return call_one(part, flock, flock->type.step, who);
}

ALWAYS_INLINE bool step_rows(Partition *part, const Shape *shape, Flock *flock,
                             const uint32_t *rows, size_t count)
{
    size_t fetched = flock->table->count >= PREFETCH_FROM_LIVE ? count : 0;
    part->outcome.counters.steps += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < fetched)
            __builtin_prefetch(flock_state(flock, rows[i + PREFETCH_DISTANCE]), 1);
        if (UNLIKELY(!call(part, shape, flock, flock->type.step, rows[i] & MAX_ROWS))) {
            part->outcome.counters.steps -= (int64_t)(count - i - 1);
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
    return count == 1 || (descents == 0 && part->shape.regime.order == ORDER_FIXED);
}

bool agents_step_due(Partition *part, uint32_t machine)
{
    Cohort *cohort = &part->cohorts[machine];
    if (cohort->due.count == 0)
        return true;
    if (!is_in_order(part, cohort->due.items, cohort->due.count) && !due_order(part, machine))
        return false;
    Flock *flock = enter(part, machine);
    size_t count = cohort->due.count;
    cohort->due.count = 0;
    const Shape *shape = &part->shape;
    if (shape->layout.log != LOG_NONE || shape->regime.update == UPDATE_SYNC)
        return step_rows(part, shape, flock, cohort->due.items, count);
    /* The same loop again, with the compiler told what is known here. */
    Shape plain = *shape;
    plain.layout.log = LOG_NONE;
    plain.regime.update = UPDATE_ASYNC;
    return step_rows(part, &plain, flock, cohort->due.items, count);
}

bool agents_commit(Partition *part)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        Flock *flock = &part->agents->flocks[part->machines.items[i]];
        for (size_t k = 0; k < flock->unpublished.count; k++) {
            Stepped stepped = flock->unpublished.items[k];
            if (!publish(part, &part->shape.layout, flock, stepped.row, stepped.done))
                return false;
        }
        flock->unpublished.count = 0;
    }
    return true;
}
