#include "compile/population_file.h"

#include <assert.h>
#include <math.h>

#include "compile/entity_keys.h"
#include "model/space.h"

/* A `from` file may have a column for each field and reference, and these after them. */
enum { EXTRA_STATE, EXTRA_ID, EXTRA_KEY, EXTRA_COUNT };

typedef struct PopulationFile {
    uint32_t machine;
    uint32_t field_count; /* lists come last, and have no columns */
    CsvRequest request;
} PopulationFile;

static orr_status describe_file(Checker *c, uint32_t machine, PopulationFile *file)
{
    const Machine *owner = &c->machines[machine];
    const CsvFile *from = &c->entity_names[machine].from;
    CsvColumn *columns;
    uint32_t count = 0;
    TRY(TREE_NEW(c, columns, owner->field_count + EXTRA_COUNT));
    for (; count < owner->field_count; count++) {
        const Field *field = &c->fields.items[owner->first_field + count];
        if (field->kind == FIELD_LIST)
            break;
        columns[count] = data_column(c, field->name, field->type);
    }
    columns[count + EXTRA_STATE] = data_column(c, "state", STATE_TYPE(machine));
    columns[count + EXTRA_ID] = (CsvColumn){"id", .content = CSV_KEYS};
    if (from->key && !node_is_empty(from->key))
        columns[count + EXTRA_KEY] = (CsvColumn){from->key->text, CSV_KEYS, .required = true};
    *file = (PopulationFile){machine, count, {.columns = columns, .count = count + EXTRA_COUNT}};
    return ORR_OK;
}

/* Keys are text if any is neither a whole number nor missing. */
static orr_status find_key_kind(Checker *c, CsvTable *table, size_t column, KeyIndex *index)
{
    for (bool found = true; found && !index->is_text;) {
        TRY(csv_table_next(table, &found, c->error));
        index->is_text =
            found && !csv_is_missing(csv_table_text(table, column)) &&
            csv_table_value(table, column, SCALAR_INT, &(Value){0}, c->error) != ORR_OK;
    }
    csv_table_rewind(table);
    return ORR_OK;
}

static orr_status read_key(Checker *c, CsvTable *table, size_t column, KeyIndex *index)
{
    const char *text = csv_table_text(table, column);
    Value number = {0};
    if (index->is_text ? !*text : csv_is_missing(text))
        return refuse(c, csv_table_position(table, column), "this row has no key");
    if (!index->is_text)
        TRY(csv_table_value(table, column, SCALAR_INT, &number, c->error));
    Key key = index->is_text ? (Key){.text = text} : (Key){number.i};
    int64_t earlier = key_index_find(index, key);
    if (earlier < 0)
        return add_key(c, index, key);
    return refuse(
        c, csv_table_position(table, column),
        "the key '%.80s' comes twice: row %zu below the header has it too; if this column "
        "is no key, name another as the 'key', or write 'key: ~'",
        text, (size_t)earlier + 1);
}

static orr_status read_keys(Checker *c, CsvTable *table, size_t column, uint32_t machine)
{
    KeyIndex *index = &c->entity_names[machine].keys;
    TRY(find_key_kind(c, table, column, index));
    if (!key_index_reserve(index, csv_table_row_bound(table), &c->scratch))
        return error_no_memory(c->error);
    for (bool found;;) {
        TRY(csv_table_next(table, &found, c->error));
        if (!found)
            break;
        TRY(read_key(c, table, column, index));
    }
    c->populations[machine].row_count = index->count;
    return keep_keys(c, machine);
}

/* Notes whether the first column looks like the key that it has not been declared to be. */
static orr_status count_rows(Checker *c, CsvTable *table, uint32_t machine)
{
    EntityNames *names = &c->entity_names[machine];
    size_t *count = &c->populations[machine].row_count;
    bool from_zero = true, from_one = true;
    for (bool found;; ++*count) {
        TRY(csv_table_next(table, &found, c->error));
        if (!found)
            break;
        Value label;
        bool is_number = !scalar_parse(csv_table_cell(table, 0), SCALAR_INT, &label);
        from_zero &= is_number && label.i == (int64_t)*count;
        from_one &= is_number && label.i == (int64_t)*count + 1;
    }
    const char *heading = csv_table_first_heading(table);
    names->counts_from_one = from_one;
    if (*count > 1 && (*heading ? from_one : !from_zero))
        return checker_copy_text(c, heading, &names->numbering);
    return ORR_OK;
}

static orr_status read_keys_or_count(Checker *c, CsvTable *table, void *context)
{
    const PopulationFile *file = context;
    size_t key = file->field_count + EXTRA_KEY;
    if (!c->entity_names[file->machine].from.key)
        key = file->field_count + EXTRA_ID;
    return csv_table_has(table, key) ? read_keys(c, table, key, file->machine)
                                     : count_rows(c, table, file->machine);
}

