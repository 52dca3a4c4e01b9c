/* Lowers the searches of a continuous space. */
#include "model/space.h"

#include "lower/lowering.h"

/* Evaluates the centre into b, and names what is searched in d. */
static PendingInstruction lower_search(Lowering *lowering, const Collection *over,
                                       const Expr *centre)
{
    bool of_state = over->kind == COLLECTION_STATE;
    SpaceSearch search = {.literal = {0}};
    search.machine = (uint16_t)over->member.machine;
    search.state = of_state ? (uint16_t)over->index : ANY_STATE;
    search.centre_machine = (uint16_t)centre->type.machine;
    lowering->machines[search.machine].lists_states |= of_state;
    return (PendingInstruction){.b = lower_value(lowering, centre),
                                .d = emit_literal(&lowering->emitter, search.literal)};
}

uint32_t lower_near(Lowering *lowering, const Collection *near)
{
    Reg radius = lower_value(lowering, near->args[0]);
    PendingInstruction instruction = lower_search(lowering, &near->generator->over, near->args[1]);
    instruction.op = OP_NEAR;
    instruction.c = radius;
    instruction.k = lower_new_buffer(lowering);
    lowering->emitter.at = near->at;
    emit(&lowering->emitter, instruction);
    return instruction.k;
}

Reg lower_nearest(Lowering *lowering, const Expr *expr)
{
    Reg mark = lowering->emitter.top;
    PendingInstruction instruction = lower_search(lowering, &expr->generator->over, expr->args[0]);
    instruction.op = OP_NEAREST;
    lowering->emitter.at = expr->at;
    return emit_value(&lowering->emitter, mark, instruction);
}

/* A NEAR never finds none. Only an assignment to the local that names its buffer can put anything
 * else there, and that is a BUFFER_SWAP further down. */
void mark_loops_over_near(Lowering *lowering)
{
    Emitter *emitter = &lowering->emitter;
    PendingInstruction *code = emitter->code.items, *end = code + emitter->code.count;
    bool *holds_near = calloc(lowering->program->buffer_count + 1, sizeof *holds_near);
    emitter->failed |= !holds_near;
    for (PendingInstruction *at = code; !emitter->failed && at < end; at++)
        if (at->op == OP_NEAR || at->op == OP_BUFFER_SWAP)
            holds_near[at->k] = at->op == OP_NEAR;
    for (PendingInstruction *at = code; !emitter->failed && at < end; at++)
        if (at->op == OP_NEXT_BUFFERED && holds_near[at->k])
            at->op = OP_NEXT_NEARBY;
    free(holds_near);
}
