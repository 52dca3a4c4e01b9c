/* An index of moving points, which finds those near a place at a cost that follows their number.
 *
 * It is a k-d tree that halves a region of space whenever its leaf is full, so a crowd in one
 * corner only makes the tree deeper there. The top levels are complete, and form a grid with a few
 * points to a cell. A short query goes straight to its cells, as it would in a cell list.
 *
 * Coordinates are kept as 32-bit fractions of the space, whose differences wrap as a torus does.
 * So a radius finds candidates, in no particular order: all that are truly near, and perhaps a few
 * that are further by about a billionth of the space. No result of a run depends on the tree. */
#ifndef ORRERY_WORLD_SPATIAL_INDEX_H
#define ORRERY_WORLD_SPATIAL_INDEX_H

#include "world/handle.h"
#include "world/space_shape.h"

enum {
    INDEX_LEAF_POINTS = 32,
    /* Points at one place are told apart by their rows, as if those were one more coordinate. */
    INDEX_ROW_AXIS = SPACE_MAX_DIMENSIONS,
    INDEX_AXES = INDEX_ROW_AXIS + 1,
    INDEX_MAX_DEPTH = 32 * INDEX_AXES
};

typedef struct IndexPoint {
    uint32_t at[INDEX_AXES];
} IndexPoint;

/* A leaf keeps its points in groups of four, by axis, so that they can be measured together.
 * An unused slot has the row NO_ROW. */
enum { INDEX_GROUP_POINTS = 4 };
typedef uint32_t IndexWords __attribute__((vector_size(INDEX_GROUP_POINTS * sizeof(uint32_t))));

typedef struct IndexGroup {
    IndexWords at[INDEX_AXES];
} IndexGroup;

/* Most leaves use only their first few groups. With an odd number of cache lines to a leaf, those
 * are spread over all the sets of a cache. */
typedef struct IndexLeaf {
    IndexGroup groups[INDEX_LEAF_POINTS / INDEX_GROUP_POINTS];
    _Alignas(sizeof(IndexGroup)) uint32_t next_free;
} IndexLeaf;

/* A pile is a node that is split by row, since the index cannot tell its points apart. What is
 * known of one is worked out when a search needs it, and forgotten when a point comes or goes. */
typedef enum PileKind { PILE_UNKNOWN, PILE_AT_ONE_PLACE, PILE_SCATTERED } PileKind;

typedef struct IndexNode {
    uint32_t count; /* of the points in its region */
    /* If it is split, the first of its two halves. Otherwise its leaf, or 0 if it has none yet. */
    uint32_t child;
    uint32_t first_row; /* of a pile at one place: the row with the lowest id */
    uint8_t pile;       /* a PileKind */
    uint8_t depth;
    bool is_split;
} IndexNode;

/* What all nodes of one depth share. */
typedef struct IndexLevel {
    uint32_t inner[SPACE_MAX_DIMENSIONS]; /* the bits of a coordinate that vary within a node */
    uint8_t axis, bit;                    /* the bit that tells a node's halves apart */
} IndexLevel;

typedef struct IndexAxis {
    double scale, step; /* units to a length, and the length of a unit; 0 if the space lacks it */
    uint32_t cells;     /* of the grid; a power of two */
    uint32_t shift;     /* from a coordinate to its cell */
    uint32_t *offsets;  /* by cell: its share of the number of the cell's node */
} IndexAxis;

/* Where a row's point is kept. The node is 0 if it is not in the index. */
typedef struct IndexPlace {
    uint32_t node, slot;
} IndexPlace;

typedef struct SpatialIndex {
    uint32_t dimensions;
    bool wraps, uses_avx2;
    IndexAxis axes[SPACE_MAX_DIMENSIONS];
    double error;        /* the most by which a distance in the index differs from the true one */
    size_t planned;      /* the number of points for which the grid was chosen */
    uint32_t pile_depth; /* the first depth that splits by row */
    uint32_t first_cell; /* Down to the grid, the root is node 1 and the halves of n start at 2n. */
    ARRAY(IndexNode) nodes;
    ARRAY(IndexLeaf) leaves;         /* aligned to cache lines */
    ARRAY(IndexPlace) places;        /* by row */
    uint32_t free_halves, free_leaf; /* the heads of two lists, which end at 0 */
    IndexLevel levels[INDEX_MAX_DEPTH + 1];
} SpatialIndex;

