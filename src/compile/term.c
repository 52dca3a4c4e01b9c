/* Names and what follows them: `a`, `a.b`, `a[i]`. Each is a value or a collection. */
#include <math.h>
#include <string.h>

#include "compile/time.h"

#include "compile/collection.h"
#include "compile/enum.h"
#include "compile/function.h"
#include "compile/measure.h"
#include "compile/network.h"
#include "compile/params.h"
#include "compile/resource.h"
#include "compile/space.h"
#include "compile/table.h"

static bool is_name(const Syntax *syntax, const char *name)
{
    return syntax->kind == SYNTAX_NAME && strcmp(syntax->name, name) == 0;
}

static orr_status value_term(Checker *c, Expr expr, Term *term)
{
    *term = (Term){0};
    if (expr.type.kind == TYPE_ENTITY && expr.kind != EXPR_SELF)
        TRY(scope_read(c, expr.type.machine, expr.at));
    return expr_new(c, expr, &term->value);
}

static orr_status collection_term(Checker *c, Collection collection, Term *term)
{
    *term = (Term){.is_collection = true, .collection = collection};
    bool of_entities = collection.member.kind == TYPE_ENTITY;
    return scope_read(c, of_entities ? collection.member.machine : c->scope.machine, collection.at);
}

static orr_status state_term(Checker *c, const Symbol *state, Position at, Term *term)
{
    Expr literal = {EXPR_LITERAL, STATE_TYPE(state->owner), at, .value.i = state->index};
    return value_term(c, literal, term);
}

static bool is_given_by_file(const Checker *c, uint32_t field)
{
    const Population *population = &c->populations[c->scope.machine];
    for (uint32_t i = 0; i < population->column_count; i++)
        if (population->columns[i].field == field)
            return true;
    return false;
}

static orr_status field_term(Checker *c, const Symbol *member, Expr expr, Term *term)
{
    if (c->scope.kind == SCOPE_INITIAL_VALUE && c->scope.field == NO_INDEX)
        return refuse(c, expr.at,
                      "a link's initial value cannot read the entity's '%s'; give the value where "
                      "the link is made, as in link(network, e, field=%s)",
                      member->name, member->name);
    if (c->scope.kind == SCOPE_INITIAL_VALUE && member->kind == SYMBOL_FIELD &&
        member->index >= c->scope.field)
        return refuse(c, expr.at,
                      "'%s' has no value yet: a field's initial value sees only earlier fields",
                      member->name);
    if (c->scope.kind == SCOPE_INITIAL_STATE && member->kind == SYMBOL_REFERENCE &&
        is_given_by_file(c, member->index) && !is_given_by_file(c, STATE_COLUMN))
        TRY(checker_warn(c, expr.at,
                         "at turn 0 '%s' is still none here, for the file's references are set "
                         "once all entities exist; give the file a column 'state'",
                         member->name));
    expr.type = c->fields.items[member->index].type;
    return value_term(c, expr, term);
}

static orr_status member_term(Checker *c, const Expr *owner, Symbol member, Position at, Term *term)
{
    Expr expr = {EXPR_FIELD, INT_TYPE, at, member.index, .args = {owner}};
    Collection collection = {COLLECTION_NEIGHBORS, at, owner->type, member.index, .args = {owner}};
    switch (member.kind) {
    case SYMBOL_SELF: *term = (Term){.value = owner}; return ORR_OK;
    case SYMBOL_STATE_NAME: return state_term(c, &member, at, term);
    case SYMBOL_NEIGHBORS: return collection_term(c, collection, term);
    case SYMBOL_NETWORK: return network_term(c, owner, member.index, at, term);
    case SYMBOL_LIST:
        collection.kind = COLLECTION_LIST;
        collection.member = c->fields.items[member.index].type;
        return collection_term(c, collection, term);
    case SYMBOL_INVERSE:
        collection.kind = COLLECTION_INVERSE;
        collection.member = ENTITY_TYPE(c->fields.items[member.index].machine);
        return collection_term(c, collection, term);
    case SYMBOL_STATE:
        TRY(scope_read(c, member.owner, at));
        expr.kind = EXPR_STATE;
        expr.type = STATE_TYPE(member.owner);
        break;
    case SYMBOL_ID: expr.kind = EXPR_ID; break;
    case SYMBOL_X: expr.kind = EXPR_X; break;
    case SYMBOL_Y: expr.kind = EXPR_Y; break;
    case SYMBOL_Z: expr.kind = EXPR_Z; break;
    default: return field_term(c, &member, expr, term);
    }
    return value_term(c, expr, term);
}

