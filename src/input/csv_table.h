/* A CSV file as people save it, read a row at a time in constant memory.
 *
 * The caller lists the columns that it knows. The header is the early row that names most of them,
 * in any letter case, which also settles the separator: comma, semicolon or tab. Titles above it,
 * empty rows, and a nameless first column of row labels (as pandas and R write) are skipped. */
#ifndef ORRERY_INPUT_CSV_TABLE_H
#define ORRERY_INPUT_CSV_TABLE_H

#include "input/scalar.h"

typedef struct CsvTable CsvTable;

typedef struct CsvColumns {
    const char *const *names; /* must outlive the table; a `column` below is an index into them */
    size_t count;
    bool all_required;
    bool others_ignored; /* otherwise a column of another name is an error, unless it starts "x-" */
} CsvColumns;

orr_status csv_table_open(const Source *source, CsvColumns columns, CsvTable **table, Error *error);
/* Accepts NULL. */
void csv_table_close(CsvTable *table);

bool csv_table_has(const CsvTable *table, size_t column);
/* Returns an upper bound of the rows that are left, which is safe to allocate by. It costs a pass
 * over the file. */
size_t csv_table_row_bound(const CsvTable *table);

/* Moves to the next row; `found` is false past the last. Read to the end: whether 1,250 has a
 * decimal comma may be settled, or refused as ambiguous, only there. */
orr_status csv_table_next(CsvTable *table, bool *found, Error *error);

/* A cell of the present row, with no spaces around; "" if it is empty or there is no such column.
 */
const char *csv_table_text(const CsvTable *table, size_t column);
/* As scalar_parse, with decimal commas too. An empty cell is an error. */
orr_status csv_table_value(CsvTable *table, size_t column, ScalarKind kind, Value *value,
                           Error *error);
/* Where a cell stands, for an error; before the first row, where the column's name does. */
Position csv_table_position(const CsvTable *table, size_t column);

#endif
