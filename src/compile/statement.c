/* The actions that are one line of text: assignments, edits of lists, record, return and so on. */
#include "compile/check_code.h"

#include <string.h>

typedef struct BuiltinAction {
    const char *name;
    ActionKind kind;
    uint32_t argument_count;
    const char *parameters; /* NULL for a bare word */
} BuiltinAction;

static const BuiltinAction BUILTIN_ACTIONS[] = {
    {"push", ACTION_PUSH, 2, "list, value"},  {"pop_first", ACTION_POP_FIRST, 1, "list"},
    {"pop_last", ACTION_POP_LAST, 1, "list"}, {"remove", ACTION_REMOVE, 2, "list, value"},
    {"clear", ACTION_CLEAR, 1, "list"},       {"record", ACTION_RECORD, 2, "tally, value"},
    {"return", ACTION_RETURN, 0, NULL},       {"drop", ACTION_DROP, 0, NULL},
    {"break", ACTION_BREAK, 0, NULL},
};

static const BuiltinAction *find_builtin_action(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(BUILTIN_ACTIONS); i++)
        if (strcmp(name, BUILTIN_ACTIONS[i].name) == 0)
            return &BUILTIN_ACTIONS[i];
    return NULL;
}

bool is_statement_function(const char *name)
{
    return find_builtin_action(name) != NULL;
}

/* Finds `name` or `self.name` among the entity's own members. */
static orr_status find_own(Checker *c, const Syntax *target, Symbol *member)
{
    const Syntax *owner = target->first;
    if (target->kind == SYNTAX_INDEX)
        return refuse(c, target->at,
                      "a list changes only by push, pop_first, pop_last, remove and clear");
    if (target->kind != SYNTAX_NAME && target->kind != SYNTAX_MEMBER)
        return refuse(c, target->at, "expected the name of what is to change");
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

static orr_status check_list_edit(Checker *c, const Syntax *call, Action *action)
{
    Symbol list = {.kind = SYMBOL_LOCAL};
    if (call->first->kind != SYNTAX_NAME || !local_find(c, call->first->name))
        TRY(find_own(c, call->first, &list));
    if (list.kind != SYMBOL_LIST)
        return refuse(c, call->first->at, "%s edits one of the machine's 'lists', but '%s' is %s",
                      call->name, call->first->name, symbol_kind_phrase(list.kind));
    action->index = list.index;
    if (call->child_count == 1)
        return ORR_OK;
    return check_as(c, call->last, c->fields.items[list.index].type,
                    phrase_of("an element of '%s'", list.name).text, &action->value);
}

static orr_status find_tally(Checker *c, const Syntax *name, uint32_t *index)
{
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_TALLY, 0, name->name);
    *index = known ? known->index : (uint32_t)c->tallies.count;
    if (known) {
        if (c->tallies.items[*index].machine != c->scope.machine)
            coupling_join(&c->coupling, c->tallies.items[*index].machine, c->scope.machine);
        return ORR_OK;
    }
    TallyDecl tally = {.at = name->at, .machine = c->scope.machine};
    TRY(checker_expect_room(c, c->tallies.count, "tallies", name->at));
    TRY(read_label(c, &(YamlNode){.at = name->at, .text = name->name}, "a tally", &tally.name));
    TRY(APPEND(c, &c->tallies, tally));
    return symbols_add(&c->symbols, (Symbol){NAMESPACE_TALLY, 0, tally.name, .index = *index},
                       c->error);
}

static orr_status check_record(Checker *c, const Syntax *call, Action *action)
{
    if (call->first->kind != SYNTAX_NAME)
        return refuse(c, call->first->at, "a tally's name comes first: record(wait, turn - since)");
    TRY(find_tally(c, call->first, &action->index));
    return check_as(c, call->last, FLOAT_TYPE, "a recorded value", &action->value);
}

static orr_status refuse_builtin_action(Checker *c, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_COMPARE && syntax->last->relation == TOKEN_EQUAL)
        return refuse(c, syntax->at, "== compares; write = to assign");
    if (syntax->kind != SYNTAX_NAME && syntax->kind != SYNTAX_CALL)
        return refuse(c, syntax->at, "this is a value, not an action; assign it, as in 'x = ...'");
    Suggestion suggestion = {.typed = syntax->name};
    for (size_t i = 0; i < LENGTH_OF(BUILTIN_ACTIONS); i++)
        suggestion_offer(&suggestion, BUILTIN_ACTIONS[i].name);
    return refuse(c, syntax->at, "unknown action '%s'%s", syntax->name,
                  suggestion_text(&suggestion));
}

