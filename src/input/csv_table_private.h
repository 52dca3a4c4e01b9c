/* An open table, as the files of this folder share it. */
#ifndef ORRERY_INPUT_CSV_TABLE_PRIVATE_H
#define ORRERY_INPUT_CSV_TABLE_PRIVATE_H

#include "input/csv_layout.h"
#include "input/csv_numbers.h"

typedef enum CsvDoubt { DOUBT_EMPTY_ROW, DOUBT_TOTAL, DOUBT_NUMBER, DOUBT_COUNT } CsvDoubt;

struct CsvTable {
    CsvRows rows;
    CsvRequest request; /* a matrix's has the count of its columns, and no list of them */
    CsvLayout layout;
    size_t *cell_of;           /* by column; NOWHERE if the file lacks it */
    bool *must_be_empty;       /* by cell: it lies between named ones, and has no name itself */
    size_t attributes;         /* the cell with the attributes that networkx writes, or NOWHERE */
    const char **attribute_of; /* by column: its value among the present row's attributes */
    const char **attribute_names; /* by column: what `rename` makes of its name */
    Buffer attribute_text;
    bool starts_with_number; /* the first row does */
    bool ends_by_place;      /* nothing names an edge's ends, so they are its first cells */
    bool started;            /* a row has been read */
    NumberEvidence numbers;
    Position empty_row; /* the first that was skipped */
    bool warned[DOUBT_COUNT];
    CsvWarning warnings[DOUBT_COUNT];
    size_t warning_count;
    Arena arena;
};

/* Finds the table's layout, and the cell of each column. */
orr_status csv_table_map_columns(CsvTable *table, const CsvFile *file, Error *error);

#endif