static orr_status global_term(Checker *c, const Symbol *global, Position at, Term *term)
{
    if (global->kind == SYMBOL_MACHINE) {
        Collection all = {COLLECTION_MACHINE, at, .member = ENTITY_TYPE(global->index)};
        return collection_term(c, all, term);
    }
    if (global->kind == SYMBOL_ENUM)
        return enum_term(c, global->index, at, term);
    if (global->kind == SYMBOL_TABLE)
        return table_term(c, global->index, at, term);
    if (global->kind == SYMBOL_TURN) {
        if (c->scope.kind == SCOPE_SETTING)
            return scope_read(c, 0, at);
        c->scope.turn_read = at;
        return value_term(c, (Expr){EXPR_TURN, INT_TYPE, .at = at}, term);
    }
    return param_term(c, global->index, at, term);
}

static orr_status local_term(Checker *c, Local *local, const Type *hint, Position at, Term *term)
{
    if (local->alias || local->is_collection) {
        *term = local->alias ? *local->alias : (Term){NULL, true, local_members(c, local, at)};
        return ORR_OK;
    }
    if (local->unresolved_uses && hint && type_can_be_none(*hint))
        local_resolve(local, *hint);
    else if (local->unresolved_uses)
        local_guess_machine(c, local, NULL);
    uint32_t number = (uint32_t)(local - c->locals);
    return value_term(c, (Expr){EXPR_LOCAL, local->type, at, .index = number}, term);
}

/* `sender` and `payload` are free names outside a handler, so a clash shows only at their use. */
static orr_status expect_unshadowed(Checker *c, const Syntax *word)
{
    const Local *local = local_find(c, word->name);
    if (local)
        return refuse(c, local->at, "'%s' has two meanings in a handler; rename this local",
                      word->name);
    return checker_expect_unused(c, c->scope.machine, (Symbol){.name = word->name});
}

static orr_status sender_term(Checker *c, const Syntax *word, Term *term)
{
    TRY(expect_unshadowed(c, word));
    if (c->scope.sender == NO_INDEX) {
        c->scope.needs_sender = true;
        return refuse(c, word->at, "nothing sends this message");
    }
    return value_term(c, (Expr){EXPR_SENDER, ENTITY_TYPE(c->scope.sender), .at = word->at}, term);
}

static orr_status check_plain_name(Checker *c, const Syntax *name, const Type *hint, Term *term)
{
    if (c->scope.inbox && is_name(name, "sender"))
        return sender_term(c, name, term);
    Local *local = local_find(c, name->name);
    if (local)
        return local_term(c, local, hint, name->at, term);
    const Symbol *symbol = NULL;
    if (hint && hint->kind == TYPE_STATE)
        symbol = symbols_find(&c->symbols, NAMESPACE_MEMBER, hint->machine, name->name);
    if (symbol && symbol->kind == SYMBOL_STATE_NAME)
        return state_term(c, symbol, name->at, term);
    symbol = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, name->name);
    if (symbol)
        return global_term(c, symbol, name->at, term);
    if (scope_has_self(c))
        symbol = symbols_find(&c->symbols, NAMESPACE_MEMBER, c->scope.machine, name->name);
    if (!symbol)
        TRY(check_time_name(c, name, &term->value));
    if (!symbol && is_name(name, "pi"))
        return value_term(c, (Expr){EXPR_LITERAL, FLOAT_TYPE, name->at, .value.f = M_PI}, term);
    if (!symbol)
        return term->value ? ORR_OK : refuse_unknown(c, name, hint);
    const Expr *self;
    TRY(expr_new(c, (Expr){EXPR_SELF, ENTITY_TYPE(c->scope.machine), .at = name->at}, &self));
    return member_term(c, self, *symbol, name->at, term);
}

