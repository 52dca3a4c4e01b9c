/* A scenario's networks: what a world must know of them, and how their first links come to be. */
#ifndef ORRERY_MODEL_NETWORK_H
#define ORRERY_MODEL_NETWORK_H

#include "model/model.h"

enum { MAX_NETWORKS = SCHEMA_MAX_NAMES / 2 };

/* Both ends of each link of a fixed network are numbered in 32 bits. */
enum { MAX_INITIAL_LINKS = INT32_MAX };

/* clang-format off */
#define NETWORK_MEMBERS(X) \
    X(uint32_t, source) X(uint32_t, target)           /* machines; the same if it is undirected */ \
    X(uint32_t, first_field) X(uint32_t, field_count) /* among the schema's link fields */ \
    X(bool, directed) \
    X(bool, edited)         /* some action links or unlinks in it */ \
    X(bool, reads_incoming) /* some code follows its directed links backwards */
/* clang-format on */

typedef struct Network {
    const char *name;
    NETWORK_MEMBERS(AS_MEMBER)
} Network;

typedef struct LinkField {
    const char *name;
    Type type; /* an int, a float, a bool or an enum */
    uint32_t network;
} LinkField;

/* A column of an edge file, by the file's row. */
typedef struct EdgeColumn {
    uint32_t field;
    const Value *values;
    const bool *present; /* false for an empty cell */
} EdgeColumn;

/* The links of turn 0. */
typedef struct InitialLinks {
    /* Of the kind TOPOLOGY_NONE if there are none. A file's edges are in order of source and then
     * of target, with no loops or repeats. An undirected one has its lower id as its source. */
    Topology generator;
    Edge highest;         /* the highest id among the file's sources, and among its targets */
    const uint32_t *rows; /* by edge: its row in the columns */
    const EdgeColumn *columns;
    uint32_t column_count;
} InitialLinks;

/* A network that changes is logged, hashed and saved. Any other is built again when needed. */
static inline bool network_changes(const Schema *schema, uint32_t network)
{
    const Network *about = &schema->networks[network];
    return about->edited || schema->machines[about->source].droppable ||
           schema->machines[about->target].droppable;
}

static inline uint32_t network_partition(const Schema *schema, uint32_t network)
{
    return schema->machines[schema->networks[network].source].partition;
}

/* A side is a network as seen from one end of its links. A directed network has two, and an
 * undirected one only the outgoing side, which lists each link under both its ends. */
static inline uint32_t side_outgoing(uint32_t network)
{
    return 2 * network;
}

static inline uint32_t side_incoming(const Schema *schema, uint32_t network)
{
    return 2 * network + schema->networks[network].directed;
}

static inline uint32_t side_network(uint32_t side)
{
    return side / 2;
}

/* The machine whose entities have the side's links. */
static inline uint32_t side_owner(const Schema *schema, uint32_t side)
{
    const Network *network = &schema->networks[side_network(side)];
    return side % 2 ? network->target : network->source;
}

/* The machine at their far ends. */
static inline uint32_t side_other(const Schema *schema, uint32_t side)
{
    return side_owner(schema, side ^ 1);
}

#endif
