/* Creates expression nodes, and holds every rule by which a value converts to another type. */
#include "compile/check_code.h"

#include <inttypes.h>
#include <math.h>

orr_status expr_new(Checker *c, Expr expr, const Expr **result)
{
    Expr *made;
    TRY(checker_count_node(c, expr.at));
    TRY(TREE_NEW(c, made, 1));
    *made = expr;
    *result = made;
    return ORR_OK;
}

orr_status expr_int(Checker *c, int64_t number, Position at, const Expr **result)
{
    return expr_new(c, (Expr){EXPR_LITERAL, INT_TYPE, at, .value.i = number}, result);
}

bool type_is_number(Type type)
{
    return type.kind == TYPE_INT || type.kind == TYPE_FLOAT || type.kind == TYPE_BOOL;
}

Type type_common(Type first, Type second)
{
    if (!type_is_number(first) || !type_is_number(second) || first.kind == second.kind)
        return first;
    return first.kind == TYPE_FLOAT || second.kind == TYPE_FLOAT ? FLOAT_TYPE : INT_TYPE;
}

bool expr_is_none(const Expr *expr)
{
    if (!type_can_be_none(expr->type))
        return false;
    if (expr->kind == EXPR_IF)
        return expr_is_none(expr->args[1]) && expr_is_none(expr->args[2]);
    return expr->kind == EXPR_LITERAL;
}

static orr_status retype_none(Checker *c, const Expr **expr, Type type)
{
    Expr typed = **expr;
    typed.type = type;
    if (typed.kind == EXPR_IF) {
        TRY(retype_none(c, &typed.args[1], type));
        TRY(retype_none(c, &typed.args[2], type));
    }
    return expr_new(c, typed, expr);
}

static const char *advice_for(Type wanted, Type given)
{
    if (wanted.kind == TYPE_BOOL) {
        if (type_can_be_none(given))
            return "; compare it, as in 'x != none'";
        return given.kind == TYPE_STATE ? "; compare it, as in 'state == Name'"
                                        : "; compare it, as in 'x != 0'";
    }
    if (type_is_number(wanted) && given.kind == TYPE_ENUM)
        return "; int() gives a label's position";
    if (wanted.kind == TYPE_ENUM && given.kind == TYPE_INT)
        return "; a label that is a number needs quotes, and Enum[i] is the label at the position "
               "i, from 0";
    if (type_is_number(wanted) && given.kind == TYPE_ROW)
        return "; read one of its columns";
    if (wanted.kind == TYPE_INT && given.kind == TYPE_FLOAT)
        return "; use round(), floor(), ceil() or int(), or divide with //";
    if (wanted.kind == TYPE_ENTITY && given.kind == TYPE_INT)
        return "; Machine[i] is the entity with the id i";
    return type_is_number(wanted) && given.kind == TYPE_ENTITY ? "; read its .id or a field" : "";
}

static orr_status mismatch(Checker *c, const Expr *expr, Type type, const char *wanted,
                           const char *what)
{
    if (expr_is_none(expr))
        return refuse(c, expr->at, "%s must be %s, but this is none", what, wanted);
    if (expr->kind == EXPR_PARAM && type.kind == TYPE_INT)
        return refuse(c, expr->at,
                      "%s must be an int, but the param '%s' is a float; write its value with no "
                      "point, or use int(%s)",
                      what, c->params[expr->index].name, c->params[expr->index].name);
    return refuse(c, expr->at, "%s must be %s, but this is %s%s", what, wanted,
                  type_phrase(c, expr->type).text, advice_for(type, expr->type));
}

orr_status expr_expect_number(Checker *c, const Expr *expr, const char *what)
{
    return type_is_number(expr->type) ? ORR_OK : mismatch(c, expr, FLOAT_TYPE, "a number", what);
}

static orr_status widen(Checker *c, const Expr **expr)
{
    const Expr *narrow = *expr;
    if (narrow->kind != EXPR_LITERAL)
        return expr_new(c, (Expr){EXPR_TO_FLOAT, FLOAT_TYPE, narrow->at, .args = {narrow}}, expr);
    Value value = {.f = (double)narrow->value.i};
    return expr_new(c, (Expr){EXPR_LITERAL, FLOAT_TYPE, narrow->at, .value = value}, expr);
}

