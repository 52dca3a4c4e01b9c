/* A set ordered by priority and then by arrival, in which any member can be had by its position.
 *
 * It is a treap: a search tree that is also a heap on a hash of the arrival. That keeps it balanced
 * in whatever order members come, so every operation takes an expected time of O(log n). The nodes
 * lie within their owners' structs, so no operation allocates. */
#ifndef ORRERY_QUEUE_TREAP_H
#define ORRERY_QUEUE_TREAP_H

#include <stdint.h>

typedef struct TreapKey {
    double priority; /* lowest first; never NaN */
    int64_t arrival;
} TreapKey;

/* A pointer to the root stands for the whole set, and NULL for an empty one. */
typedef struct TreapNode {
    TreapKey key;
    struct TreapNode *left, *right;
    uint32_t rank; /* no child has a higher one */
    uint32_t size; /* of its subtree; 0 while the node is in no set */
} TreapNode;

void treap_insert(TreapNode **root, TreapNode *node, TreapKey key);
void treap_remove(TreapNode **root, TreapNode *node);
/* `position` counts from 0, and must be below the size. */
TreapNode *treap_at(TreapNode *root, uint32_t position);

static inline uint32_t treap_size(const TreapNode *root)
{
    return root ? root->size : 0;
}

/* NULL if the set is empty. */
static inline TreapNode *treap_first(TreapNode *root)
{
    while (root && root->left)
        root = root->left;
    return root;
}

#endif
