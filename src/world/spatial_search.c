/* The search of a spatial index for all within a radius. It lists the groups of points that may be,
 * and spatial_scan.c measures them. Distances are compared as their squares. */
#include "world/spatial_scan.h"

/* A query that covers more cells than this starts from the root, and so skips empty regions. */
enum { MOST_CELLS = 64 };

/* A scan measures in floats, in which the query's radius is 1. This covers their rounding. */
#define FLOAT_ERROR 1e-6

/* Scanning so many points takes less time than finding which of their leaves could be skipped. */
enum { MOST_UNPRUNED = 3 * INDEX_LEAF_POINTS };

typedef struct Search {
    const SpatialIndex *index;
    double reach; /* squared */
    RowList *found;
    SpatialScan scan;
} Search;

/* It writes down all of the leaf's groups and counts only those in use, which takes no branch. */
ALWAYS_INLINE bool list_leaf(Search *search, const IndexNode *node)
{
    SpatialScan *scan = &search->scan;
    const IndexLeaf *leaf = &search->index->leaves.items[node->child];
    const IndexGroup **listed = scan->groups + scan->group_count;
    for (size_t i = 0; i < LENGTH_OF(leaf->groups); i++)
        listed[i] = &leaf->groups[i];
    scan->group_count += (node->count + INDEX_GROUP_POINTS - 1) / INDEX_GROUP_POINTS;
    return LIKELY(scan->group_count + LENGTH_OF(leaf->groups) <= SPATIAL_SCAN_MOST_GROUPS) ||
           spatial_scan_groups(search->index, scan, search->found);
}

static bool list_whole_tree(Search *search, const IndexNode *node)
{
    if (!node->is_split)
        return list_leaf(search, node);
    const IndexNode *halves = &search->index->nodes.items[node->child];
    return list_whole_tree(search, halves) && list_whole_tree(search, halves + 1);
}

static bool list_tree(Search *search, const IndexNode *node, IndexPoint corner)
{
    if (node->count == 0 ||
        index_squared_gap(search->index, &search->scan.ball.centre, node, &corner) > search->reach)
        return true;
    if (!node->is_split)
        return list_leaf(search, node);
    const IndexNode *halves = &search->index->nodes.items[node->child];
    return list_tree(search, halves, corner) &&
           list_tree(search, halves + 1, index_upper_corner(search->index, node, corner));
}

/* A stretch of cells along one axis. It may run past the last cell, and go on from the first. */
typedef struct CellRange {
    uint32_t first, count;
} CellRange;

ALWAYS_INLINE CellRange cells_within(const SpatialIndex *index, uint32_t axis, uint32_t centre,
                                     double reach)
{
    const IndexAxis *along = &index->axes[axis];
    double units = reach * along->scale;
    if (!(units < 0x1p32))
        return (CellRange){0, along->cells};
    int64_t first = (centre - (int64_t)units) >> along->shift;
    int64_t end = ((centre + (int64_t)units) >> along->shift) + 1;
    if (!index->wraps) {
        first = first > 0 ? first : 0;
        end = end < along->cells ? end : along->cells;
    }
    return (CellRange){(uint32_t)first,
                       end - first < along->cells ? (uint32_t)(end - first) : along->cells};
}

/* The cells that a query covers. */
typedef struct Cells {
    uint32_t count;
    uint32_t nodes[MOST_CELLS];
} Cells;

/* False if they are more than MOST_CELLS. */
ALWAYS_INLINE bool list_cells(const SpatialIndex *index, const IndexPoint *centre, double reach,
                              Cells *cells)
{
    uint32_t count = 1;
    cells->nodes[0] = index->first_cell;
    for (uint32_t axis = 0; axis < index->dimensions; axis++) {
        const IndexAxis *along = &index->axes[axis];
        CellRange range = cells_within(index, axis, centre->at[axis], reach);
        if ((uint64_t)count * range.count > MOST_CELLS)
            return false;
        /* The list so far is repeated for each cell along this axis. Its own place comes last. */
        for (uint32_t i = range.count; i-- > 0;) {
            uint32_t offset = along->offsets[(range.first + i) & (along->cells - 1)];
            for (uint32_t k = 0; k < count; k++)
                cells->nodes[i * count + k] = cells->nodes[k] + offset;
        }
        count *= range.count;
    }
    cells->count = count;
    return true;
}

/* The lowest point of a cell, which any of its points shows. */
static IndexPoint corner_of(const SpatialIndex *index, const IndexNode *cell)
{
    const IndexNode *node = cell;
    while (node->is_split) {
        const IndexNode *halves = &index->nodes.items[node->child];
        node = halves + (halves->count == 0);
    }
    IndexPoint corner = index_leaf_point(&index->leaves.items[node->child], 0);
    for (uint32_t axis = 0; axis < index->dimensions; axis++)
        corner.at[axis] &= ~index->levels[cell->depth].inner[axis];
    return corner;
}

static bool list_split_cell(Search *search, const IndexNode *cell)
{
    return cell->count <= MOST_UNPRUNED ? list_whole_tree(search, cell)
                                        : list_tree(search, cell, corner_of(search->index, cell));
}

static bool list_groups(Search *search, double reach)
{
    const IndexNode *nodes = search->index->nodes.items;
    Cells cells;
    if (!list_cells(search->index, &search->scan.ball.centre, reach, &cells))
        return list_tree(search, &nodes[1], (IndexPoint){0});
    for (uint32_t i = 0; i < cells.count; i++) {
        const IndexNode *cell = &nodes[cells.nodes[i]];
        if (!(LIKELY(!cell->is_split) ? list_leaf(search, cell) : list_split_cell(search, cell)))
            return false;
    }
    return true;
}

static Ball ball_about(const SpatialIndex *index, IndexPoint centre, double reach)
{
    double per_reach = 1 / reach, certain = 1 - 2 * (index->error * per_reach + FLOAT_ERROR);
    Ball ball = {centre, .certain = (float)(certain > 0 ? certain * certain : -1)};
    for (uint32_t axis = 0; axis < SPACE_MAX_DIMENSIONS; axis++)
        ball.steps[axis] = (float)(index->axes[axis].step * per_reach);
    return ball;
}

bool spatial_index_within(const SpatialIndex *index, const double *position, uint32_t except,
                          double radius, RowList *found, bool *is_exact)
{
    double reach = (radius + index->error) * (1 + FLOAT_ERROR);
    Search search; /* An initializer would clear the whole list of groups. */
    search.index = index;
    search.reach = reach * reach;
    search.found = found;
    search.scan.ball = ball_about(index, index_point(index, position, except), reach);
    search.scan.has_doubts = false;
    search.scan.group_count = found->count = 0;
    bool had_memory =
        list_groups(&search, reach) && spatial_scan_groups(index, &search.scan, found);
    *is_exact = !search.scan.has_doubts;
    return had_memory;
}

/* A cell keeps the leaf that it was made with until it is first split, so that need not wait for
 * its node. */
void spatial_index_prefetch(const SpatialIndex *index, const double *position, double radius)
{
    IndexPoint centre = index_point(index, position, 0);
    Cells cells;
    if (!list_cells(index, &centre, radius, &cells))
        return;
    for (uint32_t i = 0; i < cells.count; i++) {
        const IndexLeaf *leaf = &index->leaves.items[cells.nodes[i] - index->first_cell + 1];
        __builtin_prefetch(&index->nodes.items[cells.nodes[i]]);
        for (uint32_t group = 0; group < 3; group++)
            __builtin_prefetch(&leaf->groups[group]);
    }
}
