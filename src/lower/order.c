#include "lower/order.h"

#include <stdlib.h>

#include "lower/reach.h"

/* A sum of ints that overflows in a frozen world fails at the commit, and not in its step. */
static bool is_plain_write(Opcode op, bool frozen)
{
    return op == OP_SET_INT || op == OP_SET_FLOAT || op == OP_SET_BOOL || op == OP_SET_STATE ||
           op == OP_INCREASE_FLOAT || op == OP_DECREASE_FLOAT ||
           (!frozen && (op == OP_INCREASE_INT || op == OP_DECREASE_INT));
}

static bool may_be_negative(const Program *program, uint32_t reg)
{
    return !program->is_literal[reg] || program->registers[reg].i < 0;
}

/* A run that fails still warns of the dwells that it has rounded, or found negative, so far. */
static bool shows_order(const Program *program, const Instruction *at, bool frozen)
{
    /* clang-format off */
    switch (at->op) {
    WRITE_OPERATIONS(AS_CASE_LABEL) return !is_plain_write(at->op, frozen);
    TEXT_OPERATIONS(AS_CASE_LABEL) case OP_ROUND_DURATION: return true;
    case OP_ARM: case OP_REARM: return may_be_negative(program, at->a);
    case OP_WAKE_AFTER: return may_be_negative(program, at->b);
    default: return false;
    }
    /* clang-format on */
}

static bool code_commutes(const Program *program, const Routine *step, bool frozen)
{
    bool *is_reached = find_reached(program, step, REACH_EVER), commutes = is_reached != NULL;
    for (uint32_t site = step->start; commutes && site < step->end; site++)
        commutes =
            !is_reached[site - step->start] || !shows_order(program, &program->code[site], frozen);
    free(is_reached);
    return commutes;
}

static bool effect_commutes(const Machine *machine, EffectKind kind)
{
    return kind <= EFFECT_WRITE_FIELD || (kind == EFFECT_WRITE_STATE && !machine->lists_states);
}

bool steps_commute(const Model *model, uint32_t machine)
{
    const Program *program = model->program;
    const MachineProgram *code = &program->machines[machine];
    const Machine *about = &model->schema.machines[machine];
    const Regime *regime = &model->regime;
    bool frozen = model_steps_frozen(model, machine);
    bool all_step = regime->work == WORK_TURN;
    if (about->droppable || about->is_grouped || about->space || code->is_agent ||
        (!code->steps_in_parallel && !(frozen && all_step)) ||
        (regime->delivery == DELIVERY_STEP && (code->has_passive || !all_step)))
        return false;
    for (uint32_t i = 0; i < program->effects[code->step].count; i++)
        if (!effect_commutes(about, program->effects[code->step].items[i].kind))
            return false;
    return code_commutes(program, &program->routines[code->step], frozen);
}
