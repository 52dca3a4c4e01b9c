#include "model/table.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A key's bits, which are equal exactly if the keys are. Adding 0 turns -0.0 into 0.0. */
static uint64_t key_bits(const DataTable *table, Value key)
{
    if (table->columns[table->key_column].type.kind == TYPE_FLOAT)
        key.f += 0.0;
    return (uint64_t)key.i;
}

static Value cell_at(const DataTable *table, uint32_t row, uint32_t column)
{
    return table->cells[(size_t)row * table->column_count + column];
}

/* The slot that holds the key, or the free one where it belongs. */
static size_t find_slot(const DataTable *table, Value key)
{
    uint64_t bits = key_bits(table, key);
    for (uint64_t at = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> 31;; at++) {
        uint32_t held = table->slots[at & table->slot_mask];
        if (held == 0 || key_bits(table, cell_at(table, held - 1, table->key_column)) == bits)
            return at & table->slot_mask;
    }
}

static bool hash_keys(DataTable *table, Arena *arena, uint32_t *repeat)
{
    size_t size = 2;
    while (size < 2 * (size_t)table->row_count)
        size *= 2;
    uint32_t *slots = ARENA_NEW(arena, uint32_t, size);
    table->slots = slots;
    table->slot_mask = size - 1;
    for (uint32_t row = 0; slots && row < table->row_count && *repeat == NO_TABLE_ROW; row++) {
        uint32_t *slot = &slots[find_slot(table, cell_at(table, row, table->key_column))];
        if (*slot)
            *repeat = row;
        *slot = row + 1;
    }
    return slots != NULL;
}

typedef struct KeyedRow {
    double key;
    uint32_t row;
} KeyedRow;

static int compare_keyed_rows(const void *a, const void *b)
{
    const KeyedRow *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

static bool sort_by_key(const DataTable *table, Value *cells, uint32_t *repeat)
{
    size_t width = table->column_count, count = table->row_count;
    Arena scratch = {0};
    KeyedRow *order = ARENA_NEW(&scratch, KeyedRow, count);
    const Value *given = arena_copy(&scratch, cells, count * width, sizeof *cells);
    bool had_memory = order && given;
    for (uint32_t row = 0; had_memory && row < count; row++)
        order[row] = (KeyedRow){table_key_as_float(table, row), row};
    if (had_memory)
        qsort(order, count, sizeof *order, compare_keyed_rows);
    for (size_t i = 0; had_memory && i < count; i++) {
        memcpy(cells + i * width, given + order[i].row * width, width * sizeof *cells);
        if (i > 0 && order[i].key == order[i - 1].key && order[i].row < *repeat)
            *repeat = order[i].row;
    }
    arena_free(&scratch);
    return had_memory;
}

bool table_index(DataTable *table, Value *cells, Arena *arena, uint32_t *repeat)
{
    assert(table->shape == TABLE_RECORDS && table->cells == cells);
    *repeat = NO_TABLE_ROW;
    if (table->lookup == LOOKUP_POSITION)
        return true;
    return table->lookup == LOOKUP_KEY ? hash_keys(table, arena, repeat)
                                       : sort_by_key(table, cells, repeat);
}

int64_t table_find(const DataTable *table, Value key)
{
    return (int64_t)table->slots[find_slot(table, key)] - 1;
}

uint32_t table_row_at_or_before(const DataTable *table, double key)
{
    assert(table->row_count > 0);
    uint32_t low = 0, high = table->row_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (table_key_as_float(table, middle) <= key)
            low = middle;
        else
            high = middle;
    }
    return low;
}

double table_interpolate(const DataTable *table, double key, uint32_t column)
{
    uint32_t row = table_row_at_or_before(table, key);
    double from = table_key_as_float(table, row), here = cell_at(table, row, column).f;
    if (key <= from || row + 1 == table->row_count)
        return here;
    double share = (key - from) / (table_key_as_float(table, row + 1) - from);
    return here + share * (cell_at(table, row + 1, column).f - here);
}
