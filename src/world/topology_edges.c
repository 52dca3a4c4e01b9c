/* A generator's links as a sorted list, which is what a network is built from. The sort needs only
 * half as much memory again as the list. */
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

static bool orient(Edges *edges, bool both_ways)
{
    size_t count = edges->count;
    if (both_ways && !array_reserve(edges, 2 * count))
        return false;
    for (size_t i = 0; i < count; i++) {
        Edge edge = edges->items[i], reversed = {edge.target, edge.source};
        if (both_ways)
            edges->items[edges->count++] = reversed;
        else if (edge.source > edge.target)
            edges->items[i] = reversed;
    }
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Appends one source's edges, in order and with no repeats. Most generators have them in order. */
static void append_row(Edges *edges, uint32_t source, uint32_t *targets, size_t count)
{
    bool sorted = true;
    for (size_t i = 1; i < count; i++)
        sorted &= targets[i - 1] <= targets[i];
    if (!sorted)
        qsort(targets, count, sizeof *targets, compare_ids);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || targets[i] != targets[i - 1])
            edges->items[edges->count++] = (Edge){source, targets[i]};
}

/* A counting sort by source. `ends` first holds where each row starts, and then where it ends. */
static void sort_rows(Edges *edges, size_t sources, size_t *ends, uint32_t *targets)
{
    for (size_t i = 0; i < edges->count; i++)
        ends[edges->items[i].source + 1]++;
    for (size_t source = 0; source < sources; source++)
        ends[source + 1] += ends[source];
    for (size_t i = 0; i < edges->count; i++)
        targets[ends[edges->items[i].source]++] = edges->items[i].target;
    edges->count = 0;
    for (size_t source = 0, start = 0; source < sources; start = ends[source++])
        append_row(edges, (uint32_t)source, targets + start, ends[source] - start);
}

bool topology_list_edges(const TopologyParams *shape, Stream stream, bool both_ways, Edges *edges)
{
    *edges = (Edges){0};
    bool listed = shape->topology->kind == TOPOLOGY_GRID ? list_grid(shape, edges)
                                                         : generate_edges(shape, &stream, edges);
    if (!listed || !orient(edges, both_ways))
        return false;
    size_t *ends = calloc((size_t)shape->count + 1, sizeof *ends);
    uint32_t *targets = calloc(edges->count + 1, sizeof *targets);
    bool had_memory = ends && targets;
    if (had_memory)
        sort_rows(edges, (size_t)shape->count, ends, targets);
    free(ends);
    free(targets);
    return had_memory;
}
