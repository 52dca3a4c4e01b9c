#include "compile/function.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"
#include "compile/collection.h"

/* Every later pass recurses over the expanded code, so its depth is bounded. */
enum { CALLS_MAX_DEPTH = 32 };

/* A `return` with a value, whose type may yet be widened to suit the others. */
typedef struct Return {
    Action *assignment;
    struct Return *next;
} Return;

/* A call whose function is being checked. */
typedef struct Expansion {
    const FunctionDecl *function;
    const Syntax *call;
    const Type *hint;
    uint32_t result; /* the local that takes its value, or NO_INDEX if none is wanted */
    Return *returns;
    bool returns_nothing; /* it has a bare `return` */
    const struct Expansion *outer;
} Expansion;

static orr_status check_signature(Checker *c, const Syntax *signature)
{
    const char *advice = "write a function's name and then its parameters, as in 'gap(a, b)'";
    if (signature->kind != SYNTAX_CALL)
        return refuse(c, signature->at, "%s", advice);
    for (const Syntax *parameter = signature->first; parameter; parameter = parameter->next) {
        if (parameter->kind != SYNTAX_NAME)
            return refuse(c, parameter->at, "%s", advice);
        for (const Syntax *other = signature->first; other != parameter; other = other->next)
            if (strcmp(other->name, parameter->name) == 0)
                return refuse(c, parameter->at, "%s has two parameters called '%s'",
                              signature->name, parameter->name);
    }
    return ORR_OK;
}

orr_status declare_functions(Checker *c, const YamlNode *holder, uint32_t machine)
{
    const YamlNode *map = node_get(holder, "functions");
    if (!map)
        return ORR_OK;
    TRY(node_expect(map, YAML_MAP, "'functions'", c->error));
    for (size_t i = 0; i < map->count; i++) {
        FunctionDecl function = {.body = map->entries[i].value};
        TRY(read_syntax(c, map->entries[i].key, "a function's name", &function.signature));
        TRY(check_signature(c, function.signature));
        Symbol symbol = {NAMESPACE_FUNCTION, machine, function.signature->name,
                         .index = (uint32_t)c->functions.count, .at = function.signature->at};
        const Symbol *other = symbols_find(&c->symbols, NAMESPACE_FUNCTION, machine, symbol.name);
        if (other)
            return refuse(c, symbol.at,
                          "there is already a function '%s', on line %u of %s; to replace it, "
                          "spell its parameters alike",
                          symbol.name, other->at.line, other->at.source->path);
        TRY(APPEND(c, &c->functions, function));
        TRY(symbols_add(&c->symbols, symbol, c->error));
    }
    return ORR_OK;
}

const FunctionDecl *function_find(const Checker *c, const Syntax *call)
{
    if (call->kind != SYNTAX_CALL)
        return NULL;
    const Symbol *symbol = NULL;
    if (scope_has_self(c))
        symbol = symbols_find(&c->symbols, NAMESPACE_FUNCTION, c->scope.machine, call->name);
    if (!symbol)
        symbol = symbols_find(&c->symbols, NAMESPACE_FUNCTION, NO_INDEX, call->name);
    return symbol ? &c->functions.items[symbol->index] : NULL;
}

void offer_functions(const Checker *c, Suggestion *suggestion)
{
    if (scope_has_self(c))
        symbols_offer(&c->symbols, NAMESPACE_FUNCTION, c->scope.machine, suggestion);
    symbols_offer(&c->symbols, NAMESPACE_FUNCTION, NO_INDEX, suggestion);
}

static orr_status check_call_site(Checker *c, const Expansion *expansion)
{
    const Syntax *call = expansion->call, *signature = expansion->function->signature;
    unsigned depth = 0;
    for (const Expansion *outer = expansion->outer; outer; outer = outer->outer, depth++)
        if (outer->function == expansion->function)
            return refuse(c, call->at,
                          "%s calls itself, and a function is expanded where it is called; use "
                          "'while' or 'for'",
                          call->name);
    if (depth == CALLS_MAX_DEPTH)
        return refuse(c, call->at, "calls are nested past the limit of %d", CALLS_MAX_DEPTH);
    Phrase parameters = {""};
    for (const Syntax *parameter = signature->first; parameter; parameter = parameter->next)
        phrase_append(&parameters, "%s%s", parameter->name, parameter->next ? ", " : "");
    return check_arity(c, call, signature->child_count, parameters.text);
}

static orr_status declare_alias(Checker *c, const Term *term, Position at)
{
    uint32_t number;
    TRY(local_declare(c, &(Syntax){.at = at},
                      term->value ? term->value->type : term->collection.member, &number));
    c->locals[number].alias = arena_copy(&c->scratch, term, 1, sizeof *term);
    return c->locals[number].alias ? ORR_OK : error_no_memory(c->error);
}

/* Evaluates an argument once. The last local declared is then the parameter, still with no name.
 * A collection that lies in the world is not copied: only what names it is held. */
