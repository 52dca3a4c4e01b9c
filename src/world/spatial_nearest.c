/* The search of a spatial index for the nearest point. Entities often gather at exactly one place,
 * such as a nest or a corner, so such a pile is answered for by its first member. */
#include "world/spatial_index.h"

typedef struct NearestSearch {
    SpatialIndex *index;
    const ExactPoints *exact;
    IndexPoint centre; /* Its row is the one to leave out. */
    uint32_t best;
    double least; /* the exact distance of the best */
    double reach; /* squared: no point that the index puts further away can beat or equal that */
} NearestSearch;

static bool comes_before(const ExactPoints *exact, uint32_t one, uint32_t other)
{
    return exact->id(exact->context, one) < exact->id(exact->context, other);
}

static void consider(NearestSearch *search, uint32_t row)
{
    double distance = search->exact->distance(search->exact->context, row);
    if (distance > search->least ||
        (distance == search->least && comes_before(search->exact, search->best, row)))
        return;
    search->best = row;
    search->least = distance;
    search->reach = (distance + search->index->error) * (distance + search->index->error);
}

static double squared_distance(const NearestSearch *search, IndexPoint point)
{
    double sum = 0;
    for (uint32_t axis = 0; axis < search->index->dimensions; axis++) {
        double way =
            (int32_t)(point.at[axis] - search->centre.at[axis]) * search->index->axes[axis].step;
        sum += way * way;
    }
    return sum;
}

static void search_leaf(NearestSearch *search, const IndexNode *node)
{
    for (uint32_t slot = 0; slot < node->count; slot++) {
        IndexPoint point = index_leaf_point(&search->index->leaves.items[node->child], slot);
        uint32_t row = point.at[INDEX_ROW_AXIS];
        if (row != search->centre.at[INDEX_ROW_AXIS] &&
            squared_distance(search, point) <= search->reach)
            consider(search, row);
    }
}

/* Adds a row to a group whose lowest id is that of `*first`, which starts as NO_ROW. False if it is
 * not at the group's place. */
static bool join_group(const ExactPoints *exact, uint32_t row, uint32_t *first)
{
    if (*first != NO_ROW && !exact->coincide(exact->context, row, *first))
        return false;
    if (*first == NO_ROW || comes_before(exact, row, *first))
        *first = row;
    return true;
}

/* The row with the lowest id, or NO_ROW unless all of the pile are at one place. */
static uint32_t first_of_pile(const NearestSearch *search, IndexNode *pile);

/* The same for all that are under a node of a pile. */
static bool join_all(const NearestSearch *search, IndexNode *node, uint32_t *first)
{
    if (node->is_split) {
        uint32_t row = first_of_pile(search, node);
        return row != NO_ROW && join_group(search->exact, row, first);
    }
    const IndexLeaf *leaf = &search->index->leaves.items[node->child];
    for (uint32_t slot = 0; slot < node->count; slot++)
        if (!join_group(search->exact, index_leaf_point(leaf, slot).at[INDEX_ROW_AXIS], first))
            return false;
    return true;
}

/* The node keeps the answer. Lanes that search side by side may each store it, and all store the
 * same. */
static uint32_t first_of_pile(const NearestSearch *search, IndexNode *pile)
{
    if (__atomic_load_n(&pile->pile, __ATOMIC_ACQUIRE) != PILE_UNKNOWN)
        return __atomic_load_n(&pile->first_row, __ATOMIC_RELAXED);
    IndexNode *halves = &search->index->nodes.items[pile->child];
    uint32_t first = NO_ROW;
    bool together = join_all(search, halves, &first) && join_all(search, halves + 1, &first);
    first = together ? first : NO_ROW;
    __atomic_store_n(&pile->first_row, first, __ATOMIC_RELAXED);
    __atomic_store_n(&pile->pile, together ? PILE_AT_ONE_PLACE : PILE_SCATTERED, __ATOMIC_RELEASE);
    return first;
}

/* The half that is closer to the centre comes first, so that the other can usually be skipped. */
static void search_tree(NearestSearch *search, IndexNode *node, IndexPoint corner)
{
    const SpatialIndex *index = search->index;
    if (!node->is_split) {
        search_leaf(search, node);
        return;
    }
    uint32_t first = node->depth >= index->pile_depth ? first_of_pile(search, node) : NO_ROW;
    if (first != NO_ROW && first != search->centre.at[INDEX_ROW_AXIS]) {
        consider(search, first);
        return;
    }
    IndexNode *halves = &index->nodes.items[node->child];
    IndexPoint corners[] = {corner, index_upper_corner(index, node, corner)};
    double gaps[] = {index_squared_gap(index, &search->centre, halves, corners),
                     index_squared_gap(index, &search->centre, halves + 1, corners + 1)};
    for (uint32_t i = 0, half = gaps[1] < gaps[0]; i < 2; i++, half ^= 1)
        if (halves[half].count > 0 && gaps[half] <= search->reach)
            search_tree(search, halves + half, corners[half]);
}

uint32_t spatial_index_nearest(SpatialIndex *index, const double *position, uint32_t except,
                               const ExactPoints *exact)
{
    NearestSearch search = {index,  exact,    index_point(index, position, except),
                            NO_ROW, INFINITY, INFINITY};
    search_tree(&search, &index->nodes.items[1], (IndexPoint){0});
    return search.best;
}
