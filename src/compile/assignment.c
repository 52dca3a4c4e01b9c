/* Assignments: to locals, to the entity's own fields and references, and to its lists. */
#include <string.h>

#include "compile/collection.h"
#include "compile/function.h"
#include "compile/network.h"

/* Finds `name` or `self.name` among the entity's own members. */
static orr_status find_own(Checker *c, const Syntax *target, Symbol *member)
{
    const Syntax *owner = target->first;
    if (target->kind != SYNTAX_NAME && target->kind != SYNTAX_MEMBER)
        return refuse(c, target->at, "expected the name of what is to change");
    if (owner)
        TRY(expect_no_link(c, target));
    if (owner && (owner->kind != SYNTAX_NAME || strcmp(owner->name, "self") != 0))
        return refuse(
            c, target->at,
            "an entity writes only to itself; to change another's '%s', send it a message "
            "with emit_message or, for a field or a reference, use update_reference",
            target->name);
    const Symbol *found =
        symbols_find(&c->symbols, NAMESPACE_MEMBER, c->scope.machine, target->name);
    if (!found && !owner)
        found = symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, target->name);
    if (!found)
        return refuse_unknown(c, target, NULL);
    *member = *found;
    return ORR_OK;
}

/* A function's parameter may stand for an own list, too. */
static bool is_own_list(const Local *local)
{
    return local->alias && !local->alias->value &&
           local->alias->collection.kind == COLLECTION_LIST &&
           local->alias->collection.args[0]->kind == EXPR_SELF;
}

orr_status find_own_list(Checker *c, const Syntax *name, const char *editor, uint32_t *list)
{
    const Local *local = name->kind == SYNTAX_NAME ? local_find(c, name->name) : NULL;
    Symbol member = {.kind = SYMBOL_LOCAL};
    TRY(expect_effects_allowed(c, name->at));
    if (local && is_own_list(local))
        member = (Symbol){.kind = SYMBOL_LIST, .index = local->alias->collection.index};
    else if (!local)
        TRY(find_own(c, name, &member));
    *list = member.index;
    if (member.kind == SYMBOL_LIST)
        return ORR_OK;
    return refuse(c, name->at, "%s edits one of the machine's 'lists', but '%s' is %s%s", editor,
                  name->name, symbol_kind_phrase(member.kind),
                  local && local->is_collection
                      ? "; give it new members whole, as in 'xs = [E for v in C if T]'"
                      : "");
}

/* A pop on the right side becomes a read of the list's end, to be followed by the action `*pop`. */
static orr_status check_right_side(Checker *c, const Syntax *syntax, const Type *hint, Block *block,
                                   Term *term, Action *pop)
{
    if (function_find(c, syntax))
        return check_function_action(c, syntax, hint, block, term);
    bool is_call = syntax->kind == SYNTAX_CALL,
         first = is_call && strcmp(syntax->name, "pop_first") == 0;
    if (!first && !(is_call && strcmp(syntax->name, "pop_last") == 0))
        return check_term(c, syntax, hint, term);
    *term = (Term){0};
    TRY(check_builtin_action(c, syntax, pop));
    return check_aggregate(c, syntax, first ? AGGREGATE_FIRST : AGGREGATE_LAST, &term->value);
}

orr_status hold_in_local(Checker *c, const Expr **value, Block *block)
{
    const Expr *held = *value;
    Action let = {ACTION_LET, held->at, .value = held};
    TRY(local_declare(c, &(Syntax){.at = held->at}, held->type, &let.index));
    c->locals[let.index].initial = held;
    TRY(block_add(c, block, let));
    return expr_new(c, (Expr){EXPR_LOCAL, held->type, held->at, .index = let.index}, value);
}

orr_status check_source(Checker *c, const Syntax *syntax, const Type *hint, Block *block,
                        Term *term)
{
    Action pop = {0};
    TRY(check_right_side(c, syntax, hint, block, term, &pop));
    if (!pop.at.source)
        return ORR_OK;
    TRY(hold_in_local(c, &term->value, block));
    return block_add(c, block, pop);
}

/* An assignment being checked. */
typedef struct Assignment {
    const Statement *statement;
    Block *block;
    Action pop; /* follows the assignment, if it has a position */
} Assignment;

static orr_status check_assigned_value(Checker *c, Assignment *to, const Type *hint,
                                       const Expr **value)
{
    Term term;
    TRY(check_right_side(c, to->statement->value, hint, to->block, &term, &to->pop));
    return term_value(c, &term, to->statement->value, value);
}

