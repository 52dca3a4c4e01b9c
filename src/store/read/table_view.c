#include "store/read/table_view.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/plural.h"
#include "store/hdf5/chunk_codec.h"

enum {
    WINDOW_BYTES = 1 << 20,     /* of a dataset with no chunks */
    WINDOW_MAX_BYTES = 1 << 28, /* of one chunk, or one value */
    ATTRIBUTE_BYTES = 256
};

static const char *const TYPE_NAMES[] = {
    [CELL_I64] = "i64", [CELL_U64] = "u64", [CELL_F64] = "f64",
    [CELL_U16] = "u16", [CELL_U8] = "u8",   [CELL_TEXT] = "text of fixed length",
};

/* NOLINTBEGIN(readability-non-const-parameter): the library fixes the signature. */
static herr_t refuse_link(const char *parent_file, const char *parent_group, const char *child_file,
                          const char *child_object, unsigned *flags, hid_t options, void *file)
{
    (void)parent_file, (void)parent_group, (void)child_file, (void)child_object;
    (void)flags, (void)options;
    ((FileView *)file)->found_external_link = true;
    return -1;
}
/* NOLINTEND(readability-non-const-parameter) */

static orr_status explain_open_failure(const FileView *file, Error *error)
{
    if (H5Fis_hdf5(file->path) <= 0)
        return error_set(error, ORR_DAMAGED, "'%s' is not an Orrery log: it is not an HDF5 file",
                         file->path);
    return file_view_damaged(
        file, error, "it is truncated, at %" PRIu64 " bytes, or its header is corrupt", file->size);
}

orr_status file_view_open(FileView *file, const char *path, Error *error)
{
    *file = (FileView){0};
    file->path = arena_text(&file->arena, path, strlen(path));
    if (!file->path)
        return error_no_memory(error);
    struct stat info = {0};
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return error_set(error, ORR_DAMAGED, "'%s' is not an Orrery log: it is no plain file",
                         path);
    file->size = (uint64_t)info.st_size;
    orr_status status = h5_open(path, &file->id, error);
    if (status != ORR_OK)
        return status == ORR_DAMAGED ? explain_open_failure(file, error) : status;
    file->links = H5Pcreate(H5P_DATASET_ACCESS);
    if (H5Pset_elink_cb(file->links, refuse_link, file) < 0 || H5PLset_loading_state(0) < 0)
        return error_no_memory(error);
    return ORR_OK;
}

void file_view_close(FileView *file)
{
    for (size_t i = 0; i < file->columns.count; i++)
        h5_close(&file->columns.items[i]->dataset);
    array_free(&file->columns);
    h5_close(&file->links);
    h5_close(&file->id);
    arena_free(&file->arena);
}

bool file_view_has(const FileView *file, const char *name)
{
    return H5Aexists(file->id, name) > 0;
}

/* Returns an invalid id unless the attribute exists and has one value. */
static hid_t open_attribute(hid_t owner, const char *name)
{
    hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) != 1)
        h5_close(&attribute);
    h5_close(&space);
    return attribute;
}

bool attribute_read_number(hid_t owner, const char *name, hid_t as, void *number)
{
    hid_t attribute = open_attribute(owner, name);
    hid_t type = H5Aget_type(attribute);
    bool read = H5Tget_class(type) == H5T_INTEGER && H5Tget_size(type) <= sizeof(int64_t) &&
                H5Aread(attribute, as, number) >= 0;
    h5_close(&type);
    h5_close(&attribute);
    return read;
}

orr_status file_view_number(FileView *file, const char *name, int64_t *number, Error *error)
{
    if (!attribute_read_number(file->id, name, H5T_NATIVE_INT64, number))
        return file_view_damaged(file, error, "its attribute %s is not a number", name);
    return ORR_OK;
}

