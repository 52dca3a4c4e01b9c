#include "queue/btree.h"

#include <assert.h>
#include <string.h>

#include "base/compiler.h"

/* Most trees hold only a member or two, so each starts with a small leaf. */
enum { SMALL_NODE = 2, FULL_NODE = 16 };

/* A lower tree stays in the nearest caches. */
enum { PREFETCH_FROM_HEIGHT = 3 };

/* In a leaf, a member. In a branch, a child, none of whose keys precedes this one; but the key of a
 * branch's first slot means nothing. */
typedef struct Slot {
    BTreeKey key;
    void *item;
    uint32_t members;
} Slot;

typedef struct BTreeNode {
    uint32_t count, capacity;
    struct BTreeNode *next_spare;
    Slot slots[];
} BTreeNode;

static bool precedes(BTreeKey one, BTreeKey other)
{
    return one.priority < other.priority ||
           (one.priority == other.priority && one.arrival < other.arrival);
}

static uint32_t members_in_nodes(const BTree *tree)
{
    return tree->size - tree->has_newest;
}

static BTreeNode **spares_of(BTreeMemory *memory, uint32_t capacity)
{
    return capacity == SMALL_NODE ? &memory->spare_small : &memory->spare_full;
}

/* Gives a node that holds copies of `count` slots, or NULL when memory runs out. */
static BTreeNode *node_new(BTreeMemory *memory, uint32_t capacity, const Slot *slots,
                           uint32_t count)
{
    BTreeNode **spares = spares_of(memory, capacity), *node = *spares;
    if (!node && !(node = arena_alloc(&memory->arena, 1, sizeof *node + capacity * sizeof(Slot))))
        return NULL;
    *spares = node->next_spare;
    node->count = count;
    node->capacity = capacity;
    memcpy(node->slots, slots, count * sizeof(Slot));
    return node;
}

static void node_free(BTreeMemory *memory, BTreeNode *node)
{
    BTreeNode **spares = spares_of(memory, node->capacity);
    node->next_spare = *spares;
    *spares = node;
}

/* The search starts at the back, where most arrivals belong. */
ALWAYS_INLINE void add_slot(BTreeNode *node, uint32_t least, Slot slot)
{
    assert(node->count < node->capacity);
    uint32_t at = node->count++;
    for (; at > least && precedes(slot.key, node->slots[at - 1].key); at--)
        node->slots[at] = node->slots[at - 1];
    node->slots[at] = slot;
}

/* The search starts at the place `guess`, or at the back if that is beyond it. */
static Slot *child_for_arrival(BTreeNode *branch, BTreeKey key, uint32_t guess)
{
    Slot *last = &branch->slots[branch->count - 1];
    Slot *slot = guess < branch->count ? &branch->slots[guess] : last;
    while (slot < last && !precedes(key, slot[1].key))
        slot++;
    while (slot > branch->slots && precedes(key, slot->key))
        slot--;
    return slot;
}

/* Moves the upper half of the full child in `slot` to a new one beside it. */
static bool split_child(BTreeMemory *memory, BTreeNode *branch, Slot *slot)
{
    enum { HALF = FULL_NODE / 2 };
    BTreeNode *lower = slot->item, *upper = node_new(memory, FULL_NODE, lower->slots + HALF, HALF);
    if (!upper)
        return false;
    Slot added = {upper->slots[0].key, upper, 0};
    for (uint32_t i = 0; i < HALF; i++)
        added.members += upper->slots[i].members;
    lower->count = HALF;
    slot->members -= added.members;
    add_slot(branch, 1, added);
    return true;
}

/* Gives a full root room for one more slot, by making it larger or by putting a branch above it. */
static bool grow_root(BTree *tree, BTreeMemory *memory)
{
    BTreeNode *old = tree->root;
    Slot above = {.item = old, .members = members_in_nodes(tree)};
    bool is_small = old->capacity == SMALL_NODE;
    BTreeNode *root = is_small ? node_new(memory, FULL_NODE, old->slots, old->count)
                               : node_new(memory, FULL_NODE, &above, 1);
    if (!root)
        return false;
    if (is_small)
        node_free(memory, old);
    tree->root = root;
    tree->height += !is_small;
    return true;
}

/* Asks for all of a full node's cache lines at once, where a search would wait for each in turn. */
ALWAYS_INLINE void prefetch_node(const BTreeNode *node)
{
    for (size_t offset = 0; offset < sizeof *node + FULL_NODE * sizeof(Slot); offset += CACHE_LINE)
        __builtin_prefetch((const char *)node + offset, 1);
}

