/* The functions over a collection or a generator. */
#include "compile/check_code.h"

const char *const AGGREGATE_NAMES[] = {
    [AGGREGATE_COUNT] = "count", [AGGREGATE_SUM] = "sum",       [AGGREGATE_MEAN] = "mean",
    [AGGREGATE_MIN] = "min",     [AGGREGATE_MAX] = "max",       [AGGREGATE_ANY] = "any",
    [AGGREGATE_ALL] = "all",     [AGGREGATE_FIRST] = "first",   [AGGREGATE_LAST] = "last",
    [AGGREGATE_PICK] = "pick",   [AGGREGATE_ARGMAX] = "argmax", [AGGREGATE_ARGMIN] = "argmin",
};

/* Checks the part of a call from its second `for` on, as if it were a call of its own. */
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

static orr_status expect_bools(Checker *c, const Syntax *call, Type item)
{
    if (item.kind == TYPE_BOOL)
        return ORR_OK;
    const char *test = item.kind == TYPE_ENTITY  ? "!= none"
                       : item.kind == TYPE_STATE ? "== Name"
                                                 : "!= 0";
    if (call->first->kind == SYNTAX_GENERATOR)
        return refuse(c, call->at,
                      "%s needs bools, but each of these is %s; compare it, as in "
                      "'x %s'",
                      call->name, type_phrase(c, item).text, test);
    return refuse(c, call->at,
                  "%s needs bools, but each of these is %s; write %s(v %s for v in C), or "
                  "count(C) > 0 for whether there are any",
                  call->name, type_phrase(c, item).text, call->name, test);
}

static orr_status expect_numbers(Checker *c, const Syntax *call, Type item)
{
    if (type_is_number(item))
        return ORR_OK;
    return refuse(c, call->at,
                  "%s needs numbers, but each of these is %s; write %s(%s for e in ...)",
                  call->name, type_phrase(c, item).text, call->name,
                  item.kind == TYPE_STATE ? "e.state == Name" : "e.field");
}

/* In NumPy argmax(l) is an index. A scenario that took it for one here would run and be wrong. */
static orr_status warn_argmax_is_no_index(Checker *c, const Syntax *call)
{
    return checker_warn(c, call->at,
                        "this gives the member itself, not its position; for that, write "
                        "%s(l[i] for i in range(count(l)))",
                        call->name);
}

static orr_status find_type(Checker *c, const Syntax *call, Expr *expr)
{
    const Generator *generator = expr->generator;
    Type item = generator_element_type(generator);
    switch ((Aggregate)expr->index) {
    case AGGREGATE_COUNT:
        expr->type = INT_TYPE;
        if (!generator->element || item.kind != TYPE_BOOL || generator->filter)
            return ORR_OK;
        return checker_warn(c, call->at,
                            "this counts every member, whether the test holds or not; write "
                            "sum(TEST for v in C) or count(v for v in C if TEST)");
    case AGGREGATE_ANY:
    case AGGREGATE_ALL: expr->type = BOOL_TYPE; return expect_bools(c, call, item);
    case AGGREGATE_FIRST:
    case AGGREGATE_LAST:
    case AGGREGATE_PICK: expr->type = item; return ORR_OK;
    case AGGREGATE_MEAN: expr->type = FLOAT_TYPE; break;
    case AGGREGATE_ARGMAX:
    case AGGREGATE_ARGMIN:
        expr->type = generator->over.member;
        if (!generator->element && generator->over.kind != COLLECTION_RANGE && type_is_number(item))
            TRY(warn_argmax_is_no_index(c, call));
        break;
    default: expr->type = item.kind == TYPE_FLOAT ? FLOAT_TYPE : INT_TYPE;
    }
    return expect_numbers(c, call, item);
}

/* Lists are left out because they may hold none, so any(l) could mean "is not empty" or "has an
 * entity". */
static bool is_bare_live_entities(const Generator *generator)
{
    return !generator->element && type_can_be_none(generator->over.member) &&
           generator->over.kind != COLLECTION_LIST;
}

/* Rewrites any(C) as count(C) > 0, which takes constant time. */
static orr_status check_not_empty(Checker *c, Position at, Generator *members, const Expr **result)
{
    Expr count = {EXPR_AGGREGATE, INT_TYPE, at, AGGREGATE_COUNT, .generator = members};
    Expr test = {EXPR_GREATER, BOOL_TYPE, .at = at};
    TRY(expr_new(c, count, &test.args[0]));
    TRY(expr_int(c, 0, at, &test.args[1]));
    return expr_new(c, test, result);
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
    if (aggregate == AGGREGATE_ANY && is_bare_live_entities(generator))
        return check_not_empty(c, call->at, generator, result);
    if (aggregate == AGGREGATE_COUNT && has_inner_loop(call->first))
        aggregate = AGGREGATE_SUM; /* of the inner loop's counts */
    Expr expr = {EXPR_AGGREGATE, .at = call->at, .index = aggregate, .generator = generator};
    TRY(find_type(c, call, &expr));
    return expr_new(c, expr, result);
}
