/* The CSV files that a scenario names: populations (`from`) and networks (`edges`). */
#include "compile/code.h"

#include <inttypes.h>
#include <strings.h>

#include "input/inputs.h"
#include "input/table.h"

/* A `from` file may have a column for each field and reference, and these two after them. */
enum { EXTRA_STATE, EXTRA_ID, EXTRA_COUNT };

typedef struct Filling {
    size_t column; /* in the table */
    Value *values;
    bool *present;
} Filling;

static orr_status open_table(Checker *c, const YamlNode *path, const char *what,
                             TableColumns columns, Table **table)
{
    const Source *source;
    TRY(node_expect(path, YAML_SCALAR, what, c->error));
    TRY(inputs_read(c->inputs, path->at, path->text, &source, c->error));
    return table_open(source, columns, table, c->error);
}

static orr_status read_id(Checker *c, Table *table, size_t column, Value *id)
{
    TRY(table_value(table, column, SCALAR_INT, id, c->error));
    if (id->i >= 0 && id->i <= INT32_MAX)
        return ORR_OK;
    return refuse(c, table_position(table, column),
                  "%" PRId64 " is no entity's id; ids count from 0", id->i);
}

static orr_status read_edges(Checker *c, Table *table, Topology *topology)
{
    Edge *edges;
    TRY(MODEL_NEW(c, edges, table_row_bound(table)));
    topology->edges = edges;
    for (bool found;;) {
        Value source, target;
        TRY(table_next(table, &found, c->error));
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
    TableColumns columns = {NAMES, 2, .all_required = true, .others_ignored = true};
    Table *table;
    TRY(open_table(c, path, "'edges' (a CSV file)", columns, &table));
    orr_status status = read_edges(c, table, topology);
    table_close(table);
    return status;
}

/* Another letter case will do, as in a header, unless it fits two states. */
static uint32_t find_state(const Checker *c, uint32_t machine, const char *text)
{
    const Symbol *exact = names_find(&c->names, SPACE_MEMBER, machine, text);
    if (exact && exact->meaning == MEANS_STATE_NAME)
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

static orr_status read_state(Checker *c, Table *table, size_t column, uint32_t machine,
                             Value *value)
{
    const char *text = table_text(table, column);
    const Symbol *seen = names_find(&c->names, SPACE_SPELLING, machine, text);
    Symbol spelling = {SPACE_SPELLING, machine,
                       .index = seen ? seen->index : find_state(c, machine, text)};
    value->i = spelling.index;
    if (seen)
        return ORR_OK;
    if (spelling.index == NO_INDEX)
        return refuse_unknown_state(c, machine, text, table_position(table, column));
    TRY(checker_keep(c, text, &spelling.name));
    return names_add(&c->names, spelling, c->error);
}

static orr_status read_cell(Checker *c, Table *table, size_t column, uint32_t machine,
                            uint32_t field, Value *value)
{
    if (field == GIVEN_STATE)
        return read_state(c, table, column, machine, value);
    TypeKind kind = c->fields.items[field].type.kind;
    if (kind == TYPE_ENTITY) {
        value->i = -1;
        bool is_none = strcasecmp(table_text(table, column), "none") == 0;
        return is_none ? ORR_OK : read_id(c, table, column, value);
    }
    orr_status status = table_value(table, column, (ScalarKind)kind, value, c->error);
    Value real;
    if (status == ORR_BAD_INPUT && kind == TYPE_INT &&
        table_value(table, column, SCALAR_FLOAT, &real, &(Error){""}) == ORR_OK)
        return refuse(c, table_position(table, column),
                      "%s does not fit '%s', which is an int like its initial value in the "
                      "scenario; for a float, write that as `1.0` and not `1`",
                      table_text(table, column), c->fields.items[field].name);
    return status;
}

/* Ids follow from the order of the rows, so a column of them can only agree. */
static orr_status check_row_id(Checker *c, Table *table, size_t column, size_t row)
{
    Value id;
    if (!table_has(table, column))
        return ORR_OK;
    TRY(read_id(c, table, column, &id));
    if ((size_t)id.i == row)
        return ORR_OK;
    return refuse(c, table_position(table, column),
                  "this row is the entity with the id %zu, since ids count the rows from 0; "
                  "number them so, or rename the column and make it a field",
                  row);
}

static orr_status read_rows(Checker *c, Table *table, uint32_t machine, const Filling *fillings,
                            size_t id_column)
{
    Population *population = &c->populations[machine];
    for (bool found;; population->row_count++) {
        size_t row = population->row_count;
        TRY(table_next(table, &found, c->error));
        if (!found)
            return ORR_OK;
        TRY(check_row_id(c, table, id_column, row));
        for (uint32_t i = 0; i < population->column_count; i++) {
            const Filling *filling = &fillings[i];
            filling->present[row] = table_text(table, filling->column)[0] != '\0';
            if (filling->present[row])
                TRY(read_cell(c, table, filling->column, machine, population->columns[i].field,
                              &filling->values[row]));
        }
    }
}

static orr_status read_population(Checker *c, Table *table, uint32_t machine, uint32_t field_count)
{
    Population *population = &c->populations[machine];
    size_t bound = table_row_bound(table);
    GivenColumn *columns;
    Filling *fillings;
    TRY(MODEL_NEW(c, columns, field_count + 1));
    TRY(TREE_NEW(c, fillings, field_count + 1));
    population->from_file = true;
    population->columns = columns;
    for (uint32_t column = 0; column <= field_count + EXTRA_STATE; column++) {
        if (!table_has(table, column))
            continue;
        Filling *filling = &fillings[population->column_count];
        filling->column = column;
        TRY(MODEL_NEW(c, filling->values, bound));
        TRY(MODEL_NEW(c, filling->present, bound));
        uint32_t field =
            column < field_count ? c->machines[machine].first_field + column : GIVEN_STATE;
        columns[population->column_count++] =
            (GivenColumn){field, filling->values, filling->present};
    }
    return read_rows(c, table, machine, fillings, field_count + EXTRA_ID);
}

orr_status read_population_file(Checker *c, const YamlNode *path, uint32_t machine)
{
    const Machine *owner = &c->machines[machine];
    const char **names;
    TRY(TREE_NEW(c, names, owner->field_count + EXTRA_COUNT));
    uint32_t count = 0; /* lists come last */
    for (; count < owner->field_count && !c->fields.items[owner->first_field + count].is_list;
         count++)
        names[count] = c->fields.items[owner->first_field + count].name;
    names[count + EXTRA_STATE] = "state";
    names[count + EXTRA_ID] = "id";
    Table *table;
    TableColumns columns = {names, .count = count + EXTRA_COUNT};
    TRY(open_table(c, path, "'from' (a CSV file)", columns, &table));
    orr_status status = read_population(c, table, machine, count);
    table_close(table);
    return status;
}
