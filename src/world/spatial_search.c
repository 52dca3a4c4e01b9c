/* The search of a spatial index for all within a radius. Distances are compared as their squares.
 */
#include "world/spatial_index.h"

/* A query that covers more cells than this starts from the root, and so skips empty regions. */
enum { MOST_CELLS = 64 };

/* A scan measures in floats, in which the query's radius is 1. This covers their rounding. */
#define FLOAT_ERROR 1e-6

typedef int32_t Ints __attribute__((vector_size(sizeof(IndexWords))));
typedef float Floats __attribute__((vector_size(sizeof(IndexWords))));

typedef struct Search {
    const SpatialIndex *index;
    IndexPoint centre;  /* Its row is the one to leave out. */
    double reach;       /* squared */
    IndexGroup centres; /* four copies of the centre */
    Floats steps[SPACE_MAX_DIMENSIONS];
    Floats certain; /* A squared distance up to this is surely within the radius. */
    Ints doubts;    /* not all 0 once a candidate has been further than that */
    RowList *found;
} Search;

ALWAYS_INLINE Floats squared_ways(const Search *search, const IndexGroup *group, uint32_t axis)
{
    Ints units = (Ints)(group->at[axis] - search->centres.at[axis]);
    Floats ways = __builtin_convertvector(units, Floats) * search->steps[axis];
    return ways * ways;
}

/* Writes the rows of a leaf's candidates from `end` on, and returns their end. Every row is stored,
 * and the test decides only whether it is kept, since a branch would often be mispredicted. */
ALWAYS_INLINE uint32_t *scan_leaf(Search *search, const IndexNode *node, uint32_t *end)
{
    const IndexGroup *group = search->index->leaves.items[node->child].groups;
    bool has_z = search->index->dimensions == SPACE_MAX_DIMENSIONS;
    Ints doubts = search->doubts;
    for (int32_t left = (int32_t)node->count; left > 0; left -= INDEX_GROUP_POINTS, group++) {
        Floats squares = squared_ways(search, group, 0) + squared_ways(search, group, 1);
        if (has_z)
            squares += squared_ways(search, group, 2);
        IndexWords rows = group->at[INDEX_ROW_AXIS];
        Ints kept = (squares <= 1) & ((Ints){0, 1, 2, 3} < left) &
                    (rows != search->centres.at[INDEX_ROW_AXIS]);
        doubts |= kept & (squares > search->certain);
#pragma GCC unroll 4
        for (uint32_t lane = 0; lane < INDEX_GROUP_POINTS; lane++) {
            *end = rows[lane];
            end -= kept[lane]; /* A true comparison of vectors gives -1. */
        }
    }
    search->doubts = doubts;
    return end;
}

ALWAYS_INLINE bool collect_leaf(Search *search, const IndexNode *node)
{
    RowList *found = search->found;
    if (!array_reserve(found, found->count + INDEX_LEAF_POINTS))
        return false;
    found->count = (size_t)(scan_leaf(search, node, found->items + found->count) - found->items);
    return true;
}

static bool scan_tree(Search *search, const IndexNode *node, IndexPoint corner)
{
    if (node->count == 0 ||
        index_squared_gap(search->index, &search->centre, node, &corner) > search->reach)
        return true;
    if (!node->is_split)
        return collect_leaf(search, node);
    const IndexNode *halves = &search->index->nodes.items[node->child];
    return scan_tree(search, halves, corner) &&
           scan_tree(search, halves + 1, index_upper_corner(search->index, node, corner));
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

static bool scan_cells(Search *search, const Cells *cells)
{
    for (uint32_t i = 0; i < cells->count; i++) {
        const IndexNode *cell = &search->index->nodes.items[cells->nodes[i]];
        if (!(LIKELY(!cell->is_split) ? collect_leaf(search, cell)
                                      : scan_tree(search, cell, corner_of(search->index, cell))))
            return false;
    }
    return true;
}

bool spatial_index_within(const SpatialIndex *index, const double *position, uint32_t except,
                          double radius, RowList *found, bool *is_exact)
{
    double reach = (radius + index->error) * (1 + FLOAT_ERROR), per_reach = 1 / reach;
    double certain = 1 - 2 * (index->error * per_reach + FLOAT_ERROR);
    Search search = {index, index_point(index, position, except), reach * reach,
                     .certain = (Floats){0} + (float)(certain > 0 ? certain * certain : -1),
                     .found = found};
    for (uint32_t axis = 0; axis < INDEX_AXES; axis++)
        search.centres.at[axis] = (IndexWords){0} + search.centre.at[axis];
    for (uint32_t axis = 0; axis < SPACE_MAX_DIMENSIONS; axis++)
        search.steps[axis] = (Floats){0} + (float)(index->axes[axis].step * per_reach);
    Cells cells;
    found->count = 0;
    bool had_memory = list_cells(index, &search.centre, reach, &cells)
                          ? scan_cells(&search, &cells)
                          : scan_tree(&search, &index->nodes.items[1], (IndexPoint){0});
    *is_exact = !(search.doubts[0] | search.doubts[1] | search.doubts[2] | search.doubts[3]);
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
