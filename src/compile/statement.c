/* The actions that are one line of text: edits of lists, record, return and so on. */
#include <string.h>

#include "compile/measure.h"

#include "compile/function.h"
#include "compile/network.h"

typedef struct BuiltinAction {
    const char *name;
    ActionKind kind;
    uint32_t argument_count;
    const char *parameters; /* NULL for a bare word */
} BuiltinAction;

static const BuiltinAction BUILTIN_ACTIONS[] = {
    {"push", ACTION_PUSH, 2, "list, value"},
    {"pop_first", ACTION_POP_FIRST, 1, "list"},
    {"pop_last", ACTION_POP_LAST, 1, "list"},
    {"remove", ACTION_REMOVE, 2, "list, value"},
    {"clear", ACTION_CLEAR, 1, "list"},
    {"record", ACTION_RECORD, 2, "tally, value"},
    {"return", ACTION_RETURN, 0, NULL},
    {"drop", ACTION_DROP, 0, NULL},
    {"break", ACTION_BREAK, 0, NULL},
    {"continue", ACTION_CONTINUE, 0, NULL},
    {"insert", ACTION_INSERT, 3, "list, index, value"},
    {"link", ACTION_LINK, 2, "network, entity"},
    {"unlink", ACTION_UNLINK, 2, "network, entity"},
    {"print", ACTION_PRINT, 0, NULL},
    {"assert", ACTION_ASSERT, 0, NULL},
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

static orr_status check_list_edit(Checker *c, const Syntax *call, Action *action)
{
    TRY(find_own_list(c, call->first, call->name, &action->index));
    if (call->child_count == 1)
        return ORR_OK;
    if (action->kind == ACTION_INSERT)
        TRY(check_position(c, call->first->next, &action->position));
    const Field *list = &c->fields.items[action->index];
    return check_as(c, call->last, list->type, phrase_of("an element of '%s'", list->name).text,
                    &action->value);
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
    offer_functions(c, &suggestion);
    return refuse(c, syntax->at, "unknown action '%s'%s", syntax->name,
                  suggestion_text(&suggestion));
}

orr_status check_builtin_action(Checker *c, const Syntax *syntax, Action *action)
{
    bool named = syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_CALL;
    const BuiltinAction *builtin = named ? find_builtin_action(syntax->name) : NULL;
    if (!builtin)
        return refuse_builtin_action(c, syntax);
    *action = (Action){builtin->kind, .at = syntax->at};
    if (builtin->kind == ACTION_PRINT || builtin->kind == ACTION_ASSERT)
        return (builtin->kind == ACTION_PRINT ? check_print : check_assert)(c, syntax, action);
    if (builtin->parameters || builtin->kind == ACTION_DROP)
        TRY(expect_effects_allowed(c, syntax->at));
    if (builtin->kind == ACTION_LINK || builtin->kind == ACTION_UNLINK)
        return check_link_edit(c, syntax, action);
    if (builtin->kind == ACTION_RECORD)
        return check_record(c, syntax, action);
    if (builtin->parameters) {
        TRY(check_arity(c, syntax, builtin->argument_count, builtin->parameters));
        return check_list_edit(c, syntax, action);
    }
    if (syntax->child_count > 0)
        return refuse(c, syntax->at, "'%s' stands alone, and acts on this entity", builtin->name);
    if ((builtin->kind == ACTION_BREAK || builtin->kind == ACTION_CONTINUE) &&
        c->scope.loop_depth == 0)
        return refuse(c, syntax->at, "'%s' is outside any loop; 'return' ends the actions",
                      builtin->name);
    if (builtin->kind == ACTION_RETURN)
        note_bare_return(c);
    if (builtin->kind == ACTION_DROP && c->populations[c->scope.machine].topology.kind)
        return refuse(c, syntax->at,
                      "%s has a topology, so it cannot be dropped; move it to a passive state",
                      c->machines[c->scope.machine].name);
    return ORR_OK;
}

orr_status check_statement(Checker *c, const YamlNode *node, Block *block)
{
    Statement statement;
    TRY(checker_count_text(c, node));
    TRY(parse_statement(node, &c->scratch, &statement, c->error));
    if (statement.returns)
        return check_return_value(c, statement.value, node->at, block);
    if (statement.target)
        return check_assignment(c, &statement, block);
    if (function_find(c, statement.value))
        return check_function_action(c, statement.value, NULL, block, NULL);
    Action action = {0};
    TRY(check_builtin_action(c, statement.value, &action));
    if (action.kind == ACTION_ASSERT && action.argument_count == 0)
        TRY(assert_shows_source(c, node->text, &action));
    return block_add(c, block, action);
}
