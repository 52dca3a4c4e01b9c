/* A data file, read in every form and with every option: first cell by cell, then as a scenario's
 * population, edges, records and matrix. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "fuzz/fuzz.h"
#include "input/csv_table.h"
#include "support/scenario.h"

static const CsvColumn COLUMNS[] = {{"source", CSV_KEYS, false}, {"target", CSV_KEYS, false},
                                    {"a", CSV_NUMBERS, false},   {"A", CSV_LABELS, false},
                                    {"été", CSV_NUMBERS, false}, {"", CSV_KEYS, false}};

static const char *const FILES[] = {
    "t.csv",
    "{file: t.csv, rename: {}}",
    "{file: t.csv, rename: {a: b}}",
    "{file: t.csv, header: [source, target, a]}",
    "{file: t.csv, comment: ';'}",
    "{file: t.csv, encoding: utf-16}",
    "{file: t.csv, encoding: windows-1252}",
    "{file: t.csv, key: ''}",
};

/* What comes before and after the file in a scenario. */
static const char *const USES[][2] = {
    {"machines: {M: {from: ", ", fields: {a: 0, été: 0.0, A: E.x}, references: {target: M}}}"},
    {"machines: {M: {topology: {edges: ", "}}}"},
    {"machines: {M: , N: }\nnetworks: {n: {of: M, to: N, fields: {a: 0.0}, edges: ", "}}"},
    {"machines: {M: }\ntables: {t: {matrix: ", "}}"},
    {"machines: {M: }\ntables: {t: {from: ", ", key: a, columns: {a: int, été: float}}}"},
    {"machines: {M: }\ntables: {t: {from: ", ", key: a, between: linear, columns: {a: float}}}"},
};

static size_t read_rows(CsvTable *table, Error *error)
{
    size_t bound = csv_table_row_bound(table), count = 0;
    bool found;
    for (; csv_table_next(table, &found, error) == ORR_OK && found; count++) {
        for (size_t i = 0; i < csv_table_column_count(table) && i < LENGTH_OF(COLUMNS); i++)
            for (ScalarKind kind = SCALAR_INT; kind <= SCALAR_BOOL; kind++)
                (void)csv_table_value(table, i, kind, &(Value){0}, error);
    }
    if (count > bound)
        abort();
    return count;
}

/* Callers allocate by a first pass, so a second must find as many rows. */
static void read_cells(const Source *source, CsvForm form)
{
    CsvRequest request = {form, COLUMNS, LENGTH_OF(COLUMNS), source->size % 2,
                          source->size % 5 == 0};
    CsvTable *table;
    Error error;
    if (form == CSV_MATRIX)
        request = (CsvRequest){.form = form};
    if (csv_table_open(&(CsvFile){.source = source}, request, &table, &error) != ORR_OK)
        return;
    size_t count = read_rows(table, &error);
    csv_table_rewind(table);
    if (read_rows(table, &error) != count)
        abort();
    csv_table_close(table);
}

static void add_file(Inputs *inputs, const char *name, const char *bytes, size_t size)
{
    Error error;
    if (inputs_restore(inputs, name, bytes, size, hash_bytes(0, bytes, size), &error) != ORR_OK)
        abort();
}

static void compile_with(const Source *source, const char *const use[2], const char *file)
{
    Phrase text = phrase_of("time: {unit: day, until: 0, start: 2024-01-01}\nenums: {E: [x, NA]}\n"
                            "limits: {entities: 1000}\n%s%s%s",
                            use[0], file, use[1]);
    Scenario scenario = {0};
    Error error;
    add_file(&scenario.inputs, "test.yaml", text.text, strlen(text.text));
    add_file(&scenario.inputs, "t.csv", source->text, source->size);
    orr_status status = compile_scenario(&scenario.inputs, &scenario.inputs.files.items[0]->source,
                                         &(CompileOptions){0}, &scenario.model, &error);
    if (status != ORR_OK && status != ORR_BAD_INPUT)
        abort();
    scenario_free(&scenario);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Source source = {"t.csv", arena_text(&arena, (const char *)data, size), size};
    if (!source.text)
        return 0;
    for (CsvForm form = CSV_RECORDS; form <= CSV_MATRIX; form++)
        read_cells(&source, form);
    /* Compiling is slow, so the input's size picks one use of it, and one set of options. */
    const char *const *use = USES[size % LENGTH_OF(USES)];
    compile_with(&source, use, FILES[0]);
    compile_with(&source, use, FILES[1 + size % (LENGTH_OF(FILES) - 1)]);
    arena_free(&arena);
    return 0;
}
