#include "compile/observed.h"

#include <math.h>
#include <string.h>

#include "input/suggest.h"

static orr_status require_scalar(Checker *c, const YamlNode *map, const char *key,
                                 const YamlNode **name)
{
    TRY(node_require(map, key, "'observed'", name, c->error));
    return node_expect(*name, YAML_SCALAR, phrase_of("'%s'", key).text, c->error);
}

static orr_status find_table(Checker *c, const YamlNode *map, const DataTable **table)
{
    const YamlNode *name;
    TRY(require_scalar(c, map, "table", &name));
    Suggestion suggestion = {.typed = name->text};
    for (uint32_t i = 0; i < c->model->table_count; i++) {
        *table = &c->model->tables[i];
        suggestion_offer(&suggestion, (*table)->name);
        if (strcmp((*table)->name, name->text) != 0)
            continue;
        if ((*table)->shape == TABLE_RECORDS && (*table)->cells)
            return ORR_OK;
        return refuse(c, name->at, "'observed' needs a table from a file, with named columns");
    }
    return refuse(c, name->at, "unknown table '%.80s'%s", name->text,
                  c->model->table_count ? suggestion_text(&suggestion) : "; the scenario has none");
}

static orr_status find_column(Checker *c, const YamlNode *map, const char *key,
                              const DataTable *table, uint32_t *column)
{
    const YamlNode *name;
    TRY(require_scalar(c, map, key, &name));
    Suggestion suggestion = {.typed = name->text};
    for (*column = 0; *column < table->column_count; ++*column) {
        const TableColumn *found = &table->columns[*column];
        suggestion_offer(&suggestion, found->name);
        if (strcmp(found->name, name->text) != 0)
            continue;
        if (found->type.kind == TYPE_INT || found->type.kind == TYPE_FLOAT)
            return ORR_OK;
        return refuse(c, name->at, "'%s' must name a column of numbers", key);
    }
    return refuse(c, name->at, "the table '%s' has no column '%.80s'%s", table->name, name->text,
                  suggestion_text(&suggestion));
}

static double cell_as_float(const DataTable *table, uint32_t row, uint32_t column)
{
    Value cell = table->cells[(size_t)row * table->column_count + column];
    return table->columns[column].type.kind == TYPE_FLOAT ? cell.f : (double)cell.i;
}

orr_status read_observed(Checker *c, const YamlNode *node, Observations *observed)
{
    static const char *const KEYS[] = {"table", "at", "value", NULL};
    const DataTable *table = NULL;
    uint32_t at, value;
    double *times, *values;
    TRY(node_check_keys(node, KEYS, "'observed'", c->error));
    TRY(find_table(c, node, &table));
    TRY(find_column(c, node, "at", table, &at));
    TRY(find_column(c, node, "value", table, &value));
    TRY(MODEL_NEW(c, times, table->row_count));
    TRY(MODEL_NEW(c, values, table->row_count));
    uint32_t count = 0;
    for (uint32_t row = 0; row < table->row_count; row++) {
        times[count] = cell_as_float(table, row, at);
        values[count] = cell_as_float(table, row, value);
        count += isfinite(times[count]) && isfinite(values[count]);
    }
    *observed = (Observations){times, values, count};
    return ORR_OK;
}
