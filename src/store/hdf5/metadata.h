/* The metadata with which an HDF5 file describes its experiment: the root's attributes, /inputs and
 * /schema. The metadata_ functions call HDF5, and a failure to write is kept in the file's
 * H5Writer. */
#ifndef ORRERY_STORE_HDF5_METADATA_H
#define ORRERY_STORE_HDF5_METADATA_H

#include "job/experiment.h"
#include "store/hdf5/table_writer.h"

/* A hash as 16 hexadecimal digits. */
typedef struct HashText {
    char text[17];
} HashText;

HashText hash_to_hex(uint64_t hash);

extern const char *const STORED_TYPE_NAMES[TYPE_ENUM + 1]; /* NULL for one that is never stored */
#define STORED_FILE_TYPE "file"

/* The column of /runs for a result, or for a param. */
ColumnSpec column_of(const char *name, TypeKind type);
ColumnSpec param_column(const Param *param);

/* Writes the root's attributes and /inputs. */
void metadata_write_inputs(TableFile *file, const Experiment *experiment, int format_version);
void metadata_write_schema(TableFile *file, const Experiment *experiment, int format_version);

/* The root's attribute `partial` marks the output of a partial merge. */
void metadata_mark_partial(TableFile *file);
bool metadata_is_partial(const char *path);

/* Returns false if the file cannot be read, or is not Orrery's. */
bool metadata_read_identity(const char *path, HashText *identity);

#endif
