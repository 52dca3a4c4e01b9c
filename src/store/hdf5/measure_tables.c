#include "store/hdf5/measure_tables.h"

#include <string.h>

/* A series or a result. The series are numbered first. */
typedef struct Output {
    const char *name;
    const GroupOfMeasure *group;
    bool is_series, is_increase;
} Output;

static uint32_t output_count(const Observers *observers)
{
    return observers->series_count + observers->result_count;
}

static Output output_at(const Observers *observers, uint32_t number)
{
    if (number < observers->series_count) {
        const Series *series = &observers->series[number];
        return (Output){series->name, &series->group, true, series->is_increase};
    }
    const Result *result = &observers->results[number - observers->series_count];
    return (Output){result->name, &result->group, false, false};
}

static size_t widen(size_t longest, const char *text)
{
    return strlen(text) > longest ? strlen(text) : longest;
}

/* The longest text in each table, or 0 if it has no rows. A name holds its measure and labels. */
typedef struct Widths {
    size_t grouped_name, key_name, increase_name;
} Widths;

static Widths find_widths(const Observers *observers)
{
    Widths widths = {0};
    for (uint32_t i = 0; i < output_count(observers); i++) {
        Output output = output_at(observers, i);
        for (uint32_t key = 0; key < output.group->key_count; key++) {
            widths.grouped_name = widen(widths.grouped_name, output.name);
            widths.key_name = widen(widths.key_name, output.group->keys[key].name);
        }
        if (output.is_increase)
            widths.increase_name = widen(widths.increase_name, output.name);
    }
    return widths;
}

bool measures_need_tables(const Observers *observers)
{
    Widths widths = find_widths(observers);
    return widths.grouped_name > 0 || widths.increase_name > 0 || observers->ignored;
}

static void put_groups(TableFile *file, const Observers *observers, Widths widths)
{
    TableWriter *table =
        TABLE_CREATE(file, "schema/groups", {"name", CELL_TEXT, widths.grouped_name},
                     BOOL_COLUMN("is_series"), {"measure", CELL_TEXT, widths.grouped_name},
                     {"by", CELL_TEXT, widths.key_name}, {"label", CELL_TEXT, widths.grouped_name});
    for (uint32_t i = 0; i < output_count(observers); i++) {
        Output output = output_at(observers, i);
        for (uint32_t key = 0; key < output.group->key_count; key++) {
            table_put_text(table, output.name);
            table_put_int(table, output.is_series);
            table_put_text(table, output.group->measure);
            table_put_text(table, output.group->keys[key].name);
            table_put_text(table, group_label(output.group, key));
        }
    }
}

static void put_increases(TableFile *file, const Observers *observers, Widths widths)
{
    TableWriter *table =
        TABLE_CREATE(file, "schema/increases", {"name", CELL_TEXT, widths.increase_name});
    for (uint32_t i = 0; i < observers->series_count; i++)
        if (observers->series[i].is_increase)
            table_put_text(table, observers->series[i].name);
}

void measure_tables_write(TableFile *file, const Observers *observers)
{
    Widths widths = find_widths(observers);
    if (widths.grouped_name > 0)
        put_groups(file, observers, widths);
    if (widths.increase_name > 0)
        put_increases(file, observers, widths);
}
