#include "compile/collection.h"

#include <string.h>

static Term computed_term(Computation computation, Position at, Type member,
                          const Generator *generator)
{
    return (Term){
        .is_collection = true,
        .collection = {COLLECTION_COMPUTED, at, member, computation, .generator = generator}};
}

/* Converts the innermost element if `as` is not NULL. */
static orr_status check_clauses(Checker *c, const Syntax *syntax, const Type *hint, const Type *as,
                                const Generator **result)
{
    const Syntax *element = syntax->first, *over = element->next, *filter = over->next;
    Generator *generator;
    TRY(TREE_NEW(c, generator, 1));
    *result = generator;
    TRY(check_collection(c, over, "'for ... in'", &generator->over));
    TRY(local_declare(c, syntax, generator->over.member, &generator->local));
    if (filter)
        TRY(check_as(c, filter, BOOL_TYPE, "a generator's filter", &generator->filter));
    if (element->kind == SYNTAX_GENERATOR) {
        TRY(check_clauses(c, element, hint, as, &generator->inner));
        generator->element = generator->inner->element;
    } else {
        TRY(as ? check_as(c, element, *as, "each of these", &generator->element)
               : check_value(c, element, hint, &generator->element));
    }
    c->local_count--;
    return ORR_OK;
}

/* A call's first argument, which is a generator or a collection. With `as`, it gives that type. */
static orr_status check_members(Checker *c, const Syntax *call, const Type *as,
                                const Generator **result)
{
    if (call->first->kind == SYNTAX_GENERATOR)
        return check_clauses(c, call->first, NULL, as, result);
    Generator *bare;
    TRY(TREE_NEW(c, bare, 1));
    *result = bare;
    TRY(check_collection(c, call->first, call->name, &bare->over));
    if (!as)
        return ORR_OK;
    TRY(local_declare(c, &(Syntax){.at = call->at}, bare->over.member, &bare->local));
    c->local_count--;
    TRY(expr_new(c, (Expr){EXPR_LOCAL, bare->over.member, call->first->at, .index = bare->local},
                 &bare->element));
    return expr_convert(c, &bare->element, *as, "each of these");
}

static orr_status check_items(Checker *c, const Syntax *list, const Type *hint, Term *term)
{
    const Expr **items;
    uint32_t count = 0;
    bool typed = false;
    Type type = hint ? *hint : INT_TYPE;
    TRY(TREE_NEW(c, items, list->child_count));
    for (const Syntax *item = list->first; item; item = item->next, count++) {
        TRY(check_value(c, item, typed ? &type : hint, &items[count]));
        if (expr_is_none(items[count]) && (typed || hint))
            continue;
        type = typed ? type_common(type, items[count]->type) : items[count]->type;
        typed = !expr_is_none(items[count]);
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(expr_convert(c, &items[i], type, "this member, like the others,"));
    *term = computed_term(COMPUTE_ITEMS, list->at, type, NULL);
    term->collection.items = items;
    term->collection.item_count = count;
    return ORR_OK;
}

orr_status check_list(Checker *c, const Syntax *syntax, const Type *hint, Term *term)
{
    const Generator *generator;
    if (syntax->kind == SYNTAX_LIST &&
        (syntax->child_count != 1 || syntax->first->kind != SYNTAX_GENERATOR))
        return check_items(c, syntax, hint, term);
    TRY(check_clauses(c, syntax->kind == SYNTAX_LIST ? syntax->first : syntax, hint, NULL,
                      &generator));
    *term = computed_term(COMPUTE_ELEMENTS, syntax->at, generator->element->type, generator);
    return ORR_OK;
}

/* The type of the `v` in `E for v in C`; with several `for`s, of the last. */
static Type variable_type(const Generator *generator)
{
    return generator->inner ? variable_type(generator->inner) : generator->over.member;
}

static orr_status check_sort(Checker *c, const Syntax *call, unsigned computation, Term *term)
{
    const Generator *generator;
    TRY(check_members(c, call, NULL, &generator));
    Type key = generator_element_type(generator);
    if (!type_is_number(key) && key.kind != TYPE_ENUM)
        return refuse(c, call->at,
                      "%s needs numbers, but each of these is %s; write argsort(e.field for e in "
                      "...) to put them in order of a field",
                      call->name, type_phrase(c, key).text);
    if (computation == COMPUTE_ARGSORT && !generator->element)
        return refuse(c, call->at,
                      "argsort gives each v of 'E for v in C' by rising E; for positions, write "
                      "argsort(l[i] for i in range(count(l)))");
    *term =
        computed_term(computation, call->at,
                      computation == COMPUTE_SORTED ? key : variable_type(generator), generator);
    return ORR_OK;
}

static orr_status check_random_order(Checker *c, const Syntax *call, unsigned computation,
                                     Term *term)
{
    const Generator *generator;
    TRY(scope_draw(c, call));
    TRY(check_members(c, call, NULL, &generator));
    *term = computed_term(computation, call->at, generator_element_type(generator), generator);
    if (computation == COMPUTE_SHUFFLED)
        return ORR_OK;
    return check_as(c, call->last, INT_TYPE, "the size of a sample", &term->collection.args[0]);
}

static orr_status check_statistic(Checker *c, const Syntax *call, unsigned aggregate, Term *term)
{
    Expr expr = {EXPR_AGGREGATE, FLOAT_TYPE, call->at, .index = aggregate};
    TRY(check_members(c, call, &FLOAT_TYPE, &expr.generator));
    if (call->child_count == 2)
        TRY(check_as(c, call->last, FLOAT_TYPE, "the q of quantile(C, q)", &expr.args[0]));
    else if (aggregate == AGGREGATE_QUANTILE)
        TRY(expr_new(c, (Expr){EXPR_LITERAL, FLOAT_TYPE, call->at, .value.f = 0.5}, &expr.args[0]));
    return expr_new(c, expr, &term->value);
}

static orr_status check_pick_weighted(Checker *c, const Syntax *call, unsigned aggregate,
                                      Term *term)
{
    Expr expr = {EXPR_AGGREGATE, .at = call->at, .index = aggregate};
    if (call->first->kind != SYNTAX_GENERATOR)
        return refuse(c, call->at,
                      "pick_weighted gives a v of 'W for v in C'; for a position, write "
                      "pick_weighted(w[i] for i in range(count(w)))");
    TRY(scope_draw(c, call));
    TRY(check_members(c, call, &FLOAT_TYPE, &expr.generator));
    expr.type = variable_type(expr.generator);
    return expr_new(c, expr, &term->value);
}

static const struct CollectionFunction {
    const char *name, *parameters;
    uint32_t argument_count;
    unsigned kind; /* a Computation or an Aggregate, for `check` */
    orr_status (*check)(Checker *c, const Syntax *call, unsigned kind, Term *term);
} FUNCTIONS[] = {
    {"sorted", "C", 1, COMPUTE_SORTED, check_sort},
    {"argsort", "E for v in C", 1, COMPUTE_ARGSORT, check_sort},
    {"shuffled", "C", 1, COMPUTE_SHUFFLED, check_random_order},
    {"sample", "C, k", 2, COMPUTE_SAMPLE, check_random_order},
    {"sd", "C", 1, AGGREGATE_SD, check_statistic},
    {"median", "C", 1, AGGREGATE_QUANTILE, check_statistic},
    {"quantile", "C, q", 2, AGGREGATE_QUANTILE, check_statistic},
    {"pick_weighted", "W for v in C", 1, AGGREGATE_PICK_WEIGHTED, check_pick_weighted},
};

static const struct CollectionFunction *find_function(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(FUNCTIONS); i++)
        if (strcmp(name, FUNCTIONS[i].name) == 0)
            return &FUNCTIONS[i];
    return NULL;
}

