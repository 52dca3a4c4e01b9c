/* Reads the files that make and link a scenario's entities. Any of them may name the entities of
 * any machine, so the keys of all machines are read first. */
#include "compile/edge_file.h"
#include "compile/entity_keys.h"
#include "compile/population_file.h"
#include "model/network.h"

/* Its file is NULL if the machine's topology is not from one. */
static EdgeList topology_edges(const Checker *c, uint32_t machine)
{
    const YamlNode *topology = node_get(c->machine_nodes[machine].value, "topology");
    return (EdgeList){node_get(topology, "edges"), .source = machine, .target = machine};
}

static orr_status read_keys(Checker *c, uint32_t machine)
{
    const YamlNode *from = node_get(c->machine_nodes[machine].value, "from");
    EdgeList list = topology_edges(c, machine);
    if (list.file)
        TRY(gather_nodes(c, &list));
    return from ? read_population_keys(c, from, machine) : ORR_OK;
}

/* The fields have no types yet, but a `rename` may name them. */
static orr_status gather_network_nodes(Checker *c, const YamlNode *node, const Network *network)
{
    const YamlNode *fields = node_get(node, "fields");
    EdgeList list = {node_get(node, "edges"), .source = network->source, .target = network->target,
                     .field_count = fields && fields->kind == YAML_MAP ? fields->count : 0};
    if (!list.file)
        return ORR_OK;
    TRY(TREE_NEW(c, list.fields, list.field_count));
    for (size_t i = 0; fields && i < list.field_count; i++)
        list.fields[i].name = fields->entries[i].key->text;
    return gather_nodes(c, &list);
}

static orr_status read_contents(Checker *c, uint32_t machine)
{
    EdgeList list = topology_edges(c, machine);
    if (c->entity_names[machine].from.source)
        TRY(read_population_columns(c, machine));
    if (!list.file)
        return ORR_OK;
    TRY(read_edge_list(c, &list));
    c->populations[machine].topology.edges = list.edges;
    c->populations[machine].topology.edge_count = list.count;
    return ORR_OK;
}

orr_status read_machine_files(Checker *c, const YamlNode *networks)
{
    uint32_t count = c->model->schema.machine_count;
    TRY(TREE_NEW(c, c->entity_names, count));
    for (uint32_t machine = 0; machine < count; machine++)
        TRY(read_keys(c, machine));
    for (size_t i = 0; networks && i < networks->count; i++)
        TRY(gather_network_nodes(c, networks->entries[i].value, &c->networks[i]));
    for (uint32_t machine = 0; machine < count; machine++)
        TRY(settle_nodes(c, machine));
    for (uint32_t machine = 0; machine < count; machine++)
        TRY(read_contents(c, machine));
    return ORR_OK;
}
