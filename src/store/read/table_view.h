/* Opens the tables and attributes of an HDF5 file that may be hostile.
 *
 * The library is trusted only to find things in the file: it follows no link to another file, reads
 * no external storage, and runs no filter. Every fault is ORR_DAMAGED. */
#ifndef ORRERY_STORE_READ_TABLE_VIEW_H
#define ORRERY_STORE_READ_TABLE_VIEW_H

#include "base/arena.h"
#include "base/array.h"
#include "store/hdf5/writer.h"

/* Threads may share a FileView through cursors, which take HDF5's lock. Nothing else here takes it.
 */
typedef struct FileView {
    const char *path;
    uint64_t size;
    hid_t id, links;
    ARRAY(struct ColumnView *) columns; /* all that have been opened */
    bool found_external_link;           /* a link to another file has been refused */
    Arena arena;
} FileView;

typedef struct ColumnView {
    const char *name, *path;
    CellType type;
    hid_t dataset;
    size_t width;
    uint64_t rows;
    uint64_t window_rows; /* read at a time: a chunk's, if it has chunks */
    bool chunked;
    uint32_t shuffle, deflate, checksum; /* each filter's bit in a chunk's mask, or 0 */
} ColumnView;

/* A TableView lasts as long as its file. */
typedef struct TableView {
    FileView *file;
    const ColumnView *columns;
    uint32_t column_count;
    uint64_t rows;
} TableView;

/* Sets the error to "'PATH' is damaged: " and the formatted text, and gives ORR_DAMAGED. */
#define file_view_damaged(file, error, ...)                                                        \
    (error_format(error, __VA_ARGS__),                                                             \
     error_set(error, ORR_DAMAGED, "'%s' is damaged: %s", (file)->path, (error)->text))

/* A missing file is ORR_BAD_INPUT. The struct must not move; close it after a failure too. */
orr_status file_view_open(FileView *file, const char *path, Error *error);
void file_view_close(FileView *file);

/* Reads an integer attribute of any object. `as` must be a type of 8 bytes. */
bool attribute_read_number(hid_t owner, const char *name, hid_t as, void *number);

/* These read attributes of the root. */
bool file_view_has(const FileView *file, const char *name);
orr_status file_view_number(FileView *file, const char *name, int64_t *number, Error *error);
orr_status file_view_float(FileView *file, const char *name, double *number, Error *error);
orr_status file_view_text(FileView *file, const char *name, const char **text, Error *error);

/* Opens the named datasets of `group` ("" for the root), which must be equally long. */
orr_status table_view_open(FileView *file, const char *group, const ColumnSpec *names,
                           uint32_t count, TableView *table, Error *error);

/* Opens one dataset, of whatever type it has, by its path from the root. */
orr_status table_view_open_any(FileView *file, const char *path, TableView *table, Error *error);

/* The bytes that a table takes in the file. */
uint64_t table_view_size(const TableView *table);

#endif
