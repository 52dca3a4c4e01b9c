/* A generator's links, listed under both their ends. An edge is two ids, and so is a link at its
 * two ends, so the lists are made in the memory that held the edges. */
#include <assert.h>
#include <string.h>

#include "world/topology_kinds.h"

static bool list_grid(const TopologyParams *shape, Edges *edges)
{
    Adjacency grid = {0};
    bool listed = grid_build(shape, &grid);
    for (uint32_t id = 0; listed && id < shape->count; id++) {
        Neighbors neighbors = adjacency_of(&grid, id);
        for (int64_t at = neighbors.first; listed && at < neighbors.end; at++) {
            uint32_t other = neighbors.origin + grid.ids[at];
            listed = other < id || array_push(edges, (Edge){id, other});
        }
    }
    adjacency_free(&grid);
    return listed;
}

bool topology_list_edges(const TopologyParams *shape, Stream stream, Edges *edges)
{
    *edges = (Edges){0};
    return shape->topology->kind == TOPOLOGY_GRID ? list_grid(shape, edges)
                                                  : generate_edges(shape, stream, edges);
}

/* Sets where each list starts, and counts in `listed` the edges from each entity. */
static void count_ends(const Edges *edges, const LinkLists *lists, uint32_t *listed)
{
    for (size_t i = 0; i < edges->count; i++) {
        assert(i == 0 || edges->items[i - 1].source <= edges->items[i].source);
        listed[edges->items[i].source]++;
        lists->starts[edges->items[i].target + 1]++;
    }
    for (uint32_t id = 0; id < lists->count; id++)
        lists->starts[id + 1] += lists->starts[id] + listed[id];
}

/* Packs the edges' targets together, and then spreads them to the heads of their sources' lists.
 * Neither pass writes over an id that it has yet to read. */
static void place_targets(const LinkLists *lists, size_t edge_count, const uint32_t *listed)
{
    uint32_t *ids = lists->others;
    for (size_t i = 0; i < edge_count; i++)
        ids[i] = ((const Edge *)ids)[i].target;
    for (uint32_t id = lists->count; id-- > 0;) {
        edge_count -= listed[id];
        memmove(ids + lists->starts[id], ids + edge_count, listed[id] * sizeof *ids);
    }
}

/* Lists each edge under its target too. `next` is scratch, an entry an entity. */
static void place_sources(const LinkLists *lists, const uint32_t *listed, uint32_t *next)
{
    for (uint32_t id = 0; id < lists->count; id++)
        next[id] = lists->starts[id] + listed[id];
    for (uint32_t id = 0; id < lists->count; id++)
        for (uint32_t i = 0; i < listed[id]; i++)
            lists->others[next[lists->others[lists->starts[id] + i]]++] = id;
}

static void sort_and_remove_repeats(const LinkLists *lists)
{
    uint32_t *ids = lists->others, kept = 0, i = 0;
    for (uint32_t id = 0; id < lists->count; id++) {
        uint32_t end = lists->starts[id + 1];
        sort_neighbors(ids + i, end - i);
        for (; i < end; i++)
            if (kept == lists->starts[id] || ids[i] != ids[kept - 1])
                ids[kept++] = ids[i];
        lists->starts[id + 1] = kept;
    }
}

bool link_lists_from_edges(Edges *edges, uint32_t count, LinkLists *lists)
{
    assert(edges->count <= UINT32_MAX / 2);
    *lists = (LinkLists){count, .starts = calloc((size_t)count + 1, sizeof *lists->starts)};
    uint32_t *listed = calloc(2 * (size_t)count + 1, sizeof *listed);
    bool had_memory = lists->starts && listed && array_reserve(edges, 1);
    if (had_memory) {
        count_ends(edges, lists, listed);
        lists->others = (uint32_t *)edges->items;
        place_targets(lists, edges->count, listed);
        *edges = (Edges){0};
        place_sources(lists, listed, listed + count);
        sort_and_remove_repeats(lists);
    } else {
        link_lists_free(lists);
    }
    free(listed);
    return had_memory;
}

void link_lists_free(LinkLists *lists)
{
    free(lists->starts);
    free(lists->others);
    *lists = (LinkLists){0};
}
