/* Checks a topology's arguments, and hands it to its builder. */
#include "world/topology.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "world/topology_kinds.h"

static orr_status check_edge_count(const TopologyParams *shape, double edges, Error *error)
{
    if (edges <= (double)TOPOLOGY_MAX_EDGES)
        return ORR_OK;
    return error_at(error, shape->topology->at,
                    "this topology would have about %.3g edges, and the limit is %" PRId64
                    "; use fewer entities or fewer neighbours",
                    edges, TOPOLOGY_MAX_EDGES);
}

static orr_status check_entity_count(const TopologyParams *shape, double count, Error *error)
{
    if (count <= (double)TOPOLOGY_MAX_ENTITIES)
        return ORR_OK;
    return error_at(error, shape->topology->at,
                    "this topology would have %.0f entities, and the limit is %" PRId64, count,
                    TOPOLOGY_MAX_ENTITIES);
}

static orr_status check_grid(const TopologyParams *shape, Error *error)
{
    Position at = shape->topology->at;
    if (shape->width < 1 || shape->height < 1)
        return error_at(
            error, at, "a grid's width and height must be at least 1, not %" PRId64 " and %" PRId64,
            shape->width, shape->height);
    if (grid_layers(shape) < 1)
        return error_at(error, at, "a grid's depth must be at least 1, not %" PRId64, shape->depth);
    if (shape->radius < 0)
        return error_at(error, at, "a grid's radius must be at least 0, not %" PRId64,
                        shape->radius);
    double cells = (double)shape->width * (double)shape->height * (double)grid_layers(shape);
    TRY(check_entity_count(shape, cells, error));
    return check_edge_count(shape, cells * (double)grid_most_neighbors(shape) / 2, error);
}

static orr_status check_ring(const TopologyParams *shape, Error *error)
{
    if (shape->degree < 0 || shape->degree % 2 != 0)
        return error_at(error, shape->topology->at,
                        "degree must be even and at least 0, since half of the neighbours lie on "
                        "each side; it is %" PRId64,
                        shape->degree);
    double count = (double)shape->count;
    return check_edge_count(shape, count * fmin((double)shape->degree, count) / 2, error);
}

static orr_status check_watts_strogatz(const TopologyParams *shape, Error *error)
{
    if (!(shape->rewire >= 0 && shape->rewire <= 1))
        return error_at(error, shape->topology->at,
                        "rewire is a probability, so it must be from 0 to 1, not %g",
                        shape->rewire);
    return check_ring(shape, error);
}

static orr_status check_erdos_renyi(const TopologyParams *shape, Error *error)
{
    double others = fmax((double)shape->count - 1, 0);
    if (!(shape->mean_degree >= 0 && shape->mean_degree <= others))
        return error_at(error, shape->topology->at,
                        "among %" PRId64 " entities mean_degree must be from 0 to %.0f, not %g",
                        shape->count, others, shape->mean_degree);
    return check_edge_count(shape, (double)shape->count * shape->mean_degree / 2, error);
}

static orr_status check_barabasi_albert(const TopologyParams *shape, Error *error)
{
    if (shape->degree < 1 || shape->degree >= shape->count)
        return error_at(error, shape->topology->at,
                        "links must be at least 1 and below the count, %" PRId64 "; it is %" PRId64,
                        shape->count, shape->degree);
    return check_edge_count(shape, (double)shape->count * (double)shape->degree, error);
}

static orr_status check_edges(const TopologyParams *shape, Error *error)
{
    const Topology *topology = shape->topology;
    for (size_t i = 0; i < topology->edge_count; i++) {
        Edge edge = topology->edges[i];
        if (edge.source >= shape->count || edge.target >= shape->count)
            return error_at(error, topology->at,
                            "edge %zu of the file joins %" PRIu32 " and %" PRIu32
                            ", but the machine's count is %" PRId64
                            " and ids start at 0; for an entity for each node of the file, "
                            "whatever their numbers, leave `count` out",
                            i + 1, edge.source, edge.target, shape->count);
    }
    return check_edge_count(shape, (double)topology->edge_count, error);
}

orr_status topology_check(const TopologyParams *shape, Error *error)
{
    switch (shape->topology->kind) {
    case TOPOLOGY_NONE: return ORR_OK;
    case TOPOLOGY_GRID: return check_grid(shape, error);
    case TOPOLOGY_RING: TRY(check_ring(shape, error)); break;
    case TOPOLOGY_WATTS_STROGATZ: TRY(check_watts_strogatz(shape, error)); break;
    case TOPOLOGY_ERDOS_RENYI: TRY(check_erdos_renyi(shape, error)); break;
    case TOPOLOGY_BARABASI_ALBERT: TRY(check_barabasi_albert(shape, error)); break;
    case TOPOLOGY_EDGES: TRY(check_edges(shape, error)); break;
    }
    return check_entity_count(shape, (double)shape->count, error);
}

bool topology_build(const TopologyParams *shape, Stream stream, Team *team, Adjacency *adjacency)
{
    *adjacency = (Adjacency){0};
    bool built = shape->topology->kind == TOPOLOGY_GRID
                     ? grid_build(shape, adjacency)
                     : network_build(shape, stream, team, adjacency);
    if (!built)
        adjacency_free(adjacency);
    return built;
}

void adjacency_free(Adjacency *adjacency)
{
    free(adjacency->starts);
    free(adjacency->ids);
    free(adjacency->shared);
    *adjacency = (Adjacency){0};
}
