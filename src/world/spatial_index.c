/* Making the index, and keeping it up to date. Its searches are in spatial_search.c and
 * spatial_nearest.c. */
#include "world/spatial_index.h"

#include <assert.h>
#include <string.h>

#include "base/cpu.h"
#include "base/pages.h"

/* A grid is made with from half of this to this many points to a cell, on average. */
enum { CELL_POINTS = 8 };

/* Each level halves the longest side that still has bits, which keeps regions close to squares. */
static void plan_levels(SpatialIndex *index)
{
    IndexLevel *level = index->levels;
    for (;; level++) {
        double longest = 0;
        for (uint32_t axis = 0; axis < index->dimensions; axis++) {
            double side = level->inner[axis] * index->axes[axis].step;
            level->axis = side > longest ? (uint8_t)axis : level->axis;
            longest = fmax(side, longest);
        }
        if (longest == 0)
            break;
        level->bit = (uint8_t)(31 - __builtin_clz(level->inner[level->axis]));
        level[1] = *level;
        level[1].inner[level->axis] >>= 1;
    }
    index->pile_depth = (uint32_t)(level - index->levels);
    for (uint8_t bit = 0; bit < 32; bit++)
        level[bit] = (IndexLevel){.axis = INDEX_ROW_AXIS, .bit = bit};
}

/* A cell's node is first_cell plus the bits of its coordinates, in the order of the levels. */
static bool plan_axis(SpatialIndex *index, uint32_t axis, uint32_t grid_depth)
{
    IndexAxis *along = &index->axes[axis];
    along->shift = (uint32_t)__builtin_popcount(index->levels[grid_depth].inner[axis]);
    along->cells = (uint32_t)((uint64_t)index->levels[0].inner[axis] >> along->shift) + 1;
    along->offsets = calloc(along->cells, sizeof *along->offsets);
    for (uint32_t cell = 0; along->offsets && cell < along->cells; cell++)
        for (uint32_t depth = 0; depth < grid_depth; depth++)
            if (index->levels[depth].axis == axis)
                along->offsets[cell] |= (cell >> (index->levels[depth].bit - along->shift) & 1)
                                        << (grid_depth - 1 - depth);
    return along->offsets != NULL;
}

static bool reserve_leaves(SpatialIndex *index, size_t count)
{
    if (count <= index->leaves.capacity)
        return true;
    size_t capacity = count + count / 2;
    IndexLeaf *leaves = aligned_alloc(sizeof(IndexGroup), capacity * sizeof *leaves);
    if (!leaves)
        return false;
    pages_prefer_huge(leaves, capacity * sizeof *leaves);
    if (index->leaves.count > 0)
        memcpy(leaves, index->leaves.items, index->leaves.count * sizeof *leaves);
    free(index->leaves.items);
    index->leaves.items = leaves;
    index->leaves.capacity = capacity;
    return true;
}

static void empty_leaves(IndexLeaf *leaves, size_t count)
{
    _Static_assert(NO_ROW == UINT32_MAX, "a slot is emptied by setting all its bits");
    memset(leaves, 0xFF, count * sizeof *leaves);
}

/* Cells that are close in space get leaves that are close in memory. Leaf 0 stays empty. */
static bool make_grid(SpatialIndex *index, uint32_t grid_depth)
{
    uint32_t cells = index->first_cell = UINT32_C(1) << grid_depth;
    if (!array_reserve(&index->nodes, 2 * (size_t)cells) ||
        !array_reserve(&index->places, index->planned) || !reserve_leaves(index, (size_t)cells + 1))
        return false;
    pages_prefer_huge(index->nodes.items, index->nodes.capacity * sizeof(IndexNode));
    pages_prefer_huge(index->places.items, index->places.capacity * sizeof(IndexPlace));
    empty_leaves(index->leaves.items, (size_t)cells + 1);
    index->nodes.count = 2 * (size_t)cells;
    index->leaves.count = (size_t)cells + 1;
    for (uint32_t node = 1; node < 2 * cells; node++)
        index->nodes.items[node] = (IndexNode){.child = node < cells ? 2 * node : node - cells + 1,
                                               .depth = (uint8_t)(31 - __builtin_clz(node)),
                                               .is_split = node < cells};
    for (uint32_t axis = 0; axis < SPACE_MAX_DIMENSIONS; axis++)
        if (!plan_axis(index, axis, grid_depth))
            return false;
    return true;
}