/* Full nodes are split on the way down, so a parent always has room for the new half. */
static bool insert_newest(BTree *tree, BTreeMemory *memory)
{
    BTreeKey key = tree->newest_key;
    Slot member = {key, tree->newest, 1};
    if (!tree->root) {
        tree->root = node_new(memory, SMALL_NODE, &member, 1);
        return tree->root != NULL;
    }
    if (tree->root->count == tree->root->capacity && !grow_root(tree, memory))
        return false;
    BTreeNode *node = tree->root;
    uint32_t path = ~tree->newest_path;
    for (uint32_t level = tree->height; level > 0; level--, path /= FULL_NODE) {
        Slot *slot = child_for_arrival(node, key, path % FULL_NODE);
        if (((BTreeNode *)slot->item)->count == FULL_NODE) {
            if (!split_child(memory, node, slot))
                return false;
            slot = child_for_arrival(node, key, FULL_NODE);
        }
        slot->members++;
        node = slot->item;
    }
    add_slot(node, 0, member);
    return true;
}

/* As child_for_arrival, if no priorities tie. An arrival that is not for the back is often for a
 * place at random, so this counts the slots before it, where a search would be mispredicted. */
static uint32_t guess_child(const BTreeNode *branch, double priority)
{
    uint32_t last = branch->count - 1, place = 0;
    if (branch->slots[last].key.priority <= priority)
        return last;
    for (uint32_t i = 1; i < last; i++)
        place += branch->slots[i].key.priority <= priority;
    return place;
}

/* Gives the way to the leaf, as BTree.newest_path has it. */
static uint32_t prefetch_leaf(const BTree *tree, BTreeKey key)
{
    BTreeNode *node = tree->root;
    uint32_t path = 0;
    for (uint32_t level = tree->height, unit = 1; level > 0; level--, unit *= FULL_NODE) {
        uint32_t place = guess_child(node, key.priority);
        path += unit * place;
        node = node->slots[place].item;
        if (level <= 2)
            prefetch_node(node);
    }
    return ~path;
}

/* Moves the newest member into the nodes, and fetches the leaf that `next` will join. */
bool btree_store_newest(BTree *tree, BTreeMemory *memory, BTreeKey next)
{
    BTreeNode *root = tree->root;
    if (root && tree->height == 0 && root->count < root->capacity) /* as most trees are */
        add_slot(root, 0, (Slot){tree->newest_key, tree->newest, 1});
    else if (!insert_newest(tree, memory))
        return false;
    tree->newest_path = tree->height >= PREFETCH_FROM_HEIGHT ? prefetch_leaf(tree, next) : 0;
    return true;
}

/* The search starts at the front, where most departures are. */
static void remove_below(BTreeMemory *memory, BTreeNode *node, uint32_t level, BTreeKey key)
{
    Slot *slot = node->slots, *last = slot + node->count - 1;
    while (slot < last && !precedes(key, slot[1].key))
        slot++;
    assert(level > 0 || slot->key.arrival == key.arrival);
    if (level > 0)
        remove_below(memory, slot->item, level - 1, key);
    if (--slot->members > 0)
        return;
    if (slot < last)
        memmove(slot, slot + 1, (size_t)(last - slot) * sizeof(Slot));
    if (--node->count == 0)
        node_free(memory, node);
}

void btree_remove_from_nodes(BTree *tree, BTreeMemory *memory, BTreeKey key)
{
    remove_below(memory, tree->root, tree->height, key);
    if (members_in_nodes(tree) == 0) {
        tree->root = NULL;
        tree->height = 0;
    }
    for (; tree->height > 0 && tree->root->count == 1; tree->height--) {
        BTreeNode *old = tree->root;
        tree->root = old->slots[0].item;
        node_free(memory, old);
    }
}

static const Slot *slot_at(const BTree *tree, uint32_t position)
{
    const BTreeNode *node = tree->root;
    for (uint32_t level = tree->height; level > 0; level--) {
        const Slot *slot = node->slots;
        for (; position >= slot->members; slot++)
            position -= slot->members;
        node = slot->item;
    }
    return &node->slots[position];
}

/* Those that follow the newest member are one place further back than the nodes say. */
void *btree_search_at(const BTree *tree, uint32_t position)
{
    if (position < members_in_nodes(tree)) {
        const Slot *slot = slot_at(tree, position);
        if (!tree->has_newest || precedes(slot->key, tree->newest_key))
            return slot->item;
    }
    const Slot *before = position > 0 ? slot_at(tree, position - 1) : NULL;
    return before && precedes(tree->newest_key, before->key) ? before->item : tree->newest;
}

void *btree_search_first(const BTree *tree)
{
    const Slot *first = tree->root->slots;
    for (uint32_t level = tree->height; level > 0; level--)
        first = ((const BTreeNode *)first->item)->slots;
    return tree->has_newest && precedes(tree->newest_key, first->key) ? tree->newest : first->item;
}