static orr_status bind_argument(Checker *c, const Syntax *argument, bool assignable, Block *block)
{
    Term term;
    TRY(check_term(c, argument, NULL, &term));
    if (term.value) {
        bool is_fixed = term.is_collection || term.value->kind == EXPR_SELF || !assignable;
        return is_fixed && expr_is_leaf(term.value) ? declare_alias(c, &term, argument->at)
                                                    : hold_in_local(c, &term.value, block);
    }
    if (term.collection.kind == COLLECTION_COMPUTED)
        return declare_collection_local(c, &(Syntax){.at = argument->at}, &term.collection, block);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression) */
    for (size_t i = 0; i < LENGTH_OF(term.collection.args); i++)
        if (term.collection.args[i] && !expr_is_leaf(term.collection.args[i]))
            TRY(hold_in_local(c, &term.collection.args[i], block));
    return declare_alias(c, &term, argument->at);
}

/* The parameters get their names only after all the arguments are checked, which must not see them.
 */
static orr_status bind_arguments(Checker *c, const Expansion *expansion, bool assignable,
                                 Block *block)
{
    uint32_t *numbers, count = 0;
    TRY(check_call_site(c, expansion));
    TRY(TREE_NEW(c, numbers, expansion->call->child_count));
    for (const Syntax *argument = expansion->call->first; argument; argument = argument->next) {
        TRY(bind_argument(c, argument, assignable, block));
        numbers[count++] = c->local_count - 1;
    }
    for (const Syntax *parameter = expansion->function->signature->first; parameter;
         parameter = parameter->next) {
        Local *local = &c->locals[*numbers++];
        local->name = parameter->name;
        local->at = parameter->at;
    }
    return ORR_OK;
}

static orr_status check_expression_body(Checker *c, const Expansion *expansion, Term *term)
{
    const Syntax *body;
    TRY(read_syntax(c, expansion->function->body, "a function's body", &body));
    return check_term(c, body, expansion->hint, term);
}

/* Binds the arguments in `block`, and checks the body: as an expression if there is a `term` for
 * it, and otherwise as actions, which follow in the block. */
static orr_status expand(Checker *c, Expansion *expansion, Block *block, Term *term)
{
    Scope *scope = &c->scope;
    uint32_t first_local = c->local_count, outer_first = scope->first_local,
             outer_loops = scope->loop_depth;
    TRY(bind_arguments(c, expansion, !term, block));
    Expansion *outer = scope->expansion;
    scope->expansion = expansion;
    scope->first_local = first_local;
    scope->loop_depth = 0;
    orr_status status = term ? check_expression_body(c, expansion, term)
                             : check_actions(c, expansion->function->body, block->end);
    scope->expansion = outer;
    scope->first_local = outer_first;
    scope->loop_depth = outer_loops;
    c->local_count = first_local;
    Position at = expansion->call->at;
    if (status == ORR_BAD_INPUT)
        error_format(c->error, "%s\n%s:%u:%u: note: in this call of %s", c->error->text,
                     at.source->path, at.line, at.column, expansion->call->name);
    return status;
}

static Expansion expansion_of(const Checker *c, const Syntax *call, const Type *hint)
{
    const FunctionDecl *function = function_find(c, call);
    assert(function);
    return (Expansion){function, call, hint, NO_INDEX, .outer = c->scope.expansion};
}

static bool is_expression(const FunctionDecl *function)
{
    const YamlNode *body = function->body;
    return body->kind == YAML_SCALAR && !starts_with(body->text, "return ");
}

orr_status check_return_value(Checker *c, const Syntax *value, Position at, Block *block)
{
    Expansion *expansion = c->scope.expansion;
    if (!expansion)
        return refuse(c, at, "'return' stands alone here; only a function can give a value");
    Term term;
    Action assignment = {ACTION_SET_LOCAL, at, .index = expansion->result};
    TRY(check_source(c, value, expansion->hint, block, &term));
    assignment.value = term.value;
    if (!term.value) {
        assignment.kind = ACTION_SET_COLLECTION;
        TRY(collection_keep(c, &term.collection, &assignment.collection));
    }
    if (expansion->result == NO_INDEX) { /* The value is not wanted, but it may draw. */
        assignment.kind = term.value ? ACTION_LET : ACTION_LET_COLLECTION;
        TRY(local_declare(c, &(Syntax){.at = at}, INT_TYPE, &assignment.index));
    }
    Return *given;
    TRY(TREE_NEW(c, given, 1));
    TRY(block_add(c, block, assignment));
    *given = (Return){block->last, expansion->returns};
    expansion->returns = given;
    return block_add(c, block, (Action){ACTION_RETURN, .at = at});
}

static bool always_leaves(const Action *actions)
{
    for (const Action *action = actions; action; action = action->next)
        if (action->kind == ACTION_DROP || action->kind == ACTION_RETURN ||
            (action->kind == ACTION_IF && always_leaves(action->body) &&
             always_leaves(action->otherwise)))
            return true;
    return false;
}

static Type returned_type(const Action *assignment)
{
    return assignment->value ? assignment->value->type : assignment->collection->member;
}

