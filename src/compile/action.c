/* Blocks of actions, and the actions that are maps: branches, loops and wakes. */
#include "compile/function.h"

#include <string.h>

#include "compile/time.h"
#include "input/document.h"

typedef orr_status CheckAction(Checker *c, const YamlNode *node, Action *action);

static CheckAction check_if, check_while, check_for, check_wake;

/* An action's map has one of these keys, and the others that go with it. */
static const struct Form {
    const char *keys[4];
    CheckAction *check;
} FORMS[] = {
    {{"if", "then", "else"}, check_if},   {{"while", "do"}, check_while},
    {{"for", "do"}, check_for},           {{"emit_message"}, check_emit},
    {{"update_reference"}, check_update}, {{"spawn"}, check_spawn},
    {{"set_next_wake"}, check_wake},
};

orr_status block_add(Checker *c, Block *block, Action action)
{
    Action *added;
    TRY(checker_count_node(c, action.at));
    TRY(TREE_NEW(c, added, 1));
    *added = action;
    *block->end = added;
    block->end = &added->next;
    block->last = added;
    return ORR_OK;
}

static orr_status check_inner(Checker *c, const YamlNode *node, const Action **actions)
{
    uint32_t outer_locals = c->local_count;
    TRY(check_actions(c, node, actions));
    c->local_count = outer_locals;
    return ORR_OK;
}

static orr_status check_if(Checker *c, const YamlNode *node, Action *action)
{
    const YamlNode *body;
    action->kind = ACTION_IF;
    TRY(read_as(c, node_get(node, "if"), BOOL_TYPE, "the condition", &action->value));
    TRY(node_require(node, "then", "an 'if'", &body, c->error));
    TRY(check_inner(c, body, &action->body));
    return check_inner(c, node_get(node, "else"), &action->otherwise);
}

static orr_status check_loop_body(Checker *c, const YamlNode *node, Action *action)
{
    const YamlNode *body;
    TRY(node_require(node, "do", "a loop", &body, c->error));
    c->scope.loop_depth++;
    TRY(check_inner(c, body, &action->body));
    c->scope.loop_depth--;
    return ORR_OK;
}

static orr_status check_while(Checker *c, const YamlNode *node, Action *action)
{
    action->kind = ACTION_WHILE;
    TRY(read_as(c, node_get(node, "while"), BOOL_TYPE, "the condition", &action->value));
    return check_loop_body(c, node, action);
}

static orr_status check_for(Checker *c, const YamlNode *node, Action *action)
{
    const YamlNode *header = node_get(node, "for");
    Statement loop;
    Collection *collection;
    TRY(node_expect(header, YAML_SCALAR, "'for'", c->error));
    TRY(checker_count_text(c, header));
    TRY(parse_loop(header, &c->scratch, &loop, c->error));
    TRY(TREE_NEW(c, collection, 1));
    TRY(check_collection(c, loop.value, "'for'", collection));
    action->kind = ACTION_FOR;
    action->collection = collection;
    TRY(local_declare(c, loop.target, collection->member, &action->index));
    TRY(check_loop_body(c, node, action));
    c->local_count--;
    return ORR_OK;
}

static orr_status check_wake(Checker *c, const YamlNode *node, Action *action)
{
    static const char *const KEYS[] = {"after", "at", NULL};
    const YamlNode *wake = node->entries[0].value;
    action->kind = ACTION_WAKE_NEVER;
    if (is_forever(wake))
        return ORR_OK;
    if (wake->kind != YAML_MAP || wake->count != 1)
        return refuse(c, wake->at, "'set_next_wake' takes one of {after: E}, {at: E} and forever");
    TRY(node_check_keys(wake, KEYS, "'set_next_wake'", c->error));
    action->kind = node_get(wake, "at") ? ACTION_WAKE_AT : ACTION_WAKE_AFTER;
    DurationKind kind = action->kind == ACTION_WAKE_AT ? DURATION_MOMENT : DURATION_DWELL;
    return read_duration(c, wake->entries[0].value, kind, "the wake", &action->value);
}

