/* Declares a machine from an agent type's description: its fields, its two states, and the routes
 * of its mail. The description may be a stored copy, so it is checked like any other input. */
#include "compile/plugin/plugin.h"

#include "compile/measure.h"

static orr_status declare_agent_field(Checker *c, uint32_t machine, const YamlEntry *entry)
{
    Field field = {.machine = machine};
    int type = 0;
    TRY(checker_expect_room(c, c->fields.count, "fields", entry->key->at));
    TRY(read_name(c, entry->key, "a field", &field.name));
    TRY(node_choice(entry->value, "a field's type", TYPE_WORDS, &type, c->error));
    field.type.kind = (TypeKind)type;
    TRY(checker_declare(c, (Symbol){NAMESPACE_MEMBER, machine, field.name, SYMBOL_FIELD,
                                    (uint32_t)c->fields.count, entry->key->at}));
    c->machines[machine].field_count++;
    return APPEND(c, &c->fields, field);
}

static orr_status declare_agent_states(Checker *c, uint32_t machine, const YamlNode *plugin)
{
    c->machines[machine].first_state = (uint32_t)c->states.count;
    TRY(declare_implied_state(c, machine, "Active", plugin));
    TRY(declare_implied_state(c, machine, "Done", plugin));
    c->states.items[c->machines[machine].first_state + AGENT_DONE].passive = true;
    return ORR_OK;
}

static orr_status declare_agent_tallies(Checker *c, uint32_t machine, const YamlNode *names,
                                        Position at)
{
    uint32_t *tallies;
    if (!names)
        return ORR_OK;
    TRY(MODEL_NEW(c, tallies, names->count));
    c->agents[machine].tallies = tallies;
    for (size_t i = 0; i < names->count; i++)
        TRY(find_tally(c, names->entries[i].value->text, at, machine, &tallies[i]));
    return ORR_OK;
}

static orr_status make_room_for_agents(Checker *c)
{
    if (c->agents)
        return ORR_OK;
    TRY(MODEL_NEW(c, c->agents, c->model->schema.machine_count));
    c->model->agents = c->agents;
    return TREE_NEW(c, c->peer_nodes, c->model->schema.machine_count);
}

orr_status declare_plugin(Checker *c, uint32_t machine, const YamlNode *plugin)
{
    static const char *const KEYS[] = {"plugin", "count", "from", "topology", "ignores", NULL};
    const Source *description;
    const YamlNode *root;
    int64_t message_size = 0;
    const YamlNode *space = node_get(c->machine_nodes[machine].value, "space");
    if (space)
        return refuse(c, space->at,
                      "a plug-in's agents cannot be in a space; keep their positions in their own "
                      "fields, or write this machine in YAML");
    TRY(node_check_keys(c->machine_nodes[machine].value, KEYS, "a machine with a plug-in",
                        c->error));
    TRY(make_room_for_agents(c));
    TRY(plugin_load(c, machine, plugin, &description));
    TRY(document_parse(description, &c->scratch, &root, c->error));
    TRY(node_int(node_get(root, "message_size"), "'message_size'", 0, ORR_MAX_MESSAGE_SIZE,
                 &message_size, c->error));
    c->agents[machine].is_agent = true;
    c->agents[machine].message_size = (size_t)message_size;
    c->peer_nodes[machine] = node_get(root, "peers");
    const YamlNode *fields = node_get(root, "fields");
    for (size_t i = 0; fields && fields->kind == YAML_MAP && i < fields->count; i++)
        TRY(declare_agent_field(c, machine, &fields->entries[i]));
    TRY(declare_agent_tallies(c, machine, node_get(root, "tallies"), plugin->at));
    return declare_agent_states(c, machine, plugin);
}

/* The engine carries an agent's message as a payload of ints. */
static orr_status add_route(Checker *c, uint32_t sender, uint32_t recipient, Position at)
{
    Route route = {
        .name = "mail",
        .message = (uint32_t)c->messages.count - 1,
        .sender = sender,
        .recipient = recipient,
        .payload_count =
            (uint32_t)((c->agents[sender].message_size + sizeof(Value) - 1) / sizeof(Value))};
    Type *payload;
    TRY(checker_expect_room(c, c->routes.count, "routes (a message from one machine to another)",
                            at));
    TRY(TREE_NEW(c, payload, route.payload_count));
    TRY(APPEND(c, &c->routes, route));
    coupling_join(&c->coupling, sender, recipient);
    return APPEND(c, &c->route_code, (RouteCode){.payload = payload});
}

static orr_status add_peer(Checker *c, uint32_t machine, const YamlNode *name)
{
    uint32_t peer;
    TRY(read_machine(c, name, &peer));
    const char *sender = c->machines[machine].name;
    if (!c->agents[peer].is_agent)
        return refuse(c, name->at, "%s sends mail to %s, which is not a plug-in's machine", sender,
                      name->text);
    if (c->agents[peer].message_size != c->agents[machine].message_size)
        return refuse(c, name->at, "%s sends messages of %zu bytes, but its peer %s takes %zu",
                      sender, c->agents[machine].message_size, name->text,
                      c->agents[peer].message_size);
    return add_route(c, machine, peer, name->at);
}

orr_status declare_mail(Checker *c)
{
    if (!c->agents)
        return ORR_OK;
    TRY(APPEND(c, &c->messages, (MessageDecl){.name = "mail"}));
    for (uint32_t machine = 0; machine < c->model->schema.machine_count; machine++) {
        const YamlNode *peers = c->peer_nodes[machine];
        if (!c->agents[machine].is_agent)
            continue;
        c->agents[machine].first_route = (uint32_t)c->routes.count;
        TRY(add_route(c, machine, machine, c->machine_code[machine].at));
        for (size_t i = 0; peers && i < peers->count; i++)
            TRY(add_peer(c, machine, peers->entries[i].value));
    }
    return ORR_OK;
}

orr_status expect_no_plugin(Checker *c, uint32_t machine, Position at, const char *operation)
{
    if (!model_is_agent(c->model, machine))
        return ORR_OK;
    return refuse(c, at, "%s is a plug-in's machine: its agents can be read, but cannot %s",
                  c->machines[machine].name, operation);
}
