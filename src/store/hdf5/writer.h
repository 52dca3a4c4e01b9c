/* Writes an HDF5 file under a temporary name. The first failure is kept and makes later calls do
 * nothing, so callers may check once after many calls. A zeroed H5Writer is closed. */
#ifndef ORRERY_STORE_HDF5_WRITER_H
#define ORRERY_STORE_HDF5_WRITER_H

#include "base/sealed.h"
#include "store/hdf5/library.h"

typedef enum CellType { CELL_I64, CELL_U64, CELL_F64, CELL_U16, CELL_U8, CELL_TEXT } CellType;

/* Describes a dataset or an attribute. */
typedef struct ColumnSpec {
    const char *name;
    CellType type;
    size_t longest; /* of text, in bytes */
} ColumnSpec;

#define INT_COLUMN(name) ((ColumnSpec){name, CELL_I64, 0})
#define FLOAT_COLUMN(name) ((ColumnSpec){name, CELL_F64, 0})
#define BOOL_COLUMN(name) ((ColumnSpec){name, CELL_U8, 0})

size_t column_width(const ColumnSpec *spec);

typedef struct H5Writer {
    SealedFile sealed;
    hid_t file;
    orr_status status;
    int cause; /* errno, at the failure */
} H5Writer;

orr_status h5_writer_open(H5Writer *writer, const char *path, Error *error);
/* Closes the HDF5 file, whose objects must all be closed. The caller then commits `sealed`. */
orr_status h5_writer_close(H5Writer *writer, Error *error);
void h5_writer_discard(H5Writer *writer);

/* These record whether a call to HDF5, or an allocation, succeeded. Both return false if anything
 * has failed so far. */
bool h5_writer_note(H5Writer *writer, bool succeeded);
bool h5_writer_note_memory(H5Writer *writer, bool succeeded);
/* Returns the first failure so far. */
orr_status h5_writer_check(const H5Writer *writer, Error *error);

/* Creates a group that lists its members in the order of their creation. The caller closes it. */
hid_t h5_writer_group(H5Writer *writer, hid_t parent, const char *name);
/* Creates an empty column that grows by shuffled and deflated chunks. The caller closes it. */
hid_t h5_writer_chunked(H5Writer *writer, hid_t parent, const ColumnSpec *spec);
/* Writes a contiguous dataset, and returns the offset of its bytes in the file. */
uint64_t h5_writer_array(H5Writer *writer, hid_t parent, const ColumnSpec *spec, int rank,
                         const hsize_t *shape, const void *items);
/* Sets room aside for a dataset of bytes at the root, and returns its offset. The caller writes the
 * bytes there itself, once HDF5 has closed the file. */
uint64_t h5_writer_reserve(H5Writer *writer, const char *name, uint64_t size);
/* Writes an attribute of the object at `path`, which is relative to `parent`. */
void h5_writer_attribute(H5Writer *writer, hid_t parent, const char *path, const ColumnSpec *spec,
                         const void *value);

#endif
