/* Who neighbours whom: grids, generated networks and edge lists, all as one compressed table. */
#ifndef ORRERY_WORLD_TOPOLOGY_H
#define ORRERY_WORLD_TOPOLOGY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "model/model.h"
#include "numeric/stream.h"

#define TOPOLOGY_MAX_ENTITIES INT64_C(4000000000)
#define TOPOLOGY_MAX_EDGES INT64_C(4000000000)

/* Lists of neighbours: list i is ids[starts[i]] up to ids[starts[i + 1]]. An entity never has
 * itself or one neighbour twice. On a grid they come by (dz, dy, dx), and otherwise by id.
 *
 * In a network each entity has a list of its own. On a grid all cells that lie alike to the border
 * share one, of differences from the cell's id, so the whole table stays in the nearest cache. */
typedef struct Adjacency {
    uint64_t *starts;
    uint32_t *ids;
    uint8_t *shared; /* each entity's list; NULL if they have their own */
} Adjacency;

/* An entity's neighbours are origin + ids[first] up to origin + ids[end], each id read as signed.
 */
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
 * adjacency is then empty. */
bool topology_build(const TopologyParams *shape, Stream stream, Adjacency *adjacency);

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
