#include "store/read/keys.h"

#include <inttypes.h>
#include <string.h>

#include "base/utf8.h"

enum { KEYS_VARIANT, KEYS_MACHINE, KEYS_IS_TEXT, KEYS_START, KEYS_COUNT };

static const ColumnSpec INDEX[] = {
    [KEYS_VARIANT] = {"variant", CELL_I64, 0}, [KEYS_MACHINE] = {"machine", CELL_I64, 0},
    [KEYS_IS_TEXT] = {"is_text", CELL_U8, 0},  [KEYS_START] = {"start", CELL_I64, 0},
    [KEYS_COUNT] = {"count", CELL_I64, 0},
};

typedef struct MachineKeys {
    bool is_text;
    uint64_t count;
    size_t width;
    char *cells; /* as they are stored */
} MachineKeys;

orr_status canonical_open_keys(Canonical *canonical, Error *error)
{
    FileView *file = &canonical->file;
    if (canonical->format_version < 2 || H5Lexists(file->id, "keys", file->links) <= 0)
        return ORR_OK;
    TRY(table_view_open(file, "/keys/index", INDEX, LENGTH_OF(INDEX), &canonical->key_index,
                        error));
    TRY(table_view_open(file, "/keys/runs", &INDEX[KEYS_VARIANT], 1, &canonical->key_runs, error));
    TRY(table_view_open(file, "/keys/numbers", &INT_COLUMN("key"), 1, &canonical->key_numbers,
                        error));
    TRY(table_view_open(file, "/keys/texts", &(ColumnSpec){"key", CELL_TEXT, 0}, 1,
                        &canonical->key_texts, error));
    if (canonical->key_runs.rows != canonical->runs.rows)
        return file_view_damaged(file, error, "/keys/runs and /runs differ in length");
    return ORR_OK;
}

static const char *text_at(const KeyReader *reader, const MachineKeys *keys, uint64_t id)
{
    memcpy(reader->text, keys->cells + id * keys->width, keys->width);
    return reader->text;
}

static orr_status load_machine(KeyReader *reader, Cursor *index, uint64_t row, Error *error)
{
    const Canonical *canonical = reader->canonical;
    uint64_t machine = (uint64_t)cursor_int(index, KEYS_MACHINE, row);
    uint64_t start = (uint64_t)cursor_int(index, KEYS_START, row);
    MachineKeys keys = {.is_text = cursor_int(index, KEYS_IS_TEXT, row) != 0,
                        .count = (uint64_t)cursor_int(index, KEYS_COUNT, row)};
    const TableView *table = keys.is_text ? &canonical->key_texts : &canonical->key_numbers;
    TRY(cursor_status(index, error));
    if (machine >= canonical->schema.machine_count || reader->machines[machine].cells ||
        start > table->rows || keys.count > table->rows - start)
        return file_view_damaged(&canonical->file, error,
                                 "row %" PRIu64 " of /keys/index does not fit the rest", row);
    keys.width = table->columns[0].width;
    keys.cells = arena_alloc(&reader->arena, keys.count, keys.width);
    if (!keys.cells)
        return error_no_memory(error);
    Cursor cells = {.table = table};
    cursor_copy(&cells, 0, start, keys.count, keys.cells);
    cursor_free(&cells);
    TRY(cursor_status(&cells, error));
    for (uint64_t id = 0; keys.is_text && id < keys.count; id++)
        if (!utf8_is_valid(text_at(reader, &keys, id)))
            return file_view_damaged(&canonical->file, error, "/keys/texts is not UTF-8");
    reader->machines[machine] = keys;
    return ORR_OK;
}

static orr_status load_variant(KeyReader *reader, Error *error)
{
    const Canonical *canonical = reader->canonical;
    arena_free(&reader->arena);
    reader->machines = ARENA_NEW(&reader->arena, MachineKeys, canonical->schema.machine_count);
    reader->text = ARENA_NEW(&reader->arena, char, canonical->key_texts.columns[0].width + 1);
    if (!reader->machines || !reader->text)
        return error_no_memory(error);
    Cursor index = {.table = &canonical->key_index};
    orr_status status = ORR_OK;
    for (uint64_t row = 0; row < index.table->rows && status == ORR_OK; row++)
        if (cursor_int(&index, KEYS_VARIANT, row) == reader->variant)
            status = load_machine(reader, &index, row, error);
    cursor_free(&index);
    return status == ORR_OK ? cursor_status(&index, error) : status;
}

orr_status key_reader_select(KeyReader *reader, uint64_t run, Error *error)
{
    const Canonical *canonical = reader->canonical;
    if (!canonical_has_keys(canonical) || (reader->machines && reader->run == run))
        return ORR_OK;
    reader->runs.table = &canonical->runs;
    reader->variants.table = &canonical->key_runs;
    uint64_t row = cursor_search(&reader->runs, RUNS_RUN, 0, canonical->runs.rows, (int64_t)run);
    int64_t variant = cursor_int(&reader->variants, 0, row);
    TRY(cursor_status(&reader->runs, error));
    TRY(cursor_status(&reader->variants, error));
    reader->run = run;
    if (reader->machines && reader->variant == variant)
        return ORR_OK;
    reader->variant = variant;
    return load_variant(reader, error);
}

StoredKey key_reader_find(const KeyReader *reader, uint32_t machine, int64_t id)
{
    if (!reader->machines || (uint64_t)id >= reader->machines[machine].count)
        return (StoredKey){0};
    const MachineKeys *keys = &reader->machines[machine];
    StoredKey key = {.exists = true};
    if (keys->is_text)
        key.text = text_at(reader, keys, (uint64_t)id);
    else
        memcpy(&key.number, keys->cells + (uint64_t)id * keys->width, sizeof key.number);
    return key;
}

void key_reader_free(KeyReader *reader)
{
    cursor_free(&reader->runs);
    cursor_free(&reader->variants);
    arena_free(&reader->arena);
}
