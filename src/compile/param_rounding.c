#include "compile/param_rounding.h"

/* An operation errs by at most 2^-53 of its terms. This allows for a dozen or so, and still tells
 * apart any two decimals of 14 digits. */
#define RELATIVE_ERROR 0x1p-50

bool expr_is_plain_arithmetic(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_TO_FLOAT:
    case EXPR_NEGATE:
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
    case EXPR_DIVIDE:
    case EXPR_POWER:
    case EXPR_CALL: break;
    default: return expr_is_leaf(expr);
    }
    for (size_t i = 0; i < 3 && expr->args[i]; i++)
        if (!expr_is_plain_arithmetic(expr->args[i]))
            return false;
    return true;
}

static orr_status combine(Checker *c, ExprKind kind, Type type, const Expr *left, const Expr *right,
                          const Expr **result)
{
    return expr_new(c, (Expr){kind, type, left->at, .args = {left, right}}, result);
}

static orr_status absolute(Checker *c, const Expr *value, const Expr **result)
{
    return expr_new(c, (Expr){EXPR_CALL, FLOAT_TYPE, value->at, FUNCTION_ABS, .args = {value}},
                    result);
}

/* What the float would come to if none of its terms cancelled. */
static orr_status magnitude(Checker *c, const Expr *value, const Expr **result)
{
    const Expr *left, *right;
    switch (value->kind) {
    case EXPR_NEGATE: return magnitude(c, value->args[0], result);
    case EXPR_ADD:
    case EXPR_SUBTRACT:
    case EXPR_MULTIPLY:
        TRY(magnitude(c, value->args[0], &left));
        TRY(magnitude(c, value->args[1], &right));
        return combine(c, value->kind == EXPR_MULTIPLY ? EXPR_MULTIPLY : EXPR_ADD, FLOAT_TYPE, left,
                       right, result);
    case EXPR_DIVIDE:
        TRY(magnitude(c, value->args[0], &left));
        TRY(absolute(c, value->args[1], &right));
        return combine(c, EXPR_DIVIDE, FLOAT_TYPE, left, right, result);
    case EXPR_CALL:
        return value->index == FUNCTION_ABS ? magnitude(c, value->args[0], result)
                                            : absolute(c, value, result);
    default: return absolute(c, value, result);
    }
}

/* The test is strict, so that an infinity is near nothing. */
static orr_status is_near(Checker *c, const Expr *left, const Expr *right, const Expr **result)
{
    const Expr *gap, *share, *bound;
    TRY(combine(c, EXPR_SUBTRACT, FLOAT_TYPE, left, right, &gap));
    TRY(magnitude(c, gap, &bound));
    TRY(absolute(c, gap, &gap));
    TRY(expr_new(c, (Expr){EXPR_LITERAL, FLOAT_TYPE, left->at, .value.f = RELATIVE_ERROR}, &share));
    TRY(combine(c, EXPR_MULTIPLY, FLOAT_TYPE, bound, share, &bound));
    return combine(c, EXPR_LESS, BOOL_TYPE, gap, bound, result);
}

/* Two numbers as they were typed compare as their decimals do. */
static bool is_as_typed(const Checker *c, const Expr *expr)
{
    if (expr->kind == EXPR_TO_FLOAT)
        return true;
    return expr->kind == EXPR_LITERAL ||
           (expr->kind == EXPR_PARAM && !c->condition_of->params[expr->index].formula);
}

orr_status allow_for_rounding(Checker *c, const Expr *exact, const Expr **result)
{
    const Expr *left = exact->args[0], *right = exact->args[1], *near;
    *result = exact;
    if (is_as_typed(c, left) && is_as_typed(c, right))
        return ORR_OK;
    TRY(is_near(c, left, right, &near));
    if (exact->kind == EXPR_EQUAL || exact->kind == EXPR_LESS_EQUAL ||
        exact->kind == EXPR_GREATER_EQUAL)
        return combine(c, EXPR_OR, BOOL_TYPE, exact, near, result);
    TRY(combine(c, EXPR_NOT, BOOL_TYPE, near, NULL, &near));
    return combine(c, EXPR_AND, BOOL_TYPE, exact, near, result);
}
