/* A cursor reads a stored table for one thread. It caches one chunk of each column that it has been
 * asked for, which it fetches under HDF5's lock and inflates outside the lock. The first
 * failure is kept, and reads that fail return zeros, so callers may check once after many reads.
 * Start with `(Cursor){.table = table}`. */
#ifndef ORRERY_STORE_READ_CURSOR_H
#define ORRERY_STORE_READ_CURSOR_H

#include "base/value.h"
#include "store/read/table_view.h"

typedef struct Cursor {
    const TableView *table;
    struct CursorWindow *windows; /* by column */
    ARRAY(uint8_t) packed, planes;
    ARRAY(char) text;
    orr_status status;
    Error error;
} Cursor;

void cursor_free(Cursor *cursor);

/* Returns the first failure so far. */
orr_status cursor_status(const Cursor *cursor, Error *error);

/* Reads a cell of a column of numbers. A hash is returned as the int with the same bits. */
Value cursor_value(Cursor *cursor, uint32_t column, uint64_t row);

static inline int64_t cursor_int(Cursor *cursor, uint32_t column, uint64_t row)
{
    return cursor_value(cursor, column, row).i;
}

/* Reads a cell of a column of text. The text lasts until the next call with this cursor. */
const char *cursor_text(Cursor *cursor, uint32_t column, uint64_t row);
/* Does the same, but the text lasts as long as the file. It allocates from the file's arena, so
 * threads that share a file must not call it. */
const char *cursor_keep_text(Cursor *cursor, uint32_t column, uint64_t row);

/* Copies `count` cells of a column. After a failure, `items` may be left as they were. */
void cursor_copy(Cursor *cursor, uint32_t column, uint64_t first, uint64_t count, void *items);

/* Returns the first row in [first, end) whose int is at least `least`, or `end` if there is none.
 * The column must be sorted. */
uint64_t cursor_search(Cursor *cursor, uint32_t column, uint64_t first, uint64_t end,
                       int64_t least);

#endif
