#include "lower/order.h"

#define AS_CASE(name, traits) case OP_##name:

static bool is_plain_write(Opcode op)
{
    return op == OP_SET_INT || op == OP_SET_FLOAT || op == OP_SET_BOOL || op == OP_SET_STATE ||
           op == OP_INCREASE_FLOAT || op == OP_DECREASE_FLOAT;
}

static bool shows_order(Opcode op)
{
    /* clang-format off */
    switch (op) {
    WRITE_OPERATIONS(AS_CASE) return !is_plain_write(op);
    TEXT_OPERATIONS(AS_CASE) return true;
    default: return false;
    }
    /* clang-format on */
}

static bool effect_commutes(const Machine *machine, EffectKind kind)
{
    return kind <= EFFECT_WRITE_FIELD || (kind == EFFECT_WRITE_STATE && !machine->lists_states);
}

bool steps_commute(const Model *model, uint32_t machine)
{
    const Program *program = model->program;
    const Machine *about = &model->schema.machines[machine];
    const Regime *regime = &model->regime;
    if ((regime->update != UPDATE_SYNC && !about->is_sync) || regime->work != WORK_TURN ||
        about->droppable || about->is_grouped || about->space ||
        program->machines[machine].is_agent ||
        (regime->delivery == DELIVERY_STEP && program->machines[machine].has_passive))
        return false;
    uint32_t step = program->machines[machine].step;
    for (uint32_t i = 0; i < program->effects[step].count; i++)
        if (!effect_commutes(about, program->effects[step].items[i].kind))
            return false;
    for (uint32_t site = program->routines[step].start; site < program->routines[step].end; site++)
        if (shows_order(program->code[site].op))
            return false;
    return true;
}
