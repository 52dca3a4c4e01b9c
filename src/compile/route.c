/* Messages, the handler groups that accept them, and the routes that they take.
 *
 * A handler's `sender` has one type only once the sending machine is fixed, so a machine's
 * handlers are checked anew for each route into them. That may find more routes, which join the
 * end of the list. */
#include "compile/check_code.h"

static orr_status declare_payload(Checker *c, uint32_t number, MessageDecl *message)
{
    const YamlNode *map = message->declared;
    Type *types;
    TRY(node_expect(map, YAML_MAP, "a message's payload, as in {size: int},", c->error));
    if (map->count > PAYLOAD_MAX)
        return refuse(c, map->at, "this payload is past the limit of %d values", PAYLOAD_MAX);
    TRY(TREE_NEW(c, types, map->count));
    message->payload = types;
    message->payload_count = (uint32_t)map->count;
    for (uint32_t i = 0; i < map->count; i++) {
        Symbol slot = {NAMESPACE_PAYLOAD, number, .index = i};
        TRY(read_name(c, map->entries[i].key, "a payload's value", &slot.name));
        TRY(read_type(c, map->entries[i].value, &types[i]));
        TRY(symbols_add(&c->symbols, slot, c->error));
    }
    return ORR_OK;
}

orr_status declare_messages(Checker *c, const YamlNode *messages)
{
    if (!messages)
        return ORR_OK;
    TRY(node_expect(messages, YAML_MAP, "'messages'", c->error));
    for (uint32_t i = 0; i < messages->count; i++) {
        const YamlNode *key = messages->entries[i].key;
        MessageDecl message = {.declared = messages->entries[i].value};
        TRY(checker_expect_room(c, i, "messages", key->at));
        TRY(read_label(c, key, "a message", &message.name));
        TRY(declare_payload(c, i, &message));
        TRY(APPEND(c, &c->messages, message));
        Symbol symbol = {NAMESPACE_MESSAGE, 0, message.name, .index = i, .at = key->at};
        TRY(symbols_add(&c->symbols, symbol, c->error));
    }
    return ORR_OK;
}

orr_status read_message(Checker *c, const YamlNode *node, uint32_t *message)
{
    TRY(node_expect(node, YAML_SCALAR, "a message's name", c->error));
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_MESSAGE, 0, node->text);
    if (known && c->messages.items[known->index].declared) {
        *message = known->index;
        return ORR_OK;
    }
    Suggestion suggestion = {.typed = node->text};
    for (size_t i = 0; i < c->messages.count && c->messages.items[i].declared; i++)
        suggestion_offer(&suggestion, c->messages.items[i].name);
    return refuse(c, node->at, "the message '%s' is not declared under 'messages'%s", node->text,
                  suggestion_text(&suggestion));
}

static orr_status find_inbox(Checker *c, const YamlNode *name, uint32_t machine, Inbox **inbox)
{
    uint32_t message;
    TRY(read_message(c, name, &message));
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_INBOX, machine, name->text);
    uint32_t index = known ? known->index : (uint32_t)c->inboxes.count;
    if (!known) {
        TRY(APPEND(c, &c->inboxes, (Inbox){machine, message, .at = name->at}));
        TRY(symbols_add(&c->symbols, (Symbol){NAMESPACE_INBOX, machine, name->text, .index = index},
                        c->error));
    }
    *inbox = &c->inboxes.items[index];
    return ORR_OK;
}

static orr_status add_group(Checker *c, Inbox *inbox, const YamlNode *node, uint32_t state)
{
    static const char *const KEYS[] = {"decision", "handlers", NULL};
    if (node->kind != YAML_LIST)
        TRY(node_check_keys(node, KEYS, "a group of handlers", c->error));
    if (state == NO_INDEX) {
        inbox->fallback = node;
        return ORR_OK;
    }
    InboxGroup *group;
    TRY(TREE_NEW(c, group, 1));
    *group = (InboxGroup){state, node, NULL};
    *(inbox->last ? &inbox->last->next : &inbox->first) = group;
    inbox->last = group;
    inbox->group_count++;
    return ORR_OK;
}

