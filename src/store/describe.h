/* What an HDF5 file says of its experiment. The describe_ functions call HDF5; a failure sticks
 * in the file. */
#ifndef ORRERY_STORE_DESCRIBE_H
#define ORRERY_STORE_DESCRIBE_H

#include "job/experiment.h"
#include "store/table.h"

/* A hash as people see it. */
typedef struct Hex {
    char text[17];
} Hex;

Hex hex_of(uint64_t hash);

extern const char *const STORED_TYPE_NAMES[TYPE_ENTITY + 1];
/* The column of /runs for a param or a result. */
ColumnSpec column_of(const char *name, TypeKind type);

/* The root's attributes and /inputs. */
void describe_inputs(TableFile *file, const Experiment *experiment);
void describe_schema(TableFile *file, const Experiment *experiment);

/* False if the file cannot be read, or is not Orrery's. */
bool describe_read_identity(const char *path, Hex *identity);

#endif
