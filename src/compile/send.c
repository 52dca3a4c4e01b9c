/* The actions that reach another entity: emit_message, update_reference and spawn. */
#include "compile/code.h"

static orr_status check_target(Checker *c, const YamlNode *node, Action *action,
                               uint32_t *recipient)
{
    const Syntax *syntax;
    Term term;
    TRY(read_syntax(c, node, "'target'", &syntax));
    TRY(check_term(c, syntax, NULL, &term));
    Type type = term.is_collection ? term.collection.member : term.value->type;
    if (type.kind != TYPE_ENTITY)
        return refuse(c, syntax->at,
                      "'target' must be an entity or a collection of entities, but %s is %s%s",
                      term.is_collection ? "each of these" : "this", type_phrase(c, type).text,
                      type.kind == TYPE_INT ? "; Machine[i] is the entity with the id i" : "");
    *recipient = type.machine;
    action->kind = ACTION_SEND;
    if (!term.is_collection) {
        action->value = term.value;
        return ORR_OK;
    }
    Collection *collection;
    TRY(TREE_NEW(c, collection, 1));
    *collection = term.collection;
    action->collection = collection;
    return ORR_OK;
}

static orr_status finish_send(Checker *c, const YamlNode *send, uint32_t message,
                              uint32_t recipient, Action *action)
{
    TRY(read_value(c, node_get(send, "delay"), "'delay'", &action->delay));
    if (action->delay)
        TRY(expr_expect_number(c, action->delay, "'delay'"));
    TRY(route_find(c, message, recipient, action->at, &action->index));
    coupling_tie(&c->coupling, c->scope.machine, recipient);
    const Symbol *inbox =
        names_find(&c->names, SPACE_INBOX, recipient, c->messages.items[message].name);
    if (!inbox || !c->scope.inbox)
        return ORR_OK;
    Arc arc = {(uint32_t)(c->scope.inbox - c->inboxes.items), inbox->index, action->at};
    return coupling_send(&c->coupling, arc, action->delay, c->error);
}

/* A payload is a list in the declared order. A map by name, or one bare value, serves too. */
static orr_status expect_payload(Checker *c, const YamlNode *given, Position at, uint32_t number)
{
    const Message *message = &c->messages.items[number];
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
                  message->payload_count == 1 ? "" : "s", count);
}

static orr_status check_payload(Checker *c, const YamlNode *given, uint32_t number, Action *action)
{
    const Message *message = &c->messages.items[number];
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
        TRY(read_as(c, value, message->payload[i], phrase("the payload's '%s'", name).text,
                    &arguments[i].value));
    }
    return ORR_OK;
}

orr_status check_emit(Checker *c, const YamlNode *node, Action *action)
{
    static const char *const KEYS[] = {"message", "target", "payload", "delay", NULL};
    const char *what = "'emit_message'";
    const YamlNode *send = node->entries[0].value, *name, *target;
    uint32_t message, recipient;
    TRY(node_check_keys(send, KEYS, what, c->error));
    TRY(node_require(send, "message", what, &name, c->error));
    TRY(node_require(send, "target", what, &target, c->error));
    TRY(read_message(c, name, &message));
    TRY(check_target(c, target, action, &recipient));
    TRY(check_payload(c, node_get(send, "payload"), message, action));
    return finish_send(c, send, message, recipient, action);
}

static orr_status read_writable(Checker *c, const YamlNode *name, uint32_t machine, Symbol *member)
{
    TRY(node_expect(name, YAML_SCALAR, "a field's name", c->error));
    TRY(find_member(c, machine, name->text, name->at, member));
    return expect_writable(c, member, name->at);
}

static orr_status read_argument(Checker *c, const YamlNode *node, const Symbol *member,
                                Argument *argument)
{
    Type type = c->fields.items[member->index].type;
    const Syntax *syntax;
    argument->field = member->index;
    TRY(read_syntax(c, node, phrase("the value for '%s'", member->name).text, &syntax));
    TRY(check_value(c, syntax, &type, &argument->value));
    return expr_store(c, &argument->value, type, member->name, c->initials[member->index]);
}

/* The one handler of a generated message, which writes its payload to the field. */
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
    return block_add(c, &(Block){&choice->actions}, write);
}

