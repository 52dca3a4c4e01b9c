/* A set ordered by priority and then by arrival, in which any member can be had by its position.
 *
 * It is a B+ tree whose branches count the members below them. The keys lie side by side in its
 * nodes, so an operation on a long queue misses the cache once or twice, where a binary tree would
 * at every level. A node is freed only when it is empty, and none are merged. The height is then at
 * most the logarithm of the number of insertions, and in practice that of the size.
 *
 * The newest member waits outside the nodes until the next arrives. One that leaves before then, as
 * from a queue that is mostly empty, costs next to nothing. In a long queue, the wait gives time to
 * fetch the leaf that it will join. */
#ifndef ORRERY_QUEUE_BTREE_H
#define ORRERY_QUEUE_BTREE_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/compiler.h"

/* No two members of a tree may have the same arrival. */
typedef struct BTreeKey {
    double priority; /* lowest first; never NaN */
    int64_t arrival;
} BTreeKey;

/* A zeroed one is empty. */
typedef struct BTree {
    struct BTreeNode *root;
    uint32_t size;   /* with the newest */
    uint16_t height; /* the levels of branches above the leaves */
    bool has_newest;
    /* A guess at the way down to the newest member's leaf, from the root in the lowest digit. Each
     * digit is the complement of a slot's place, so that 0 means the back. */
    uint32_t newest_path;
    BTreeKey newest_key;
    void *newest;
} BTree;

/* The memory of any number of trees. Zero it to start, and free its arena to free them all. */
typedef struct BTreeMemory {
    Arena arena;
    struct BTreeNode *spare_small, *spare_full;
} BTreeMemory;

/* The parts of the functions below that touch the nodes. */
bool btree_store_newest(BTree *tree, BTreeMemory *memory, BTreeKey next);
void btree_remove_from_nodes(BTree *tree, BTreeMemory *memory, BTreeKey key);
void *btree_search_at(const BTree *tree, uint32_t position);
void *btree_search_first(const BTree *tree);

/* False when memory runs out. */
ALWAYS_INLINE bool btree_insert(BTree *tree, BTreeMemory *memory, BTreeKey key, void *item)
{
    if (tree->has_newest && !btree_store_newest(tree, memory, key))
        return false;
    tree->has_newest = true;
    tree->newest_key = key;
    tree->newest = item;
    tree->size++;
    return true;
}

/* The tree must have a member with this key. */
ALWAYS_INLINE void btree_remove(BTree *tree, BTreeMemory *memory, BTreeKey key)
{
    tree->size--;
    if (tree->has_newest && tree->newest_key.arrival == key.arrival)
        tree->has_newest = false;
    else
        btree_remove_from_nodes(tree, memory, key);
}

/* `position` counts from 0, and must be below the size. */
ALWAYS_INLINE void *btree_at(const BTree *tree, uint32_t position)
{
    assert(position < tree->size);
    return tree->root ? btree_search_at(tree, position) : tree->newest;
}

/* As btree_at the front, which is where a queue is read. */
ALWAYS_INLINE void *btree_first(const BTree *tree)
{
    assert(tree->size > 0);
    return tree->root ? btree_search_first(tree) : tree->newest;
}

#endif
