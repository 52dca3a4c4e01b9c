/* The generators of networks. Each lists its edges, which topology_lists.c then sorts. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/pages.h"
#include "numeric/draw.h"
#include "world/topology_kinds.h"

/* How early a generator fetches what it will read at random. */
enum { DRAWS_AHEAD = 128, ENTITIES_AHEAD = 16 };

/* With room for `total` edges. */
static bool edges_make(Edges *edges, size_t total)
{
    *edges = (Edges){.items = pages_calloc_huge(total + 1, sizeof(Edge)), .capacity = total + 1};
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

/* A new target costs one cache miss, since all of these lie together. */
typedef struct RingEntity {
    uint32_t mark;         /* id + 1 of the entity in hand, on itself and its neighbours */
    uint32_t last_arrival; /* 1 + the last edge moved to it, or 0 */
    uint32_t arrivals;
} RingEntity;

/* Finds each entity's present neighbours in O(degree) while a ring is rewired. An edge's position
 * gives its source, so meanwhile the `source` of a moved edge holds the arrival before it. */
typedef struct Rewiring {
    Edge *edges;
    uint64_t count, side;
    RingEntity *entities;
    double chance;
    Stream stream;
    Stream lookahead;    /* the same stream, some draws further on */
    bool target_is_next; /* there, as the last draw was below the chance */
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

/* Makes one draw ahead, and if that is likely to pick a target, fetches it. */
ALWAYS_INLINE void look_ahead(Rewiring *ring)
{
    uint64_t bits = stream_next(&ring->lookahead);
    __builtin_prefetch(ring->entities + ((bits >> 32) * ring->count >> 32) * ring->target_is_next,
                       1);
    ring->target_is_next = stream_fraction(bits) < ring->chance;
}

static void move_edge(Rewiring *ring, uint32_t id, uint64_t edge)
{
    RingEntity *entities = ring->entities;
    uint32_t target;
    do {
        look_ahead(ring);
        target = (uint32_t)stream_below(&ring->stream, ring->count);
    } while (entities[target].mark == id + 1);
    entities[ring->edges[edge].target].mark = 0;
    ring->edges[edge] = (Edge){.source = entities[target].last_arrival, .target = target};
    entities[target] = (RingEntity){id + 1, (uint32_t)edge + 1, entities[target].arrivals + 1};
}

/* An entity that neighbours all others makes no draws. Unless it may be such a one, its neighbours
 * are marked only once an edge is to move. */
static void rewire_entity(Rewiring *ring, uint32_t id)
{
    bool is_marked = 2 * ring->side + ring->entities[id].arrivals >= ring->count - 1;
    if (is_marked && mark_neighbors(ring, id) == ring->count - 1)
        return;
    for (uint64_t edge = id * ring->side; edge < (id + 1) * ring->side; edge++) {
        look_ahead(ring);
        if (stream_unit(&ring->stream) >= ring->chance)
            continue;
        if (!is_marked)
            mark_neighbors(ring, id);
        is_marked = true;
        move_edge(ring, id, edge);
    }
}

static void rewire(Rewiring ring)
{
    for (int i = 0; i < DRAWS_AHEAD; i++)
        look_ahead(&ring);
    for (uint32_t id = 0; id < ring.count; id++) {
        if (id + ENTITIES_AHEAD < ring.count)
            __builtin_prefetch(ring.edges + ring.entities[id + ENTITIES_AHEAD].last_arrival);
        rewire_entity(&ring, id);
    }
    for (uint32_t id = 0; id < ring.count; id++)
        for (uint64_t k = 0; k < ring.side; k++)
            ring.edges[id * ring.side + k].source = id;
}

/* Watts and Strogatz: each edge of a ring may move its far end to a stranger, picked uniformly. */
static bool list_watts_strogatz(const TopologyParams *shape, Stream stream, Edges *edges)
{
    uint64_t count = (uint64_t)shape->count, degree = (uint64_t)shape->degree;
    if (!list_ring(count, degree, edges))
        return false;
    if (degree == 0 || degree + 1 >= count)
        return true;
    RingEntity *entities = pages_calloc_huge(count, sizeof *entities);
    if (!entities)
        return false;
    rewire((Rewiring){edges->items, count, degree / 2, entities, shape->rewire, .stream = stream,
                      .lookahead = stream});
    free(entities);
    return true;
}

/* Each pair is an edge with one probability, so the gaps between edges, in the list of all pairs,
 * are geometric (Batagelj and Brandes). */
static bool list_erdos_renyi(const TopologyParams *shape, Stream stream, Edges *edges)
{
    double scale = geometric_scale((double)(shape->count - 1) / shape->mean_degree);
    if (isnan(scale)) /* the probability is 0 */
        return true;
    for (int64_t source = 1, target = -1;;) {
        target += draw_geometric(&stream, scale);
        while (target >= source && source < shape->count)
            target -= source++;
        if (source == shape->count)
            return true;
        if (!array_push(edges, (Edge){(uint32_t)source, (uint32_t)target}))
            return false;
    }
}

/* A stream that also makes each draw early, so that the edge which it picks can be fetched. */
typedef struct EdgePicker {
    Stream stream, lookahead;
    uint64_t ahead; /* So many draws, and as many edges, lie between the two. */
} EdgePicker;

/* The lookahead is by whole entities, since an entity picks among the edges of those before it. */
static EdgePicker edge_picker(Stream stream, uint64_t links)
{
    EdgePicker picker = {stream, stream, (DRAWS_AHEAD / links + 1) * links};
    for (uint64_t i = 0; i < picker.ahead; i++)
        stream_next(&picker.lookahead);
    return picker;
}

/* A random end of a random edge is an entity picked in proportion to its degree. */
static uint32_t pick_by_degree(EdgePicker *picker, const Edges *edges, uint64_t among)
{
    uint64_t soon = stream_below(&picker->lookahead, among + picker->ahead);
    if (soon < among)
        __builtin_prefetch(edges->items + soon);
    uint64_t end = stream_below(&picker->stream, 2 * among);
    return end % 2 ? edges->items[end / 2].target : edges->items[end / 2].source;
}

/* Barabási and Albert: the first links + 1 entities all neighbour each other, and each later one
 * joins `links` earlier ones. */
static bool list_barabasi_albert(const TopologyParams *shape, Stream stream, Edges *edges)
{
    uint64_t count = (uint64_t)shape->count, links = (uint64_t)shape->degree;
    uint32_t *joined_by = pages_calloc_huge(count, sizeof *joined_by);
    bool fits = joined_by && edges_make(edges, count * links);
    EdgePicker picker = edge_picker(stream, links);
    for (uint32_t source = 1; fits && source < count; source++) {
        uint64_t earlier = edges->count;
        for (uint32_t k = 0; k < links && k < source; k++) {
            uint32_t target = k;
            if (source > links)
                do
                    target = pick_by_degree(&picker, edges, earlier);
                while (joined_by[target] == source);
            joined_by[target] = source;
            edges->items[edges->count++] = (Edge){source, target};
        }
    }
    free(joined_by);
    return fits;
}

bool generate_edges(const TopologyParams *shape, Stream stream, Edges *edges)
{
    switch (shape->topology->kind) {
    case TOPOLOGY_WATTS_STROGATZ: return list_watts_strogatz(shape, stream, edges);
    case TOPOLOGY_ERDOS_RENYI: return list_erdos_renyi(shape, stream, edges);
    case TOPOLOGY_BARABASI_ALBERT: return list_barabasi_albert(shape, stream, edges);
    default: return list_ring((uint64_t)shape->count, (uint64_t)shape->degree, edges);
    }
}

bool network_build(const TopologyParams *shape, Stream stream, Team *team, Adjacency *adjacency)
{
    const Topology *topology = shape->topology;
    size_t count = (size_t)shape->count;
    if (topology->kind == TOPOLOGY_EDGES)
        return adjacency_from_edges(topology->edges, topology->edge_count, count, team, adjacency);
    Edges edges = {0};
    bool built = generate_edges(shape, stream, &edges) &&
                 adjacency_from_edges(edges.items, edges.count, count, team, adjacency);
    array_free(&edges);
    return built;
}