SpatialIndex *spatial_index_new(const SpaceShape *shape, size_t planned)
{
    SpatialIndex *index = malloc(sizeof *index);
    if (!index)
        return NULL;
    *index = (SpatialIndex){shape->dimensions, shape->wraps, cpu_has_avx2(), .planned = planned};
    /* A space that does not wrap takes half of the range, so that no difference overflows. */
    uint32_t most = shape->wraps ? UINT32_MAX : INT32_MAX;
    for (uint32_t axis = 0; axis < shape->dimensions; axis++) {
        index->levels[0].inner[axis] = most;
        index->axes[axis].scale = (most + 1.0) / shape->size[axis];
        index->axes[axis].step = shape->size[axis] / (most + 1.0);
        index->error += 2 * index->axes[axis].step;
    }
    plan_levels(index);
    uint32_t grid_depth = 0;
    while (planned >> grid_depth > CELL_POINTS)
        grid_depth++;
    if (make_grid(index, grid_depth))
        return index;
    spatial_index_free(index);
    return NULL;
}

void spatial_index_free(SpatialIndex *index)
{
    if (!index)
        return;
    for (uint32_t axis = 0; axis < SPACE_MAX_DIMENSIONS; axis++)
        free(index->axes[axis].offsets);
    free(index->nodes.items);
    free(index->leaves.items);
    free(index->places.items);
    free(index);
}

bool spatial_index_is_outgrown(const SpatialIndex *index)
{
    size_t count = index->nodes.items[1].count;
    return count > 2 * index->planned + CELL_POINTS || 4 * count + CELL_POINTS < index->planned;
}

static IndexNode *node_at(const SpatialIndex *index, uint32_t node)
{
    return &index->nodes.items[node];
}

static IndexLeaf *leaf_of(const SpatialIndex *index, uint32_t node)
{
    return &index->leaves.items[node_at(index, node)->child];
}

static uint32_t half_with(const SpatialIndex *index, uint32_t node, const IndexPoint *point)
{
    const IndexLevel *level = &index->levels[node_at(index, node)->depth];
    return node_at(index, node)->child + (point->at[level->axis] >> level->bit & 1);
}

/* Notes in a split node that the point comes or goes, and returns the half where it does. */
static uint32_t count_and_descend(SpatialIndex *index, uint32_t node, const IndexPoint *point,
                                  int change)
{
    node_at(index, node)->count += (uint32_t)change;
    node_at(index, node)->pile = PILE_UNKNOWN;
    return half_with(index, node, point);
}

/* Returns the point's cell, after adding `change` to the count of each node above that. */
static uint32_t count_above_cell(SpatialIndex *index, const IndexPoint *point, int change)
{
    uint32_t cell = index->first_cell;
    for (uint32_t axis = 0; axis < index->dimensions; axis++)
        cell += index->axes[axis].offsets[(uint64_t)point->at[axis] >> index->axes[axis].shift];
    for (uint32_t node = cell / 2; node > 0; node /= 2)
        node_at(index, node)->count += (uint32_t)change;
    return cell;
}

static bool give_leaf(SpatialIndex *index, uint32_t node)
{
    uint32_t leaf = index->free_leaf;
    if (leaf)
        index->free_leaf = index->leaves.items[leaf].next_free;
    else if (reserve_leaves(index, index->leaves.count + 1))
        leaf = (uint32_t)index->leaves.count++;
    empty_leaves(&index->leaves.items[leaf], 1);
    node_at(index, node)->child = leaf;
    return leaf != 0;
}

static void release_leaf(SpatialIndex *index, uint32_t leaf)
{
    index->leaves.items[leaf].next_free = index->free_leaf;
    index->free_leaf = leaf;
}

static void put_point(SpatialIndex *index, uint32_t node, uint32_t slot, IndexPoint point)
{
    IndexGroup *group = &leaf_of(index, node)->groups[slot / INDEX_GROUP_POINTS];
    for (uint32_t axis = 0; axis < INDEX_AXES; axis++)
        group->at[axis][slot % INDEX_GROUP_POINTS] = point.at[axis];
    index->places.items[point.at[INDEX_ROW_AXIS]] = (IndexPlace){node, slot};
}

static bool append_point(SpatialIndex *index, uint32_t node, IndexPoint point)
{
    assert(!node_at(index, node)->is_split && node_at(index, node)->count < INDEX_LEAF_POINTS);
    if (!node_at(index, node)->child && !give_leaf(index, node))
        return false;
    put_point(index, node, node_at(index, node)->count++, point);
    return true;
}

