/* What an HDF5 file says of its experiment. All of it calls HDF5; a failure sticks in the file. */
#ifndef ORRERY_STORE_DESCRIBE_H
#define ORRERY_STORE_DESCRIBE_H

#include "job/experiment.h"
#include "store/table.h"

/* A hash as people see it. */
typedef struct Hex {
    char text[17];
} Hex;

Hex hex_of(uint64_t hash);

/* The root's attributes and /inputs. */
void describe_inputs(TableFile *file, const Experiment *experiment);
void describe_schema(TableFile *file, const Experiment *experiment);

/* False if the file cannot be read, or is not Orrery's. */
bool describe_read_identity(const char *path, Hex *identity);

#endif
