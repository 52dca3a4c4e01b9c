/* A set ordered by priority and then by arrival, in which any member can be had by its position.
 *
 * It is a B+ tree whose branches count the members below them. The keys lie side by side in its
 * nodes, so an operation on a long queue misses the cache once or twice, where a binary tree would
 * at every level. A node is freed only when it is empty, and none are merged. The height is then at
 * most the logarithm of the number of insertions, and in practice that of the size. */
#ifndef ORRERY_QUEUE_BTREE_H
#define ORRERY_QUEUE_BTREE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* No two members of a tree may have the same key. */
typedef struct BTreeKey {
    double priority; /* lowest first; never NaN */
    int64_t arrival;
} BTreeKey;

/* A zeroed one is empty. */
typedef struct BTree {
    struct BTreeNode *root;
    uint32_t size;
    uint32_t height; /* the levels of branches above the leaves */
} BTree;

/* The memory of any number of trees. Zero it to start, and free its arena to free them all. */
typedef struct BTreeMemory {
    Arena arena;
    struct BTreeNode *spare_small, *spare_full;
} BTreeMemory;

/* False when memory runs out. */
bool btree_insert(BTree *tree, BTreeMemory *memory, BTreeKey key, void *item);
/* The tree must have a member with this key. */
void btree_remove(BTree *tree, BTreeMemory *memory, BTreeKey key);
/* `position` counts from 0, and must be below the size. */
void *btree_at(const BTree *tree, uint32_t position);

#endif
