/* Tarjan's algorithm, with its two stacks threaded through the nodes. */
#include "compile/graph.h"

#include <stdbool.h>

typedef struct Successor {
    struct Node *to;
    struct Successor *next;
} Successor;

typedef struct Node {
    Successor *unfollowed;
    uint32_t order, low; /* `order` is 0 until the search arrives */
    struct Node *caller; /* the node from which the search reached this one */
    struct Node *below;  /* on the stack of nodes that are in no component yet */
    struct Node *root;   /* of its component, once that is known */
    uint32_t size;       /* of the component, at its root */
    Cycle *cycle;        /* likewise */
} Node;

typedef struct Tarjan {
    Node *top;
    uint32_t visited;
} Tarjan;

static void arrive(Tarjan *search, Node *node, Node *caller)
{
    node->order = node->low = ++search->visited;
    node->caller = caller;
    node->below = search->top;
    search->top = node;
}

static void leave(Tarjan *search, Node *node)
{
    if (node->caller && node->low < node->caller->low)
        node->caller->low = node->low;
    if (node->low != node->order)
        return;
    for (; search->top != node->below; search->top = search->top->below) {
        search->top->root = node;
        node->size++;
    }
}

static void search_from(Tarjan *search, Node *node)
{
    arrive(search, node, NULL);
    while (node) {
        if (!node->unfollowed) {
            leave(search, node);
            node = node->caller;
            continue;
        }
        Node *next = node->unfollowed->to;
        node->unfollowed = node->unfollowed->next;
        if (next->order == 0) {
            arrive(search, next, node);
            node = next;
        } else if (!next->root && next->order < node->low) {
            node->low = next->order;
        }
    }
}

/* Starts a cycle for the component that holds both ends of `arc`, if it has none. */
static bool note_cycle(Node *nodes, const Arc *arc, Arena *arena, Cycles *cycles)
{
    Node *root = nodes[arc->from].root;
    if (root != nodes[arc->to].root || root->cycle)
        return true;
    root->cycle = &cycles->items[cycles->count++];
    *root->cycle = (Cycle){ARENA_NEW(arena, uint32_t, root->size), 0, arc->at};
    return root->cycle->nodes != NULL;
}

orr_status graph_find_cycles(uint32_t node_count, const Arc *arcs, size_t arc_count, Arena *arena,
                             Cycles *cycles, Error *error)
{
    Node *nodes = ARENA_NEW(arena, Node, node_count);
    Successor *successors = ARENA_NEW(arena, Successor, arc_count);
    *cycles = (Cycles){ARENA_NEW(arena, Cycle, node_count), 0};
    if (!nodes || !successors || !cycles->items)
        return error_no_memory(error);
    for (size_t i = 0; i < arc_count; i++) {
        successors[i] = (Successor){&nodes[arcs[i].to], nodes[arcs[i].from].unfollowed};
        nodes[arcs[i].from].unfollowed = &successors[i];
    }
    Tarjan search = {0};
    for (uint32_t i = 0; i < node_count; i++)
        if (nodes[i].order == 0)
            search_from(&search, &nodes[i]);
    for (size_t i = 0; i < arc_count; i++)
        if (!note_cycle(nodes, &arcs[i], arena, cycles))
            return error_no_memory(error);
    for (uint32_t i = 0; i < node_count; i++) {
        Cycle *cycle = nodes[i].root->cycle;
        if (cycle)
            cycle->nodes[cycle->node_count++] = i;
    }
    return ORR_OK;
}
