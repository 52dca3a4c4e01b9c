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

bool is_costly(Opcode op)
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

static bool is_converted_int(const Expr *expr)
{
    return expr->kind == EXPR_TO_FLOAT && expr->args[0]->type.kind != TYPE_FLOAT;
}

bool is_costly_of_scaled_int(const Lowering *lowering, const Expr *call, Opcode op)
{
    const Expr *scaled = call->args[0];
    if (!is_costly(op) || call->args[1] || !takes_few_values(lowering, scaled) ||
        (scaled->kind != EXPR_MULTIPLY && scaled->kind != EXPR_DIVIDE))
        return false;
    return is_converted_int(scaled->args[0]) ||
           (scaled->kind == EXPR_MULTIPLY && is_converted_int(scaled->args[1]));
}

static Reg emit_pure(Emitter *emitter, Opcode op, Reg b, Reg c)
{
    return emit_value(emitter, emitter->top, (PendingInstruction){op, .b = b, .c = c});
}

Reg lower_costly_of_scaled_int(Lowering *lowering, const Expr *call, Opcode op)
{
    Emitter *emitter = &lowering->emitter;
    const Expr *scaled = call->args[0];
    size_t int_at = is_converted_int(scaled->args[0]) ? 0 : 1;
    Reg mark = emitter->top, operands[2];
    for (size_t i = 0; i < LENGTH_OF(operands); i++)
        operands[i] =
            lower_value(lowering, i == int_at ? scaled->args[i]->args[0] : scaled->args[i]);
    Reg whole = operands[int_at], scale = operands[1 - int_at];
    bool divides = scaled->kind == EXPR_DIVIDE;
    emitter->at = call->at;
    if (whole & scale & REG_CONSTANT) { /* It is then worked out once a run. */
        Reg argument = emit_pure(emitter, divides ? OP_DIVIDE_FLOAT : OP_MULTIPLY_FLOAT,
                                 emit_pure(emitter, OP_TO_FLOAT, whole, whole), scale);
        return emit_value(emitter, mark, (PendingInstruction){op, .b = argument, .c = argument});
    }
    lowering->program->memoizes = true;
    return emit_value(emitter, mark,
                      (PendingInstruction){divides ? OP_MEMOIZED_RATIO : OP_MEMOIZED_PRODUCT,
                                           .b = whole, .c = scale, .k = op});
}
