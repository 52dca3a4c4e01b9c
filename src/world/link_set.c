/* A full node is split on the way down, so that an insertion never has to come back up for room.
 * Nodes are not merged: one is freed when it is empty, and gives back memory when it is mostly so.
 * The height is then logarithmic in the number of insertions (Sen and Tarjan, "Deletion without
 * rebalancing in multiway search trees"). */
#include "world/link_set.h"

#include <stdlib.h>
#include <string.h>

/* The most items in a node, and the room that a new one gets, as powers of two. */
enum { LEAF_BITS = 6, BRANCH_BITS = 6, FIRST_BITS = 2 };

typedef struct Subtree {
    int64_t least;  /* Its keys are at least this, unless it is its branch's first. */
    int64_t before; /* the links of the subtrees before it in the same branch */
    LinkSet set;
} Subtree;

static Subtree *subtrees(const LinkSet *branch)
{
    assert(branch->height > 0);
    return (Subtree *)branch->items;
}

static size_t item_size(const LinkSet *node, uint32_t width)
{
    return node->height > 0 ? sizeof(Subtree) : width * sizeof(Value);
}

static char *item_at(const LinkSet *node, size_t size, size_t index)
{
    return (char *)node->items + index * size;
}

static uint32_t subtree_for_key(const LinkSet *branch, int64_t key)
{
    uint32_t low = 0;
    for (uint32_t length = branch->length; length > 1; length -= length / 2)
        low += subtrees(branch)[low + length / 2].least <= key ? length / 2 : 0;
    return low;
}

static uint32_t subtree_for_position(const LinkSet *branch, int64_t position)
{
    uint32_t low = 0;
    for (uint32_t length = branch->length; length > 1; length -= length / 2)
        low += subtrees(branch)[low + length / 2].before <= position ? length / 2 : 0;
    return low;
}

/* Each step of a search waits for the one before, so a hub's leaf, which is seldom in a cache, is
 * first fetched whole. */
static void fetch_leaf(const LinkSet *node, uint32_t width)
{
    enum { WORDS_PER_LINE = 8 };
    for (size_t word = 0; node->height == 0 && word < (size_t)node->length * width;
         word += WORDS_PER_LINE)
        __builtin_prefetch(node->items + word);
}

const LinkSet *link_set_leaf_of_key(const LinkSet *set, uint32_t width, int64_t key)
{
    while (set->height > 0)
        set = &subtrees(set)[subtree_for_key(set, key)].set;
    fetch_leaf(set, width);
    return set;
}

Value *link_set_descend_to(const LinkSet *set, uint32_t width, uint32_t position)
{
    while (set->height > 0) {
        const Subtree *subtree = &subtrees(set)[subtree_for_position(set, position)];
        position -= (uint32_t)subtree->before;
        set = &subtree->set;
    }
    assert(position < set->length);
    return &set->items[(size_t)position * width];
}

static bool resize(LinkSet *node, size_t size, int bits)
{
    Value *items = realloc(node->items, size << bits);
    if (!items)
        return false;
    node->items = items;
    node->capacity_bits = (uint8_t)bits;
    return true;
}

/* Makes a gap for an item at `index`. NULL when memory runs out. */
static void *open_gap(LinkSet *node, size_t size, uint32_t index)
{
    bool has_room = node->items && node->length < 1 << node->capacity_bits;
    if (!has_room && !resize(node, size, node->items ? node->capacity_bits + 1 : FIRST_BITS))
        return NULL;
    char *gap = item_at(node, size, index);
    memmove(gap + size, gap, (node->length++ - index) * size);
    return gap;
}

static void close_gap(LinkSet *node, size_t size, uint32_t index)
{
    char *gap = item_at(node, size, index);
    memmove(gap, gap + size, (--node->length - index) * size);
    if (node->capacity_bits > FIRST_BITS + 1 && node->length < 1 << (node->capacity_bits - 2))
        (void)resize(node, size, node->capacity_bits - 1); /* If it fails, the room is kept. */
}

static bool is_full(const LinkSet *node)
{
    return node->length == 1 << (node->height > 0 ? BRANCH_BITS : LEAF_BITS);
}

