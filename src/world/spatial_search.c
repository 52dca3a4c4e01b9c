/* The queries of world/spatial_index.h. Distances are compared as their squares. */
#include "world/spatial_index.h"

/* A query that covers more cells than this starts from the root, and so skips empty regions. */
enum { MOST_CELLS = 64 };

typedef struct Search {
    const SpatialIndex *index;
    IndexPoint centre; /* Its row is the one that a search for the nearest leaves out. */
    double reach;      /* squared */
    RowList *found;
} Search;

ALWAYS_INLINE double squared_distance(const Search *search, const IndexPoint *point,
                                      uint32_t dimensions)
{
    double sum = 0;
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        double way =
            (int32_t)(point->at[axis] - search->centre.at[axis]) * search->index->axes[axis].step;
        sum = axis == 0 ? way * way : sum + way * way;
    }
    return sum;
}

/* To the region of a node, of which `corner` is the lowest point. */
static double squared_gap(const Search *search, const IndexNode *node, const IndexPoint *corner)
{
    const SpatialIndex *index = search->index;
    double sum = 0;
    for (uint32_t axis = 0; axis < index->dimensions; axis++) {
        uint32_t inner = index->levels[node->depth].inner[axis];
        uint32_t above = search->centre.at[axis] - corner->at[axis];
        uint32_t units = above <= inner ? 0 : above - inner < -above ? above - inner : -above;
        double gap = units * index->axes[axis].step;
        sum += gap * gap;
    }
    return sum;
}

static IndexPoint upper_corner(const SpatialIndex *index, const IndexNode *node, IndexPoint corner)
{
    const IndexLevel *level = &index->levels[node->depth];
    corner.at[level->axis] |= UINT32_C(1) << level->bit;
    return corner;
}

/* Every row is stored, and the test decides only whether it is counted. A branch on it would often
 * be mispredicted. */
ALWAYS_INLINE bool scan_leaf_in(const Search *search, const IndexNode *node, uint32_t dimensions)
{
    RowList *found = search->found;
    if (!array_reserve(found, found->count + INDEX_LEAF_POINTS))
        return false;
    const Search copy = *search; /* The compiler then knows that no store changes it. */
    const IndexPoint *point = search->index->leaves.items[node->child].points;
    uint32_t *end = found->items + found->count;
    for (const IndexPoint *last = point + node->count; point < last; point++) {
        *end = point->at[INDEX_ROW_AXIS];
        end += squared_distance(&copy, point, dimensions) <= copy.reach;
    }
    found->count = (size_t)(end - found->items);
    return true;
}

ALWAYS_INLINE bool scan_leaf(const Search *search, const IndexNode *node)
{
    return search->index->dimensions <= 2 ? scan_leaf_in(search, node, 2)
                                          : scan_leaf_in(search, node, 3);
}

static bool scan_tree(const Search *search, const IndexNode *node, IndexPoint corner)
{
    if (node->count == 0 || squared_gap(search, node, &corner) > search->reach)
        return true;
    if (!node->is_split)
        return scan_leaf(search, node);
    const IndexNode *halves = &search->index->nodes.items[node->child];
    return scan_tree(search, halves, corner) &&
           scan_tree(search, halves + 1, upper_corner(search->index, node, corner));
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

ALWAYS_INLINE bool scan_cell(const Search *search, const uint32_t *cell)
{
    const SpatialIndex *index = search->index;
    const IndexAxis *axes = index->axes;
    const IndexNode *node =
        &index->nodes.items[index->first_cell + axes[0].offsets[cell[0]] +
                            axes[1].offsets[cell[1]] + axes[2].offsets[cell[2]]];
    if (LIKELY(!node->is_split))
        return scan_leaf(search, node);
    IndexPoint corner = {0};
    for (uint32_t axis = 0; axis < index->dimensions; axis++)
        corner.at[axis] = (uint32_t)((uint64_t)cell[axis] << axes[axis].shift);
    return scan_tree(search, node, corner);
}

static bool scan_cells(const Search *search, const CellRange *ranges)
{
    const IndexAxis *axes = search->index->axes;
    for (uint32_t k = 0; k < ranges[2].count; k++) {
        for (uint32_t j = 0; j < ranges[1].count; j++) {
            for (uint32_t i = 0; i < ranges[0].count; i++) {
                uint32_t cell[] = {(ranges[0].first + i) & (axes[0].cells - 1),
                                   (ranges[1].first + j) & (axes[1].cells - 1),
                                   (ranges[2].first + k) & (axes[2].cells - 1)};
                if (!scan_cell(search, cell))
                    return false;
            }
        }
    }
    return true;
}

bool spatial_index_within(const SpatialIndex *index, const double *position, double radius,
                          RowList *found)
{
    double reach = radius + index->error;
    Search search = {index, index_point(index, position, 0), reach * reach, found};
    CellRange ranges[SPACE_MAX_DIMENSIONS] = {{0, 1}, {0, 1}, {0, 1}};
    uint32_t cells = 1;
    for (uint32_t axis = 0; axis < index->dimensions; axis++) {
        ranges[axis] = cells_within(index, axis, search.centre.at[axis], reach);
        cells *= ranges[axis].count;
    }
    found->count = 0;
    return cells <= MOST_CELLS ? scan_cells(&search, ranges)
                               : scan_tree(&search, &index->nodes.items[1], (IndexPoint){0});
}

/* Shrinks the reach to the nearest point under the node. The half that the centre is closer to
 * comes first, so that the other can usually be skipped. */
static void close_in(Search *search, const IndexNode *node, IndexPoint corner)
{
    const SpatialIndex *index = search->index;
    if (!node->is_split) {
        const IndexPoint *points = index->leaves.items[node->child].points;
        for (uint32_t i = 0; i < node->count; i++) {
            double distance = squared_distance(search, &points[i], SPACE_MAX_DIMENSIONS);
            if (distance < search->reach &&
                points[i].at[INDEX_ROW_AXIS] != search->centre.at[INDEX_ROW_AXIS])
                search->reach = distance;
        }
        return;
    }
    const IndexNode *halves = &index->nodes.items[node->child];
    IndexPoint corners[] = {corner, upper_corner(index, node, corner)};
    double gaps[] = {squared_gap(search, halves, corners),
                     squared_gap(search, halves + 1, corners + 1)};
    for (uint32_t i = 0, half = gaps[1] < gaps[0]; i < 2; i++, half ^= 1)
        if (halves[half].count > 0 && gaps[half] < search->reach)
            close_in(search, halves + half, corners[half]);
}

double spatial_index_reach_nearest(const SpatialIndex *index, const double *position,
                                   uint32_t except)
{
    Search search = {index, index_point(index, position, except), INFINITY, NULL};
    close_in(&search, &index->nodes.items[1], (IndexPoint){0});
    return sqrt(search.reach) + index->error;
}
