/* A CSV file's rows as libcsv splits them, with their positions. Private to this folder. */
#ifndef ORRERY_INPUT_ROWS_H
#define ORRERY_INPUT_ROWS_H

#include <csv.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum { ROW_MAX_BYTES = 1 << 20 };

/* The start of a line. */
typedef struct Place {
    const char *text;
    uint32_t line;
} Place;

typedef struct Rows {
    const Source *source;
    struct csv_parser parser;
    char separator;
    Place start, next;   /* of the present row, and of what follows it */
    Buffer text;         /* the present row's cells, each with a NUL */
    ARRAY(size_t) cells; /* where each starts in `text` */
    bool complete;
} Rows;

/* Refuses a file that is not text. Free it either way. */
orr_status rows_init(Rows *rows, const Source *source, Error *error);
void rows_free(Rows *rows);

/* The line after the one at `place`, or the end of the text. */
Place place_next(Place place);

/* Splits one line whatever its quotes, as a title may have any. */
orr_status rows_split_line(Rows *rows, Place line, char separator, Error *error);

/* The next row that holds anything, with the separator last used. Past the end it has no cells. */
orr_status rows_next(Rows *rows, Error *error);

static inline const char *rows_cell(const Rows *rows, size_t cell)
{
    return rows->text.bytes + rows->cells.items[cell];
}

/* Of a cell in the row that starts at `row`. */
Position rows_position(const Rows *rows, Place row, size_t cell);

#endif
