/* The first links of networks. They are made in order of their ends, whether or not a network
 * changes, so that the two kinds give a model the same results. */
#include "engine/networks.h"

#include <inttypes.h>

#include "base/plural.h"
#include "engine/settings.h"
#include "world/links.h"

static TopologyParams generator_of(const Model *model, const Value *settings, uint32_t network)
{
    return settings_generator(
        &model->initial_links[network].generator, settings,
        settings_count(model, settings, model->schema.networks[network].source));
}

static orr_status check_end(const Model *model, const Value *settings, const Topology *file,
                            uint32_t machine, uint32_t id, Error *error)
{
    int64_t count = settings_count(model, settings, machine);
    if (id < count)
        return ORR_OK;
    return error_at(error, file->at,
                    "the file links the entity %" PRIu32
                    " of %s, but that machine's count is %" PRId64
                    " and ids start at 0; mend the edge or raise the count",
                    id, model->schema.machines[machine].name, count);
}

static orr_status check_network(const Model *model, const Value *settings, uint32_t index,
                                Error *error)
{
    const Network *network = &model->schema.networks[index];
    TopologyParams shape = generator_of(model, settings, index);
    const Topology *generator = shape.topology;
    if (generator->kind == TOPOLOGY_EDGES) {
        Edge highest = model->initial_links[index].highest;
        if (generator->edge_count == 0)
            return ORR_OK;
        TRY(check_end(model, settings, generator, network->source, highest.source, error));
        return check_end(model, settings, generator, network->target, highest.target, error);
    }
    TRY(topology_check(&shape, error));
    int64_t cells =
        generator->kind == TOPOLOGY_GRID ? shape.width * shape.height * shape.depth : shape.count;
    if (cells != shape.count)
        return error_at(error, generator->at,
                        "this grid has %" PRId64 " cell%s, but the count of %s is %" PRId64
                        "; make them equal",
                        cells, plural((uint64_t)cells),
                        model->schema.machines[network->source].name, shape.count);
    return ORR_OK;
}

orr_status networks_check(const Model *model, const Value *settings, Error *error)
{
    for (uint32_t i = 0; i < model->schema.network_count; i++)
        TRY(check_network(model, settings, i, error));
    return ORR_OK;
}

static Stream network_stream(const Partition *part, uint32_t network, const char *purpose)
{
    return stream_for(stream_key(part->seed, purpose, part->model->schema.networks[network].name),
                      0);
}

/* Works out a link's initial values, in the outputs. Their draws come from the network's own
 * stream, which for that time takes the place of the entity's. */
static bool run_initial_values(Partition *part, uint32_t network, Handle source, Stream *stream)
{
    Stream *place = &part->runtimes[part->model->schema.networks[network].source].streams[source];
    Stream own = *place;
    *place = *stream;
    bool ran = part->backend->run(part, part->program->link_values[network], source);
    *stream = *place;
    *place = own;
    return ran;
}

static bool fill_fields(Partition *part, uint32_t network, Edge edge, size_t index, Stream *stream)
{
    const Network *about = &part->model->schema.networks[network];
    const InitialLinks *initial = &part->model->initial_links[network];
    if (!run_initial_values(part, network, edge.source, stream))
        return false;
    Value *values = part->lane.outputs;
    for (size_t i = 0; i < initial->column_count; i++) {
        const EdgeColumn *column = &initial->columns[i];
        if (column->present[initial->rows[index]])
            values[column->field - about->first_field] = column->values[initial->rows[index]];
    }
    for (uint32_t i = 0; i < about->field_count; i++)
        world_set_link_field(&part->world, about->first_field + i, edge.source, edge.target,
                             values[i]);
    return true;
}

static bool is_fixed(const Partition *part, uint32_t network)
{
    return !network_changes(&part->model->schema, network);
}

static bool has_room(Partition *part, uint32_t network, size_t count)
{
    return is_fixed(part, network) ||
           (int64_t)count <= part->limits.elements - part->world.link_count ||
           lane_exceed_limit(&part->lane, "elements", part->limits.elements);
}