static orr_status refuse_form(Checker *c, const YamlNode *key)
{
    if (strcmp(key->text, "then") == 0 || strcmp(key->text, "else") == 0 ||
        strcmp(key->text, "do") == 0)
        return refuse(c, key->at, "'%s' belongs in the same list item as its %s; remove the dash",
                      key->text, key->text[0] == 'd' ? "'for' or 'while'" : "'if'");
    if (strpbrk(key->text, "\"'"))
        return refuse(c, key->at, COLON_ADVICE);
    if (strcmp(key->text, "to") == 0)
        return refuse(c, key->at, "'to' is no action; put it beside 'actions', with no dash");
    if (is_statement_function(key->text))
        return refuse(c, key->at, "'%s' takes no colon; write it as in 'drop' or 'push(queue, 1)'",
                      key->text);
    const Symbol *member = symbols_find(&c->symbols, NAMESPACE_MEMBER, c->scope.machine, key->text);
    if (member && (member->kind == SYMBOL_FIELD || member->kind == SYMBOL_REFERENCE))
        return refuse(c, key->at, "unknown action '%s'; to assign, write '%s = ...'", key->text,
                      key->text);
    Suggestion suggestion = {.typed = key->text};
    for (size_t i = 0; i < LENGTH_OF(FORMS); i++)
        suggestion_offer(&suggestion, FORMS[i].keys[0]);
    return refuse(c, key->at, "unknown action '%s'%s", key->text, suggestion_text(&suggestion));
}

/* A stray key beside an action's own is most often a mistake of indentation. */
static orr_status check_form_keys(Checker *c, const YamlNode *node, const struct Form *form)
{
    const char *name = form->keys[0];
    if (node_get(node, "elif"))
        return refuse(c, node_get(node, "elif")->at,
                      "there is no 'elif'; put an 'if' under 'else'");
    if (form->keys[1] || node->count == 1)
        return node_check_keys(node, form->keys, phrase_of("this '%s' action", name).text,
                               c->error);
    const YamlNode *stray = node->entries[strcmp(node->entries[0].key->text, name) == 0].key;
    return refuse(c, stray->at,
                  "unknown key '%s' beside '%s'; indent it further if it belongs to that, or "
                  "start a new action with a dash",
                  stray->text, name);
}

static orr_status check_action(Checker *c, const YamlNode *node, Block *block)
{
    if (node->kind == YAML_SCALAR && !node_is_empty(node))
        return check_statement(c, node, block);
    if (node->kind != YAML_MAP || node->count == 0)
        return refuse(c, node->at, "expected an action, such as 'x += 1' or 'emit_message: ...'");
    for (const struct Form *form = FORMS; form < FORMS + LENGTH_OF(FORMS); form++) {
        if (!node_get(node, form->keys[0]))
            continue;
        Action action = {.at = node->at};
        TRY(check_form_keys(c, node, form));
        if (!form->keys[1]) /* Only branches and loops have a second key. */
            TRY(expect_effects_allowed(c, node->at));
        TRY(form->check(c, node, &action));
        return block_add(c, block, action);
    }
    return refuse_form(c, node->entries[0].key);
}

/* One action needs no list around it, and a list in a list, as an alias gives, is spliced. */
static orr_status check_items(Checker *c, const YamlNode *node, Block *block)
{
    if (node->kind != YAML_LIST)
        return check_action(c, node, block);
    for (size_t i = 0; i < node->count; i++)
        TRY(check_items(c, node->entries[i].value, block));
    return ORR_OK;
}

orr_status check_actions(Checker *c, const YamlNode *node, const Action **actions)
{
    *actions = NULL;
    if (!node || node_is_empty(node) || (node->kind == YAML_MAP && node->count == 0))
        return ORR_OK;
    return check_items(c, node, &(Block){.end = actions});
}