static orr_status check_assigned_members(Checker *c, Assignment *to, Type member,
                                         const Collection **members)
{
    const Statement *statement = to->statement;
    Term term;
    TRY(check_right_side(c, statement->value, &member, to->block, &term, &to->pop));
    if (statement->op != TOKEN_ASSIGN || !term.is_collection)
        return refuse(
            c, statement->target->at,
            "'%s' holds a collection, so it takes = and a collection; push(l, E) adds to a list",
            statement->target->name);
    return collection_keep(c, &term.collection, members);
}

static orr_status check_let(Checker *c, Assignment *to)
{
    const Statement *statement = to->statement;
    Term term;
    TRY(check_right_side(c, statement->value, NULL, to->block, &term, &to->pop));
    if (!term.value)
        return declare_collection_local(c, statement->target, &term.collection, to->block);
    Action let = {ACTION_LET, statement->target->at, .value = term.value};
    TRY(local_declare(c, statement->target, let.value->type, &let.index));
    Local *local = &c->locals[let.index];
    if (statement->value->kind == SYNTAX_NONE) {
        TRY(local_add_unresolved_use(c, local, EXPR_LITERAL, let.value->at, &let.value));
        const TypeFix *fix = type_fix_find(c, let.value);
        if (fix)
            local_resolve(local, ENTITY_TYPE(fix->machine));
    }
    local->initial = let.value;
    return block_add(c, to->block, let);
}

/* For `target += value` and its like, replaces `value` by `target + value`. */
static orr_status combine(Checker *c, const Statement *statement, const Expr **value)
{
    const Expr *before;
    if (statement->op == TOKEN_ASSIGN)
        return ORR_OK;
    TRY(check_value(c, statement->target, NULL, &before));
    return check_arithmetic(c, statement->op, (*value)->at, before, *value, value);
}

static orr_status check_set_local(Checker *c, Assignment *to, Local *local)
{
    const Statement *statement = to->statement;
    Action set = {ACTION_SET_LOCAL, statement->target->at, .index = (uint32_t)(local - c->locals)};
    if (local->alias)
        return refuse(
            c, set.at,
            "'%s' stands for the function's argument, and cannot be assigned; copy it with 'let'",
            local->name);
    if (local->is_collection) {
        set.kind = ACTION_SET_COLLECTION;
        TRY(check_assigned_members(c, to, local->type, &set.collection));
        TRY(expect_members_of(c, set.collection, local->type, phrase_of("'%s'", local->name).text));
    } else if (local->unresolved_uses && statement->value->kind == SYNTAX_NONE &&
               statement->op == TOKEN_ASSIGN) {
        TRY(local_add_unresolved_use(c, local, EXPR_LITERAL, statement->value->at, &set.value));
    } else {
        TRY(check_assigned_value(c, to, local->unresolved_uses ? NULL : &local->type, &set.value));
        if (local->unresolved_uses && type_can_be_none(set.value->type))
            local_resolve(local, set.value->type);
        TRY(combine(c, statement, &set.value));
        TRY(expr_store(c, &set.value, local->type, local->name, local->initial));
    }
    return block_add(c, to->block, set);
}

/* `l = C` is short for: let members = C; clear(l); for v in members: push(l, v). */
static orr_status check_set_list(Checker *c, Assignment *to, uint32_t list)
{
    const Field *field = &c->fields.items[list];
    Syntax hidden = {.at = to->statement->target->at};
    const Collection *members;
    TRY(expect_effects_allowed(c, hidden.at));
    TRY(check_assigned_members(c, to, field->type, &members));
    TRY(declare_collection_local(c, &hidden, members, to->block));
    Collection held = local_members(c, &c->locals[c->local_count - 1], hidden.at);
    Action loop = {ACTION_FOR, .at = hidden.at}, push = {ACTION_PUSH, hidden.at, .index = list};
    TRY(collection_keep(c, &held, &loop.collection));
    TRY(local_declare(c, &hidden, held.member, &loop.index));
    TRY(expr_new(c, (Expr){EXPR_LOCAL, held.member, members->at, .index = loop.index},
                 &push.value));
    TRY(expr_convert(c, &push.value, field->type,
                     phrase_of("an element of '%s'", field->name).text));
    c->local_count -= 2;
    TRY(block_add(c, &(Block){.end = &loop.body}, push));
    TRY(block_add(c, to->block, (Action){ACTION_CLEAR, hidden.at, .index = list}));
    return block_add(c, to->block, loop);
}

