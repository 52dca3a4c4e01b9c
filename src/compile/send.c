/* The actions that send: emit_message, and update_reference, which is rewritten to one. */
#include "base/plural.h"
#include "compile/check_code.h"
#include "compile/plugin/plugin.h"
#include "compile/time.h"

static orr_status finish_send(Checker *c, const YamlNode *send, uint32_t message,
                              uint32_t recipient, Action *action)
{
    TRY(read_duration(c, node_get(send, "delay"), DURATION_DELAY, "'delay'", &action->delay));
    TRY(expect_no_plugin(c, recipient, action->at, "be sent a scenario's messages"));
    TRY(route_find(c, message, recipient, action->at, &action->index));
    coupling_join(&c->coupling, c->scope.machine, recipient);
    const Symbol *inbox =
        symbols_find(&c->symbols, NAMESPACE_INBOX, recipient, c->messages.items[message].name);
    if (!inbox || !c->scope.inbox)
        return ORR_OK;
    Arc arc = {(uint32_t)(c->scope.inbox - c->inboxes.items), inbox->index, action->at};
    return coupling_send(&c->coupling, arc, action->delay, c->error);
}

/* A payload is a list in the declared order. A map by name, or one bare value, serves too. */
static orr_status expect_payload(Checker *c, const YamlNode *given, Position at, uint32_t number)
{
    const MessageDecl *message = &c->messages.items[number];
    size_t count = !given || node_is_empty(given) ? 0
                   : given->kind == YAML_SCALAR   ? 1
                                                  : given->count;
    for (size_t i = 0; given && given->kind == YAML_MAP && i < count; i++) {
        const YamlNode *key = given->entries[i].key;
        TRY(find_payload(c, number, key->text, key->at, &(uint32_t){0}));
    }
    if (count == message->payload_count)
        return ORR_OK;
    return refuse(c, given ? given->at : at,
                  "the message '%s' is declared on line %u with %u value%s in its payload, but "
                  "this 'payload' has %zu",
                  message->name, message->declared->at.line, message->payload_count,
                  plural(message->payload_count), count);
}

static orr_status check_payload(Checker *c, const YamlNode *given, uint32_t number, Action *action)
{
    const MessageDecl *message = &c->messages.items[number];
    Argument *arguments;
    TRY(expect_payload(c, given, action->at, number));
    TRY(TREE_NEW(c, arguments, message->payload_count));
    action->arguments = arguments;
    action->argument_count = message->payload_count;
    for (uint32_t i = 0; given && i < message->payload_count; i++) {
        const char *name = message->declared->entries[i].key->text;
        const YamlNode *value = given->kind == YAML_MAP    ? node_get(given, name)
                                : given->kind == YAML_LIST ? given->entries[i].value
                                                           : given;
        TRY(read_as(c, value, message->payload[i], phrase_of("the payload's '%s'", name).text,
                    &arguments[i].value));
    }
    return ORR_OK;
}

static orr_status complete_emit(Checker *c, const YamlNode *send, uint32_t recipient,
                                Action *action)
{
    const YamlNode *name;
    uint32_t message;
    TRY(node_require(send, "message", "'emit_message'", &name, c->error));
    TRY(read_message(c, name, &message));
    TRY(check_payload(c, node_get(send, "payload"), message, action));
    return finish_send(c, send, message, recipient, action);
}

orr_status check_emit(Checker *c, const YamlNode *node, Action *action)
{
    static const char *const KEYS[] = {"message", "target", "payload", "delay", NULL};
    return check_send(c, node->entries, KEYS, complete_emit, action);
}

orr_status read_writable(Checker *c, const YamlNode *name, uint32_t machine, Symbol *member)
{
    TRY(node_expect(name, YAML_SCALAR, "a field's name", c->error));
    TRY(find_member(c, machine, name->text, name->at, member));
    return expect_writable(c, member, name->at);
}

orr_status read_argument(Checker *c, const YamlNode *node, const Symbol *member, Argument *argument)
{
    Type type = c->fields.items[member->index].type;
    const Syntax *syntax;
    argument->field = member->index;
    TRY(read_hinted(c, node, &type, phrase_of("the value for '%s'", member->name).text, &syntax));
    TRY(check_value(c, syntax, &type, &argument->value));
    return expr_store(c, &argument->value, type, member->name, c->initials[member->index]);
}

/* Makes the only handler of a generated message, which writes the payload to the field. */
static orr_status make_update_handler(Checker *c, Action write, const Selection **handler)
{
    Selection *selection;
    Choice *choice;
    TRY(TREE_NEW(c, selection, 1));
    TRY(TREE_NEW(c, choice, 1));
    Type type = c->fields.items[write.index].type;
    TRY(expr_new(c, (Expr){EXPR_PAYLOAD, type, .at = write.at}, &write.value));
    choice->at = write.at;
    *selection = (Selection){write.at, DECISION_FIRST, choice, 1};
    *handler = selection;
    return block_add(c, &(Block){.end = &choice->actions}, write);
}

/* Every update of one field in one way shares a message, named as in "add Person.coins". */
static orr_status find_update_message(Checker *c, Action write, uint32_t *number)
{
    const Field *field = &c->fields.items[write.index];
    Phrase name = phrase_of("%s %s.%s", write.kind == ACTION_ADD ? "add" : "set",
                            c->machines[field->machine].name, field->name);
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_MESSAGE, 0, name.text);
    *number = known ? known->index : (uint32_t)c->messages.count;
    if (known && c->messages.items[*number].declared)
        return refuse(c, known->at, "update_reference needs the name '%s'; rename this message",
                      name.text);
    if (known)
        return ORR_OK;
    MessageDecl message = {.payload = &field->type, .payload_count = 1};
    TRY(checker_copy_text(c, name.text, &message.name));
    TRY(make_update_handler(c, write, &message.update));
    TRY(APPEND(c, &c->messages, message));
    return symbols_add(&c->symbols, (Symbol){NAMESPACE_MESSAGE, 0, message.name, .index = *number},
                       c->error);
}

static orr_status complete_update(Checker *c, const YamlNode *send, uint32_t recipient,
                                  Action *action)
{
    const YamlNode *name;
    TRY(node_require(send, "field", "'update_reference'", &name, c->error));
    const YamlNode *set = node_get(send, "set"), *add = node_get(send, "add");
    if (!set == !add)
        return refuse(c, send->at, "'update_reference' takes either 'set' or 'add'");
    uint32_t message;
    Symbol member;
    Argument *argument;
    TRY(read_writable(c, name, recipient, &member));
    if (add)
        TRY(expect_numeric_field(c, &member, name->at));
    TRY(TREE_NEW(c, argument, 1));
    TRY(read_argument(c, set ? set : add, &member, argument));
    action->arguments = argument;
    action->argument_count = 1;
    Action write = {add ? ACTION_ADD : ACTION_SET, action->at, .index = member.index};
    TRY(find_update_message(c, write, &message));
    return finish_send(c, send, message, recipient, action);
}

orr_status check_update(Checker *c, const YamlNode *node, Action *action)
{
    static const char *const KEYS[] = {"target", "field", "set", "add", "delay", NULL};
    return check_send(c, node->entries, KEYS, complete_update, action);
}
