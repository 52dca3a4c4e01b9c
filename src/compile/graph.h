/* The cycles of a directed graph. */
#ifndef ORRERY_COMPILE_GRAPH_H
#define ORRERY_COMPILE_GRAPH_H

#include "base/arena.h"
#include "base/error.h"

typedef struct Arc {
    uint32_t from, to;
    Position at;
} Arc;

/* A strongly connected component that has at least one arc, so that all its nodes lead to one
 * another. */
typedef struct Cycle {
    uint32_t *nodes; /* ascending */
    uint32_t node_count;
    Position at; /* of its first arc */
} Cycle;

typedef struct Cycles {
    Cycle *items; /* in the order of their first arcs */
    uint32_t count;
} Cycles;

/* Finds the cycles in time linear in the nodes and arcs, with no recursion. All its memory comes
 * from `arena`. */
orr_status graph_find_cycles(uint32_t node_count, const Arc *arcs, size_t arc_count, Arena *arena,
                             Cycles *cycles, Error *error);

#endif
