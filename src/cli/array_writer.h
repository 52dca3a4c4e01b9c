/* What `replay --arrays` writes: a whole run, in a form that is quick to read.
 *
 * At each turn there is a table for each machine, and for each network that changes. Fixed networks
 * and topologies come once, at the first turn. A table is a line of JSON, and then its columns end
 * to end, each value in 8 bytes. docs/reference/reproduction.md has the keys and the columns. */
#ifndef ORRERY_CLI_ARRAY_WRITER_H
#define ORRERY_CLI_ARRAY_WRITER_H

#include "replay/state.h"

typedef struct ArrayWriter {
    const Schema *schema;
    const Model *model;    /* NULL if the inputs could not be loaded */
    const Value *settings; /* of the run, if there is a model */
    int64_t first_turn;
} ArrayWriter;

/* Its context is an ArrayWriter. */
SnapshotVisitor array_writer_visit;

#endif
