/* The builders behind topology_build. Each is false when memory runs out, and may then leave
 * something in the adjacency for its caller to free. */
#ifndef ORRERY_WORLD_TOPOLOGY_KINDS_H
#define ORRERY_WORLD_TOPOLOGY_KINDS_H

#include "world/topology.h"

static inline int64_t grid_layers(const TopologyParams *shape)
{
    return shape->topology->has_depth ? shape->depth : 1;
}

/* No cell has more neighbours than this. */
int64_t grid_most_neighbors(const TopologyParams *shape);
bool grid_build(const TopologyParams *shape, Adjacency *adjacency);

/* Every kind but a grid or a file. The edges come by source, and a ring may list one twice. */
bool generate_edges(const TopologyParams *shape, Stream stream, Edges *edges);

/* Every kind but a grid. */
bool network_build(const TopologyParams *shape, Stream stream, Team *team, Adjacency *adjacency);
/* Among `count` entities. The edges may come in any order, with loops and repeats. */
bool adjacency_from_edges(const Edge *edges, size_t edge_count, size_t count, Team *team,
                          Adjacency *adjacency);

void sort_neighbors(uint32_t *ids, size_t count);

#endif
