#include "store/read/cursor.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "store/hdf5/chunk_codec.h"

enum { CHECKSUM_BYTES = 4 };

/* The rows of one column that a cursor has cached. */
typedef struct CursorWindow {
    uint64_t first, count;
    uint8_t *items;
} CursorWindow;

void cursor_free(Cursor *cursor)
{
    for (uint32_t i = 0; cursor->windows && i < cursor->table->column_count; i++)
        free(cursor->windows[i].items);
    free(cursor->windows);
    cursor->windows = NULL;
    array_free(&cursor->packed);
    array_free(&cursor->planes);
    array_free(&cursor->text);
}

orr_status cursor_status(const Cursor *cursor, Error *error)
{
    return cursor->status == ORR_OK ? ORR_OK
                                    : error_set(error, cursor->status, "%s", cursor->error.text);
}

static orr_status fetch_contiguous(const ColumnView *column, const CursorWindow *window)
{
    hsize_t first = window->first;
    hsize_t count = window->count;
    hid_t type = H5Dget_type(column->dataset);
    hid_t from = H5Dget_space(column->dataset);
    hid_t to = H5Screate_simple(1, &count, NULL);
    bool read = H5Sselect_hyperslab(from, H5S_SELECT_SET, &first, NULL, &count, NULL) >= 0 &&
                to >= 0 &&
                H5Dread(column->dataset, type, to, from, H5P_DEFAULT, window->items) >= 0;
    h5_close(&to);
    h5_close(&from);
    h5_close(&type);
    return read ? ORR_OK : ORR_DAMAGED;
}

/* Reads a chunk into `packed`, as it lies in the file. `skipped` receives the mask of the filters
 * that were not applied to it. */
static orr_status fetch_chunk(Cursor *cursor, const ColumnView *column, hsize_t first,
                              uint32_t *skipped)
{
    hsize_t size = 0;
    if (H5Dget_chunk_storage_size(column->dataset, &first, &size) < 0 || size == 0 ||
        size > cursor->table->file->size)
        return ORR_DAMAGED;
    if (!array_reserve(&cursor->packed, size))
        return ORR_NO_MEMORY;
    cursor->packed.count = size;
    herr_t read =
        H5Dread_chunk(column->dataset, H5P_DEFAULT, &first, skipped, cursor->packed.items);
    return read >= 0 ? ORR_OK : ORR_DAMAGED;
}

/* HDF5's checksum filter is skipped, because deflate has its own checksum and the log has its
 * hashes. */
static orr_status decode_chunk(Cursor *cursor, const ColumnView *column, uint32_t applied,
                               const CursorWindow *window)
{
    assert(window->count <= column->window_rows);
    size_t whole = column->window_rows * column->width;
    const uint8_t *bytes = cursor->packed.items;
    size_t size = cursor->packed.count;
    if (applied & column->checksum)
        size = size > CHECKSUM_BYTES ? size - CHECKSUM_BYTES : 0;
    if (applied & column->deflate) {
        if (!array_reserve(&cursor->planes, whole))
            return ORR_NO_MEMORY;
        if (!chunk_inflate(bytes, size, cursor->planes.items, whole))
            return ORR_DAMAGED;
        bytes = cursor->planes.items;
    } else if (size != whole) {
        return ORR_DAMAGED;
    }
    if (applied & column->shuffle)
        chunk_unshuffle(bytes, column->window_rows, column->width, window->count, window->items);
    else
        memcpy(window->items, bytes, window->count * column->width);
    return ORR_OK;
}

static orr_status fill_window(Cursor *cursor, const ColumnView *column, CursorWindow *window)
{
    if (!window->items)
        window->items = malloc(column->window_rows * column->width);
    if (!window->items)
        return ORR_NO_MEMORY;
    uint32_t skipped = 0;
    h5_lock();
    orr_status status = column->chunked ? fetch_chunk(cursor, column, window->first, &skipped)
                                        : fetch_contiguous(column, window);
    h5_unlock();
    return status == ORR_OK && column->chunked ? decode_chunk(cursor, column, ~skipped, window)
                                               : status;
}

