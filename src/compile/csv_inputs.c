/* The CSV files that a scenario names: populations (`from`) and networks (`edges`). */
#include "compile/check_code.h"

#include <inttypes.h>
#include <strings.h>

#include "compile/params.h"
#include "input/csv_table.h"

/* A `from` file may have a column for each field and reference, and these two after them. */
enum { EXTRA_STATE, EXTRA_ID, EXTRA_COUNT };

typedef struct ColumnBuffer {
    size_t column; /* in the table */
    Value *values;
    bool *present;
} ColumnBuffer;

static orr_status open_table(Checker *c, const YamlNode *path, const char *what, CsvColumns columns,
                             CsvTable **table)
{
    const Source *source;
    TRY(node_expect(path, YAML_SCALAR, what, c->error));
    TRY(read_named_file(c, path, &source));
    return csv_table_open(source, columns, table, c->error);
}

static orr_status read_id(Checker *c, CsvTable *table, size_t column, Value *id)
{
    TRY(csv_table_value(table, column, SCALAR_INT, id, c->error));
    if (id->i >= 0 && id->i <= INT32_MAX)
        return ORR_OK;
    return refuse(c, csv_table_position(table, column),
                  "%" PRId64 " is no entity's id; ids count from 0", id->i);
}

static orr_status read_edges(Checker *c, CsvTable *table, Topology *topology)
{
    Edge *edges;
    TRY(MODEL_NEW(c, edges, csv_table_row_bound(table)));
    topology->edges = edges;
    for (bool found;;) {
        Value source, target;
        TRY(csv_table_next(table, &found, c->error));
        if (!found)
            return ORR_OK;
        TRY(read_id(c, table, 0, &source));
        TRY(read_id(c, table, 1, &target));
        edges[topology->edge_count++] = (Edge){(uint32_t)source.i, (uint32_t)target.i};
    }
}

orr_status read_edge_file(Checker *c, const YamlNode *path, Topology *topology)
{
    static const char *const NAMES[] = {"source", "target"};
    CsvColumns columns = {NAMES, 2, .all_required = true, .others_ignored = true};
    CsvTable *table;
    TRY(open_table(c, path, "'edges' (a CSV file)", columns, &table));
    orr_status status = read_edges(c, table, topology);
    csv_table_close(table);
    return status;
}

/* A state's name may be in another letter case, as a column's may, unless it then fits two
 * states. */
static uint32_t find_state(const Checker *c, uint32_t machine, const char *text)
{
    const Symbol *exact = symbols_find(&c->symbols, NAMESPACE_MEMBER, machine, text);
    if (exact && exact->kind == SYMBOL_STATE_NAME)
        return exact->index;
    const Machine *owner = &c->machines[machine];
    uint32_t found = NO_INDEX, fits = 0;
    for (uint32_t state = owner->first_state; state < owner->first_state + owner->state_count;
         state++) {
        if (strcasecmp(text, c->states.items[state].name) == 0) {
            found = state;
            fits++;
        }
    }
    return fits == 1 ? found : NO_INDEX;
}

static orr_status read_state(Checker *c, CsvTable *table, size_t column, uint32_t machine,
                             Value *value)
{
    const char *text = csv_table_text(table, column);
    const Symbol *seen = symbols_find(&c->symbols, NAMESPACE_SPELLING, machine, text);
    Symbol spelling = {NAMESPACE_SPELLING, machine,
                       .index = seen ? seen->index : find_state(c, machine, text)};
    value->i = spelling.index;
    if (seen)
        return ORR_OK;
    if (spelling.index == NO_INDEX)
        return refuse_unknown_state(c, machine, text, csv_table_position(table, column));
    TRY(checker_copy_text(c, text, &spelling.name));
    return symbols_add(&c->symbols, spelling, c->error);
}