/* Orrery's text has a fixed length, but h5py gives an attribute that it sets a variable one. */
static bool read_string(hid_t attribute, hid_t type, char text[static ATTRIBUTE_BYTES])
{
    if (H5Tget_class(type) != H5T_STRING)
        return false;
    if (H5Tis_variable_str(type) <= 0)
        return H5Tget_size(type) < ATTRIBUTE_BYTES && H5Aread(attribute, type, text) >= 0;
    char *held = NULL;
    if (H5Aread(attribute, type, (void *)&held) < 0 || !held)
        return false;
    memcpy(text, held, strnlen(held, ATTRIBUTE_BYTES - 1));
    H5free_memory(held);
    return true;
}

orr_status file_view_float(FileView *file, const char *name, double *number, Error *error)
{
    hid_t attribute = open_attribute(file->id, name);
    hid_t type = H5Aget_type(attribute);
    bool read =
        H5Tequal(type, H5T_IEEE_F64LE) > 0 && H5Aread(attribute, H5T_NATIVE_DOUBLE, number) >= 0;
    h5_close(&type);
    h5_close(&attribute);
    return read ? ORR_OK : file_view_damaged(file, error, "its attribute %s is not a float", name);
}

orr_status file_view_text(FileView *file, const char *name, const char **text, Error *error)
{
    char held[ATTRIBUTE_BYTES] = "";
    hid_t attribute = open_attribute(file->id, name);
    hid_t type = H5Aget_type(attribute);
    bool read = read_string(attribute, type, held);
    h5_close(&type);
    h5_close(&attribute);
    if (!read)
        return file_view_damaged(file, error, "its attribute %s is not a short text", name);
    *text = arena_text(&file->arena, held, strlen(held));
    return *text ? ORR_OK : error_no_memory(error);
}

static bool type_matches(hid_t type, CellType expected)
{
    if (expected == CELL_TEXT)
        return H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0;
    const hid_t numbers[] = {[CELL_I64] = H5T_STD_I64LE,
                             [CELL_U64] = H5T_STD_U64LE,
                             [CELL_F64] = H5T_IEEE_F64LE,
                             [CELL_U16] = H5T_STD_U16LE,
                             [CELL_U8] = H5T_STD_U8LE};
    return H5Tequal(type, numbers[expected]) > 0;
}

static orr_status read_shape(const FileView *file, ColumnView *column, Error *error)
{
    hid_t type = H5Dget_type(column->dataset);
    hid_t space = H5Dget_space(column->dataset);
    hsize_t length = 0;
    column->width = H5Tget_size(type);
    bool fits = type_matches(type, column->type) && H5Sget_simple_extent_ndims(space) == 1 &&
                H5Sget_simple_extent_dims(space, &length, NULL) == 1;
    h5_close(&space);
    h5_close(&type);
    if (!fits || column->width == 0 || column->width > WINDOW_MAX_BYTES)
        return file_view_damaged(file, error, "%s is not a column of %s", column->path,
                                 TYPE_NAMES[column->type]);
    if (length > INT64_MAX / column->width)
        return file_view_damaged(file, error, "%s claims %llu rows", column->path,
                                 (unsigned long long)length);
    column->rows = length;
    return ORR_OK;
}

/* Accepts any of shuffle, deflate and a checksum, in that order, which is the order in which h5py
 * and h5repack apply them. */
static bool read_filters(ColumnView *column, hid_t creation)
{
    const H5Z_filter_t known[] = {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE, H5Z_FILTER_FLETCHER32};
    uint32_t *const bits[] = {&column->shuffle, &column->deflate, &column->checksum};
    int count = H5Pget_nfilters(creation);
    int found = 0;
    for (size_t i = 0; i < LENGTH_OF(known) && found < count; i++)
        if (H5Pget_filter2(creation, (unsigned)found, NULL, NULL, NULL, 0, NULL, NULL) == known[i])
            *bits[i] = 1U << found++;
    return found == count;
}

static orr_status plan_chunks(const FileView *file, ColumnView *column, hid_t creation,
                              Error *error)
{
    hsize_t rows = 0;
    if (H5Pget_chunk(creation, 1, &rows) != 1 || rows == 0 ||
        rows > WINDOW_MAX_BYTES / column->width)
        return file_view_damaged(file, error, "%s has chunks of an impossible size", column->path);
    if (!read_filters(column, creation))
        return error_set(error, ORR_DAMAGED,
                         "in '%s', %s has a filter that Orrery does not read; rewrite the file "
                         "with `h5repack -m 1 -f SHUF -f GZIP=1`",
                         file->path, column->path);
    column->chunked = true;
    column->window_rows = rows;
    return ORR_OK;
}

