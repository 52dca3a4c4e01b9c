/* Networks. Each generator lists its edges, and one function sorts them into an adjacency. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/compare.h"
#include "base/pages.h"
#include "numeric/draw.h"
#include "world/topology_kinds.h"

/* As calloc. A network's arrays are written and read at random. */
static void *allocate(size_t count, size_t size)
{
    void *array = calloc(count, size);
    if (array)
        pages_prefer_huge(array, count * size);
    return array;
}

/* With room for `total` edges. */
static bool edges_make(Edges *edges, size_t total)
{
    *edges = (Edges){.items = allocate(total + 1, sizeof(Edge)), .capacity = total + 1};
    return edges->items != NULL;
}

/* Entity i's edges to i + 1, i + 2, ... lie together. If the two sides meet, everyone neighbours
 * everyone, and some edges are listed from both ends. */
static bool list_ring(uint64_t count, uint64_t degree, Edges *edges)
{
    uint64_t side = (degree < count ? degree : count) / 2;
    if (!edges_make(edges, count * side))
        return false;
    for (uint64_t source = 0; source < count; source++)
        for (uint64_t target = source + 1; target <= source + side; target++)
            edges->items[edges->count++] =
                (Edge){(uint32_t)source, (uint32_t)(target < count ? target : target - count)};
    return true;
}

/* A new target costs one cache miss, since both of these lie together. */
typedef struct RingEntity {
    uint32_t mark;         /* id + 1 of the entity in hand, on itself and its neighbours */
    uint32_t last_arrival; /* 1 + the last edge moved to it, or 0 */
} RingEntity;

/* Finds each entity's present neighbours in O(degree) while a ring is rewired. An edge's position
 * gives its source, so meanwhile the `source` of a moved edge holds the arrival before it. */
typedef struct Rewiring {
    Edge *edges;
    uint64_t count, side;
    RingEntity *entities;
} Rewiring;

/* Returns the entity's degree. */
static uint64_t mark_neighbors(const Rewiring *ring, uint32_t id)
{
    assert(ring->side > 0);
    uint64_t degree = ring->side;
    ring->entities[id].mark = id + 1;
    for (uint64_t k = 0; k < ring->side; k++) {
        ring->entities[ring->edges[id * ring->side + k].target].mark = id + 1;
        uint64_t behind = id > k ? id - k - 1 : id + ring->count - k - 1;
        if (ring->edges[behind * ring->side + k].target == id) {
            ring->entities[behind].mark = id + 1;
            degree++;
        }
    }
    for (uint32_t link = ring->entities[id].last_arrival; link != 0;
         link = ring->edges[link - 1].source) {
        uint32_t source = (uint32_t)((link - 1) / ring->side);
        degree += ring->entities[source].mark != id + 1;
        ring->entities[source].mark = id + 1;
    }
    return degree;
}

static void rewire_entity(const Rewiring *ring, uint32_t id, double chance, Stream *stream)
{
    if (mark_neighbors(ring, id) == ring->count - 1)
        return;
    for (uint64_t edge = id * ring->side; edge < (id + 1) * ring->side; edge++) {
        if (stream_unit(stream) >= chance)
            continue;
        uint32_t target;
        do
            target = (uint32_t)stream_below(stream, ring->count);
        while (ring->entities[target].mark == id + 1);
        ring->entities[ring->edges[edge].target].mark = 0;
        ring->entities[target].mark = id + 1;
        ring->edges[edge].target = target;
        ring->edges[edge].source = ring->entities[target].last_arrival;
        ring->entities[target].last_arrival = (uint32_t)edge + 1;
    }
}

/* Watts and Strogatz: each edge of a ring may move its far end to a stranger, picked uniformly. */
static bool list_watts_strogatz(const TopologyParams *shape, Stream *stream, Edges *edges)
{
    uint64_t count = (uint64_t)shape->count, degree = (uint64_t)shape->degree;
    if (!list_ring(count, degree, edges))
        return false;
    if (degree == 0 || degree + 1 >= count)
        return true;
    RingEntity *entities = allocate(count, sizeof *entities);
    if (!entities)
        return false;
    Rewiring ring = {edges->items, count, degree / 2, entities};
    for (uint32_t id = 0; id < count; id++)
        rewire_entity(&ring, id, shape->rewire, stream);
    for (uint32_t id = 0; id < count; id++)
        for (uint64_t k = 0; k < ring.side; k++)
            edges->items[id * ring.side + k].source = id;
    free(entities);
    return true;
}

/* Each pair is an edge with one probability, so the gaps between edges, in the list of all pairs,
 * are geometric (Batagelj and Brandes). */
static bool list_erdos_renyi(const TopologyParams *shape, Stream *stream, Edges *edges)
{
    double scale = geometric_scale((double)(shape->count - 1) / shape->mean_degree);
    if (isnan(scale)) /* the probability is 0 */
        return true;
    for (int64_t source = 1, target = -1;;) {
        target += draw_geometric(stream, scale);
        while (target >= source && source < shape->count)
            target -= source++;
        if (source == shape->count)
            return true;
        if (!array_push(edges, (Edge){(uint32_t)source, (uint32_t)target}))
            return false;
    }
}