/* A fixed network has the link already, and lacks only its fields. No entity of these machines has
 * been dropped yet, so each one's handle is its id. */
static bool add_link(Partition *part, uint32_t network, Edge edge, size_t index, Stream *stream)
{
    if (!is_fixed(part, network) && !world_link(&part->world, network, edge.source, edge.target))
        return lane_out_of_memory(&part->lane);
    return part->model->schema.networks[network].field_count == 0 ||
           fill_fields(part, network, edge, index, stream);
}

static bool build_from_file(Partition *part, uint32_t network, const Topology *file)
{
    if (!has_room(part, network, file->edge_count))
        return false;
    if (is_fixed(part, network) &&
        !world_fix_links(&part->world, network, file->edges, file->edge_count))
        return lane_out_of_memory(&part->lane);
    Stream stream = network_stream(part, network, "link fields");
    for (size_t i = 0; i < file->edge_count; i++)
        if (!add_link(part, network, file->edges[i], i, &stream))
            return false;
    return true;
}

/* A generator's link has no direction, so in a directed network it becomes two. */
static bool add_listed_links(Partition *part, uint32_t network, LinkLists lists)
{
    const Network *about = &part->model->schema.networks[network];
    if (is_fixed(part, network) && about->field_count == 0)
        return true;
    if (!has_room(part, network, lists.starts[lists.count] / (about->directed ? 1 : 2)))
        return false;
    Stream stream = network_stream(part, network, "link fields");
    for (uint32_t id = 0; id < lists.count; id++)
        for (uint32_t slot = lists.starts[id]; slot < lists.starts[id + 1]; slot++)
            if ((about->directed || id < lists.others[slot]) &&
                !add_link(part, network, (Edge){id, lists.others[slot]}, 0, &stream))
                return false;
    return true;
}

static bool build_from_edges(Partition *part, uint32_t network, Edges *edges, uint32_t count)
{
    const Network *about = &part->model->schema.networks[network];
    if (edges->count * (about->directed ? 2 : 1) > MAX_INITIAL_LINKS)
        return lane_fail(&part->lane,
                         "the network %s would start with more than the limit of %d links",
                         about->name, MAX_INITIAL_LINKS);
    LinkLists lists;
    if (!link_lists_from_edges(edges, count, &lists))
        return lane_out_of_memory(&part->lane);
    if (is_fixed(part, network))
        return world_fix_link_lists(&part->world, network, lists)
                   ? add_listed_links(part, network, lists)
                   : lane_out_of_memory(&part->lane);
    bool built = add_listed_links(part, network, lists);
    link_lists_free(&lists);
    return built;
}

static bool build_from_generator(Partition *part, uint32_t network)
{
    TopologyParams shape = generator_of(part->model, part->settings, network);
    Edges edges;
    bool built = topology_list_edges(&shape, network_stream(part, network, "network"), &edges)
                     ? build_from_edges(part, network, &edges, (uint32_t)shape.count)
                     : lane_out_of_memory(&part->lane);
    array_free(&edges);
    return built;
}

static bool build(Partition *part, uint32_t network)
{
    const Topology *generator = &part->model->initial_links[network].generator;
    if (generator->kind == TOPOLOGY_NONE ||
        network_partition(&part->model->schema, network) != part->world.partition)
        return true;
    return generator->kind == TOPOLOGY_EDGES ? build_from_file(part, network, generator)
                                             : build_from_generator(part, network);
}

bool networks_start(Partition *part)
{
    for (uint32_t i = 0; i < part->model->schema.network_count; i++)
        if (!build(part, i))
            return false;
    return true;
}

bool networks_resume(Partition *part)
{
    const Schema *schema = &part->model->schema;
    int64_t turn = part->world.turn;
    part->world.turn = 0; /* A field's initial value may read it. */
    bool built = true;
    for (uint32_t i = 0; built && i < schema->network_count; i++)
        built = network_changes(schema, i) || build(part, i);
    part->world.turn = turn;
    return built;
}