/* Where a label is wanted, a bare name is that label, unless it names a value of the same enum. */
static orr_status check_name(Checker *c, const Syntax *name, const Type *hint, Term *term)
{
    orr_status status = check_plain_name(c, name, hint, term);
    if (!hint || hint->kind != TYPE_ENUM || !enum_has_label(c, hint->enumeration, name->name))
        return status;
    if (status == ORR_OK && term->value && term->value->type.kind == TYPE_ENUM &&
        term->value->type.enumeration == hint->enumeration)
        return ORR_OK;
    *term = (Term){0};
    return check_label(c, hint->enumeration, name->name, name->at, &term->value);
}

static orr_status check_payload(Checker *c, const Syntax *syntax, Term *term)
{
    TRY(expect_unshadowed(c, syntax->first));
    uint32_t message = c->scope.inbox->message, slot;
    TRY(find_payload(c, message, syntax->name, syntax->at, &slot));
    Type type = c->messages.items[message].payload[slot];
    return value_term(c, (Expr){EXPR_PAYLOAD, type, syntax->at, .index = slot}, term);
}

/* Machine.State is the entities in that state or, where one value is wanted, the state itself. */
static orr_status check_state_of(Checker *c, uint32_t machine, const Syntax *syntax, Term *term)
{
    Symbol member;
    TRY(find_member(c, machine, syntax->name, syntax->at, &member));
    const char *name = c->machines[machine].name;
    if (member.kind != SYMBOL_STATE_NAME)
        return refuse(c, syntax->at,
                      "each %s has its own '%s'; read one, as in %s[0].%s, or all, as in "
                      "sum(e.%s for e in %s)",
                      name, member.name, name, member.name, member.name, name);
    TRY(state_term(c, &member, syntax->at, term));
    term->is_collection = true;
    term->collection =
        (Collection){COLLECTION_STATE, syntax->at, ENTITY_TYPE(machine), .index = member.index};
    return ORR_OK;
}

/* At turn 0 a topology names entities that are not created yet, whose cells hold nothing to
 * read. */
static orr_status require_created(Checker *c, const Symbol *member, Position at, const Expr **owner)
{
    bool may_be_early = c->scope.kind == SCOPE_INITIAL_STATE && member->owner == c->scope.machine &&
                        c->populations[member->owner].topology.kind != TOPOLOGY_NONE;
    if (!may_be_early || (member->kind != SYMBOL_FIELD && member->kind != SYMBOL_STATE))
        return ORR_OK;
    return expr_new(c, (Expr){EXPR_CHECK_CREATED, (*owner)->type, at, .args = {*owner}}, owner);
}

static orr_status refuse_member_of(Checker *c, Type members, const Syntax *syntax)
{
    const char *name = syntax->name;
    if (members.kind != TYPE_ENTITY)
        return refuse(c, syntax->at,
                      "a collection has no '%s'; call a function on it, as in count(C) or first(C)",
                      name);
    const Symbol *member = symbols_find(&c->symbols, NAMESPACE_MEMBER, members.machine, name);
    if (member && member->kind == SYMBOL_STATE_NAME)
        return refuse(c, syntax->at,
                      "only a machine takes '.%s'; filter any other collection, as in "
                      "count(e for e in ... if e.state == %s)",
                      name, name);
    return refuse(c, syntax->at,
                  "a collection has no '%s'; go through its members, as in sum(e.%s for e in "
                  "...), or take one with first() or pick()",
                  name, name);
}