static orr_status check_set_element(Checker *c, Assignment *to)
{
    const Syntax *target = to->statement->target;
    TokenKind op = to->statement->op;
    Action set = {ACTION_SET_ELEMENT, .at = target->at};
    TRY(find_own_list(c, target->first, "an assignment to [...]", &set.index));
    if (target->child_count != 2)
        return refuse(c, target->at, "write one index in [...]");
    const Field *list = &c->fields.items[set.index];
    TRY(check_position(c, target->last, &set.position));
    if (!expr_is_leaf(set.position))
        TRY(hold_in_local(c, &set.position, to->block));
    TRY(check_assigned_value(c, to, &list->type, &set.value));
    if (op != TOKEN_ASSIGN)
        TRY(expect_numeric_field(c, &(Symbol){.name = list->name, .index = set.index}, set.at));
    if (op == TOKEN_PLUS_ASSIGN || op == TOKEN_MINUS_ASSIGN) {
        set.kind = op == TOKEN_PLUS_ASSIGN ? ACTION_ADD_TO_ELEMENT : ACTION_SUBTRACT_FROM_ELEMENT;
    } else if (op != TOKEN_ASSIGN) {
        const Expr *self, *before;
        TRY(expr_new(c, (Expr){EXPR_SELF, ENTITY_TYPE(list->machine), .at = set.at}, &self));
        TRY(expr_new(
            c, (Expr){EXPR_ELEMENT, list->type, set.at, set.index, .args = {self, set.position}},
            &before));
        TRY(check_arithmetic(c, op, set.value->at, before, set.value, &set.value));
    }
    TRY(expr_convert(c, &set.value, list->type, phrase_of("an element of '%s'", list->name).text));
    return block_add(c, to->block, set);
}

static orr_status check_set_member(Checker *c, Assignment *to)
{
    const Statement *statement = to->statement;
    Action set = {ACTION_SET, .at = statement->target->at};
    Symbol member = {0};
    TRY(expect_effects_allowed(c, set.at));
    TRY(find_own(c, statement->target, &member));
    if (member.kind == SYMBOL_LIST)
        return check_set_list(c, to, member.index);
    TRY(expect_writable(c, &member, set.at));
    Type type = c->fields.items[member.index].type;
    set.index = member.index;
    TRY(check_assigned_value(c, to, &type, &set.value));
    if (statement->op != TOKEN_ASSIGN)
        TRY(expect_numeric_field(c, &member, set.at));
    if (statement->op == TOKEN_PLUS_ASSIGN || statement->op == TOKEN_MINUS_ASSIGN)
        set.kind = statement->op == TOKEN_PLUS_ASSIGN ? ACTION_ADD : ACTION_SUBTRACT;
    else
        TRY(combine(c, statement, &set.value));
    TRY(expr_store(c, &set.value, type, member.name, c->initials[member.index]));
    return block_add(c, to->block, set);
}

orr_status check_assignment(Checker *c, const Statement *statement, Block *block)
{
    const Syntax *target = statement->target;
    Local *local = target->kind == SYNTAX_NAME ? local_find(c, target->name) : NULL;
    Assignment to = {.statement = statement, .block = block};
    if (statement->declares)
        TRY(check_let(c, &to));
    else if (target->kind == SYNTAX_INDEX)
        TRY(check_set_element(c, &to));
    else if (local && is_own_list(local))
        TRY(check_set_list(c, &to, local->alias->collection.index));
    else
        TRY(local ? check_set_local(c, &to, local) : check_set_member(c, &to));
    return to.pop.at.source ? block_add(c, block, to.pop) : ORR_OK;
}

orr_status expect_writable(Checker *c, const Symbol *member, Position at)
{
    const char *advice = "only a field, a reference or a local can";
    switch (member->kind) {
    case SYMBOL_FIELD:
    case SYMBOL_REFERENCE: return ORR_OK;
    case SYMBOL_STATE:
        advice = "change the state with 'to', or start it with 'initial_state'";
        break;
    case SYMBOL_LIST: advice = "its owner edits it with push, remove and the like"; break;
    case SYMBOL_INVERSE: advice = "it follows the references that point here"; break;
    case SYMBOL_PARAM: advice = "copy it into a field"; break;
    default: break;
    }
    return refuse(c, at, "'%s' is %s, and cannot be assigned; %s", member->name,
                  symbol_kind_phrase(member->kind), advice);
}

orr_status expect_numeric_field(Checker *c, const Symbol *member, Position at)
{
    Type type = c->fields.items[member->index].type;
    if (type.kind == TYPE_INT || type.kind == TYPE_FLOAT)
        return ORR_OK;
    return refuse(c, at, "'%s' is %s, so it can only be set; arithmetic needs an int or a float",
                  member->name, type_phrase(c, type).text);
}
