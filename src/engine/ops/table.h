/* Reads of tables.
 *
 * A row is its position, or -1 for none. But a table with `between: linear` has a row at every key,
 * and there a row is that key, as a float. */
#ifndef ORRERY_ENGINE_OPS_TABLE_H
#define ORRERY_ENGINE_OPS_TABLE_H

#include "base/plural.h"
#include "engine/ops/frame.h"

ALWAYS_INLINE const DataTable *frame_table(const Frame *f, uint32_t table)
{
    return &f->part->model->tables[table];
}

ALWAYS_INLINE const Value *frame_table_cells(const Frame *f, const DataTable *table)
{
    return table->cells ? table->cells : f->part->settings + table->first_setting - 1;
}

ALWAYS_INLINE Flow fail_outside_table(Frame *f, const DataTable *table, int64_t index,
                                      uint32_t count, const char *thing)
{
    return FAIL(f,
                "the index %" PRId64 " is outside the table '%.100s', which has %" PRIu32 " %s%s",
                index, table->name, count, thing, plural(count));
}

OPERATION(COUNT_ROWS)
{
    return result_int(a, frame_table(f, k)->row_count);
}

OPERATION(ROW_AT)
{
    const DataTable *table = frame_table(f, k);
    if (UNLIKELY((uint64_t)c->i >= table->row_count))
        return fail_outside_table(f, table, c->i, table->row_count, "row");
    if (table->lookup == LOOKUP_LINEAR)
        return result_float(a, table_key_as_float(table, (uint32_t)c->i));
    return result_int(a, c->i);
}

OPERATION(ROW_BY_KEY)
{
    return result_int(a, table_find(frame_table(f, k), *b));
}

ALWAYS_INLINE Flow expect_row_near(Frame *f, const DataTable *table, Value key)
{
    if (UNLIKELY(table->row_count == 0))
        return FAIL(f, "the table '%.100s' has no rows to look up", table->name);
    if (UNLIKELY(key.f != key.f))
        return FAIL(f, "a key of the table '%.100s' is NaN or none", table->name);
    return FLOW_NEXT;
}

OPERATION(ROW_UP_TO)
{
    const DataTable *table = frame_table(f, k);
    return expect_row_near(f, table, *b) == FLOW_FAIL
               ? FLOW_FAIL
               : result_int(a, table_row_at_or_before(table, b->f));
}

OPERATION(INTERPOLATE)
{
    const DataTable *table = frame_table(f, k);
    return expect_row_near(f, table, *b) == FLOW_FAIL
               ? FLOW_FAIL
               : result_float(a, table_interpolate(table, b->f, (uint32_t)c->i));
}

OPERATION(COUNT_CELLS)
{
    return result_int(a, frame_table(f, k)->column_count);
}

OPERATION(TABLE_CELL)
{
    const DataTable *table = frame_table(f, k);
    if (UNLIKELY(b->i < 0))
        return FAIL(f, "the table '%.100s' has no such row; test for `!= none` first", table->name);
    if (UNLIKELY((uint64_t)c->i >= table->column_count))
        return fail_outside_table(f, table, c->i, table->column_count,
                                  table->shape == TABLE_VECTOR ? "value" : "column");
    const Value *cells = frame_table_cells(f, table);
    return result_int(a, cells[b->i * table->column_count + c->i].i);
}

#endif
