/* The functions over a collection or a generator. */
#include "compile/code.h"

const char *const AGGREGATE_NAMES[] = {
    [AGGREGATE_COUNT] = "count", [AGGREGATE_SUM] = "sum",       [AGGREGATE_MEAN] = "mean",
    [AGGREGATE_MIN] = "min",     [AGGREGATE_MAX] = "max",       [AGGREGATE_ANY] = "any",
    [AGGREGATE_ALL] = "all",     [AGGREGATE_FIRST] = "first",   [AGGREGATE_LAST] = "last",
    [AGGREGATE_PICK] = "pick",   [AGGREGATE_ARGMAX] = "argmax", [AGGREGATE_ARGMIN] = "argmin",
};

/* The part of a call from its second `for` on, as a call of its own. */
static orr_status check_inner_loop(Checker *c, const Syntax *call, Aggregate aggregate,
                                   const Expr **result)
{
    Syntax inner = *call;
    inner.first = call->first->first;
    if (aggregate != AGGREGATE_COUNT && aggregate != AGGREGATE_SUM && aggregate != AGGREGATE_ANY &&
        aggregate != AGGREGATE_ALL)
        return refuse(c, inner.first->at,
                      "%s takes a generator with one 'for'; count, sum, any and all take several",
                      call->name);
    return check_aggregate(c, &inner, aggregate, result);
}

static bool has_inner_loop(const Syntax *argument)
{
    return argument->kind == SYNTAX_GENERATOR && argument->first->kind == SYNTAX_GENERATOR;
}

static orr_status check_generator(Checker *c, const Syntax *call, Aggregate aggregate,
                                  Generator *generator)
{
    const Syntax *syntax = call->first, *element = syntax->first, *over = element->next,
                 *filter = over->next;
    TRY(check_collection(c, over, "'for ... in'", &generator->over));
    TRY(local_declare(c, syntax, generator->over.member, &generator->local));
    if (filter)
        TRY(check_as(c, filter, BOOL_TYPE, "a generator's filter", &generator->filter));
    TRY(has_inner_loop(syntax) ? check_inner_loop(c, call, aggregate, &generator->element)
                               : check_value(c, element, NULL, &generator->element));
    c->local_count--;
    return ORR_OK;
}

static orr_status expect_items(Checker *c, const Syntax *call, bool fit, const char *wanted,
                               Type item)
{
    if (fit)
        return ORR_OK;
    return refuse(c, call->at, "%s needs %s, but each of these is %s; write %s(%s for e in ...)",
                  call->name, wanted, type_phrase(c, item).text, call->name,
                  wanted[0] == 'b' ? "e.field != 0" : "e.field");
}

static orr_status find_type(Checker *c, const Syntax *call, Expr *expr)
{
    const Generator *generator = expr->generator;
    Type item = generator->element ? generator->element->type : generator->over.member;
    switch ((Aggregate)expr->index) {
    case AGGREGATE_COUNT:
        expr->type = INT_TYPE;
        if (!generator->element || item.kind != TYPE_BOOL || generator->filter)
            return ORR_OK;
        return checker_warn(c, call->at,
                            "this counts every member, whether the test holds or not; write "
                            "sum(TEST for v in C) or count(v for v in C if TEST)");
    case AGGREGATE_ANY:
    case AGGREGATE_ALL:
        expr->type = BOOL_TYPE;
        return expect_items(c, call, item.kind == TYPE_BOOL, "bools", item);
    case AGGREGATE_FIRST:
    case AGGREGATE_LAST:
    case AGGREGATE_PICK: expr->type = item; return ORR_OK;
    case AGGREGATE_MEAN: expr->type = FLOAT_TYPE; break;
    case AGGREGATE_ARGMAX:
    case AGGREGATE_ARGMIN: expr->type = generator->over.member; break;
    default: expr->type = item.kind == TYPE_FLOAT ? FLOAT_TYPE : INT_TYPE;
    }
    return expect_items(c, call, type_is_number(item), "numbers", item);
}

orr_status check_aggregate(Checker *c, const Syntax *call, Aggregate aggregate, const Expr **result)
{
    TRY(check_arity(c, call, 1, "a collection or a generator"));
    if (aggregate == AGGREGATE_PICK)
        TRY(scope_draw(c, call));
    Generator *generator;
    TRY(TREE_NEW(c, generator, 1));
    TRY(call->first->kind == SYNTAX_GENERATOR
            ? check_generator(c, call, aggregate, generator)
            : check_collection(c, call->first, call->name, &generator->over));
    if (aggregate == AGGREGATE_COUNT && has_inner_loop(call->first))
        aggregate = AGGREGATE_SUM; /* of the inner loop's counts */
    Expr expr = {EXPR_AGGREGATE, .at = call->at, .index = aggregate, .generator = generator};
    TRY(find_type(c, call, &expr));
    return expr_new(c, expr, result);
}