/* `none` and `[]` fit any type, so the type comes from the other returns if there are any. */
static bool shows_type(const Action *assignment)
{
    const Collection *members = assignment->collection;
    if (!members)
        return !expr_is_none(assignment->value);
    return members->kind != COLLECTION_COMPUTED || members->index != COMPUTE_ITEMS ||
           members->item_count > 0;
}

static orr_status unify_returns(Checker *c, const Return *returns, Type *type)
{
    const char *what = "this value, like the function's others,";
    bool typed = false;
    for (const Return *given = returns; given; given = given->next) {
        if (!typed || shows_type(given->assignment))
            *type = typed ? type_common(*type, returned_type(given->assignment))
                          : returned_type(given->assignment);
        typed |= shows_type(given->assignment);
    }
    for (const Return *given = returns; given; given = given->next) {
        Action *assignment = given->assignment;
        if (assignment->kind != returns->assignment->kind)
            return refuse(c, assignment->at,
                          "a function gives either a collection or one value, at every 'return'");
        if (assignment->value)
            TRY(expr_convert(c, &assignment->value, *type, what));
        else if (shows_type(assignment))
            TRY(expect_members_of(c, assignment->collection, *type, what));
    }
    return ORR_OK;
}

/* Adds the declaration of the local that takes the function's value, and gives a read of it. */
static orr_status declare_result(Checker *c, const Expansion *expansion, const Action *body,
                                 Block *block, Term *result)
{
    Position at = expansion->call->at;
    Local *local = &c->locals[expansion->result];
    if (!expansion->returns || expansion->returns_nothing || !always_leaves(body))
        return refuse(
            c, at,
            "%s (line %u) may end without a value; end it with 'return E', or call it as an action",
            expansion->call->name, expansion->function->signature->at.line);
    TRY(unify_returns(c, expansion->returns, &local->type));
    Action let = {ACTION_LET, at, .index = expansion->result};
    *result =
        (Term){.is_collection = expansion->returns->assignment->kind == ACTION_SET_COLLECTION};
    if (result->is_collection) {
        let.kind = ACTION_LET_COLLECTION;
        result->collection = local_members(c, local, at);
        TRY(collection_keep(c, &(Collection){COLLECTION_COMPUTED, at, .index = COMPUTE_ITEMS},
                            &let.collection));
    } else {
        TRY(expr_int(c, 0, at, &let.value));
        TRY(expr_new(c, (Expr){EXPR_LOCAL, local->type, at, .index = let.index}, &result->value));
    }
    return block_add(c, block, let);
}

orr_status check_function_action(Checker *c, const Syntax *call, const Type *hint, Block *block,
                                 Term *result)
{
    Expansion expansion = expansion_of(c, call, hint);
    if (result && is_expression(expansion.function))
        return check_function_term(c, call, hint, result);
    Action action = {ACTION_CALL, .at = call->at};
    if (result)
        TRY(local_declare(c, &(Syntax){.at = call->at}, INT_TYPE, &expansion.result));
    TRY(expand(c, &expansion, &(Block){.end = &action.body}, NULL));
    if (result)
        TRY(declare_result(c, &expansion, action.body, block, result));
    return block_add(c, block, action);
}

/* Makes the term evaluate the call's actions first, and name the call if it fails. */
static orr_status attach_call(Checker *c, Call call, Term *term)
{
    if (!call.actions && (!term->value || expr_is_leaf(term->value)))
        return ORR_OK;
    const Call *kept = arena_copy(&c->scratch, &call, 1, sizeof call);
    if (!kept)
        return error_no_memory(c->error);
    if (term->value) {
        Expr expr = {EXPR_FUNCTION, term->value->type, call.at, .args = {term->value},
                     .call = kept};
        *term = (Term){0};
        return expr_new(c, expr, &term->value);
    }
    Collection members = term->collection;
    TRY(collection_copy(c, &members, &term->collection));
    term->collection.call = kept;
    return ORR_OK;
}

orr_status check_function_term(Checker *c, const Syntax *call, const Type *hint, Term *term)
{
    Expansion expansion = expansion_of(c, call, hint);
    Call expanded = {.at = call->at};
    Block block = {.end = &expanded.actions};
    uint32_t outer_locals = c->local_count;
    bool was_in_expression = c->scope.in_expression;
    c->scope.in_expression = true;
    orr_status status = is_expression(expansion.function)
                            ? expand(c, &expansion, &block, term)
                            : check_function_action(c, call, hint, &block, term);
    c->scope.in_expression = was_in_expression;
    c->local_count = outer_locals;
    TRY(status);
    return attach_call(c, expanded, term);
}

void note_bare_return(Checker *c)
{
    if (c->scope.expansion)
        c->scope.expansion->returns_nothing = true;
}

orr_status expect_effects_allowed(Checker *c, Position at)
{
    if (!c->scope.in_expression)
        return ORR_OK;
    return refuse(c, at,
                  "a function that is called within an expression may change only its locals; call "
                  "this one as an action, or as in 'let v = f(x)'");
}
