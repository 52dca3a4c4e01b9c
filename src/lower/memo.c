/* Decides which calls of costly functions remember their results. A wrong guess costs a little
 * time, and never changes a result. */
#include "lower/lowering.h"

/* A float takes few values if it is made from ints and from numbers that are fixed for the run. */
bool takes_few_values(const Lowering *lowering, const Expr *expr)
{
    if (!expr || expr->type.kind != TYPE_FLOAT)
        return true;
    switch (expr->kind) {
    case EXPR_LITERAL:
    case EXPR_PARAM:
    case EXPR_TO_FLOAT: return true;
    case EXPR_LOCAL: return lowering->has_few_values[expr->index];
    case EXPR_COLUMN:
        return lowering->model->tables[expr->args[0]->type.table].lookup != LOOKUP_LINEAR;
    case EXPR_NEGATE:
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_POWER:
    case EXPR_FUNCTION:
    case EXPR_IF:
        return takes_few_values(lowering, expr->args[0]) &&
               takes_few_values(lowering, expr->args[1]) &&
               takes_few_values(lowering, expr->args[2]);
    default: return false;
    }
}

#define AS_TEST(name) || op == OP_##name

static bool is_costly(Opcode op)
{
    return false COSTLY_OPERATIONS(AS_TEST);
}

PendingInstruction memoize(Lowering *lowering, const Expr *call, PendingInstruction instruction)
{
    bool is_constant = instruction.b & instruction.c & REG_CONSTANT;
    if (!is_costly(instruction.op) || is_constant || !takes_few_values(lowering, call->args[0]) ||
        !takes_few_values(lowering, call->args[1]))
        return instruction;
    lowering->program->memoizes = true;
    return (PendingInstruction){OP_MEMOIZED, .b = instruction.b, .c = instruction.c,
                                .k = instruction.op};
}
