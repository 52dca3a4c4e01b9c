/* The routines that the engine runs for resources, and the instructions that other routines need
 * in a machine that owns or holds them. */
#include "lower/lowering.h"

static MachineResources present_machine(const Lowering *lowering)
{
    const Resources *resources = &lowering->model->resources;
    return resources->count > 0 ? resources->machines[lowering->machine] : (MachineResources){0};
}

static bool may_hold(const Lowering *lowering, uint32_t state)
{
    return present_machine(lowering).holds &&
           (state == NO_STATE || lowering->model->resources.states[state].count > 0);
}

static void emit_with_wake(Lowering *lowering, Opcode op)
{
    Reg wake = lowering->block.wake;
    emit(&lowering->emitter,
         (PendingInstruction){op, .a = wake == NO_REG ? emit_int(&lowering->emitter, 0) : wake});
}

void lower_entry(Lowering *lowering, uint32_t from, uint32_t to)
{
    if (may_hold(lowering, from) || may_hold(lowering, to))
        emit_with_wake(lowering, OP_ENTER);
}

void lower_time_out(Lowering *lowering, uint32_t state)
{
    if (may_hold(lowering, state))
        emit(&lowering->emitter, (PendingInstruction){.op = OP_TIME_OUT});
}

void lower_end_if_waiting(Lowering *lowering)
{
    if (present_machine(lowering).holds && lowering->block.wake != NO_REG)
        emit_with_wake(lowering, OP_END_IF_WAITING);
}

void lower_recheck_capacities(Lowering *lowering)
{
    if (present_machine(lowering).owns_varying)
        emit(&lowering->emitter, (PendingInstruction){.op = OP_RECHECK_CAPACITIES});
}

Reg lower_resource_value(Lowering *lowering, const Expr *expr)
{
    Opcode op = expr->kind == EXPR_WAITED         ? OP_WAITED
                : expr->kind == EXPR_TOTAL_IN_USE ? OP_TOTAL_IN_USE
                                                  : OP_TOTAL_WAITING;
    return emit_value(&lowering->emitter, lowering->emitter.top,
                      (PendingInstruction){op, .k = expr->index});
}

static uint32_t lower_capacity(Lowering *lowering, uint32_t resource)
{
    Emitter *emitter = &lowering->emitter;
    const Expr *capacity = lowering->tree->capacities[resource];
    uint32_t owner = lowering->model->resources.items[resource].owner;
    lowering->machine = owner == NO_OWNER ? NO_MACHINE : owner;
    emit_routine_start(emitter, lowering->machine);
    Reg value = lower_value(lowering, capacity);
    emitter->at = capacity->at;
    emit(emitter, (PendingInstruction){OP_SET_CAPACITY, .a = value, .k = resource});
    return emit_routine_end(emitter);
}

static uint32_t lower_claims(Lowering *lowering, uint32_t state)
{
    Emitter *emitter = &lowering->emitter;
    StateHolds holds = lowering->model->resources.states[state];
    lowering->machine = lowering->model->schema.states[state].machine;
    emit_routine_start(emitter, lowering->machine);
    for (uint32_t i = holds.first; i < holds.first + holds.count; i++) {
        const HoldCode *code = &lowering->tree->holds[i];
        PendingInstruction claim = {OP_CLAIM, .a = lower_value(lowering, code->owner), .k = i};
        claim.b = lower_value(lowering, code->priority);
        claim.c = lower_value(lowering, code->amount);
        claim.d = lower_value(lowering, code->patience);
        emitter->at = code->at;
        emit(emitter, claim);
        emitter->top = 0;
    }
    return emit_routine_end(emitter);
}

void lower_resources(Lowering *lowering)
{
    const Resources *resources = &lowering->model->resources;
    uint32_t state_count = lowering->model->schema.state_count;
    if (resources->count == 0)
        return;
    uint32_t *capacity = ARENA_NEW(lowering->arena, uint32_t, resources->count);
    uint32_t *claim = ARENA_NEW(lowering->arena, uint32_t, state_count);
    uint32_t *start = ARENA_NEW(lowering->arena, uint32_t, state_count);
    uint32_t *abandon = ARENA_NEW(lowering->arena, uint32_t, resources->hold_count);
    lowering->emitter.failed |= !capacity || !claim || !start || !abandon;
    if (lowering->emitter.failed)
        return;
    uint32_t first = (uint32_t)lowering->emitter.routines.count;
    for (uint32_t i = 0; i < resources->count; i++)
        capacity[i] = lower_capacity(lowering, i);
    for (uint32_t state = 0; state < state_count; state++) {
        StateHolds holds = resources->states[state];
        if (holds.count == 0)
            continue;
        claim[state] = lower_claims(lowering, state);
        start[state] = lower_on_hold(lowering, state);
        for (uint32_t i = holds.first; i < holds.first + holds.count; i++)
            if (lowering->tree->holds[i].otherwise)
                abandon[i] = lower_transition(lowering, state, lowering->tree->holds[i].otherwise);
    }
    lowering->program->resources = (ResourceProgram){
        capacity, claim, start, abandon, first, (uint32_t)lowering->emitter.routines.count};
}