static orr_status check_member(Checker *c, const Syntax *syntax, Term *term)
{
    const Syntax *left = syntax->first;
    if (c->scope.inbox && is_name(left, "payload"))
        return check_payload(c, syntax, term);
    Local *local = left->kind == SYNTAX_NAME ? local_find(c, left->name) : NULL;
    if (local && local->unresolved_uses)
        local_guess_machine(c, local, syntax->name);
    TRY(check_term(c, left, NULL, term));
    if (term->is_collection && term->collection.kind == COLLECTION_MACHINE)
        return check_state_of(c, term->collection.member.machine, syntax, term);
    Term whole = *term;
    *term = (Term){0};
    if (whole.is_collection && whole.collection.kind == COLLECTION_RANGE &&
        whole.collection.member.kind == TYPE_ENUM)
        return check_label(c, whole.collection.member.enumeration, syntax->name, syntax->at,
                           &term->value);
    if (whole.is_collection)
        return refuse_member_of(c, whole.collection.member, syntax);
    const Expr *owner = whole.value;
    if (owner->type.kind == TYPE_LINK)
        return check_link_member(c, owner, syntax, &term->value);
    if (owner->type.kind == TYPE_ROW)
        return check_column(c, owner, syntax, &term->value);
    if (owner->type.kind != TYPE_ENTITY || expr_is_none(owner))
        return refuse(c, syntax->at, "'%s' can be read only from an entity, and this is %s",
                      syntax->name,
                      expr_is_none(owner) ? "none" : type_phrase(c, owner->type).text);
    Symbol member;
    TRY(find_member(c, owner->type.machine, syntax->name, syntax->at, &member));
    TRY(require_created(c, &member, syntax->at, &owner));
    return member_term(c, owner, member, syntax->at, term);
}

static orr_status check_any_term(Checker *c, const Syntax *syntax, const Type *hint, Term *term)
{
    *term = (Term){0};
    if (names_measure(c, syntax, hint))
        return measure_term(c, syntax, term);
    switch (syntax->kind) {
    case SYNTAX_NAME: return check_name(c, syntax, hint, term);
    case SYNTAX_MEMBER: return check_member(c, syntax, term);
    case SYNTAX_INDEX: return check_index(c, syntax, term);
    case SYNTAX_LIST:
    case SYNTAX_GENERATOR: return check_list(c, syntax, hint, term);
    case SYNTAX_CALL:
        if (function_find(c, syntax))
            return check_function_term(c, syntax, hint, term);
        if (is_space_function(syntax->name))
            return check_space_call(c, syntax, term);
        if (is_network_function(syntax->name))
            return check_network_call(c, syntax, term);
        if (is_resource_call(c, syntax))
            return check_resource_call(c, syntax, term);
        if (is_collection_function(syntax->name))
            return check_collection_call(c, syntax, term);
        term->is_collection = strcmp(syntax->name, "range") == 0;
        return term->is_collection ? check_range(c, syntax, &term->collection)
                                   : check_call(c, syntax, &term->value);
    default: return check_value(c, syntax, hint, &term->value);
    }
}

orr_status check_term(Checker *c, const Syntax *syntax, const Type *hint, Term *term)
{
    TRY(scope_descend(c, syntax->at));
    orr_status status = check_any_term(c, syntax, hint, term);
    c->scope.nesting--;
    if (status == ORR_OK)
        term_offer_cells(c, term);
    return status;
}

orr_status check_collection(Checker *c, const Syntax *syntax, const char *what,
                            Collection *collection)
{
    return check_collection_of(c, syntax, NULL, what, collection);
}

orr_status check_collection_of(Checker *c, const Syntax *syntax, const Type *hint, const char *what,
                               Collection *collection)
{
    Term term;
    TRY(check_term(c, syntax, hint, &term));
    *collection = term.collection;
    if (term.is_collection)
        return cut_to_group(c, collection);
    Type type = term.value->type;
    if (type.kind == TYPE_STATE && syntax->kind == SYNTAX_NAME && term.value->kind == EXPR_LITERAL)
        return refuse(c, syntax->at, "%s needs a collection; for those in a state, write %s.%s",
                      what, c->machines[type.machine].name, syntax->name);
    return refuse(c, syntax->at,
                  "%s needs a collection (a machine, Machine.State, neighbors, a list, an inverse "
                  "or range(n)), but this is %s",
                  what, type_phrase(c, type).text);
}
