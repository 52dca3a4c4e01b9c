/* Lowers a test of a distance against a limit that is fixed for the run, with no square root. The
 * limit is squared once, in such a way that the test gives just what it would of the root. */
#include "lower/lowering.h"

/* Such a sum is never negative. The checker writes `distance` as the root of one. */
static bool is_sum_of_squares(const Expr *expr)
{
    const Expr *left = expr->args[0], *right = expr->args[1];
    switch (expr->kind) {
    case EXPR_LET: return is_sum_of_squares(right);
    case EXPR_ADD: return is_sum_of_squares(left) && is_sum_of_squares(right);
    case EXPR_MULTIPLY:
        return left->kind == EXPR_LOCAL && right->kind == EXPR_LOCAL && left->index == right->index;
    default: return false;
    }
}

static bool is_distance(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->index == FUNCTION_SQRT &&
           is_sum_of_squares(expr->args[0]);
}

static bool is_fixed_for_run(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LITERAL:
    case EXPR_PARAM: return true;
    case EXPR_TO_FLOAT: return is_fixed_for_run(expr->args[0]);
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
        return expr->type.kind == TYPE_FLOAT && is_fixed_for_run(expr->args[0]) &&
               is_fixed_for_run(expr->args[1]);
    default: return false;
    }
}

bool compares_distance(const Expr *expr)
{
    if (!expr_is_comparison(expr) || expr_is_equality(expr))
        return false;
    return (is_distance(expr->args[0]) && is_fixed_for_run(expr->args[1])) ||
           (is_distance(expr->args[1]) && is_fixed_for_run(expr->args[0]));
}

Reg lower_distance_test(Lowering *lowering, const Expr *test)
{
    Emitter *emitter = &lowering->emitter;
    size_t distance_at = is_distance(test->args[0]) ? 0 : 1;
    bool is_strict = test->kind == EXPR_LESS || test->kind == EXPR_GREATER;
    bool asks_if_within =
        (test->kind == EXPR_LESS || test->kind == EXPR_LESS_EQUAL) == (distance_at == 0);
    Reg mark = emitter->top, square = lower_value(lowering, test->args[distance_at]->args[0]);
    Reg limit = lower_value(lowering, test->args[1 - distance_at]);
    Opcode squaring = asks_if_within == is_strict ? OP_LEAST_SQUARE : OP_GREATEST_SQUARE;
    limit =
        emit_value(emitter, emitter->top, (PendingInstruction){squaring, .b = limit, .c = limit});
    return emit_value(emitter, mark,
                      (PendingInstruction){is_strict ? OP_LESS_FLOAT : OP_AT_MOST_FLOAT,
                                           .b = asks_if_within ? square : limit,
                                           .c = asks_if_within ? limit : square});
}
