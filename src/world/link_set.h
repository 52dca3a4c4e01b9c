/* One entity's links in a network that changes, in order of their keys. A zeroed LinkSet is empty.
 *
 * It is a B+ tree whose branches count what lies below them, so that finding a link by key or by
 * position, adding one and removing one all take logarithmic time. Most entities have few links,
 * and then the tree is a single leaf: a sorted array.
 *
 * A link is `width` words: its key, and then its fields. */
#ifndef ORRERY_WORLD_LINK_SET_H
#define ORRERY_WORLD_LINK_SET_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"
#include "base/value.h"

typedef struct LinkSet {
    Value *items;          /* links if it is a leaf, and otherwise subtrees */
    uint32_t count;        /* of links, at all depths */
    uint16_t length;       /* of items */
    uint8_t capacity_bits; /* once there are items, there is room for 2 to this power */
    uint8_t height;        /* 0 for a leaf */
} LinkSet;

/* Adds a link with its fields at zero. The key must not be there yet. False when memory runs out,
 * and the set then has the links that it had. */
bool link_set_insert(LinkSet *set, uint32_t width, int64_t key);
/* Returns whether the key was there. */
bool link_set_remove(LinkSet *set, uint32_t width, int64_t key);
void link_set_free(LinkSet *set);

/* These two go down to a leaf, for the functions below. */
const LinkSet *link_set_leaf_of_key(const LinkSet *set, uint32_t width, int64_t key);
Value *link_set_descend_to(const LinkSet *set, uint32_t width, uint32_t position);

/* Fetches both ends of a leaf, which for most is all of it. */
ALWAYS_INLINE void link_set_prefetch(const LinkSet *set, uint32_t width)
{
    if (set->height > 0 || set->length == 0)
        return;
    __builtin_prefetch(set->items);
    __builtin_prefetch(set->items + (size_t)set->length * width - 1);
}

/* How many of a leaf's keys are below `key`. No CPU could predict the comparisons, so they are
 * written to need no jump. */
ALWAYS_INLINE uint32_t link_set_rank_in_leaf(const LinkSet *leaf, uint32_t width, int64_t key)
{
    uint32_t low = 0, length = leaf->length;
    for (; length > 1; length -= length / 2)
        low += leaf->items[(uint64_t)(low + length / 2) * width].i < key ? length / 2 : 0;
    return low + (length > 0 && leaf->items[(uint64_t)low * width].i < key);
}

/* The link's words, or NULL. They stay where they are until the set changes. */
ALWAYS_INLINE Value *link_set_find(const LinkSet *set, uint32_t width, int64_t key)
{
    const LinkSet *leaf = LIKELY(set->height == 0) ? set : link_set_leaf_of_key(set, width, key);
    uint64_t rank = link_set_rank_in_leaf(leaf, width, key);
    return rank < leaf->length && leaf->items[rank * width].i == key ? &leaf->items[rank * width]
                                                                     : NULL;
}

ALWAYS_INLINE Value *link_set_at(const LinkSet *set, uint32_t width, uint32_t position)
{
    assert(position < set->count);
    return LIKELY(set->height == 0) ? &set->items[(uint64_t)position * width]
                                    : link_set_descend_to(set, width, position);
}

#endif