static orr_status move_window(Cursor *cursor, uint32_t index, uint64_t row, Error *error)
{
    const TableView *table = cursor->table;
    const ColumnView *column = &table->columns[index];
    if (row >= table->rows)
        return file_view_damaged(table->file, error, "%s has no row %" PRIu64, column->path, row);
    if (!cursor->windows)
        cursor->windows = calloc(table->column_count, sizeof *cursor->windows);
    if (!cursor->windows)
        return error_no_memory(error);
    CursorWindow *window = &cursor->windows[index];
    window->first = row - row % column->window_rows;
    uint64_t left = table->rows - window->first;
    window->count = left < column->window_rows ? left : column->window_rows;
    orr_status status = fill_window(cursor, column, window);
    if (status == ORR_OK)
        return ORR_OK;
    uint64_t last = window->first + window->count - 1;
    window->count = 0;
    if (status == ORR_NO_MEMORY)
        return error_no_memory(error);
    return file_view_damaged(table->file, error,
                             "rows %" PRIu64 " to %" PRIu64 " of %s are missing or corrupt",
                             window->first, last, column->path);
}

/* The window that holds the row, or NULL after a failure. */
static inline const CursorWindow *find_window(Cursor *cursor, uint32_t column, uint64_t row)
{
    assert(column < cursor->table->column_count);
    const CursorWindow *windows = cursor->windows;
    if (LIKELY(windows && row - windows[column].first < windows[column].count))
        return &windows[column];
    if (cursor->status == ORR_OK)
        cursor->status = move_window(cursor, column, row, &cursor->error);
    return cursor->status == ORR_OK ? &cursor->windows[column] : NULL;
}

Value cursor_value(Cursor *cursor, uint32_t column, uint64_t row)
{
    assert(cursor->table->columns[column].type != CELL_TEXT);
    const CursorWindow *window = find_window(cursor, column, row);
    if (!window)
        return (Value){0};
    const void *items = window->items;
    uint64_t at = row - window->first;
    switch (cursor->table->columns[column].type) {
    case CELL_U8: return (Value){.i = ((const uint8_t *)items)[at]};
    case CELL_U16: return (Value){.i = ((const uint16_t *)items)[at]};
    default: return ((const Value *)items)[at];
    }
}

static const char *fail_no_memory(Cursor *cursor)
{
    if (cursor->status == ORR_OK)
        cursor->status = error_no_memory(&cursor->error);
    return "";
}

const char *cursor_text(Cursor *cursor, uint32_t column, uint64_t row)
{
    assert(cursor->table->columns[column].type == CELL_TEXT);
    const CursorWindow *window = find_window(cursor, column, row);
    if (!window)
        return "";
    size_t width = cursor->table->columns[column].width;
    const char *cell = (const char *)window->items + (row - window->first) * width;
    size_t length = strnlen(cell, width);
    if (!array_reserve(&cursor->text, length + 1) || !cursor->text.items)
        return fail_no_memory(cursor);
    memcpy(cursor->text.items, cell, length);
    cursor->text.items[length] = '\0';
    return cursor->text.items;
}

const char *cursor_keep_text(Cursor *cursor, uint32_t column, uint64_t row)
{
    const char *text = cursor_text(cursor, column, row);
    const char *kept = arena_text(&cursor->table->file->arena, text, strlen(text));
    return kept ? kept : fail_no_memory(cursor);
}

void cursor_copy(Cursor *cursor, uint32_t column, uint64_t first, uint64_t count, void *items)
{
    size_t width = cursor->table->columns[column].width;
    for (uint64_t done = 0; done < count;) {
        const CursorWindow *window = find_window(cursor, column, first + done);
        if (!window)
            return;
        uint64_t at = first + done - window->first;
        uint64_t taken = window->count - at < count - done ? window->count - at : count - done;
        memcpy((char *)items + done * width, window->items + at * width, taken * width);
        done += taken;
    }
}

uint64_t cursor_search(Cursor *cursor, uint32_t column, uint64_t first, uint64_t end, int64_t least)
{
    while (first < end) {
        uint64_t middle = first + (end - first) / 2;
        if (cursor_int(cursor, column, middle) < least)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}