static bool split(SpatialIndex *index, uint32_t node)
{
    uint32_t halves = index->free_halves;
    if (halves) {
        index->free_halves = node_at(index, halves)->child;
    } else {
        if (!array_reserve(&index->nodes, index->nodes.count + 2))
            return false;
        halves = (uint32_t)index->nodes.count;
        index->nodes.count += 2;
    }
    IndexNode *whole = node_at(index, node);
    IndexLeaf full = index->leaves.items[whole->child];
    release_leaf(index, whole->child);
    whole->child = halves;
    whole->is_split = true;
    *node_at(index, halves) = *node_at(index, halves + 1) =
        (IndexNode){.depth = (uint8_t)(whole->depth + 1)};
    for (uint32_t i = 0; i < INDEX_LEAF_POINTS; i++) {
        IndexPoint point = index_leaf_point(&full, i);
        if (!append_point(index, half_with(index, node, &point), point))
            return false;
    }
    return true;
}

static bool insert(SpatialIndex *index, IndexPoint point)
{
    uint32_t node = count_above_cell(index, &point, 1);
    while (node_at(index, node)->is_split || node_at(index, node)->count == INDEX_LEAF_POINTS) {
        if (!node_at(index, node)->is_split && !split(index, node))
            return false;
        node = count_and_descend(index, node, &point, 1);
    }
    return append_point(index, node, point);
}

bool spatial_index_add(SpatialIndex *index, uint32_t row, const double *position)
{
    while (index->places.count <= row)
        if (!array_push(&index->places, (IndexPlace){0}))
            return false;
    assert(index->places.items[row].node == 0);
    return insert(index, index_point(index, position, row));
}

/* Copies out all points under a node, frees what held them, and returns the end of the copies. */
static IndexPoint *take_points(SpatialIndex *index, uint32_t node, IndexPoint *taken)
{
    IndexNode emptied = *node_at(index, node);
    if (emptied.is_split) {
        taken = take_points(index, emptied.child + 1, take_points(index, emptied.child, taken));
        node_at(index, emptied.child)->child = index->free_halves;
        index->free_halves = emptied.child;
        return taken;
    }
    for (uint32_t slot = 0; slot < emptied.count; slot++)
        taken[slot] = index_leaf_point(leaf_of(index, node), slot);
    if (emptied.child)
        release_leaf(index, emptied.child);
    return taken + emptied.count;
}

/* It needs no memory, since it has just freed a leaf. */
static void merge(SpatialIndex *index, uint32_t node)
{
    IndexPoint all[INDEX_LEAF_POINTS];
    uint32_t count = (uint32_t)(take_points(index, node, all) - all);
    assert(count == node_at(index, node)->count && index->free_leaf);
    node_at(index, node)->is_split = false;
    give_leaf(index, node);
    for (uint32_t slot = 0; slot < count; slot++)
        put_point(index, node, slot, all[slot]);
}

/* Halves are merged only when they would fill half of a leaf, so that one point which comes and
 * goes cannot split and merge them again and again. */
void spatial_index_remove(SpatialIndex *index, uint32_t row)
{
    const IndexPlace *place = &index->places.items[row];
    assert(row < index->places.count && place->node);
    IndexPoint point = index_leaf_point(leaf_of(index, place->node), place->slot);
    uint32_t node = count_above_cell(index, &point, -1);
    while (node_at(index, node)->is_split && node_at(index, node)->count > INDEX_LEAF_POINTS / 2)
        node = count_and_descend(index, node, &point, -1);
    if (node_at(index, node)->is_split)
        merge(index, node);
    assert(node == place->node);
    IndexLeaf *leaf = leaf_of(index, node);
    uint32_t last = --node_at(index, node)->count;
    put_point(index, node, place->slot, index_leaf_point(leaf, last));
    leaf->groups[last / INDEX_GROUP_POINTS].at[INDEX_ROW_AXIS][last % INDEX_GROUP_POINTS] = NO_ROW;
    index->places.items[row].node = 0;
}

bool spatial_index_move(SpatialIndex *index, uint32_t row, uint32_t axis, double coordinate)
{
    IndexPlace place = row < index->places.count ? index->places.items[row] : (IndexPlace){0};
    if (!place.node)
        return true;
    IndexLeaf *leaf = leaf_of(index, place.node);
    IndexWords *kept = &leaf->groups[place.slot / INDEX_GROUP_POINTS].at[axis];
    uint32_t lane = place.slot % INDEX_GROUP_POINTS;
    uint32_t to = index_coordinate(index, axis, coordinate);
    uint32_t depth = node_at(index, place.node)->depth;
    /* A pile must hear of any move, however small. */
    if (LIKELY((to ^ (*kept)[lane]) <= index->levels[depth].inner[axis] &&
               depth <= index->pile_depth)) {
        (*kept)[lane] = to;
        return true;
    }
    IndexPoint moved = index_leaf_point(leaf, place.slot);
    moved.at[axis] = to;
    spatial_index_remove(index, row);
    return insert(index, moved);
}
