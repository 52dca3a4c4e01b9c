/* A data file as people save it, read a row at a time in constant memory.
 *
 * The caller lists the columns that it knows. The header is the early row that names most of them,
 * in any letter case, which also settles the separator: comma, semicolon, tab, blanks or bar.
 * Titles above it, comments, empty rows, and a nameless first column of row labels (as pandas and R
 * write) are skipped. docs/reference/data-files.md has the rules in full. */
#ifndef ORRERY_INPUT_CSV_TABLE_H
#define ORRERY_INPUT_CSV_TABLE_H

#include "base/phrase.h"
#include "input/csv_file.h"

typedef struct CsvTable CsvTable;

typedef enum CsvForm {
    CSV_RECORDS, /* a header names the columns */
    CSV_EDGES,   /* the same, but the first two are "source" and "target", and need no heading */
    CSV_MATRIX   /* the columns are however many the file has, between optional labels */
} CsvForm;

/* What a column holds. It tells rows of data from titles and comments. */
typedef enum CsvContent {
    CSV_NUMBERS, /* or bools, or dates */
    CSV_LABELS,  /* text that does not start as a comment does */
    CSV_KEYS,    /* any text */
    CSV_NOTES    /* any bytes, which are only looked at, and so are never refused */
} CsvContent;

typedef struct CsvColumn {
    const char *name; /* "" is the nameless first column; NULL matches no heading */
    CsvContent content;
    bool required;
} CsvColumn;

typedef struct CsvRequest {
    CsvForm form;
    const CsvColumn *columns; /* must outlive the table; a `column` below is an index into them */
    size_t count;
    bool others_ignored; /* otherwise a column of another name is an error, unless it starts "x-" */
    /* Read as Orrery 0.1.0 did, for work that it stored: rows of data above the header are a title,
     * a row of "" is no row, and 1.000 beside 950 is one. */
    bool as_first_release;
} CsvRequest;

/* Something that the file may not mean as it was read. */
typedef struct CsvWarning {
    Position at;
    Phrase text;
} CsvWarning;

typedef struct CsvRange {
    size_t count;
    double lowest, highest;
} CsvRange;

/* The file's source must have been read and decoded, and must outlive the table. */
orr_status csv_table_open(const CsvFile *file, CsvRequest request, CsvTable **table, Error *error);
/* Accepts NULL. */
void csv_table_close(CsvTable *table);

bool csv_table_has(const CsvTable *table, size_t column);
/* The number of columns: a matrix's, or else as many as were asked for. */
size_t csv_table_column_count(const CsvTable *table);
/* The file's own name for a column, or "" if it has none. */
const char *csv_table_heading(const CsvTable *table, size_t column);
/* The same for the first cell of its rows, whether or not that was asked for. */
const char *csv_table_first_heading(const CsvTable *table);
/* The first heading that no column reads and that does not start "x-", or NULL. */
const char *csv_table_spare_heading(const CsvTable *table);
/* Whether a header or an option names an edge's ends, which are otherwise known by their place. */
bool csv_table_ends_are_named(const CsvTable *table);
/* What separates the cells. A space stands for any run of blanks. */
char csv_table_separator(const CsvTable *table);
/* The number of cells that each row has. */
size_t csv_table_width(const CsvTable *table);
/* Whether each row starts with a label. */
bool csv_table_has_labels(const CsvTable *table);
/* Whether the file has a header, or was given one. */
bool csv_table_has_header(const CsvTable *table);
/* The number of rows (end 0) or columns (end 1) that a Matrix Market file declares, or else 0. */
int64_t csv_table_declared_nodes(const CsvTable *table, size_t end);
/* No more rows than this are left, so it is safe to allocate by. It costs a pass over the file. */
size_t csv_table_row_bound(const CsvTable *table);

/* Moves to the next row; `found` is false past the last. Read to the end: whether 1,250 has a
 * decimal comma may be settled, or refused as ambiguous, only there. */
orr_status csv_table_next(CsvTable *table, bool *found, Error *error);
/* Describes the numbers that csv_table_value has read from a column so far. */
CsvRange csv_table_range(const CsvTable *table, size_t column);
/* Goes back to before the first row. */
void csv_table_rewind(CsvTable *table);
/* Sets `warnings` to those of the rows read so far, and returns how many there are. */
size_t csv_table_warnings(const CsvTable *table, const CsvWarning **warnings);

/* A cell of the present row, with no spaces around, or "" if there is no such column. */
const char *csv_table_text(const CsvTable *table, size_t column);
/* The same by its place in the row, from 0, whether or not it was asked for. */
const char *csv_table_cell(const CsvTable *table, size_t cell);
/* Whether the text stands for no value: it is empty, or NA, N/A, #N/A, NULL or NaN. */
bool csv_is_missing(const char *text);
/* As scalar_parse, with decimal commas, thousands separators that can be nothing else, and bools
 * of one letter too. A missing value is an error. */
orr_status csv_table_value(CsvTable *table, size_t column, ScalarKind kind, Value *value,
                           Error *error);
/* Where the column's heading stands, or its first cell if the file has no header. */
Position csv_table_heading_position(const CsvTable *table, size_t column);
/* Where a cell stands, for an error; before the first row, where its heading does. */
Position csv_table_position(const CsvTable *table, size_t column);

#endif