/* `state` is NO_INDEX for the machine's own groups. */
static orr_status declare_groups(Checker *c, const YamlNode *holder, uint32_t machine,
                                 uint32_t state)
{
    const YamlNode *accepted = node_get(holder, "messages_accepted");
    if (!accepted)
        return ORR_OK;
    TRY(node_expect(accepted, YAML_MAP, "'messages_accepted'", c->error));
    for (size_t i = 0; i < accepted->count; i++) {
        Inbox *inbox;
        TRY(find_inbox(c, accepted->entries[i].key, machine, &inbox));
        TRY(add_group(c, inbox, accepted->entries[i].value, state));
    }
    return ORR_OK;
}

orr_status declare_inboxes(Checker *c, uint32_t machine)
{
    const YamlNode *node = c->machine_nodes[machine].value;
    const YamlNode *states = node_get(node, "states");
    for (uint32_t i = 0; states && i < states->count; i++)
        TRY(declare_groups(c, states->entries[i].value, machine,
                           c->machines[machine].first_state + i));
    return declare_groups(c, node, machine, NO_INDEX);
}

orr_status route_find(Checker *c, uint32_t message, uint32_t recipient, Position at,
                      uint32_t *route)
{
    const MessageDecl *sent = &c->messages.items[message];
    uint32_t sender = c->scope.machine, pair = sender * SCHEMA_MAX_NAMES + recipient;
    const Symbol *known = symbols_find(&c->symbols, NAMESPACE_ROUTE, pair, sent->name);
    *route = known ? known->index : (uint32_t)c->routes.count;
    if (known)
        return ORR_OK;
    TRY(checker_expect_room(c, c->routes.count, "routes (a message from one machine to another)",
                            at));
    TRY(APPEND(c, &c->routes,
               (Route){sent->name, message, sender, recipient, sent->payload_count, false}));
    TRY(APPEND(c, &c->route_code, (RouteCode){sent->payload, .fallback = sent->update}));
    return symbols_add(&c->symbols, (Symbol){NAMESPACE_ROUTE, pair, sent->name, .index = *route},
                       c->error);
}

static orr_status check_inbox(Checker *c, Inbox *inbox, uint32_t sender, RouteCode *code)
{
    StateGroup *groups;
    inbox->reached = true;
    scope_enter(c, SCOPE_ENTITY, inbox->machine);
    c->scope.inbox = inbox;
    c->scope.sender = sender;
    TRY(TREE_NEW(c, groups, inbox->group_count));
    code->groups = groups;
    code->group_count = inbox->group_count;
    for (const InboxGroup *group = inbox->first; group; group = group->next, groups++) {
        groups->state = group->state;
        TRY(checker_count_node(c, group->node->at));
        TRY(check_selection(c, group->node, NO_INDEX, &groups->handlers));
    }
    if (!inbox->fallback)
        return ORR_OK;
    Selection *fallback;
    TRY(TREE_NEW(c, fallback, 1));
    code->fallback = fallback;
    return check_selection(c, inbox->fallback, NO_INDEX, fallback);
}

static orr_status check_new_routes(Checker *c, size_t *done)
{
    for (; *done < c->routes.count; ++*done) {
        Route route = c->routes.items[*done];
        RouteCode code = c->route_code.items[*done]; /* a copy, as the list may grow and move */
        const Symbol *inbox =
            symbols_find(&c->symbols, NAMESPACE_INBOX, route.recipient, route.name);
        if (inbox)
            TRY(check_inbox(c, &c->inboxes.items[inbox->index], route.sender, &code));
        c->route_code.items[*done] = code;
    }
    return ORR_OK;
}

orr_status check_routes(Checker *c)
{
    size_t done = 0;
    TRY(check_new_routes(c, &done));
    for (size_t i = 0; i < c->inboxes.count; i++) {
        Inbox *inbox = &c->inboxes.items[i];
        if (inbox->reached)
            continue;
        TRY(checker_warn(c, inbox->at,
                         "nothing that runs sends '%s' to %s, so these handlers never do",
                         c->messages.items[inbox->message].name, c->machines[inbox->machine].name));
        TRY(check_inbox(c, inbox, NO_INDEX, &(RouteCode){0}));
        TRY(check_new_routes(c, &done));
    }
    return ORR_OK;
}
