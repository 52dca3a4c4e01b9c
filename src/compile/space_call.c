/* The functions of a continuous space. Each is about the entity itself, unless one more argument
 * names another. Ways and distances become plain reads and arithmetic in the tree. */
#include "compile/space.h"

#include <string.h>

typedef struct SpaceFunction SpaceFunction;
typedef orr_status CheckSpaceCall(Checker *c, const Syntax *call, const SpaceFunction *function,
                                  Term *term);

struct SpaceFunction {
    const char *name;
    uint32_t argument_count;   /* in the form that is about the entity itself */
    const char *own, *another; /* the arguments of the two forms, for messages */
    CheckSpaceCall *check;
    uint32_t axis;
};

static orr_status expect_in_space(Checker *c, const Syntax *call, uint32_t machine, Position at)
{
    if (c->machines[machine].space)
        return ORR_OK;
    return refuse(c, at, "%s works in a space, and %s is in none; %s", call->name,
                  c->machines[machine].name,
                  c->populations[machine].topology.kind == TOPOLOGY_GRID
                      ? "a cell of a grid has 'neighbors', 'x' and 'y'"
                      : "name one of the top-level 'spaces' in its 'space'");
}

static orr_status expect_one_space(Checker *c, const Syntax *call, uint32_t one, uint32_t other)
{
    const Machine *first = &c->machines[one], *second = &c->machines[other];
    if (first->space == second->space)
        return ORR_OK;
    return refuse(c, call->at, "%s needs both in one space, but %s is in '%s' and %s in '%s'",
                  call->name, first->name, c->model->spaces[first->space - 1].name, second->name,
                  c->model->spaces[second->space - 1].name);
}

/* An entity in a space. If `syntax` is NULL, it is the entity itself. */
static orr_status check_placed(Checker *c, const Syntax *call, const Syntax *syntax,
                               const Expr **entity)
{
    if (!syntax) {
        TRY(expr_new(c, (Expr){EXPR_SELF, ENTITY_TYPE(c->scope.machine), .at = call->at}, entity));
        return expect_in_space(c, call, c->scope.machine, call->at);
    }
    TRY(check_value(c, syntax, NULL, entity));
    Type type = (*entity)->type;
    if (type.kind != TYPE_ENTITY || expr_is_none(*entity))
        return refuse(c, syntax->at, "%s needs an entity here, but this is %s", call->name,
                      expr_is_none(*entity) ? "none" : type_phrase(c, type).text);
    return expect_in_space(c, call, type.machine, syntax->at);
}

/* The two ends of a way: the last argument, and before it another or else the entity itself. */
static orr_status check_ends(Checker *c, const Syntax *call, const Expr **from, const Expr **to)
{
    TRY(check_placed(c, call, call->child_count == 2 ? call->first : NULL, from));
    TRY(check_placed(c, call, call->last, to));
    TRY(scope_read(c, (*to)->type.machine, call->at));
    return expect_one_space(c, call, (*from)->type.machine, (*to)->type.machine);
}

static uint32_t dimensions_of(const Checker *c, const Expr *entity)
{
    return c->model->spaces[c->machines[entity->type.machine].space - 1].dimensions;
}

static orr_status read_coordinate(Checker *c, const Expr *entity, uint32_t axis, Position at,
                                  const Expr **result)
{
    uint32_t field =
        symbols_find(&c->symbols, NAMESPACE_MEMBER, entity->type.machine, AXIS_NAMES[axis])->index;
    return expr_new(c, (Expr){EXPR_FIELD, FLOAT_TYPE, at, field, .args = {entity}}, result);
}

