/* Lowers the selection of one of a state's events or handlers: the first that applies, or one that
 * is drawn by weight or by probability. */
#include "lower/lowering.h"

static void select_first(Lowering *lowering, const Selection *selection, uint32_t state)
{
    for (uint32_t i = 0; i < selection->choice_count; i++) {
        const Choice *choice = &selection->choices[i];
        if (!choice->when) {
            lower_choice(lowering, choice, state);
            return;
        }
        Label next = emit_new_label(&lowering->emitter);
        lower_branch(lowering, choice->when, false, next);
        lower_choice(lowering, choice, state);
        emit_label(&lowering->emitter, next);
    }
}

static void add_weight(Lowering *lowering, const Choice *choice, Reg before, Reg total)
{
    Emitter *emitter = &lowering->emitter;
    Reg mark = emitter->top;
    Label past = emit_new_label(emitter);
    if (choice->when) {
        emit(emitter, (PendingInstruction){.op = OP_MOVE, .a = total, .b = before});
        lower_branch(lowering, choice->when, false, past);
    }
    Reg weight = choice->weight ? lower_value(lowering, choice->weight)
                                : emit_literal(emitter, (Value){.f = 1});
    emitter->at = choice->weight ? choice->weight->at : choice->at;
    emit(emitter, (PendingInstruction){.op = OP_ADD_WEIGHT, .a = total, .b = before, .c = weight});
    emit_label(emitter, past);
    emitter->top = mark;
}

/* One draw picks the first choice whose running total lies above it. */
static void select_by_draw(Lowering *lowering, const Selection *selection, uint32_t state)
{
    Emitter *emitter = &lowering->emitter;
    Reg totals = emitter->top, total = emit_literal(emitter, (Value){.f = 0});
    for (uint32_t i = 0; i < selection->choice_count; i++) {
        add_weight(lowering, &selection->choices[i], total, emit_temporary(emitter));
        total = totals + i;
    }
    emitter->at = selection->at;
    Opcode draw =
        selection->decision == DECISION_WEIGHTED ? OP_DRAW_BY_WEIGHT : OP_DRAW_BY_PROBABILITY;
    Reg point = emit_value(emitter, emitter->top, (PendingInstruction){.op = draw, .b = total});
    for (uint32_t i = 0; i < selection->choice_count; i++) {
        Label next = emit_new_label(emitter);
        /* Floats that are not negative are in the order of their bits. */
        emit(emitter, (PendingInstruction){
                          .op = OP_IF_AT_MOST, .a = totals + i, .b = point, .target = next});
        lower_choice(lowering, &selection->choices[i], state);
        emit_label(emitter, next);
    }
    emitter->top = totals;
}

void lower_selection(Lowering *lowering, const Selection *selection, uint32_t state)
{
    if (selection->decision == DECISION_FIRST)
        select_first(lowering, selection, state);
    else
        select_by_draw(lowering, selection, state);
}
