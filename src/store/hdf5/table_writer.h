/* Writes tables to an HDF5 file. A table is a group of equally long columns, filled one cell at a
 * time, row by row. A cell costs nanoseconds, because HDF5 is called only once for each chunk. A
 * failure is kept in the file's H5Writer. After one, table_create may return NULL, which every
 * function here accepts as a table. */
#ifndef ORRERY_STORE_HDF5_TABLE_WRITER_H
#define ORRERY_STORE_HDF5_TABLE_WRITER_H

#include "base/arena.h"
#include "store/hdf5/chunk_codec.h"
#include "store/hdf5/writer.h"

typedef struct TableWriter TableWriter;

/* A TableFile owns its tables. A zeroed one is closed. */
typedef struct TableFile {
    H5Writer writer;
    TableWriter *tables; /* the latest, which links to the others */
    Deflater *deflater;
    Buffer chunk;
    Arena arena;
} TableFile;

orr_status table_file_open(TableFile *file, const char *path, Error *error);
/* Writes the rows that are still buffered. Every table must be at the end of a row. The caller then
 * commits `writer.sealed`. */
orr_status table_file_close(TableFile *file, Error *error);
/* Also discards the file, if it was not committed. */
void table_file_free(TableFile *file);

/* Creates a table, or a plain group if there are no columns. The specs are copied, but their names
 * must outlive the file. */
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

/* These fill a table with chunks that are already compressed, instead of cells. Set its length
 * first; the chunks within that length may then come in any order. */
void table_set_rows(TableWriter *table, uint64_t rows);
void table_put_chunk(TableWriter *table, size_t column, uint64_t first_row, const void *chunk,
                     size_t size);

/* Each writes a whole dataset that is in no table. Its name is a path from the root. */
void table_file_put_column(TableFile *file, ColumnSpec spec, const void *items, size_t count);
void table_file_put_matrix(TableFile *file, const char *path, const int64_t *numbers, size_t rows,
                           size_t columns);
void table_file_put_text(TableFile *file, const char *path, const char *text);

#endif
