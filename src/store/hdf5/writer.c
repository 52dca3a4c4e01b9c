#include "store/hdf5/writer.h"

#include <errno.h>

#include "store/hdf5/chunk_codec.h"

size_t column_width(const ColumnSpec *spec)
{
    switch (spec->type) {
    case CELL_TEXT: return spec->longest > 0 ? spec->longest : 1;
    case CELL_U8: return 1;
    case CELL_U16: return 2;
    default: return 8;
    }
}

bool h5_writer_note(H5Writer *writer, bool succeeded)
{
    if (!succeeded && writer->status == ORR_OK) {
        writer->status = ORR_SYSTEM;
        writer->cause = errno;
    }
    return writer->status == ORR_OK;
}

bool h5_writer_note_memory(H5Writer *writer, bool succeeded)
{
    if (!succeeded && writer->status == ORR_OK)
        writer->status = ORR_NO_MEMORY;
    return writer->status == ORR_OK;
}

orr_status h5_writer_check(const H5Writer *writer, Error *error)
{
    if (writer->status == ORR_OK)
        return ORR_OK;
    if (writer->status == ORR_NO_MEMORY)
        return error_no_memory(error);
    errno = writer->cause;
    return error_system(error, "cannot write '%s'", writer->sealed.path.text);
}

/* Objects get no timestamps, so that the same work gives the same bytes. */
static hid_t creation_options(H5Writer *writer, hid_t class)
{
    hid_t options = H5Pcreate(class);
    h5_writer_note(writer, H5Pset_obj_track_times(options, false) >= 0);
    return options;
}

orr_status h5_writer_open(H5Writer *writer, const char *path, Error *error)
{
    writer->file = H5I_INVALID_HID;
    writer->status = ORR_OK;
    TRY(sealed_open(&writer->sealed, path, error));
    h5_start();
    hid_t creation = creation_options(writer, H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    /* The file format of HDF5 1.10 has checksums on all its metadata. */
    if (h5_writer_note(writer,
                       H5Pset_file_locking(access, false, true) >= 0 &&
                           H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110) >= 0))
        writer->file = H5Fcreate(writer->sealed.temporary.text, H5F_ACC_TRUNC, creation, access);
    h5_writer_note(writer, writer->file >= 0);
    h5_close(&creation);
    h5_close(&access);
    if (writer->status != ORR_OK)
        h5_writer_discard(writer);
    return h5_writer_check(writer, error);
}

orr_status h5_writer_close(H5Writer *writer, Error *error)
{
    h5_writer_note(writer, h5_close(&writer->file));
    return h5_writer_check(writer, error);
}

void h5_writer_discard(H5Writer *writer)
{
    h5_close(&writer->file);
    if (writer->status == ORR_SYSTEM)
        H5Eclear2(H5E_DEFAULT); /* a thread that ends would leak the library's messages */
    sealed_discard(&writer->sealed);
}

hid_t h5_writer_group(H5Writer *writer, hid_t parent, const char *name)
{
    hid_t options = creation_options(writer, H5P_GROUP_CREATE), group = H5I_INVALID_HID;
    unsigned order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
    if (h5_writer_note(writer, H5Pset_link_creation_order(options, order) >= 0))
        group = H5Gcreate2(parent, name, H5P_DEFAULT, options, H5P_DEFAULT);
    h5_writer_note(writer, group >= 0);
    h5_close(&options);
    return group;
}

static hid_t type_of(H5Writer *writer, const ColumnSpec *spec)
{
    const hid_t types[] = {
        [CELL_I64] = H5T_STD_I64LE, [CELL_U64] = H5T_STD_U64LE, [CELL_F64] = H5T_IEEE_F64LE,
        [CELL_U16] = H5T_STD_U16LE, [CELL_U8] = H5T_STD_U8LE,   [CELL_TEXT] = H5T_C_S1};
    hid_t type = H5Tcopy(types[spec->type]);
    if (spec->type == CELL_TEXT)
        h5_writer_note(writer, H5Tset_size(type, column_width(spec)) >= 0 &&
                                   H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0 &&
                                   H5Tset_cset(type, H5T_CSET_UTF8) >= 0);
    return type;
}

/* Closes `space` and `options`. */
static hid_t create_dataset(H5Writer *writer, hid_t parent, const char *name, hid_t type,
                            hid_t space, hid_t options)
{
    hid_t dataset = H5I_INVALID_HID;
    if (writer->status == ORR_OK)
        dataset = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, options, H5P_DEFAULT);
    h5_writer_note(writer, dataset >= 0);
    h5_close(&space);
    h5_close(&options);
    return dataset;
}

hid_t h5_writer_chunked(H5Writer *writer, hid_t parent, const ColumnSpec *spec)
{
    hid_t type = type_of(writer, spec), options = creation_options(writer, H5P_DATASET_CREATE);
    h5_writer_note(writer, H5Pset_chunk(options, 1, &(hsize_t){CHUNK_ROWS}) >= 0 &&
                               H5Pset_shuffle(options) >= 0 && H5Pset_deflate(options, 1) >= 0);
    hid_t space = H5Screate_simple(1, &(hsize_t){0}, &(hsize_t){H5S_UNLIMITED});
    hid_t dataset = create_dataset(writer, parent, spec->name, type, space, options);
    h5_close(&type);
    return dataset;
}

uint64_t h5_writer_array(H5Writer *writer, hid_t parent, const ColumnSpec *spec, int rank,
                         const hsize_t *shape, const void *items)
{
    hid_t type = type_of(writer, spec);
    hid_t dataset =
        create_dataset(writer, parent, spec->name, type, H5Screate_simple(rank, shape, NULL),
                       creation_options(writer, H5P_DATASET_CREATE));
    uint64_t offset = 0;
    if (dataset >= 0 && shape[0] > 0 &&
        h5_writer_note(writer, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items) >= 0))
        offset = H5Dget_offset(dataset);
    h5_writer_note(writer, h5_close(&dataset));
    h5_close(&type);
    return offset;
}

uint64_t h5_writer_reserve(H5Writer *writer, const char *name, uint64_t size)
{
    hid_t options = creation_options(writer, H5P_DATASET_CREATE);
    h5_writer_note(writer, H5Pset_alloc_time(options, H5D_ALLOC_TIME_EARLY) >= 0 &&
                               H5Pset_fill_time(options, H5D_FILL_TIME_NEVER) >= 0);
    hid_t dataset = create_dataset(writer, writer->file, name, H5T_STD_U8LE,
                                   H5Screate_simple(1, &(hsize_t){size}, NULL), options);
    uint64_t offset = dataset >= 0 ? H5Dget_offset(dataset) : 0;
    h5_writer_note(writer, h5_close(&dataset));
    return offset;
}

void h5_writer_attribute(H5Writer *writer, hid_t parent, const char *path, const ColumnSpec *spec,
                         const void *value)
{
    hid_t type = type_of(writer, spec), space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate_by_name(parent, path, spec->name, type, space, H5P_DEFAULT,
                                        H5P_DEFAULT, H5P_DEFAULT);
    h5_writer_note(writer, attribute >= 0 && H5Awrite(attribute, type, value) >= 0);
    h5_writer_note(writer, h5_close(&attribute));
    h5_close(&space);
    h5_close(&type);
}
