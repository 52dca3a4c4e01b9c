#include "compile/table.h"

#include <string.h>

#include "compile/enum.h"

static orr_status measure_rows(Checker *c, const YamlNode *list, DataTable *table)
{
    const YamlNode *first = list->entries[0].value;
    bool is_matrix = first->kind == YAML_LIST;
    table->shape = is_matrix ? TABLE_MATRIX : TABLE_VECTOR;
    table->row_count = is_matrix ? (uint32_t)list->count : 1;
    table->column_count = (uint32_t)(is_matrix ? first->count : list->count);
    for (size_t i = 0; is_matrix && i < list->count; i++) {
        const YamlNode *row = list->entries[i].value;
        if (row->kind != YAML_LIST || row->count != first->count || row->count == 0)
            return refuse(c, row->at,
                          "each row of '%s' must be a list of one length, and the first has %zu",
                          table->name, first->count);
    }
    return ORR_OK;
}

static orr_status check_cell(Checker *c, const YamlNode *node, const Expr **cells, size_t index,
                             Type *type)
{
    const Syntax *syntax;
    scope_enter(c, SCOPE_SETTING, NO_INDEX);
    TRY(read_hinted(c, node, index > 0 ? type : NULL, "a table's cell", &syntax));
    TRY(check_value(c, syntax, index > 0 ? type : NULL, &cells[index]));
    if (cells[index]->type.kind != TYPE_ENUM)
        TRY(expr_expect_number(c, cells[index], "a table's cell"));
    *type = index > 0 ? type_common(*type, cells[index]->type) : cells[index]->type;
    return ORR_OK;
}

/* Literals go into the model. If any cell is more than that, all become settings. */
static orr_status keep_cells(Checker *c, const Expr **cells, size_t count, DataTable *table)
{
    bool all_literal = true;
    for (size_t i = 0; i < count; i++) {
        TRY(expr_convert(c, &cells[i], table->cell_type, "this cell, like the first,"));
        all_literal &= cells[i]->kind == EXPR_LITERAL;
    }
    if (!all_literal) {
        table->first_setting = (SettingId)c->settings.count + 1;
        for (size_t i = 0; i < count; i++)
            TRY(add_setting(c, cells[i], (Setting){table->name, cells[i]->at}, &(SettingId){0}));
        return ORR_OK;
    }
    Value *values;
    TRY(MODEL_NEW(c, values, count));
    for (size_t i = 0; i < count; i++)
        values[i] = cells[i]->value;
    table->cells = values;
    return ORR_OK;
}

static orr_status read_inline_table(Checker *c, const YamlNode *list, DataTable *table)
{
    const Expr **cells;
    TRY(measure_rows(c, list, table));
    size_t width = table->column_count, count = table->row_count * width;
    TRY(TREE_NEW(c, cells, count));
    for (size_t i = 0; i < count; i++) {
        const YamlNode *row = table->shape == TABLE_MATRIX ? list->entries[i / width].value : list;
        TRY(check_cell(c, row->entries[i % width].value, cells, i, &table->cell_type));
    }
    return keep_cells(c, cells, count, table);
}

static orr_status read_table(Checker *c, const YamlNode *node, DataTable *table)
{
    if (node->kind == YAML_MAP)
        return read_table_file(c, node, table);
    if (node->count > 0)
        return read_inline_table(c, node, table);
    return refuse(c, node->at,
                  "a table is a list of values, a list of such lists, {matrix: FILE} or {from: "
                  "FILE, columns: {NAME: TYPE}}");
}

orr_status declare_tables(Checker *c, const YamlNode *tables)
{
    DataTable *declared;
    if (!tables)
        return ORR_OK;
    TRY(node_expect(tables, YAML_MAP, "'tables'", c->error));
    TRY(MODEL_NEW(c, declared, tables->count));
    c->model->tables = declared;
    for (uint32_t i = 0; i < tables->count; i++) {
        const YamlNode *key = tables->entries[i].key;
        TRY(checker_expect_room(c, i, "tables", key->at));
        TRY(read_name(c, key, "a table", &declared[i].name));
        TRY(read_table(c, tables->entries[i].value, &declared[i]));
        TRY(checker_declare(
            c, (Symbol){NAMESPACE_GLOBAL, 0, declared[i].name, SYMBOL_TABLE, i, key->at}));
        c->model->table_count++;
    }
    return ORR_OK;
}

orr_status table_term(Checker *c, uint32_t table, Position at, Term *term)
{
    const DataTable *declared = &c->model->tables[table];
    *term = (Term){.is_collection = true,
                   .collection = {COLLECTION_ROWS, at, ROW_TYPE(table), .index = table}};
    if (declared->shape != TABLE_VECTOR)
        return ORR_OK;
    term->collection.kind = COLLECTION_CELLS;
    term->collection.member = declared->cell_type;
    return expr_int(c, 0, at, &term->collection.args[0]);
}

void term_offer_cells(const Checker *c, Term *term)
{
    const Expr *row = term->value;
    if (!row || row->type.kind != TYPE_ROW ||
        c->model->tables[row->type.table].shape != TABLE_MATRIX)
        return;
    term->is_collection = true;
    term->collection =
        (Collection){COLLECTION_CELLS, row->at, c->model->tables[row->type.table].cell_type,
                     row->type.table, .args = {row}};
}

static Type key_type(const DataTable *table)
{
    return table->columns[table->key_column].type;
}

static orr_status find_row(Checker *c, uint32_t table, const Expr *key, const Expr **result)
{
    const DataTable *declared = &c->model->tables[table];
    Type type = declared->lookup == LOOKUP_KEY ? key_type(declared) : FLOAT_TYPE;
    Expr row = {EXPR_LOOKUP, ROW_TYPE(table), key->at, .args = {key}};
    if (type.kind != TYPE_ENUM)
        TRY(expr_label_position(c, &row.args[0]));
    TRY(expr_convert(c, &row.args[0], type, phrase_of("a key of '%s'", declared->name).text));
    return expr_new(c, row, result);
}

orr_status check_lookup(Checker *c, uint32_t table, const Syntax *key, const Expr **result)
{
    Type type = key_type(&c->model->tables[table]);
    TRY(check_value(c, key, &type, result));
    return find_row(c, table, *result, result);
}

orr_status check_has_key(Checker *c, uint32_t table, const Expr *key, const Expr **result)
{
    Expr test = {EXPR_NOT_EQUAL, BOOL_TYPE, .at = key->at};
    TRY(find_row(c, table, key, &test.args[0]));
    TRY(expr_new(c, (Expr){EXPR_LITERAL, ROW_TYPE(table), key->at, .value.i = -1}, &test.args[1]));
    return expr_new(c, test, result);
}

orr_status check_column(Checker *c, const Expr *row, const Syntax *column, const Expr **result)
{
    const DataTable *table = &c->model->tables[row->type.table];
    Suggestion suggestion = {.typed = column->name};
    for (uint32_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, column->name) == 0)
            return expr_new(
                c, (Expr){EXPR_COLUMN, table->columns[i].type, column->at, i, .args = {row}},
                result);
        suggestion_offer(&suggestion, table->columns[i].name);
    }
    return refuse(c, column->at, "the table '%s' has no '%s' among its 'columns'%s", table->name,
                  column->name, suggestion_text(&suggestion));
}