/* An empty index that suits about `planned` points. NULL when memory runs out. */
SpatialIndex *spatial_index_new(const SpaceShape *shape, size_t planned);
void spatial_index_free(SpatialIndex *index);
/* Whether it holds so many more or fewer points than planned that a new one would be quicker. */
bool spatial_index_is_outgrown(const SpatialIndex *index);

/* A position has a coordinate for each dimension, and lies in the space. A function that returns
 * false has run out of memory, and an index that it was changing can then only be freed. */
bool spatial_index_add(SpatialIndex *index, uint32_t row, const double *position);
void spatial_index_remove(SpatialIndex *index, uint32_t row);
/* It does nothing to a row that is not in the index. */
bool spatial_index_move(SpatialIndex *index, uint32_t row, uint32_t axis, double coordinate);

/* Sets `found` to the candidates within `radius`, which may be infinite, but for the row `except`.
 * `is_exact` is set if none of them is so close to that distance as to be in doubt. */
bool spatial_index_within(const SpatialIndex *index, const double *position, uint32_t except,
                          double radius, RowList *found, bool *is_exact);
/* Starts to fetch what such a query would read. */
void spatial_index_prefetch(const SpatialIndex *index, const double *position, double radius);

/* What only the index's owner knows exactly. */
typedef struct ExactPoints {
    double (*distance)(const void *context, uint32_t row); /* from the search's position */
    bool (*coincide)(const void *context, uint32_t one, uint32_t other);
    int64_t (*id)(const void *context, uint32_t row);
    const void *context;
} ExactPoints;

/* The row at the least exact distance, the lowest id of equals, but for `except`; or NO_ROW. */
uint32_t spatial_index_nearest(SpatialIndex *index, const double *position, uint32_t except,
                               const ExactPoints *exact);

/* For the index's own files. */

ALWAYS_INLINE uint32_t index_coordinate(const SpatialIndex *index, uint32_t axis, double coordinate)
{
    int64_t units = (int64_t)(coordinate * index->axes[axis].scale);
    uint32_t most = index->levels[0].inner[axis];
    return units < most ? (uint32_t)units : most;
}

ALWAYS_INLINE IndexPoint index_leaf_point(const IndexLeaf *leaf, uint32_t slot)
{
    IndexPoint point;
    for (uint32_t axis = 0; axis < INDEX_AXES; axis++)
        point.at[axis] =
            leaf->groups[slot / INDEX_GROUP_POINTS].at[axis][slot % INDEX_GROUP_POINTS];
    return point;
}

ALWAYS_INLINE IndexPoint index_point(const SpatialIndex *index, const double *position,
                                     uint32_t row)
{
    IndexPoint point = {.at[INDEX_ROW_AXIS] = row};
    for (uint32_t axis = 0; axis < index->dimensions; axis++)
        point.at[axis] = index_coordinate(index, axis, position[axis]);
    return point;
}

/* The square of the distance to the region of a node, of which `corner` is the lowest point. */
ALWAYS_INLINE double index_squared_gap(const SpatialIndex *index, const IndexPoint *from,
                                       const IndexNode *node, const IndexPoint *corner)
{
    double sum = 0;
    for (uint32_t axis = 0; axis < index->dimensions; axis++) {
        uint32_t inner = index->levels[node->depth].inner[axis];
        uint32_t above = from->at[axis] - corner->at[axis];
        uint32_t units = above <= inner ? 0 : above - inner < -above ? above - inner : -above;
        double gap = units * index->axes[axis].step;
        sum += gap * gap;
    }
    return sum;
}

/* The lowest point of a node's second half. */
ALWAYS_INLINE IndexPoint index_upper_corner(const SpatialIndex *index, const IndexNode *node,
                                            IndexPoint corner)
{
    const IndexLevel *level = &index->levels[node->depth];
    corner.at[level->axis] |= UINT32_C(1) << level->bit;
    return corner;
}

#endif