/* Every update of one field in one way shares a message, named as in "add Person.coins". */
static orr_status find_update_message(Checker *c, Action write, uint32_t *number)
{
    const Field *field = &c->fields.items[write.index];
    Phrase name = phrase("%s %s.%s", write.kind == ACTION_ADD ? "add" : "set",
                         c->machines[field->machine].name, field->name);
    const Symbol *known = names_find(&c->names, SPACE_MESSAGE, 0, name.text);
    *number = known ? known->index : (uint32_t)c->messages.count;
    if (known && c->messages.items[*number].declared)
        return refuse(c, known->at, "update_reference needs the name '%s'; rename this message",
                      name.text);
    if (known)
        return ORR_OK;
    Message message = {.payload = &field->type, .payload_count = 1};
    TRY(checker_keep(c, name.text, &message.name));
    TRY(make_update_handler(c, write, &message.update));
    TRY(APPEND(c, &c->messages, message));
    return names_add(&c->names, (Symbol){SPACE_MESSAGE, 0, message.name, .index = *number},
                     c->error);
}

orr_status check_update(Checker *c, const YamlNode *node, Action *action)
{
    static const char *const KEYS[] = {"target", "field", "set", "add", "delay", NULL};
    const char *what = "'update_reference'";
    const YamlNode *send = node->entries[0].value, *target, *name;
    TRY(node_check_keys(send, KEYS, what, c->error));
    TRY(node_require(send, "target", what, &target, c->error));
    TRY(node_require(send, "field", what, &name, c->error));
    const YamlNode *set = node_get(send, "set"), *add = node_get(send, "add");
    if (!set == !add)
        return refuse(c, send->at, "'update_reference' takes either 'set' or 'add'");
    uint32_t message, recipient;
    Symbol member;
    Argument *argument;
    TRY(check_target(c, target, action, &recipient));
    TRY(read_writable(c, name, recipient, &member));
    if (add)
        TRY(expect_countable(c, &member, name->at));
    TRY(TREE_NEW(c, argument, 1));
    TRY(read_argument(c, set ? set : add, &member, argument));
    action->arguments = argument;
    action->argument_count = 1;
    Action write = {add ? ACTION_ADD : ACTION_SET, action->at, .index = member.index};
    TRY(find_update_message(c, write, &message));
    return finish_send(c, send, message, recipient, action);
}

static orr_status check_spawn_values(Checker *c, const YamlNode *set, Action *action)
{
    Argument *arguments;
    if (!set)
        return ORR_OK;
    TRY(node_expect(set, YAML_MAP, "'set'", c->error));
    TRY(TREE_NEW(c, arguments, set->count));
    action->arguments = arguments;
    action->argument_count = (uint32_t)set->count;
    for (size_t i = 0; i < set->count; i++) {
        Symbol member;
        TRY(read_writable(c, set->entries[i].key, action->index, &member));
        TRY(read_argument(c, set->entries[i].value, &member, &arguments[i]));
    }
    return ORR_OK;
}

static orr_status bind_spawned(Checker *c, const YamlNode *as, Action *action)
{
    if (!as)
        return ORR_OK;
    Syntax name = {.at = as->at};
    action->binds = true;
    TRY(read_name(c, as, "a local", &name.name));
    return local_declare(c, &name, ENTITY_TYPE(action->index), &action->local);
}

orr_status check_spawn(Checker *c, const YamlNode *node, Action *action)
{
    static const char *const KEYS[] = {"machine", "set", "activation", "as", NULL};
    static const char *const ACTIVATIONS[] = {"next_turn", "instant", NULL};
    const YamlNode *spawn = node->entries[0].value, *name;
    int activation = 0;
    TRY(node_check_keys(spawn, KEYS, "'spawn'", c->error));
    TRY(node_require(spawn, "machine", "'spawn'", &name, c->error));
    TRY(read_machine(c, name, &action->index));
    if (c->populations[action->index].topology.kind != TOPOLOGY_NONE)
        return refuse(c, name->at,
                      "%s has a topology, so it cannot be spawned; start with enough of them, and "
                      "keep the spare ones in a passive state",
                      name->text);
    TRY(node_choice(node_get(spawn, "activation"), "'activation'", ACTIVATIONS, &activation,
                    c->error));
    action->kind = ACTION_SPAWN;
    action->instant = activation == 1;
    TRY(check_spawn_values(c, node_get(spawn, "set"), action));
    TRY(bind_spawned(c, node_get(spawn, "as"), action));
    coupling_tie(&c->coupling, c->scope.machine, action->index);
    return APPEND(c, &c->coupling.spawns, (Arc){c->scope.machine, action->index, action->at});
}