/* The way from `from` to `to` along an axis. `to` is evaluated first. */
static orr_status make_way(Checker *c, const Expr *from, const Expr *to, uint32_t axis, Position at,
                           const Expr **result)
{
    Expr difference = {EXPR_SUBTRACT, FLOAT_TYPE, .at = at};
    TRY(read_coordinate(c, to, axis, at, &difference.args[0]));
    TRY(read_coordinate(c, from, axis, at, &difference.args[1]));
    Expr way = {EXPR_SHORTEST_WAY, FLOAT_TYPE, at, .index = difference.args[0]->index};
    TRY(expr_new(c, difference, &way.args[0]));
    return expr_new(c, way, result);
}

/* The value is bound to a hidden local, so that it is evaluated once. */
static orr_status make_square(Checker *c, const Expr **value)
{
    Position at = (*value)->at;
    Expr let = {EXPR_LET, FLOAT_TYPE, at, .args = {*value}};
    TRY(local_declare(c, &(Syntax){.at = at}, FLOAT_TYPE, &let.index));
    c->local_count--;
    const Expr *read;
    TRY(expr_new(c, (Expr){EXPR_LOCAL, FLOAT_TYPE, at, .index = let.index}, &read));
    TRY(expr_new(c, (Expr){EXPR_MULTIPLY, FLOAT_TYPE, at, .args = {read, read}}, &let.args[1]));
    return expr_new(c, let, value);
}

/* world/space.c works out the same sum, in the same order. */
static orr_status make_distance(Checker *c, const Expr *from, const Expr *to, Position at,
                                const Expr **result)
{
    const Expr *sum = NULL;
    for (uint32_t axis = 0; axis < dimensions_of(c, to); axis++) {
        const Expr *term;
        TRY(make_way(c, from, to, axis, at, &term));
        TRY(make_square(c, &term));
        if (sum)
            TRY(expr_new(c, (Expr){EXPR_ADD, FLOAT_TYPE, at, .args = {sum, term}}, &term));
        sum = term;
    }
    return expr_new(c, (Expr){EXPR_CALL, FLOAT_TYPE, at, FUNCTION_SQRT, .args = {sum}}, result);
}

/* Stands for an axis in the function that takes them all. */
enum { EVERY_AXIS = SPACE_MAX_DIMENSIONS };

static orr_status make_measure(Checker *c, const Syntax *call, uint32_t axis, const Expr *from,
                               const Expr *to, const Expr **result)
{
    if (axis == EVERY_AXIS)
        return make_distance(c, from, to, call->at, result);
    if (axis < dimensions_of(c, to))
        return make_way(c, from, to, axis, call->at, result);
    return refuse(c, call->at, "the space of %s has no %s; give it another size",
                  c->machines[to->type.machine].name, AXIS_NAMES[axis]);
}

static bool is_plain_read(const Expr *entity)
{
    return entity->kind == EXPR_SELF || entity->kind == EXPR_LOCAL;
}

/* Either end may draw, so each is evaluated once, from left to right. The locals for that are
 * declared before the ends are checked, which keeps them apart from any that the ends use. */
static orr_status check_measure(Checker *c, const Syntax *call, const SpaceFunction *function,
                                Term *term)
{
    const Expr *ends[2];
    Expr lets[2];
    uint32_t outer = c->local_count;
    for (size_t i = 0; i < 2; i++) {
        lets[i] = (Expr){EXPR_LET, FLOAT_TYPE, .at = call->at};
        TRY(local_declare(c, &(Syntax){.at = call->at}, FLOAT_TYPE, &lets[i].index));
    }
    TRY(check_ends(c, call, &ends[0], &ends[1]));
    for (size_t i = 0; i < 2; i++) {
        lets[i].args[0] = ends[i];
        if (!is_plain_read(ends[i]))
            TRY(expr_new(c, (Expr){EXPR_LOCAL, ends[i]->type, call->at, .index = lets[i].index},
                         &ends[i]));
    }
    TRY(make_measure(c, call, function->axis, ends[0], ends[1], &term->value));
    for (size_t i = 2; i-- > 0;) {
        lets[i].args[1] = term->value;
        if (!is_plain_read(lets[i].args[0]))
            TRY(expr_new(c, lets[i], &term->value));
    }
    c->local_count = outer;
    return ORR_OK;
}

