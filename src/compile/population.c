/* Checks how many entities a machine starts with, and the topology that links them. */
#include "compile/checker.h"
#include "input/csv_file.h"

orr_status read_topology_kind(Checker *c, const YamlNode *node, Topology *topology)
{
    if (!node)
        return ORR_OK;
    TRY(csv_file_refuse_strays(node, "edges", true, c->error));
    TRY(node_check_keys(node, TOPOLOGY_WORDS, "'topology'", c->error));
    if (node->count > 1)
        return refuse(c, node->entries[1].key->at,
                      "a machine has one topology; remove '%s' or '%s'", node->entries[0].key->text,
                      node->entries[1].key->text);
    for (size_t i = 0; TOPOLOGY_WORDS[i]; i++)
        if (node_get(node, TOPOLOGY_WORDS[i]))
            *topology = (Topology){(TopologyKind)(i + 1), .at = node->entries[0].key->at};
    topology->has_depth = node_get(node_get(node, "grid"), "depth") != NULL;
    return ORR_OK;
}

static orr_status require_setting(Checker *c, const YamlEntry *entry, const char *key, Type type,
                                  SettingId *id)
{
    const YamlNode *node;
    TRY(node_require(entry->value, key, phrase_of("'%s'", entry->key->text).text, &node, c->error));
    return read_setting(c, node, key, type, id);
}

static orr_status read_grid(Checker *c, const YamlEntry *entry, Topology *topology)
{
    const YamlNode *grid = entry->value;
    int neighborhood = 0;
    TRY(require_setting(c, entry, "width", INT_TYPE, &topology->width));
    TRY(require_setting(c, entry, "height", INT_TYPE, &topology->height));
    TRY(read_setting(c, node_get(grid, "depth"), "depth", INT_TYPE, &topology->depth));
    TRY(read_setting(c, node_get(grid, "wrap"), "wrap", BOOL_TYPE, &topology->wrap));
    TRY(read_setting(c, node_get(grid, "radius"), "radius", INT_TYPE, &topology->radius));
    TRY(node_choice(node_get(grid, "neighborhood"), "'neighborhood'", NEIGHBORHOOD_WORDS,
                    &neighborhood, c->error));
    topology->von_neumann = neighborhood == 1;
    return ORR_OK;
}

orr_status read_topology(Checker *c, const YamlEntry *entry, Topology *topology)
{
    static const char *const KEYS[][7] = {
        [TOPOLOGY_GRID] = {"width", "height", "depth", "wrap", "neighborhood", "radius"},
        [TOPOLOGY_RING] = {"degree"},
        [TOPOLOGY_ERDOS_RENYI] = {"mean_degree"},
        [TOPOLOGY_WATTS_STROGATZ] = {"degree", "rewire"},
        [TOPOLOGY_BARABASI_ALBERT] = {"links"},
    };
    if (topology->kind == TOPOLOGY_EDGES)
        return ORR_OK; /* read_machine_files reads it */
    const char *const *keys = KEYS[topology->kind];
    TRY(node_check_keys(entry->value, keys, phrase_of("'%s'", entry->key->text).text, c->error));
    if (topology->kind == TOPOLOGY_GRID)
        return read_grid(c, entry, topology);
    if (topology->kind == TOPOLOGY_ERDOS_RENYI)
        return require_setting(c, entry, keys[0], FLOAT_TYPE, &topology->mean_degree);
    TRY(require_setting(c, entry, keys[0], INT_TYPE, &topology->degree));
    return keys[1] ? require_setting(c, entry, keys[1], FLOAT_TYPE, &topology->rewire) : ORR_OK;
}

orr_status check_population(Checker *c, uint32_t machine)
{
    const YamlNode *node = c->machine_nodes[machine].value;
    Population *population = &c->populations[machine];
    TRY(read_setting(c, node_get(node, "count"), "count", INT_TYPE, &population->count));
    TRY(read_setting(c, node_get(node, "max_count"), "max_count", INT_TYPE,
                     &population->max_count));
    if (population->topology.kind != TOPOLOGY_NONE)
        TRY(read_topology(c, node_get(node, "topology")->entries, &population->topology));
    return ORR_OK;
}
