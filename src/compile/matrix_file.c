#include "compile/matrix_file.h"

#include <string.h>

#include "compile/data_file.h"
#include "compile/params.h"

/* The rows or the columns of a matrix. */
typedef struct MatrixAxis {
    const char **labels;
    uint32_t *places; /* where each goes in the table */
    uint32_t count;
} MatrixAxis;

/* Whether the labels are those of the enum, each once. If so, sets the places to its order. */
static bool place_by_enum(MatrixAxis *axis, const Enum *enumeration, bool *taken)
{
    if (enumeration->label_count != axis->count)
        return false;
    memset(taken, 0, axis->count * sizeof *taken);
    for (uint32_t i = 0; i < axis->count; i++) {
        int64_t place = enum_find(enumeration, axis->labels[i]);
        if (place < 0 || taken[place])
            return false;
        taken[place] = true;
        axis->places[i] = (uint32_t)place;
    }
    return true;
}

/* Labels that are mostly the enum's, but in other places, will be indexed wrongly by its values. */
static orr_status check_near_miss(Checker *c, const MatrixAxis *axis, const Enum *enumeration,
                                  Position at)
{
    uint32_t known = 0, moved = 0;
    for (uint32_t i = 0; i < axis->count; i++) {
        int64_t place = enum_find(enumeration, axis->labels[i]);
        known += place >= 0;
        moved += place >= 0 && place != i &&
                 scalar_parse(axis->labels[i], SCALAR_INT, &(Value){0}) != NULL;
    }
    if (moved == 0 || 2 * known <= axis->count)
        return ORR_OK;
    return checker_warn(c, at,
                        "this matrix's labels are not just those of %s, so it keeps the file's "
                        "order, which is not %s's; to index it by that enum, make them the same",
                        enumeration->name, enumeration->name);
}

/* A label indexes a table by its position. So labelled rows follow the first enum that has just
 * their labels, however the file has sorted them. */
static orr_status place_axis(Checker *c, MatrixAxis *axis, Position at)
{
    const Schema *schema = &c->model->schema;
    bool *taken;
    TRY(TREE_NEW(c, axis->places, axis->count));
    TRY(TREE_NEW(c, taken, axis->count));
    for (uint32_t i = 0; i < schema->enum_count; i++)
        if (place_by_enum(axis, &schema->enums[i], taken))
            return ORR_OK;
    for (uint32_t i = 0; i < axis->count; i++)
        axis->places[i] = i;
    for (uint32_t i = 0; i < schema->enum_count; i++)
        TRY(check_near_miss(c, axis, &schema->enums[i], at));
    return ORR_OK;
}

/* Reads the labels of the rows, and makes the cells floats if any is not spelt as an int. */
static orr_status survey_rows(Checker *c, CsvTable *file, DataTable *table, MatrixAxis *rows)
{
    TRY(TREE_NEW(c, rows->labels, csv_table_row_bound(file)));
    for (bool found;; rows->count++) {
        TRY(csv_table_next(file, &found, c->error));
        if (!found)
            return ORR_OK;
        const char *label = csv_table_has_labels(file) ? csv_table_cell(file, 0) : "";
        rows->labels[rows->count] = *label ? arena_text(&c->scratch, label, strlen(label)) : "";
        if (!rows->labels[rows->count])
            return error_no_memory(c->error);
        for (size_t i = 0; i < table->column_count && table->cell_type.kind == TYPE_INT; i++) {
            ScalarKind kind;
            if (!scalar_kind_of(csv_table_text(file, i), &kind) || kind == SCALAR_FLOAT)
                table->cell_type = FLOAT_TYPE;
        }
    }
}

static orr_status read_row(Checker *c, CsvTable *file, Type type, const MatrixAxis *columns,
                           Value *cells)
{
    for (uint32_t i = 0; i < columns->count; i++) {
        bool present;
        TRY(read_cell(c, file, i, type, &cells[columns->places[i]], &present));
        if (!present)
            return refuse(c, csv_table_position(file, i),
                          "this cell of the matrix is empty; write 0 if that is meant, or .nan");
    }
    return ORR_OK;
}

/* Labels that are numbers look like cells. They ascend, and make a square one column too wide. */
static orr_status check_first_column(Checker *c, Position at, const DataTable *table)
{
    size_t width = table->column_count;
    if (table->row_count < 3 || table->row_count + 1 != width)
        return ORR_OK;
    for (size_t row = 1; row < table->row_count; row++) {
        Value above = table->cells[(row - 1) * width], below = table->cells[row * width];
        if (table->cell_type.kind == TYPE_INT ? above.i >= below.i : above.f >= below.f)
            return ORR_OK;
    }
    return checker_warn(c, at,
                        "the first column is read as part of the matrix; if it holds labels, put a "
                        "row of headings above, with an empty first cell");
}

static orr_status read_matrix(Checker *c, CsvTable *file, void *context)
{
    DataTable *table = context;
    MatrixAxis rows = {0}, columns = {.count = (uint32_t)csv_table_column_count(file)};
    table->column_count = columns.count;
    TRY(TREE_NEW(c, columns.labels, columns.count));
    for (uint32_t i = 0; i < columns.count; i++)
        columns.labels[i] = csv_table_heading(file, i);
    TRY(survey_rows(c, file, table, &rows));
    csv_table_rewind(file);
    Position top = csv_table_position(file, 0);
    if (rows.count == 0)
        return refuse(c, top, "this heading has no rows of numbers below");
    TRY(place_axis(c, &columns, top));
    TRY(place_axis(c, &rows, top));
    /* A square matrix with labels above it alone has its rows in the same order. */
    if (!csv_table_has_labels(file) && rows.count == columns.count)
        rows.places = columns.places;
    else if (!csv_table_has_header(file) && rows.count == columns.count)
        columns.places = rows.places;
    Value *cells;
    TRY(MODEL_NEW(c, cells, (size_t)rows.count * columns.count));
    table->cells = cells;
    for (bool found;; table->row_count++) {
        TRY(csv_table_next(file, &found, c->error));
        if (!found)
            return csv_table_has_labels(file) ? ORR_OK : check_first_column(c, top, table);
        TRY(read_row(c, file, table->cell_type, &columns,
                     cells + (size_t)rows.places[table->row_count] * columns.count));
    }
}

orr_status read_matrix_file(Checker *c, const YamlNode *node, DataTable *table)
{
    CsvFile file;
    table->shape = TABLE_MATRIX;
    TRY(data_file_load(c, node, "'matrix'", false, &file));
    /* No type may depend on a param, as all the points of a sweep share their code. */
    table->cell_type = find_file_param(c, file.path) ? FLOAT_TYPE : INT_TYPE;
    return data_file_read(c, &file, (CsvRequest){.form = CSV_MATRIX}, read_matrix, table);
}