orr_status read_population_keys(Checker *c, const YamlNode *from, uint32_t machine)
{
    PopulationFile file;
    CsvFile *loaded = &c->entity_names[machine].from;
    TRY(data_file_load(c, from, "'from'", true, loaded));
    TRY(describe_file(c, machine, &file));
    c->populations[machine].from_file = true;
    return data_file_read(c, loaded, file.request, read_keys_or_count, &file);
}

typedef struct ColumnBuffer {
    size_t column; /* in the table */
    const char *name;
    Type type;
    uint32_t axis; /* from 1 if the field is a coordinate in a space, and otherwise 0 */
    bool strayed;  /* a warning has said that a coordinate is outside the space */
    Value *values;
    bool *present;
} ColumnBuffer;

static orr_status make_columns(Checker *c, const CsvTable *table, const PopulationFile *file,
                               ColumnBuffer *buffers)
{
    Population *population = &c->populations[file->machine];
    InitialColumn *columns;
    TRY(MODEL_NEW(c, columns, file->field_count + 1));
    population->columns = columns;
    for (uint32_t i = 0; i <= file->field_count + EXTRA_STATE; i++) {
        if (!csv_table_has(table, i))
            continue;
        bool is_state = i == file->field_count + EXTRA_STATE;
        uint32_t field = is_state ? STATE_COLUMN : c->machines[file->machine].first_field + i;
        ColumnBuffer *buffer = &buffers[population->column_count];
        *buffer = (ColumnBuffer){i, file->request.columns[i].name,
                                 .type = is_state ? STATE_TYPE(file->machine)
                                                  : c->fields.items[field].type};
        buffer->axis = is_state ? 0 : c->fields.items[field].axis;
        TRY(MODEL_NEW(c, buffer->values, population->row_count));
        TRY(MODEL_NEW(c, buffer->present, population->row_count));
        columns[population->column_count++] =
            (InitialColumn){field, buffer->values, buffer->present};
    }
    return ORR_OK;
}

/* A space whose size uses params has none yet, so then only a run can tell what is outside it. */
static orr_status check_coordinate(Checker *c, const CsvTable *table, uint32_t machine,
                                   ColumnBuffer *buffer, double coordinate)
{
    const Space *space = &c->model->spaces[c->machines[machine].space - 1];
    const Expr *size = c->setting_code.items[space->size[buffer->axis - 1] - 1];
    if (!isfinite(coordinate))
        return refuse(c, csv_table_position(table, buffer->column),
                      "'%s' is no place in '%s'; to keep the initial %s, leave the cell empty",
                      csv_table_text(table, buffer->column), space->name, buffer->name);
    if (buffer->strayed ||
        (coordinate >= 0 && (size->kind != EXPR_LITERAL || coordinate <= size->value.f)))
        return ORR_OK;
    buffer->strayed = true;
    return checker_warn(c, csv_table_position(table, buffer->column),
                        "this %s is outside '%s', and is moved into it; a space runs from 0 to its "
                        "size, so shift the column or enlarge the space",
                        buffer->name, space->name);
}

static orr_status read_row(Checker *c, CsvTable *table, uint32_t machine, ColumnBuffer *buffers,
                           size_t row)
{
    for (ColumnBuffer *to = buffers; to < buffers + c->populations[machine].column_count; to++) {
        TRY(read_field_cell(c, table, to->column, to->name, to->type, &to->values[row],
                            &to->present[row]));
        if (to->axis && to->present[row])
            TRY(check_coordinate(c, table, machine, to, to->values[row].f));
    }
    return ORR_OK;
}

static orr_status read_rows(Checker *c, CsvTable *table, void *context)
{
    const PopulationFile *file = context;
    const Population *population = &c->populations[file->machine];
    ColumnBuffer *buffers;
    TRY(TREE_NEW(c, buffers, file->field_count + 1));
    TRY(make_columns(c, table, file, buffers));
    const ColumnBuffer *end = buffers + population->column_count;
    for (size_t row = 0;; row++) {
        bool found;
        TRY(csv_table_next(table, &found, c->error));
        assert(found == (row < population->row_count));
        if (!found)
            break;
        TRY(read_row(c, table, file->machine, buffers, row));
    }
    for (const ColumnBuffer *read = buffers; read < end; read++)
        if (read->type.kind == TYPE_ENTITY)
            TRY(check_ids_used(c, read->type.machine));
    return ORR_OK;
}

orr_status read_population_columns(Checker *c, uint32_t machine)
{
    PopulationFile file;
    TRY(describe_file(c, machine, &file));
    return data_file_read(c, &c->entity_names[machine].from, file.request, read_rows, &file);
}
