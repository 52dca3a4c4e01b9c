/* Who neighbours whom: grids, generated networks and edge lists, all as one compressed table. */
#ifndef ORRERY_WORLD_TOPOLOGY_H
#define ORRERY_WORLD_TOPOLOGY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "base/team.h"
#include "model/model.h"
#include "numeric/stream.h"

#define TOPOLOGY_MAX_ENTITIES INT64_C(4000000000)
#define TOPOLOGY_MAX_EDGES INT64_C(4000000000)

/* The cells of a grid that are at least a radius from every edge. It is zeroed if there are none.
 *
 * A cell's place in its line is its id mod the width, but a division is slow. The id times a factor
 * of 2^64 / width, left to overflow, rises with that place, and so is compared in its stead. The
 * same holds for its place in its layer. */
typedef struct GridInterior {
    uint64_t first, span; /* of the ids, from the first such cell up to the last */
    uint64_t line_factor, line_limit;
    uint64_t layer_factor, layer_limit; /* only if the grid has depth */
    int64_t width, area;
} GridInterior;

ALWAYS_INLINE bool interior_has(const GridInterior *interior, uint64_t id, bool has_depth)
{
    uint64_t after = id - interior->first;
    return after < interior->span && after * interior->line_factor < interior->line_limit &&
           (!has_depth || after * interior->layer_factor < interior->layer_limit);
}

/* Lists of neighbours: list i is ids[starts[i]] up to ids[starts[i + 1]]. An entity never has
 * itself or one neighbour twice. On a grid they come by (dz, dy, dx), and otherwise by id.
 *
 * In a network each entity has a list of its own. On a grid all cells that lie alike to the border
 * share one, of differences from the cell's id, so the whole table stays in the nearest cache. */
typedef struct Adjacency {
    uint64_t *starts;
    uint32_t *ids;
    uint8_t *shared;       /* each entity's list; NULL if they have their own */
    GridInterior interior; /* `ids` starts with a copy of the list that these cells share */
} Adjacency;

/* An entity's neighbours are origin + ids[first] up to origin + ids[end], read as signed. */
typedef struct Neighbors {
    int64_t first, end;
    int64_t origin;
} Neighbors;

ALWAYS_INLINE Neighbors adjacency_of(const Adjacency *adjacency, uint32_t id)
{
    uint32_t list = adjacency->shared ? adjacency->shared[id] : id;
    return (Neighbors){(int64_t)adjacency->starts[list], (int64_t)adjacency->starts[list + 1],
                       adjacency->shared ? id : 0};
}

/* From a cell in the interior to the neighbour numbered `at` of its `count`. Where those two are
 * constants, the three usual neighbourhoods need no look-up. */
ALWAYS_INLINE int64_t interior_offset(const Adjacency *grid, int64_t count, int64_t at)
{
    int64_t width = grid->interior.width, area = grid->interior.area;
    int64_t side = at < count / 2 ? -1 : 1, rank = side < 0 ? count / 2 - 1 - at : at - count / 2;
    if (count > 8)
        return (int32_t)grid->ids[at];
    if (rank == 0)
        return side;
    return side * (count == 8 ? width + rank - 2 : rank == 1 ? width : area);
}

/* A topology with its settings worked out, defaults included. Each kind reads only its own. */
typedef struct TopologyParams {
    const Topology *topology;
    int64_t count; /* of entities, at least 0; a grid has its cells instead */
    int64_t width, height, radius;
    int64_t depth;  /* read only if the topology has one */
    int64_t degree; /* or `links` */
    bool wrap;
    double mean_degree, rewire;
} TopologyParams;

/* Refuses, at the topology's position, what cannot be built or is past a limit. It costs O(1), or
 * the length of an edge file. */
orr_status topology_check(const TopologyParams *shape, Error *error);

/* For a shape that passed the check, in O(entities + edges). False when memory runs out, and the
 * adjacency is then empty. The team may be NULL. */
bool topology_build(const TopologyParams *shape, Stream stream, Team *team, Adjacency *adjacency);

typedef ARRAY(Edge) Edges;

/* The same links as a list, in order of source. A ring may list one from both its ends. The caller
 * frees the list, after a failure too. */
bool topology_list_edges(const TopologyParams *shape, Stream stream, Edges *edges);

/* The entity i is linked to others[starts[i]] up to others[starts[i + 1]], which are in order. */
typedef struct LinkLists {
    uint32_t count; /* of entities */
    uint32_t *starts, *others;
} LinkLists;

/* Lists each of those edges once under each end, and takes their memory for it. False when memory
 * runs out. The edges are then as they were, and the lists empty. */
bool link_lists_from_edges(Edges *edges, uint32_t count, LinkLists *lists);
void link_lists_free(LinkLists *lists);

void adjacency_free(Adjacency *adjacency);

#endif