/* Moves the upper half of a full subtree to a new one after it. */
static bool split(LinkSet *branch, uint32_t width, uint32_t index)
{
    LinkSet full = subtrees(branch)[index].set, upper = {.height = full.height};
    size_t size = item_size(&full, width);
    uint16_t half = full.length / 2;
    if (!resize(&upper, size, full.capacity_bits) ||
        !open_gap(branch, sizeof(Subtree), index + 1)) {
        free(upper.items);
        return false;
    }
    memcpy(upper.items, item_at(&full, size, half), half * size);
    uint32_t kept = full.height > 0 ? (uint32_t)subtrees(&upper)->before : half;
    for (uint32_t i = 0; full.height > 0 && i < half; i++)
        subtrees(&upper)[i].before -= kept;
    upper.length = half;
    upper.count = full.count - kept;
    Subtree *lower = &subtrees(branch)[index];
    lower->set.length = half;
    lower->set.count = kept;
    int64_t least = full.height > 0 ? subtrees(&upper)->least : upper.items->i;
    lower[1] = (Subtree){least, lower->before + kept, upper};
    return true;
}

/* Counts a link that was added to the subtree `index`, or removed from it. */
static void recount(LinkSet *branch, uint32_t index, int change)
{
    for (uint32_t later = index + 1; later < branch->length; later++)
        subtrees(branch)[later].before += change;
    branch->count += (uint32_t)change;
}

static bool insert_in_leaf(LinkSet *leaf, uint32_t width, int64_t key)
{
    Value *link = open_gap(leaf, width * sizeof(Value), link_set_rank_in_leaf(leaf, width, key));
    if (!link)
        return false;
    for (uint32_t i = 0; i < width; i++)
        link[i].i = i == 0 ? key : 0;
    leaf->count++;
    return true;
}

static bool insert_below(LinkSet *node, uint32_t width, int64_t key)
{
    assert(!is_full(node));
    if (node->height == 0)
        return insert_in_leaf(node, width, key);
    uint32_t index = subtree_for_key(node, key);
    if (is_full(&subtrees(node)[index].set)) {
        if (!split(node, width, index))
            return false;
        index += subtrees(node)[index + 1].least <= key;
    }
    if (!insert_below(&subtrees(node)[index].set, width, key))
        return false;
    recount(node, index, 1);
    return true;
}

bool link_set_insert(LinkSet *set, uint32_t width, int64_t key)
{
    assert(!link_set_find(set, width, key));
    if (is_full(set)) {
        LinkSet root = {.count = set->count, .height = set->height + 1};
        Subtree *only = open_gap(&root, sizeof(Subtree), 0);
        if (!only)
            return false;
        *only = (Subtree){.set = *set};
        *set = root;
    }
    return insert_below(set, width, key);
}

static bool remove_below(LinkSet *node, uint32_t width, int64_t key)
{
    if (node->height == 0) {
        uint32_t rank = link_set_rank_in_leaf(node, width, key);
        if (rank == node->length || node->items[(size_t)rank * width].i != key)
            return false;
        close_gap(node, width * sizeof(Value), rank);
        node->count--;
        return true;
    }
    uint32_t index = subtree_for_key(node, key);
    LinkSet *below = &subtrees(node)[index].set;
    fetch_leaf(below, width);
    if (!remove_below(below, width, key))
        return false;
    recount(node, index, -1);
    if (below->count == 0) {
        link_set_free(below);
        close_gap(node, sizeof(Subtree), index);
    }
    return true;
}

bool link_set_remove(LinkSet *set, uint32_t width, int64_t key)
{
    bool removed = remove_below(set, width, key);
    while (set->height > 0 && set->length <= 1) {
        LinkSet only = set->length == 1 ? subtrees(set)->set : (LinkSet){0};
        free(set->items);
        *set = only;
    }
    return removed;
}

void link_set_free(LinkSet *set)
{
    for (uint32_t i = 0; set->height > 0 && i < set->length; i++)
        link_set_free(&subtrees(set)[i].set);
    free(set->items);
    *set = (LinkSet){0};
}
