/* Tables whose cells come from a file: records with named columns, and matrices. */
#include <math.h>
#include <string.h>

#include "compile/data_file.h"
#include "compile/matrix_file.h"
#include "compile/table.h"

static orr_status read_columns(Checker *c, const YamlNode *map, DataTable *table)
{
    TableColumn *columns;
    TRY(node_expect(map, YAML_MAP, "'columns'", c->error));
    if (map->count == 0)
        return refuse(c, map->at, "'columns' is empty; give each column to read as 'name: type'");
    TRY(MODEL_NEW(c, columns, map->count));
    for (size_t i = 0; i < map->count; i++) {
        TRY(checker_expect_room(c, i, "columns in a table", map->entries[i].key->at));
        TRY(read_name(c, map->entries[i].key, "a column", &columns[i].name));
        TRY(read_type(c, map->entries[i].value, &columns[i].type));
    }
    table->columns = columns;
    table->column_count = (uint32_t)map->count;
    return ORR_OK;
}

static orr_status find_key_column(Checker *c, const YamlNode *key, DataTable *table)
{
    TRY(node_expect(key, YAML_SCALAR, "'key'", c->error));
    Suggestion suggestion = {.typed = key->text};
    for (uint32_t i = 0; i < table->column_count; i++) {
        table->key_column = i;
        if (strcmp(table->columns[i].name, key->text) == 0)
            return ORR_OK;
        suggestion_offer(&suggestion, table->columns[i].name);
    }
    return refuse(c, key->at, "the key '%s' is not among the 'columns'%s", key->text,
                  suggestion_text(&suggestion));
}

static orr_status read_lookup(Checker *c, const YamlNode *key, const YamlNode *between,
                              DataTable *table)
{
    static const char *const WAYS[] = {"previous", "linear", NULL};
    int linear = 0;
    TRY(node_choice(between, "'between'", WAYS, &linear, c->error));
    if (!key)
        return between ? refuse(c, between->at, "'between' needs the 'key' that orders the rows")
                       : ORR_OK;
    TRY(find_key_column(c, key, table));
    table->lookup = !between ? LOOKUP_KEY : linear ? LOOKUP_LINEAR : LOOKUP_PREVIOUS;
    TypeKind kind = table->columns[table->key_column].type.kind;
    if (between && kind != TYPE_INT && kind != TYPE_FLOAT)
        return refuse(c, between->at, "'between' needs a key that is an int or a float");
    return ORR_OK;
}

static bool is_key(const DataTable *table, size_t column)
{
    return table->lookup != LOOKUP_POSITION && column == table->key_column;
}

/* Only a float has a value for "no value". `warned` says whether the column has had one. */
static orr_status read_record_cell(Checker *c, CsvTable *file, const DataTable *table,
                                   size_t column, Value *cell, bool *warned)
{
    const TableColumn *declared = &table->columns[column];
    bool present, is_float = declared->type.kind == TYPE_FLOAT;
    TRY(read_cell(c, file, column, declared->type, cell, &present));
    if (is_key(table, column) && (!present || (is_float && isnan(cell->f))))
        return refuse(c, csv_table_position(file, column), "this row has no key");
    if (present)
        return ORR_OK;
    if (!is_float)
        return refuse(c, csv_table_position(file, column),
                      "the cell for '%s' is empty; fill it, or %s", declared->name,
                      declared->type.kind == TYPE_ENUM
                          ? "write NA, and give the enum that label"
                          : "make the column a float, whose empty cells are NaN");
    *cell = value_of_float(NAN);
    if (*warned)
        return ORR_OK;
    *warned = true;
    return checker_warn(c, csv_table_position(file, column),
                        "the empty cells of '%s' are NaN, and so is any sum that takes one in",
                        declared->name);
}

static orr_status refuse_repeated_key(Checker *c, CsvTable *file, const DataTable *table,
                                      uint32_t row)
{
    csv_table_rewind(file);
    for (uint32_t i = 0; i <= row; i++)
        TRY(csv_table_next(file, &(bool){false}, c->error));
    return refuse(c, csv_table_position(file, table->key_column),
                  "the key '%.80s' comes twice; an earlier row has it too",
                  csv_table_text(file, table->key_column));
}

static orr_status index_records(Checker *c, CsvTable *file, DataTable *table, Value *cells)
{
    uint32_t repeat = NO_TABLE_ROW;
    if (table->lookup == LOOKUP_POSITION)
        return ORR_OK;
    if (table->lookup != LOOKUP_KEY && table->row_count == 0)
        return refuse(c, csv_table_position(file, 0),
                      "'between' needs at least one row below this header");
    if (!table_index(table, cells, &c->model->arena, &repeat))
        return error_no_memory(c->error);
    return repeat == NO_TABLE_ROW ? ORR_OK : refuse_repeated_key(c, file, table, repeat);
}

static orr_status read_records(Checker *c, CsvTable *file, void *context)
{
    DataTable *table = context;
    Value *cells;
    bool *warned;
    TRY(MODEL_NEW(c, cells, csv_table_row_bound(file) * table->column_count));
    TRY(TREE_NEW(c, warned, table->column_count));
    table->cells = cells;
    for (Value *cell = cells;; table->row_count++) {
        bool found;
        TRY(csv_table_next(file, &found, c->error));
        if (!found)
            return index_records(c, file, table, cells);
        for (size_t column = 0; column < table->column_count; column++)
            TRY(read_record_cell(c, file, table, column, cell++, &warned[column]));
    }
}

static orr_status read_record_file(Checker *c, const YamlNode *map, DataTable *table)
{
    static const char *const KEYS[] = {"from", "columns", "key", "between", NULL};
    const YamlNode *from, *columns;
    CsvFile file;
    CsvColumn *wanted;
    TRY(csv_file_refuse_strays(map, "from", true, c->error));
    TRY(node_check_keys(map, KEYS, "a table", c->error));
    TRY(node_require(map, "from", "a table that is not a list or a 'matrix'", &from, c->error));
    TRY(node_require(map, "columns", "a table from a file", &columns, c->error));
    table->shape = TABLE_RECORDS;
    TRY(read_columns(c, columns, table));
    TRY(data_file_load(c, from, "'from'", !node_get(map, "key"), &file));
    TRY(read_lookup(c, file.key ? file.key : node_get(map, "key"), node_get(map, "between"),
                    table));
    TRY(TREE_NEW(c, wanted, table->column_count));
    for (uint32_t i = 0; i < table->column_count; i++) {
        wanted[i] = data_column(c, table->columns[i].name, table->columns[i].type);
        wanted[i].required = true;
    }
    CsvRequest request = {CSV_RECORDS, wanted, table->column_count, .others_ignored = true};
    return data_file_read(c, &file, request, read_records, table);
}

orr_status read_table_file(Checker *c, const YamlNode *map, DataTable *table)
{
    static const char *const KEYS[] = {"matrix", NULL};
    const YamlNode *matrix = node_get(map, "matrix");
    if (!matrix)
        return read_record_file(c, map, table);
    TRY(csv_file_refuse_strays(map, "matrix", true, c->error));
    TRY(node_check_keys(map, KEYS, "a table with a 'matrix'", c->error));
    return read_matrix_file(c, matrix, table);
}