/* If a type fix may give `expr` the wanted type in the next check, lets this check go on as if it
 * had that type already, so that one pass finds many fixes. */
static orr_status assume_fixed_type(Checker *c, const Expr **expr, Type wanted)
{
    bool noted;
    TRY(type_fixes_record(c, *expr, wanted, &noted));
    return noted ? expr_new(c, (Expr){EXPR_LITERAL, wanted, .at = (*expr)->at}, expr) : ORR_OK;
}

/* A whole float literal converts to an int, so that 1000.0 may be written for a count. */
static bool is_whole_literal(const Expr *expr)
{
    return expr->kind == EXPR_LITERAL && expr->type.kind == TYPE_FLOAT &&
           fabs(expr->value.f) < 0x1p63 && expr->value.f == trunc(expr->value.f);
}

orr_status expr_convert(Checker *c, const Expr **expr, Type type, const char *what)
{
    if (!is_whole_literal(*expr))
        TRY(assume_fixed_type(c, expr, type));
    Type given = (*expr)->type;
    if (given.kind == type.kind && given.machine == type.machine)
        return ORR_OK;
    if (type.kind == TYPE_INT && given.kind == TYPE_BOOL)
        return ORR_OK;
    if (type.kind == TYPE_INT && is_whole_literal(*expr))
        return expr_int(c, (int64_t)(*expr)->value.f, (*expr)->at, expr);
    if (type.kind == TYPE_FLOAT) {
        TRY(expr_expect_number(c, *expr, what));
        return widen(c, expr);
    }
    if (type_can_be_none(type) && expr_is_none(*expr))
        return retype_none(c, expr, type);
    return mismatch(c, *expr, type, type_phrase(c, type).text, what);
}

orr_status expr_promote(Checker *c, const Expr **left, const Expr **right, const char *what,
                        Type *type)
{
    TRY(expr_expect_number(c, *left, what));
    TRY(expr_expect_number(c, *right, what));
    bool any_float = (*left)->type.kind == TYPE_FLOAT || (*right)->type.kind == TYPE_FLOAT;
    *type = any_float ? FLOAT_TYPE : INT_TYPE;
    TRY(expr_convert(c, left, *type, what));
    return expr_convert(c, right, *type, what);
}

orr_status expr_to_int(Checker *c, const Expr **expr, Function function, const char *what)
{
    const Expr *given = *expr;
    TRY(expr_expect_number(c, given, what));
    if (given->type.kind == TYPE_FLOAT)
        return expr_new(c, (Expr){EXPR_CALL, INT_TYPE, given->at, function, .args = {given}}, expr);
    if (given->type.kind == TYPE_INT)
        return ORR_OK;
    /* The tree has no node that makes a bool an int, but a sum is one. */
    Expr sum = {EXPR_ADD, INT_TYPE, given->at, .args = {given}};
    TRY(expr_int(c, 0, given->at, &sum.args[1]));
    return expr_new(c, sum, expr);
}

orr_status expr_store(Checker *c, const Expr **expr, Type type, const char *name,
                      const Expr *initial)
{
    TRY(assume_fixed_type(c, expr, type));
    if (type.kind == TYPE_ENTITY && !expr_is_none(*expr))
        TRY(type_fixes_record(c, initial, (*expr)->type, &(bool){0}));
    if (type.kind != TYPE_INT || (*expr)->type.kind != TYPE_FLOAT || !initial)
        return expr_convert(c, expr, type, phrase_of("a value for '%s'", name).text);
    Phrase remedy = initial->kind == EXPR_LITERAL
                        ? phrase_of("write it as `%" PRId64 ".0`", initial->value.i)
                        : phrase_of("put it in float()");
    return refuse(c, (*expr)->at,
                  "this is a float, but '%s' is an int, like its initial value on line %u; %s (1 "
                  "is an int, 1.0 a float), or use round(), floor(), ceil() or int() here",
                  name, initial->at.line, remedy.text);
}