bool is_collection_function(const char *name)
{
    return find_function(name) != NULL;
}

void offer_collection_functions(Suggestion *suggestion)
{
    for (size_t i = 0; i < LENGTH_OF(FUNCTIONS); i++)
        suggestion_offer(suggestion, FUNCTIONS[i].name);
}

orr_status check_collection_call(Checker *c, const Syntax *call, Term *term)
{
    const struct CollectionFunction *function = find_function(call->name);
    TRY(check_arity(c, call, function->argument_count, function->parameters));
    return function->check(c, call, function->kind, term);
}

orr_status collection_copy(Checker *c, const Collection *collection, Collection *copy)
{
    Generator *members;
    TRY(TREE_NEW(c, members, 1));
    members->over = *collection;
    *copy = computed_term(COMPUTE_ELEMENTS, collection->at, collection->member, members).collection;
    return ORR_OK;
}

orr_status collection_keep(Checker *c, const Collection *collection, const Collection **kept)
{
    *kept = arena_copy(&c->scratch, collection, 1, sizeof *collection);
    return *kept ? ORR_OK : error_no_memory(c->error);
}

orr_status declare_collection_local(Checker *c, const Syntax *name, const Collection *members,
                                    Block *block)
{
    Action let = {ACTION_LET_COLLECTION, .at = name->at};
    TRY(collection_keep(c, members, &let.collection));
    TRY(local_declare(c, name, members->member, &let.index));
    c->locals[let.index].is_collection = true;
    return block_add(c, block, let);
}

Collection local_members(const Checker *c, const Local *local, Position at)
{
    return (Collection){COLLECTION_LOCAL, at, local->type, .index = (uint32_t)(local - c->locals)};
}

orr_status expect_members_of(Checker *c, const Collection *collection, Type type, const char *what)
{
    Type given = collection->member;
    if ((given.kind == type.kind && given.machine == type.machine) ||
        (given.kind == TYPE_BOOL && type.kind == TYPE_INT))
        return ORR_OK;
    return refuse(c, collection->at, "each member of %s must be %s, but here it is %s", what,
                  type_phrase(c, type).text, type_phrase(c, given).text);
}
