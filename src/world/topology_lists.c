/* Sorting a network's edges into an adjacency.
 *
 * Each lane makes the lists of one stretch of ids. It reads all the edges to find its own, which
 * is little beside their scattered writes, and so the lanes need no locks and no more memory. */
#include <stdlib.h>
#include <string.h>

#include "base/compare.h"
#include "base/pages.h"
#include "world/topology_kinds.h"

/* Targets lie at random, so their lists are fetched this many edges early. */
enum { AHEAD = 64, TWICE_AHEAD = 2 * AHEAD };

/* The lists of the entities from `first` up to `end`. */
typedef struct ListStretch {
    uint32_t first, end;
    uint64_t start, length; /* in the adjacency's ids */
} ListStretch;

typedef struct EdgeSort {
    const Edge *edges;
    size_t edge_count;
    uint32_t *ids;
    /* By entity: first its degree, then the next free place in its list, and so at last its list's
     * end. That is the next list's start. */
    uint64_t *cursors;
    ListStretch *stretches; /* by lane */
} EdgeSort;

static bool has(ListStretch stretch, uint32_t id)
{
    return id - stretch.first < stretch.end - stretch.first;
}

/* The cursor to fetch for an edge's target. It is never another lane's, which is in use. */
static const uint64_t *cursor_ahead(const EdgeSort *sort, ListStretch stretch, size_t edge)
{
    uint32_t target = sort->edges[edge].target;
    return sort->cursors + (has(stretch, target) ? target : stretch.first);
}

static void count_degrees(const EdgeSort *sort, ListStretch stretch)
{
    for (size_t i = 0; i < sort->edge_count; i++) {
        Edge edge = sort->edges[i];
        if (i + AHEAD < sort->edge_count)
            __builtin_prefetch(cursor_ahead(sort, stretch, i + AHEAD), 1);
        if (has(stretch, edge.source))
            sort->cursors[edge.source]++;
        if (has(stretch, edge.target))
            sort->cursors[edge.target]++;
    }
}

static void measure_lists(void *context, uint32_t lane)
{
    const EdgeSort sort = *(const EdgeSort *)context;
    ListStretch stretch = sort.stretches[lane];
    count_degrees(&sort, stretch);
    for (uint32_t id = stretch.first; id < stretch.end; id++)
        stretch.length += sort.cursors[id];
    sort.stretches[lane] = stretch;
}

static void rewind_cursors(const EdgeSort *sort, ListStretch stretch)
{
    uint64_t start = stretch.start;
    for (uint32_t id = stretch.first; id < stretch.end; id++) {
        uint64_t degree = sort->cursors[id];
        sort->cursors[id] = start;
        start += degree;
    }
}

/* Lists each edge under both its ends, in no order. */
static void spread_edges(const EdgeSort *sort, ListStretch stretch)
{
    for (size_t i = 0; i < sort->edge_count; i++) {
        Edge edge = sort->edges[i];
        if (i + TWICE_AHEAD < sort->edge_count) {
            __builtin_prefetch(cursor_ahead(sort, stretch, i + TWICE_AHEAD), 1);
            __builtin_prefetch(sort->ids + *cursor_ahead(sort, stretch, i + AHEAD), 1);
        }
        if (has(stretch, edge.source))
            sort->ids[sort->cursors[edge.source]++] = edge.target;
        if (has(stretch, edge.target))
            sort->ids[sort->cursors[edge.target]++] = edge.source;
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

/* Sorts each list and drops its loops and repeats. Gives the stretch's new length. */
static uint64_t tidy_lists(const EdgeSort *sort, ListStretch stretch)
{
    uint32_t *ids = sort->ids;
    uint64_t kept = stretch.start, i = stretch.start;
    for (uint32_t id = stretch.first; id < stretch.end; id++) {
        uint64_t end = sort->cursors[id];
        sort_neighbors(ids + i, end - i);
        for (uint32_t previous = id; i < end; previous = ids[i++])
            if (ids[i] != id && ids[i] != previous)
                ids[kept++] = ids[i];
        sort->cursors[id] = kept;
    }
    return kept - stretch.start;
}

static void fill_lists(void *context, uint32_t lane)
{
    const EdgeSort sort = *(const EdgeSort *)context;
    ListStretch stretch = sort.stretches[lane];
    rewind_cursors(&sort, stretch);
    if (stretch.length == 0)
        return;
    spread_edges(&sort, stretch);
    sort.stretches[lane].length = tidy_lists(&sort, stretch);
}

/* Dropped loops and repeats leave a gap after their stretch. */
static void close_gaps(const EdgeSort *sort, uint32_t lanes)
{
    uint64_t start = 0;
    for (uint32_t lane = 0; lane < lanes; start += sort->stretches[lane++].length) {
        ListStretch stretch = sort->stretches[lane];
        if (stretch.start == start)
            continue;
        memmove(sort->ids + start, sort->ids + stretch.start, stretch.length * sizeof *sort->ids);
        for (uint32_t id = stretch.first; id < stretch.end; id++)
            sort->cursors[id] -= stretch.start - start;
    }
}

static void sort_edges(EdgeSort *sort, size_t count, Team *team)
{
    uint32_t lanes = team_size(team);
    ListStretch *stretches = sort->stretches;
    for (uint32_t lane = 0; lane < lanes; lane++)
        stretches[lane] = (ListStretch){.first = (uint32_t)chunk_first_item(count, lanes, lane),
                                        .end = (uint32_t)chunk_first_item(count, lanes, lane + 1)};
    team_run(team, measure_lists, sort);
    for (uint32_t lane = 1; lane < lanes; lane++)
        stretches[lane].start = stretches[lane - 1].start + stretches[lane - 1].length;
    team_run(team, fill_lists, sort);
    close_gaps(sort, lanes);
}

bool adjacency_from_edges(const Edge *edges, size_t edge_count, size_t count, Team *team,
                          Adjacency *adjacency)
{
    adjacency->starts = pages_calloc_huge(count + 1, sizeof *adjacency->starts);
    adjacency->ids = pages_calloc_huge(2 * edge_count + 1, sizeof *adjacency->ids);
    ListStretch *stretches = calloc(team_size(team), sizeof *stretches);
    bool had_memory = adjacency->starts && adjacency->ids && stretches;
    if (had_memory)
        sort_edges(&(EdgeSort){edges, edge_count, adjacency->ids, adjacency->starts + 1, stretches},
                   count, team);
    free(stretches);
    return had_memory;
}