static orr_status read_cell(Checker *c, CsvTable *table, size_t column, uint32_t machine,
                            uint32_t field, Value *value)
{
    if (field == STATE_COLUMN)
        return read_state(c, table, column, machine, value);
    TypeKind kind = c->fields.items[field].type.kind;
    if (kind == TYPE_ENTITY) {
        value->i = -1;
        bool is_none = strcasecmp(csv_table_text(table, column), "none") == 0;
        return is_none ? ORR_OK : read_id(c, table, column, value);
    }
    orr_status status = csv_table_value(table, column, (ScalarKind)kind, value, c->error);
    Value real;
    if (status == ORR_BAD_INPUT && kind == TYPE_INT &&
        csv_table_value(table, column, SCALAR_FLOAT, &real, &(Error){""}) == ORR_OK)
        return refuse(c, csv_table_position(table, column),
                      "%s does not fit '%s', which is an int like its initial value in the "
                      "scenario; for a float, write that as `1.0` and not `1`",
                      csv_table_text(table, column), c->fields.items[field].name);
    return status;
}

/* Ids follow from the order of the rows, so an `id` column is only checked against that order. */
static orr_status check_row_id(Checker *c, CsvTable *table, size_t column, size_t row)
{
    Value id;
    if (!csv_table_has(table, column))
        return ORR_OK;
    TRY(read_id(c, table, column, &id));
    if ((size_t)id.i == row)
        return ORR_OK;
    return refuse(c, csv_table_position(table, column),
                  "this row is the entity with the id %zu, since ids count the rows from 0; "
                  "number them so, or rename the column and make it a field",
                  row);
}

static orr_status read_rows(Checker *c, CsvTable *table, uint32_t machine,
                            const ColumnBuffer *buffers, size_t id_column)
{
    Population *population = &c->populations[machine];
    for (bool found;; population->row_count++) {
        size_t row = population->row_count;
        TRY(csv_table_next(table, &found, c->error));
        if (!found)
            return ORR_OK;
        TRY(check_row_id(c, table, id_column, row));
        for (uint32_t i = 0; i < population->column_count; i++) {
            const ColumnBuffer *buffer = &buffers[i];
            buffer->present[row] = csv_table_text(table, buffer->column)[0] != '\0';
            if (buffer->present[row])
                TRY(read_cell(c, table, buffer->column, machine, population->columns[i].field,
                              &buffer->values[row]));
        }
    }
}

static orr_status read_population(Checker *c, CsvTable *table, uint32_t machine,
                                  uint32_t field_count)
{
    Population *population = &c->populations[machine];
    size_t bound = csv_table_row_bound(table);
    InitialColumn *columns;
    ColumnBuffer *buffers;
    TRY(MODEL_NEW(c, columns, field_count + 1));
    TRY(TREE_NEW(c, buffers, field_count + 1));
    population->from_file = true;
    population->columns = columns;
    for (uint32_t column = 0; column <= field_count + EXTRA_STATE; column++) {
        if (!csv_table_has(table, column))
            continue;
        ColumnBuffer *buffer = &buffers[population->column_count];
        buffer->column = column;
        TRY(MODEL_NEW(c, buffer->values, bound));
        TRY(MODEL_NEW(c, buffer->present, bound));
        uint32_t field =
            column < field_count ? c->machines[machine].first_field + column : STATE_COLUMN;
        columns[population->column_count++] =
            (InitialColumn){field, buffer->values, buffer->present};
    }
    return read_rows(c, table, machine, buffers, field_count + EXTRA_ID);
}

orr_status read_population_file(Checker *c, const YamlNode *path, uint32_t machine)
{
    const Machine *owner = &c->machines[machine];
    const char **names;
    TRY(TREE_NEW(c, names, owner->field_count + EXTRA_COUNT));
    uint32_t count = 0; /* lists come last */
    for (; count < owner->field_count &&
           c->fields.items[owner->first_field + count].kind != FIELD_LIST;
         count++)
        names[count] = c->fields.items[owner->first_field + count].name;
    names[count + EXTRA_STATE] = "state";
    names[count + EXTRA_ID] = "id";
    CsvTable *table;
    CsvColumns columns = {names, .count = count + EXTRA_COUNT};
    TRY(open_table(c, path, "'from' (a CSV file)", columns, &table));
    orr_status status = read_population(c, table, machine, count);
    csv_table_close(table);
    return status;
}
