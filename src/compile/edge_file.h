/* Edge lists, for a machine's topology or for a network. */
#ifndef ORRERY_COMPILE_EDGE_FILE_H
#define ORRERY_COMPILE_EDGE_FILE_H

#include "compile/checker.h"

/* A column to read besides the ends. The caller gives its name and its type. */
typedef struct EdgeField {
    const char *name;
    Type type;
    Value *values; /* by edge, in the model; NULL if the file has no such column */
    bool *present; /* false for an empty cell */
} EdgeField;

/* The caller fills in all but `edges` and `count`. */
typedef struct EdgeList {
    const YamlNode *file;    /* a path, or a map of it and its options */
    uint32_t source, target; /* machines */
    bool directed;           /* a `Type` column that says otherwise gives a warning */
    EdgeField *fields;
    size_t field_count;
    Edge *edges; /* of ids, in the model and in the file's order, with any loops and repeats */
    size_t count;
} EdgeList;

/* Reads a list, once the keys of both machines are known. An id is checked here only if its
 * machine's size is known here, and not from a `count`. */
orr_status read_edge_list(Checker *c, EdgeList *list);

/* A machine with no other size has an entity for each node of its edge files. Gather the nodes of
 * each list, which needs no types for its fields, and then settle those of each machine. */
orr_status gather_nodes(Checker *c, const EdgeList *list);
orr_status settle_nodes(Checker *c, uint32_t machine);

#endif