/* A random end of a random edge is an entity picked in proportion to its degree. */
static uint32_t pick_by_degree(const Edge *edges, uint64_t edge_count, Stream *stream)
{
    uint64_t end = stream_below(stream, 2 * edge_count);
    return end % 2 ? edges[end / 2].target : edges[end / 2].source;
}

/* Barabási and Albert: the first links + 1 entities all neighbour each other, and each later one
 * joins `links` earlier ones. */
static bool list_barabasi_albert(const TopologyParams *shape, Stream *stream, Edges *edges)
{
    uint64_t count = (uint64_t)shape->count, links = (uint64_t)shape->degree;
    uint32_t *joined_by = allocate(count, sizeof *joined_by);
    bool fits = joined_by && edges_make(edges, count * links);
    for (uint32_t source = 1; fits && source < count; source++) {
        uint64_t earlier = edges->count;
        for (uint32_t k = 0; k < links && k < source; k++) {
            uint32_t target = k;
            if (source > links)
                do
                    target = pick_by_degree(edges->items, earlier, stream);
                while (joined_by[target] == source);
            joined_by[target] = source;
            edges->items[edges->count++] = (Edge){source, target};
        }
    }
    free(joined_by);
    return fits;
}

/* Lists each edge under both its ends, in no order. While a list is filled, the start of the next
 * serves as its cursor, so `starts` needs one more entry than it ends with. */
static void spread_edges(const Edge *edges, size_t edge_count, size_t count, const Adjacency *lists)
{
    /* Targets lie at random, so they are fetched this many edges early. */
    enum { AHEAD = 64, TWICE_AHEAD = 2 * AHEAD };
    uint64_t *next = lists->starts + 1;
    for (size_t i = 0; i < edge_count; i++) {
        if (i + AHEAD < edge_count)
            __builtin_prefetch(next + edges[i + AHEAD].target + 1, 1);
        next[(size_t)edges[i].source + 1]++;
        next[(size_t)edges[i].target + 1]++;
    }
    for (size_t id = 0; id < count; id++)
        next[id + 1] += next[id];
    for (size_t i = 0; i < edge_count; i++) {
        if (i + TWICE_AHEAD < edge_count) {
            __builtin_prefetch(next + edges[i + TWICE_AHEAD].target, 1);
            __builtin_prefetch(lists->ids + next[edges[i + AHEAD].target], 1);
        }
        lists->ids[next[edges[i].source]++] = edges[i].target;
        lists->ids[next[edges[i].target]++] = edges[i].source;
    }
}

/* An insertion sort suits a list that is short, or nearly in order as a generator leaves it. For a
 * long one, it gives way to qsort once it has moved the ids so many times over. */
void sort_neighbors(uint32_t *ids, size_t count)
{
    enum { LONGEST_SHORT_LIST = 64, MOST_MOVES_AN_ID = 8 };
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        uint32_t id = ids[i];
        size_t at = i;
        for (; at > 0 && ids[at - 1] > id; at--)
            ids[at] = ids[at - 1];
        ids[at] = id;
        moves += i - at;
        if (count > LONGEST_SHORT_LIST && moves > MOST_MOVES_AN_ID * count) {
            qsort(ids, count, sizeof *ids, compare_uint32);
            return;
        }
    }
}

static void remove_loops_and_repeats(const Adjacency *lists, size_t count)
{
    uint64_t kept = 0, i = 0;
    for (size_t id = 0; id < count; id++) {
        for (uint64_t previous = id; i < lists->starts[id + 1]; previous = lists->ids[i++])
            if (lists->ids[i] != id && lists->ids[i] != previous)
                lists->ids[kept++] = lists->ids[i];
        lists->starts[id + 1] = kept;
    }
}

static bool sort_edges(const Edge *edges, size_t edge_count, size_t count, Adjacency *adjacency)
{
    uint64_t *starts = adjacency->starts = allocate(count + 2, sizeof *starts);
    adjacency->ids = allocate(2 * edge_count + 1, sizeof *adjacency->ids);
    if (!starts || !adjacency->ids)
        return false;
    spread_edges(edges, edge_count, count, adjacency);
    for (size_t id = 0; id < count; id++)
        sort_neighbors(adjacency->ids + starts[id], starts[id + 1] - starts[id]);
    remove_loops_and_repeats(adjacency, count);
    return true;
}

bool generate_edges(const TopologyParams *shape, Stream *stream, Edges *edges)
{
    switch (shape->topology->kind) {
    case TOPOLOGY_WATTS_STROGATZ: return list_watts_strogatz(shape, stream, edges);
    case TOPOLOGY_ERDOS_RENYI: return list_erdos_renyi(shape, stream, edges);
    case TOPOLOGY_BARABASI_ALBERT: return list_barabasi_albert(shape, stream, edges);
    default: return list_ring((uint64_t)shape->count, (uint64_t)shape->degree, edges);
    }
}

bool network_build(const TopologyParams *shape, Stream *stream, Adjacency *adjacency)
{
    const Topology *topology = shape->topology;
    size_t count = (size_t)shape->count;
    if (topology->kind == TOPOLOGY_EDGES)
        return sort_edges(topology->edges, topology->edge_count, count, adjacency);
    Edges edges = {0};
    bool built = generate_edges(shape, stream, &edges) &&
                 sort_edges(edges.items, edges.count, count, adjacency);
    array_free(&edges);
    return built;
}
