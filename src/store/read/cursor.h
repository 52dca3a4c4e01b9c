/* One thread's way into a stored table. It holds a chunk of each column that it has been asked for,
 * fetched under the file's lock and inflated outside it. A failure sticks and gives zeros, so
 * callers check once, after many reads. Start with `(Cursor){.table = table}`. */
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

/* The first failure so far. */
orr_status cursor_status(const Cursor *cursor, Error *error);

/* Of a column of numbers. A hash is given as the int with the same bits. */
Value cursor_value(Cursor *cursor, uint32_t column, uint64_t row);

static inline int64_t cursor_int(Cursor *cursor, uint32_t column, uint64_t row)
{
    return cursor_value(cursor, column, row).i;
}

/* Of a column of text. It lasts until this is next called. */
const char *cursor_text(Cursor *cursor, uint32_t column, uint64_t row);
/* As cursor_text, but it lasts as long as the file. Not for threads that share one. */
const char *cursor_keep_text(Cursor *cursor, uint32_t column, uint64_t row);

/* After a failure, `items` may be left as they were. */
void cursor_copy(Cursor *cursor, uint32_t column, uint64_t first, uint64_t count, void *items);

/* The first row in [first, end) whose int is at least `least`, in a column that never falls. */
uint64_t cursor_search(Cursor *cursor, uint32_t column, uint64_t first, uint64_t end,
                       int64_t least);

#endif