/* The first argument of a search. Like `neighbors`, it stays whole in a measure with a `by`. */
static orr_status check_searched(Checker *c, const Syntax *call, const Generator **result)
{
    Generator *searched;
    Term term;
    TRY(TREE_NEW(c, searched, 1));
    TRY(check_term(c, call->first, NULL, &term));
    searched->over = term.collection;
    *result = searched;
    CollectionKind kind = term.collection.kind;
    if (!term.is_collection || (kind != COLLECTION_MACHINE && kind != COLLECTION_STATE))
        return refuse(c, call->first->at,
                      "%s searches a machine or a state, such as Bird or Bird.Flying; for any "
                      "other collection, write argmin(distance(e) for e in C) or [e for e in C "
                      "if distance(e) <= r]",
                      call->name);
    return expect_in_space(c, call, searched->over.member.machine, call->first->at);
}

static orr_status check_centre(Checker *c, const Syntax *call, const SpaceFunction *function,
                               const Generator *searched, const Expr **centre)
{
    TRY(check_placed(c, call, call->child_count > function->argument_count ? call->last : NULL,
                     centre));
    return expect_one_space(c, call, (*centre)->type.machine, searched->over.member.machine);
}

static orr_status check_near(Checker *c, const Syntax *call, const SpaceFunction *function,
                             Term *term)
{
    Collection near = {COLLECTION_COMPUTED, call->at, .index = COMPUTE_NEAR};
    TRY(check_searched(c, call, &near.generator));
    TRY(check_as(c, call->first->next, FLOAT_TYPE, "the radius of near", &near.args[0]));
    TRY(check_centre(c, call, function, near.generator, &near.args[1]));
    near.member = near.generator->over.member;
    *term = (Term){.is_collection = true, .collection = near};
    return ORR_OK;
}

static orr_status check_nearest(Checker *c, const Syntax *call, const SpaceFunction *function,
                                Term *term)
{
    Expr expr = {EXPR_NEAREST, .at = call->at};
    TRY(check_searched(c, call, &expr.generator));
    TRY(check_centre(c, call, function, expr.generator, &expr.args[0]));
    expr.type = expr.generator->over.member;
    return expr_new(c, expr, &term->value);
}

static const SpaceFunction FUNCTIONS[] = {
    {"near", 2, "C, r", "C, r, e", check_near, EVERY_AXIS},
    {"nearest", 1, "C", "C, e", check_nearest, EVERY_AXIS},
    {"distance", 1, "e", "a, b", check_measure, EVERY_AXIS},
    {"dx", 1, "e", "a, b", check_measure, 0},
    {"dy", 1, "e", "a, b", check_measure, 1},
    {"dz", 1, "e", "a, b", check_measure, 2},
};

static const SpaceFunction *find_function(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(FUNCTIONS); i++)
        if (strcmp(name, FUNCTIONS[i].name) == 0)
            return &FUNCTIONS[i];
    return NULL;
}

bool is_space_function(const char *name)
{
    return find_function(name) != NULL;
}

void offer_space_functions(Suggestion *suggestion)
{
    for (size_t i = 0; i < LENGTH_OF(FUNCTIONS); i++)
        suggestion_offer(suggestion, FUNCTIONS[i].name);
}

orr_status check_space_call(Checker *c, const Syntax *call, Term *term)
{
    const SpaceFunction *function = find_function(call->name);
    bool is_own = call->child_count == function->argument_count;
    if (!is_own && call->child_count != function->argument_count + 1)
        return refuse(c, call->at, "write %s(%s), or %s(%s) about another entity", call->name,
                      function->own, call->name, function->another);
    if (is_own && !scope_has_self(c))
        return refuse(c, call->at, "there is no entity here for %s to start from; write %s(%s)",
                      call->name, call->name, function->another);
    return function->check(c, call, function, term);
}
