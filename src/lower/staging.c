/* Lowers the staged writes of a synchronous step.
 *
 * A write under sync normally waits in a list until the commit. With no log, nobody can see the
 * order of writes to different fields. So where all entities step in every turn, a step keeps each
 * field's next value in a register, and ends by storing it in a second column, which takes the
 * place of the first at the commit. Such a step has no branch for its writes, and no effect on any
 * other, which lets a C compiler vectorise it.
 *
 * A state is staged likewise, unless something must follow each change: a list of a state's
 * members, or a census. The commit then counts the states afresh.
 *
 * The log level is not known here, so each STAGE comes before the usual write, and skips it. */
#include "lower/lowering.h"

/* To count the states, the commit goes over their column once for each. */
enum { MOST_STAGED_STATES = 8 };

static bool writes_field(const Action *action)
{
    return action->kind == ACTION_SET || action->kind == ACTION_ADD ||
           action->kind == ACTION_SUBTRACT;
}

/* Adding to an int can overflow, which must fail the run at the commit, and not before. */
static bool can_be_staged(const Field *field, ActionKind kind)
{
    return field->type.kind != TYPE_ENTITY && !field->is_group_key &&
           (kind == ACTION_SET || field->type.kind == TYPE_FLOAT);
}

static void classify_writes(Lowering *lowering, const Action *actions)
{
    for (const Action *action = actions; action; action = action->next) {
        classify_writes(lowering, action->body);
        classify_writes(lowering, action->otherwise);
        if (!writes_field(action))
            continue;
        Staging *staging = &lowering->staging[action->index];
        staging->is_written = true;
        staging->must_wait |=
            !can_be_staged(&lowering->model->schema.fields[action->index], action->kind);
    }
}

static bool is_staged(const Lowering *lowering, uint32_t field)
{
    const Staging *staging = &lowering->staging[field];
    return lowering->is_staging && staging->is_written && !staging->must_wait;
}

static bool may_stage(const Lowering *lowering, uint32_t machine)
{
    const Machine *about = &lowering->machines[machine];
    return model_steps_frozen(lowering->model, machine) &&
           lowering->model->regime.work == WORK_TURN && !about->droppable && !about->space;
}

static bool may_stage_state(const Lowering *lowering, uint32_t machine)
{
    uint32_t states = lowering->machines[machine].state_count;
    return may_stage(lowering, machine) && states > 1 && states <= MOST_STAGED_STATES;
}

bool stages_state(const Lowering *lowering, uint32_t machine)
{
    const Machine *about = &lowering->machines[machine];
    return lowering->program->machines[machine].step && may_stage_state(lowering, machine) &&
           !about->lists_states && !about->is_grouped;
}

void lower_staging_start(Lowering *lowering)
{
    const Machine *machine = &lowering->machines[lowering->machine];
    Emitter *emitter = &lowering->emitter;
    lowering->is_staging = may_stage(lowering, lowering->machine);
    lowering->next_state =
        may_stage_state(lowering, lowering->machine) ? emit_temporary(emitter) : NO_REG;
    for (uint32_t i = 0; lowering->is_staging && i < machine->state_count; i++) {
        const Selection *events = &lowering->tree->states[machine->first_state + i].events;
        for (uint32_t choice = 0; choice < events->choice_count; choice++)
            classify_writes(lowering, events->choices[choice].actions);
    }
    for (uint32_t field = machine->first_field; field < machine->first_field + machine->field_count;
         field++) {
        if (!is_staged(lowering, field))
            continue;
        emitter->failed |= !array_push(&lowering->staged, field);
        lowering->staging[field].next = lower_own_field(lowering, field);
    }
}

void lower_stage(Lowering *lowering, const Action *action, Reg value, Label past)
{
    if (!writes_field(action) || !is_staged(lowering, action->index))
        return;
    Emitter *emitter = &lowering->emitter;
    Reg next = lowering->staging[action->index].next;
    if (action->kind != ACTION_SET) {
        Opcode op = action->kind == ACTION_ADD ? OP_ADD_FLOAT : OP_SUBTRACT_FLOAT;
        value = emit_value(emitter, emitter->top, (PendingInstruction){op, .b = next, .c = value});
    }
    emit(emitter, (PendingInstruction){OP_STAGE, .a = value, .b = next, .target = past});
}

static bool is_staging_state(const Lowering *lowering)
{
    return lowering->is_staging && lowering->next_state != NO_REG;
}

void lower_stage_present_state(Lowering *lowering, uint32_t state)
{
    Emitter *emitter = &lowering->emitter;
    if (is_staging_state(lowering))
        emit(emitter, (PendingInstruction){OP_MOVE, .a = lowering->next_state,
                                           .b = emit_int(emitter, state)});
}

void lower_stage_state(Lowering *lowering, Reg state, Label past)
{
    if (is_staging_state(lowering))
        emit(&lowering->emitter, (PendingInstruction){OP_STAGE_STATE, .a = state,
                                                      .b = lowering->next_state, .target = past});
}

void lower_staging_end(Lowering *lowering)
{
    const Machine *machine = &lowering->machines[lowering->machine];
    if (is_staging_state(lowering))
        emit(&lowering->emitter,
             (PendingInstruction){OP_STORE_STAGED_STATE, .a = lowering->next_state});
    for (uint32_t field = machine->first_field;
         lowering->is_staging && field < machine->first_field + machine->field_count; field++)
        if (is_staged(lowering, field))
            emit(&lowering->emitter,
                 (PendingInstruction){OP_STORE_STAGED, .a = lowering->staging[field].next,
                                      .k = field});
    lowering->is_staging = false;
}
