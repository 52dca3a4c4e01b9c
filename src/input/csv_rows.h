/* A CSV file's rows as libcsv splits them, with their positions. Private to this folder. */
#ifndef ORRERY_INPUT_CSV_ROWS_H
#define ORRERY_INPUT_CSV_ROWS_H

#include <csv.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum { ROW_MAX_BYTES = 1 << 20 };

/* The start of a line. */
typedef struct LineStart {
    const char *text;
    uint32_t line;
} LineStart;

typedef struct CsvRows {
    const Source *source;
    struct csv_parser parser;
    char separator;
    LineStart start, next; /* of the present row, and of what follows it */
    Buffer text;           /* the present row's cells, each with a NUL */
    ARRAY(size_t) cells;   /* where each starts in `text` */
    bool complete;
} CsvRows;

/* Refuses a file that is not text. Call csv_rows_free even after a failure. */
orr_status csv_rows_init(CsvRows *rows, const Source *source, Error *error);
void csv_rows_free(CsvRows *rows);

/* Returns the start of the next line, or the end of the text. */
LineStart line_after(LineStart line_start);

/* Splits one line into cells and tolerates stray quotes, since a title above the header may have
 * them. */
orr_status csv_rows_split_line(CsvRows *rows, LineStart line, char separator, Error *error);

/* Reads the next row that is not empty, with the separator last used. Past the end of the file the
 * row has no cells. */
orr_status csv_rows_next(CsvRows *rows, Error *error);

static inline const char *csv_rows_cell(const CsvRows *rows, size_t cell)
{
    return rows->text.bytes + rows->cells.items[cell];
}

/* Returns the position of a cell in the row that starts at `row`. */
Position csv_rows_position(const CsvRows *rows, LineStart row, size_t cell);

#endif
