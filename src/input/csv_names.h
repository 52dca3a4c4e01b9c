/* Finds which of the caller's columns a heading names. Private to this folder. */
#ifndef ORRERY_INPUT_CSV_NAMES_H
#define ORRERY_INPUT_CSV_NAMES_H

#include "input/csv_table.h"

#define NOWHERE SIZE_MAX

typedef struct CsvName {
    const char *heading; /* the column's name, or what `rename` makes of it */
    size_t column;
    bool renamed;
} CsvName;

typedef struct CsvNames {
    CsvName *items; /* sorted by heading without regard to case, and equal headings together */
    size_t count;
} CsvNames;

/* `rename` may be NULL. The names live in `arena`. */
orr_status csv_names_init(CsvNames *names, const CsvRequest *request, const YamlNode *rename,
                          Arena *arena, Error *error);

/* Looks for a column under another heading from now on, unless it was renamed. */
void csv_names_replace(CsvNames *names, size_t column, const char *heading);

/* Returns the first item with exactly this heading, or else with the one heading that differs from
 * it only in case, or else NULL. */
const CsvName *csv_names_find(const CsvNames *names, const char *heading);

#endif
