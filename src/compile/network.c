/* The `networks` of a scenario: their machines, their fields and the generators of their links. */
#include "compile/network.h"

#include <string.h>

#include "compile/plugin/plugin.h"
#include "input/csv_file.h"

static orr_status check_keys(Checker *c, const YamlNode *node, const char *name)
{
    static const char *const KEYS[] = {
        "of",   "to",          "directed",       "fields",          "grid",
        "ring", "erdos_renyi", "watts_strogatz", "barabasi_albert", "edges",
        NULL};
    TRY(csv_file_refuse_strays(node, "edges", true, c->error));
    return node_check_keys(node, KEYS, phrase_of("the network %s", name).text, c->error);
}

static orr_status read_ends(Checker *c, const YamlNode *node, Network *network)
{
    const YamlNode *of, *to = node_get(node, "to"), *directed = node_get(node, "directed");
    TRY(node_require(node, "of", phrase_of("the network %s", network->name).text, &of, c->error));
    TRY(read_machine(c, of, &network->source));
    TRY(expect_no_plugin(c, network->source, of->at,
                         "have links of their own; give it a 'topology', or link to it from a "
                         "machine in YAML, with 'to'"));
    TRY(read_machine(c, to ? to : of, &network->target));
    bool is_bipartite = network->source != network->target;
    network->directed = to != NULL;
    TRY(node_bool(directed, "'directed'", &network->directed, c->error));
    if (!is_bipartite)
        return ORR_OK;
    if (directed && !network->directed)
        return refuse(c, directed->at,
                      "a network between two machines is directed; %s follows its links backwards "
                      "with incoming(%s)",
                      c->machines[network->target].name, network->name);
    coupling_join(&c->coupling, network->source, network->target);
    return ORR_OK;
}

static orr_status declare_network(Checker *c, const YamlEntry *entry, uint32_t index)
{
    Network *network = &c->networks[index];
    if (index == MAX_NETWORKS)
        return refuse(c, entry->key->at, "too many networks: the limit for a scenario is %d",
                      MAX_NETWORKS);
    TRY(read_name(c, entry->key, "a network", &network->name));
    TRY(check_keys(c, entry->value, network->name));
    TRY(read_ends(c, entry->value, network));
    Symbol symbol = {NAMESPACE_MEMBER, network->source, network->name,
                     SYMBOL_NETWORK,   index,           entry->key->at};
    TRY(checker_declare(c, symbol));
    symbol.owner = network->target;
    return network->target == network->source ? ORR_OK : checker_declare(c, symbol);
}

orr_status declare_networks(Checker *c, const YamlNode *networks)
{
    if (!networks)
        return ORR_OK;
    TRY(node_expect(networks, YAML_MAP, "'networks'", c->error));
    TRY(MODEL_NEW(c, c->networks, networks->count));
    c->model->schema.networks = c->networks;
    c->network_nodes = networks->entries;
    for (uint32_t i = 0; i < networks->count; i++) {
        TRY(declare_network(c, &networks->entries[i], i));
        c->model->schema.network_count++;
    }
    return ORR_OK;
}

/* An initial value sees no field of its entity, so a fixed network's can be worked out again after
 * a resume. */
static orr_status check_link_field(Checker *c, const YamlEntry *entry, LinkField *field,
                                   const Expr **initial)
{
    TRY(read_name(c, entry->key, "a link's field", &field->name));
    if (strcmp(field->name, "other") == 0)
        return refuse(
            c, entry->key->at,
            "a link's 'other' is the entity at its far end; give this field another name");
    Phrase what = phrase_of("the initial value of '%s'", field->name);
    scope_enter(c, SCOPE_INITIAL_VALUE, c->networks[field->network].source);
    c->scope.field = NO_INDEX;
    TRY(read_value(c, entry->value, what.text, initial));
    field->type = (*initial)->type;
    return field->type.kind == TYPE_ENUM ? ORR_OK : expr_expect_number(c, *initial, what.text);
}

static orr_status check_link_fields(Checker *c, const YamlNode *networks)
{
    Schema *schema = &c->model->schema;
    size_t total = 0;
    for (uint32_t i = 0; i < schema->network_count; i++) {
        const YamlNode *map = node_get(networks->entries[i].value, "fields");
        if (map)
            TRY(node_expect(map, YAML_MAP, "'fields'", c->error));
        c->networks[i].first_field = (uint32_t)total;
        total += c->networks[i].field_count = map ? (uint32_t)map->count : 0;
        TRY(checker_expect_room(c, total, "fields of links", networks->entries[i].key->at));
    }
    LinkField *fields;
    const Expr **initials;
    TRY(MODEL_NEW(c, fields, total));
    TRY(TREE_NEW(c, initials, total));
    schema->link_fields = fields;
    c->tree.link_initials = initials;
    for (uint32_t i = 0; i < schema->network_count; i++) {
        const YamlNode *map = node_get(networks->entries[i].value, "fields");
        for (uint32_t k = 0; map && k < map->count; k++) {
            uint32_t field = schema->link_field_count++;
            fields[field].network = i;
            TRY(check_link_field(c, &map->entries[k], &fields[field], &initials[field]));
        }
    }
    return ORR_OK;
}

static TopologyKind generator_kind(const YamlEntry *entry)
{
    for (size_t i = 0; TOPOLOGY_WORDS[i]; i++)
        if (strcmp(entry->key->text, TOPOLOGY_WORDS[i]) == 0)
            return (TopologyKind)(i + 1);
    return TOPOLOGY_NONE;
}

static orr_status check_initial_links(Checker *c, const YamlNode *node, uint32_t index,
                                      InitialLinks *links)
{
    const Network *network = &c->networks[index];
    const YamlEntry *given = NULL;
    for (const YamlEntry *entry = node->entries; entry < node->entries + node->count; entry++) {
        if (generator_kind(entry) == TOPOLOGY_NONE)
            continue;
        if (given)
            return refuse(c, entry->key->at,
                          "a network starts from one generator or file; remove '%s' or '%s'",
                          given->key->text, entry->key->text);
        given = entry;
    }
    if (!given)
        return ORR_OK;
    links->generator = (Topology){generator_kind(given), .at = given->key->at,
                                  .has_depth = node_get(given->value, "depth") != NULL};
    if (links->generator.kind == TOPOLOGY_EDGES)
        return read_network_edges(c, index, links);
    if (network->source != network->target)
        return refuse(c, given->key->at,
                      "'%s' links the entities of one machine; between two, give 'edges', or call "
                      "link(%s, e) in 'on_create'",
                      given->key->text, network->name);
    return read_topology(c, given, &links->generator);
}

orr_status check_networks(Checker *c, const YamlNode *networks)
{
    if (!networks)
        return ORR_OK;
    InitialLinks *links;
    TRY(MODEL_NEW(c, links, networks->count));
    c->model->initial_links = links;
    TRY(check_link_fields(c, networks));
    for (uint32_t i = 0; i < networks->count; i++)
        TRY(check_initial_links(c, networks->entries[i].value, i, &links[i]));
    return ORR_OK;
}
