#include "store/read/checksums.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "store/hdf5/chunk_codec.h"
#include "store/merge/wheel_stats.h"

typedef struct ChecksumWalk {
    FileView *file;
    bool whole;
    orr_status status;
    Error *error;
} ChecksumWalk;

static orr_status sum_column(FileView *file, const char *path, uint64_t *sum, Error *error)
{
    TableView table;
    TRY(table_view_open_any(file, path, &table, error));
    size_t width = table.columns[0].width;
    char *block = calloc((table.rows < CHUNK_ROWS ? table.rows : CHUNK_ROWS) + 1, width);
    if (!block)
        return error_no_memory(error);
    Cursor cursor = {.table = &table};
    uint64_t row = 0;
    do {
        uint64_t count = table.rows - row < CHUNK_ROWS ? table.rows - row : CHUNK_ROWS;
        cursor_copy(&cursor, 0, row, count, block);
        *sum = hash_bytes(*sum, block, count * width);
        row += count;
    } while (row < table.rows && cursor.status == ORR_OK);
    cursor_free(&cursor);
    free(block);
    return cursor_status(&cursor, error);
}

/* The wheel's histogram is the only dataset that is not a column. If another program has stored it
 * in chunks, it is not verified, because only HDF5's filters could read those. */
static void sum_wheel(hid_t dataset, uint64_t expected, uint64_t *sum)
{
    int64_t counts[WHEEL_STATS_SLOTS];
    hid_t space = H5Screate_simple(1, &(hsize_t){WHEEL_STATS_SLOTS}, NULL);
    hid_t creation = H5Dget_create_plist(dataset);
    if (H5Pget_layout(creation) != H5D_CONTIGUOUS || H5Pget_external_count(creation) != 0)
        *sum = expected;
    else if (H5Dread(dataset, H5T_STD_I64LE, space, H5S_ALL, H5P_DEFAULT, counts) >= 0)
        *sum = hash_bytes(0, counts, sizeof counts);
    h5_close(&creation);
    h5_close(&space);
}

static orr_status check_object(FileView *file, const char *path, hid_t object, Error *error)
{
    uint64_t expected = 0, sum = 0;
    if (object < 0)
        return file_view_damaged(file, error, "/%s is unreadable", path);
    if (H5Iget_type(object) != H5I_DATASET ||
        !attribute_read_number(object, CHECKSUM_NAME, H5T_NATIVE_UINT64, &expected))
        return ORR_OK;
    if (strcmp(path, WHEEL_SLOTS_PATH) == 0)
        sum_wheel(object, expected, &sum);
    else
        TRY(sum_column(file, path, &sum, error));
    if (sum != expected)
        return file_view_damaged(file, error, "/%s does not match its checksum", path);
    return ORR_OK;
}

static herr_t visit_link(hid_t root, const char *path, const H5L_info_t *link, void *context)
{
    ChecksumWalk *walk = context;
    if (link->type != H5L_TYPE_HARD ||
        !(walk->whole || starts_with(path, "schema/") || starts_with(path, "inputs/")))
        return 0;
    hid_t object = H5Oopen(root, path, walk->file->links);
    walk->status = check_object(walk->file, path, object, walk->error);
    h5_close(&object);
    return walk->status != ORR_OK;
}

orr_status canonical_verify_checksums(Canonical *canonical, RunRows rows, Error *error)
{
    if (canonical_has_inputs(canonical))
        TRY(canonical_check_inputs(canonical, error));
    ChecksumWalk walk = {.file = &canonical->file,
                         .whole = rows.end - rows.first == canonical->runs.rows,
                         .error = error};
    if (H5Lvisit(canonical->file.id, H5_INDEX_NAME, H5_ITER_NATIVE, visit_link, &walk) < 0)
        return file_view_damaged(&canonical->file, error, "its groups cannot be listed");
    return walk.status;
}