static orr_status check_builtin_action(Checker *c, const Syntax *syntax, Action *action)
{
    bool named = syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_CALL;
    const BuiltinAction *builtin = named ? find_builtin_action(syntax->name) : NULL;
    if (!builtin)
        return refuse_builtin_action(c, syntax);
    *action = (Action){builtin->kind, .at = syntax->at};
    if (builtin->parameters) {
        TRY(check_arity(c, syntax, builtin->argument_count, builtin->parameters));
        return (builtin->kind == ACTION_RECORD ? check_record : check_list_edit)(c, syntax, action);
    }
    if (syntax->child_count > 0)
        return refuse(c, syntax->at, "'%s' stands alone, and acts on this entity", builtin->name);
    if (builtin->kind == ACTION_BREAK && c->scope.loop_depth == 0)
        return refuse(c, syntax->at, "'break' is outside any loop; 'return' ends the actions");
    if (builtin->kind == ACTION_DROP && c->populations[c->scope.machine].topology.kind)
        return refuse(c, syntax->at,
                      "%s has a topology, so it cannot be dropped; move it to a passive state",
                      c->machines[c->scope.machine].name);
    return ORR_OK;
}

/* Checks the right side of an assignment. A pop there becomes a read of the list's end, followed by
 * the action `*pop`. */
static orr_status check_source(Checker *c, const Syntax *syntax, const Type *hint,
                               const Expr **value, Action *pop)
{
    const BuiltinAction *builtin =
        syntax->kind == SYNTAX_CALL ? find_builtin_action(syntax->name) : NULL;
    if (!builtin || (builtin->kind != ACTION_POP_FIRST && builtin->kind != ACTION_POP_LAST))
        return check_value(c, syntax, hint, value);
    TRY(check_builtin_action(c, syntax, pop));
    Aggregate end = builtin->kind == ACTION_POP_FIRST ? AGGREGATE_FIRST : AGGREGATE_LAST;
    return check_aggregate(c, syntax, end, value);
}

static orr_status check_let(Checker *c, const Statement *statement, Action *action, Action *pop)
{
    action->kind = ACTION_LET;
    TRY(check_source(c, statement->value, NULL, &action->value, pop));
    TRY(local_declare(c, statement->target, action->value->type, &action->index));
    Local *local = &c->locals[action->index];
    local->initial = action->value;
    if (statement->value->kind != SYNTAX_NONE)
        return ORR_OK;
    TRY(local_add_unresolved_use(c, local, EXPR_LITERAL, action->value->at, &action->value));
    local->initial = action->value;
    const TypeFix *fix = type_fix_find(c, action->value);
    if (fix)
        local_resolve(local, fix->machine);
    return ORR_OK;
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

static orr_status check_set_local(Checker *c, const Statement *statement, Local *local,
                                  Action *action, Action *pop)
{
    action->kind = ACTION_SET_LOCAL;
    action->index = (uint32_t)(local - c->locals);
    if (local->unresolved_uses && statement->value->kind == SYNTAX_NONE &&
        statement->op == TOKEN_ASSIGN)
        return local_add_unresolved_use(c, local, EXPR_LITERAL, statement->value->at,
                                        &action->value);
    TRY(check_source(c, statement->value, local->unresolved_uses ? NULL : &local->type,
                     &action->value, pop));
    if (local->unresolved_uses && action->value->type.kind == TYPE_ENTITY)
        local_resolve(local, action->value->type.machine);
    TRY(combine(c, statement, &action->value));
    return expr_store(c, &action->value, local->type, local->name, local->initial);
}

static orr_status check_set_field(Checker *c, const Statement *statement, Action *action,
                                  Action *pop)
{
    Symbol member = {0};
    TRY(find_own(c, statement->target, &member));
    TRY(expect_writable(c, &member, action->at));
    Type type = c->fields.items[member.index].type;
    action->kind = ACTION_SET;
    action->index = member.index;
    TRY(check_source(c, statement->value, &type, &action->value, pop));
    if (statement->op != TOKEN_ASSIGN)
        TRY(expect_numeric_field(c, &member, action->at));
    if (statement->op == TOKEN_PLUS_ASSIGN || statement->op == TOKEN_MINUS_ASSIGN)
        action->kind = statement->op == TOKEN_PLUS_ASSIGN ? ACTION_ADD : ACTION_SUBTRACT;
    else
        TRY(combine(c, statement, &action->value));
    return expr_store(c, &action->value, type, member.name, c->initials[member.index]);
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

orr_status check_statement(Checker *c, const YamlNode *node, Block *block)
{
    Statement statement;
    TRY(checker_count_text(c, node));
    TRY(parse_statement(node, &c->scratch, &statement, c->error));
    const Syntax *target = statement.target;
    Local *local = target && target->kind == SYNTAX_NAME ? local_find(c, target->name) : NULL;
    Action action = {.at = target ? target->at : node->at}, pop = {0};
    if (!target)
        TRY(check_builtin_action(c, statement.value, &action));
    else if (statement.declares)
        TRY(check_let(c, &statement, &action, &pop));
    else if (local)
        TRY(check_set_local(c, &statement, local, &action, &pop));
    else
        TRY(check_set_field(c, &statement, &action, &pop));
    TRY(block_add(c, block, action));
    return pop.at.source ? block_add(c, block, pop) : ORR_OK;
}
