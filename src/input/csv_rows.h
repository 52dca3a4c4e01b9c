/* A CSV file's rows, split into cells, with their positions. Private to this folder. */
#ifndef ORRERY_INPUT_CSV_ROWS_H
#define ORRERY_INPUT_CSV_ROWS_H

#include <csv.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum { ROW_MAX_BYTES = 1 << 20 };

/* As a separator, this stands for any run of spaces and tabs. */
enum { BLANKS = ' ' };

/* The start of a line. */
typedef struct LineStart {
    const char *text;
    uint32_t line;
} LineStart;

typedef struct CsvRows {
    const Source *source;
    const char *comment; /* what starts a comment; NULL for # and % */
    struct csv_parser parser;
    char separator;
    size_t width;          /* the cells that a row must have, or 0 while that is unknown */
    LineStart start, next; /* of the present row, and of what follows it */
    Buffer text;           /* the present row's cells, each with a NUL */
    ARRAY(size_t) cells;   /* where each starts in `text` */
    bool complete;
} CsvRows;

/* Refuses a file that is not text. Call csv_rows_free whether or not it succeeds. */
orr_status csv_rows_init(CsvRows *rows, const Source *source, const char *comment, Error *error);
void csv_rows_free(CsvRows *rows);

/* Returns the line after this one, or the end of the text. */
LineStart line_after(LineStart line_start);
/* Whether the line holds nothing but characters of `filler`. */
bool line_has_only(LineStart line, const char *filler);

/* If the line starts as a comment does, returns what follows the mark, and otherwise NULL. */
const char *csv_rows_after_mark(const CsvRows *rows, LineStart line);

/* Splits one line whatever its quotes, as a title or a comment may have any. */
orr_status csv_rows_split_line(CsvRows *rows, LineStart line, char separator, Error *error);

/* Makes `next` the line to read, and forgets any row that was left unfinished by an error. */
void csv_rows_seek(CsvRows *rows, LineStart next);

/* Splits the row at `next`, which must not be blank, with the separator last used. */
orr_status csv_rows_next(CsvRows *rows, Error *error);

/* Returns "" for a cell past the end of the row. */
static inline const char *csv_rows_cell(const CsvRows *rows, size_t cell)
{
    return cell < rows->cells.count ? rows->text.bytes + rows->cells.items[cell] : "";
}

/* The number of cells in the present row, up to the last that is not empty. */
size_t csv_rows_width(const CsvRows *rows);

/* The position of a cell in the row that starts at `row`. */
Position csv_rows_position(const CsvRows *rows, LineStart row, size_t cell);

#endif
