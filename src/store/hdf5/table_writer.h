/* Tables in an HDF5 file: groups of equally long columns, filled a cell at a time, row by row. A
 * cell costs nanoseconds, for HDF5 is called only once a chunk. A failure sticks in the file's
 * writer; a table is then perhaps NULL, which every function here accepts. */
#ifndef ORRERY_STORE_HDF5_TABLE_WRITER_H
#define ORRERY_STORE_HDF5_TABLE_WRITER_H

#include "base/arena.h"
#include "store/hdf5/chunk_codec.h"
#include "store/hdf5/writer.h"

typedef struct TableWriter TableWriter;

/* Zeroed, it is closed. It owns its tables. */
typedef struct TableFile {
    H5Writer writer;
    TableWriter *tables; /* the latest, which links to the others */
    Deflater *deflater;
    Buffer chunk;
    Arena arena;
} TableFile;

orr_status table_file_open(TableFile *file, const char *path, Error *error);
/* Writes what is left. `writer.sealed` is then the caller's to commit. */
orr_status table_file_close(TableFile *file, Error *error);
/* Also discards it, if it was not committed. */
void table_file_free(TableFile *file);

/* The specs are copied, but not their names. With no columns, it is a plain group. */
TableWriter *table_create(TableFile *file, const char *path, const ColumnSpec *specs, size_t count);

#define TABLE_CREATE(file, path, ...)                                                              \
    table_create(file, path, (ColumnSpec[]){__VA_ARGS__}, LENGTH_OF(((ColumnSpec[]){__VA_ARGS__})))

/* Each fills the next cell. An int serves any integer type; text is cut at the column's width. */
void table_put_int(TableWriter *table, int64_t number);
void table_put_ints(TableWriter *table, const int64_t *numbers, size_t count);
void table_put_float(TableWriter *table, double number);
void table_put_text(TableWriter *table, const char *text);

#define TABLE_PUT_INTS(table, ...)                                                                 \
    table_put_ints(table, (const int64_t[]){__VA_ARGS__}, LENGTH_OF(((int64_t[]){__VA_ARGS__})))

/* For a table that is given whole chunks instead, in any order, within its rows. */
void table_set_rows(TableWriter *table, uint64_t rows);
void table_put_chunk(TableWriter *table, size_t column, uint64_t first_row, const void *chunk,
                     size_t size);

/* A dataset by itself, whose name is a path from the root. */
void table_file_put_column(TableFile *file, ColumnSpec spec, const void *items, size_t count);
void table_file_put_matrix(TableFile *file, const char *path, const int64_t *numbers, size_t rows,
                           size_t columns);
void table_file_put_text(TableFile *file, const char *path, const char *text);

#endif
