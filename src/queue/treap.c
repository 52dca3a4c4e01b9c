#include "queue/treap.h"

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

/* Only a damaged checkpoint gives two nodes one key. Their addresses then keep the order total. */
static bool precedes(const TreapNode *one, const TreapNode *other)
{
    if (one->key.priority != other->key.priority)
        return one->key.priority < other->key.priority;
    if (one->key.arrival != other->key.arrival)
        return one->key.arrival < other->key.arrival;
    return (uintptr_t)one < (uintptr_t)other;
}

static uint32_t rank_of(int64_t arrival)
{
    uint64_t mixed = (uint64_t)arrival * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static void recount(TreapNode *node)
{
    node->size = treap_size(node->left) + 1 + treap_size(node->right);
}

/* Parts a tree into the nodes that precede `pivot` and those that follow it. */
static void split(TreapNode *tree, const TreapNode *pivot, TreapNode **before, TreapNode **after)
{
    if (!tree) {
        *before = *after = NULL;
        return;
    }
    if (precedes(tree, pivot)) {
        *before = tree;
        split(tree->right, pivot, &tree->right, after);
    } else {
        *after = tree;
        split(tree->left, pivot, before, &tree->left);
    }
    recount(tree);
}

/* Every node of `before` must precede every node of `after`. */
static TreapNode *join(TreapNode *before, TreapNode *after)
{
    if (!before || !after)
        return before ? before : after;
    if (before->rank > after->rank) {
        before->size += after->size;
        before->right = join(before->right, after);
        return before;
    }
    after->size += before->size;
    after->left = join(before, after->left);
    return after;
}

void treap_insert(TreapNode **root, TreapNode *node, TreapKey key)
{
    assert(node->size == 0);
    node->key = key;
    node->rank = rank_of(key.arrival);
    while (*root && (*root)->rank >= node->rank) {
        (*root)->size++;
        root = precedes(node, *root) ? &(*root)->left : &(*root)->right;
    }
    split(*root, node, &node->left, &node->right);
    recount(node);
    *root = node;
}

void treap_remove(TreapNode **root, TreapNode *node)
{
    assert(node->size > 0);
    while (*root != node) {
        (*root)->size--;
        root = precedes(node, *root) ? &(*root)->left : &(*root)->right;
    }
    *root = join(node->left, node->right);
    node->size = 0;
}

TreapNode *treap_at(TreapNode *root, uint32_t position)
{
    assert(position < treap_size(root));
    for (uint32_t before; (before = treap_size(root->left)) != position;) {
        root = position < before ? root->left : root->right;
        position -= position < before ? 0 : before + 1;
    }
    return root;
}