static orr_status plan_contiguous(const FileView *file, ColumnView *column, Error *error)
{
    uint64_t rows = column->rows;
    uint64_t size = H5Dget_storage_size(column->dataset);
    if (size != rows * column->width || size > file->size)
        return file_view_damaged(file, error, "%s does not hold its %" PRIu64 " row%s",
                                 column->path, rows, plural(rows));
    uint64_t most =
        column->width * CHUNK_ROWS <= WINDOW_BYTES ? CHUNK_ROWS : WINDOW_BYTES / column->width + 1;
    column->window_rows = rows < most ? rows : most;
    return ORR_OK;
}

static orr_status inspect_column(const FileView *file, ColumnView *column, hid_t creation,
                                 Error *error)
{
    /* This check comes first, because even asking a virtual dataset for its shape opens its
     * sources. */
    H5D_layout_t layout = H5Pget_layout(creation);
    if (layout == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
        return file_view_damaged(file, error, "%s is stored in another file", column->path);
    TRY(read_shape(file, column, error));
    return layout == H5D_CHUNKED ? plan_chunks(file, column, creation, error)
                                 : plan_contiguous(file, column, error);
}

static orr_status open_column(FileView *file, const char *group, ColumnSpec name,
                              ColumnView *column, Error *error)
{
    column->type = name.type;
    column->path = arena_format(&file->arena, "%s/%s", group, name.name);
    if (!column->path || !array_reserve(&file->columns, file->columns.count + 1))
        return error_no_memory(error);
    column->name = column->path + strlen(group) + 1;
    column->dataset = H5Dopen2(file->id, column->path, file->links);
    if (column->dataset < 0)
        return file_view_damaged(file, error, "%s is %s", column->path,
                                 file->found_external_link ? "a link to another file"
                                                           : "missing or unreadable");
    file->columns.items[file->columns.count++] = column;
    hid_t creation = H5Dget_create_plist(column->dataset);
    if (creation < 0)
        return file_view_damaged(file, error, "%s is unreadable", column->path);
    orr_status status = inspect_column(file, column, creation, error);
    h5_close(&creation);
    return status;
}

orr_status table_view_open(FileView *file, const char *group, const ColumnSpec *names,
                           uint32_t count, TableView *table, Error *error)
{
    ColumnView *columns = ARENA_NEW(&file->arena, ColumnView, count);
    if (!columns)
        return error_no_memory(error);
    *table = (TableView){.file = file, .columns = columns, .column_count = count};
    for (uint32_t i = 0; i < count; i++) {
        TRY(open_column(file, group, names[i], &columns[i], error));
        uint64_t rows = columns[i].rows;
        if (i > 0 && rows != table->rows)
            return file_view_damaged(file, error, "%s has %" PRIu64 " row%s, but %s has %" PRIu64,
                                     columns[i].path, rows, plural(rows), columns[0].path,
                                     table->rows);
        table->rows = rows;
    }
    return ORR_OK;
}

/* The types are tried in order. A dataset of none of them is refused for not being text. */
orr_status table_view_open_any(FileView *file, const char *path, TableView *table, Error *error)
{
    _Static_assert(CELL_I64 == 0 && CELL_TEXT + 1 == LENGTH_OF(TYPE_NAMES),
                   "every type is tried, and text last");
    hid_t dataset = H5Dopen2(file->id, path, file->links);
    hid_t type = H5Dget_type(dataset);
    ColumnSpec spec = {path, CELL_I64, 0};
    while (spec.type < CELL_TEXT && !type_matches(type, spec.type))
        spec.type++;
    h5_close(&type);
    h5_close(&dataset);
    return table_view_open(file, "", &spec, 1, table, error);
}

uint64_t table_view_size(const TableView *table)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < table->column_count; i++)
        size += H5Dget_storage_size(table->columns[i].dataset);
    return size;
}
