/* A CSV file, with every cell read as every kind of value. */
#include <stdlib.h>

#include "base/arena.h"
#include "fuzz/fuzz.h"
#include "input/csv_table.h"

static const char *const NAMES[] = {"a", "A", "source", "été"};

static void read_rows(CsvTable *table, Error *error)
{
    size_t bound = csv_table_row_bound(table);
    bool found;
    while (csv_table_next(table, &found, error) == ORR_OK && found) {
        if (bound-- == 0)
            abort();
        for (size_t i = 0; i < LENGTH_OF(NAMES); i++) {
            Value value;
            for (ScalarKind kind = SCALAR_INT; kind <= SCALAR_BOOL; kind++)
                (void)csv_table_value(table, i, kind, &value, error);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Source source = {"t.csv", arena_text(&arena, (const char *)data, size), size};
    CsvColumns columns = {.names = NAMES, .count = LENGTH_OF(NAMES), .others_ignored = size % 2};
    CsvTable *table;
    Error error;
    if (source.text && csv_table_open(&source, columns, &table, &error) == ORR_OK) {
        read_rows(table, &error);
        csv_table_close(table);
    }
    arena_free(&arena);
    return 0;
}
