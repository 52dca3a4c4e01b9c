#include "store/read/schema.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "base/utf8.h"
#include "input/document.h"
#include "model/network.h"
#include "store/hdf5/metadata.h"

/* One row of one table. Its cells are taken in the order in which its columns were named. */
typedef struct SchemaRow {
    Canonical *canonical;
    Cursor cursor;
    uint32_t index, column;
} SchemaRow;

typedef struct SchemaTable {
    const char *group;
    ColumnSpec columns[8];
    size_t item_size;
    void (*read)(SchemaRow *row, void *item);
} SchemaTable;

/* Reports the cell that was last taken as damaged, unless the condition holds. */
static void require(SchemaRow *row, bool holds)
{
    assert(row->column > 0);
    Cursor *cursor = &row->cursor;
    if (!holds && cursor->status == ORR_OK)
        cursor->status = file_view_damaged(
            cursor->table->file, &cursor->error, "row %u of %s does not fit the rest of the schema",
            row->index, cursor->table->columns[row->column - 1].path);
}

static int64_t take_int(SchemaRow *row)
{
    return cursor_int(&row->cursor, row->column++, row->index);
}

/* Returns 0 for a number that is not below the bound, so that the result is always safe as an
 * index. */
static uint32_t take_below(SchemaRow *row, uint64_t bound)
{
    uint64_t number = (uint64_t)take_int(row);
    require(row, number < bound);
    return number < bound ? (uint32_t)number : 0;
}

static const char *take_name(SchemaRow *row)
{
    const char *name = cursor_keep_text(&row->cursor, row->column++, row->index);
    require(row, utf8_is_valid(name));
    return name;
}

_Static_assert(TYPE_INT == 0 && TYPE_FLOAT < TYPE_BOOL && TYPE_BOOL + 1 == TYPE_ENTITY,
               "take_type accepts every stored type up to `last`");

static TypeKind take_type(SchemaRow *row, TypeKind last)
{
    const char *name = cursor_text(&row->cursor, row->column++, row->index);
    for (TypeKind kind = TYPE_INT; kind <= last; kind++)
        if (STORED_TYPE_NAMES[kind] && strcmp(name, STORED_TYPE_NAMES[kind]) == 0)
            return kind;
    require(row, false);
    return TYPE_INT;
}

static uint32_t take_machine(SchemaRow *row)
{
    return take_below(row, row->canonical->schema.machine_count);
}

static void read_machine(SchemaRow *row, void *item)
{
    Machine *machine = item;
    const Machine *before = row->index > 0 ? machine - 1 : &(const Machine){0};
    uint32_t *partitions = &row->canonical->partition_count;
    machine->name = take_name(row);
    machine->partition = take_below(row, *partitions + 1);
    *partitions += machine->partition == *partitions;
    machine->first_state = take_below(row, SCHEMA_MAX_NAMES + 1);
    require(row, machine->first_state == before->first_state + before->state_count);
    machine->state_count = take_below(row, SCHEMA_MAX_NAMES + 1);
    require(row, machine->state_count > 0);
    machine->first_field = take_below(row, SCHEMA_MAX_NAMES + 1);
    require(row, machine->first_field == before->first_field + before->field_count);
    machine->field_count = take_below(row, SCHEMA_MAX_NAMES + 1);
    machine->droppable = take_below(row, 2);
}

static void read_state(SchemaRow *row, void *item)
{
    State *state = item;
    state->name = take_name(row);
    state->machine = take_machine(row);
    const Machine *owner = &row->canonical->schema.machines[state->machine];
    require(row, row->index - owner->first_state < owner->state_count);
    state->passive = take_below(row, 2);
}

static void read_field(SchemaRow *row, void *item)
{
    Field *field = item;
    const Machine *machines = row->canonical->schema.machines;
    field->name = take_name(row);
    field->machine = take_machine(row);
    const Machine *owner = &machines[field->machine];
    require(row, row->index - owner->first_field < owner->field_count);
    field->type.kind = take_type(row, TYPE_ENUM);
    if (field->type.kind == TYPE_ENUM) {
        field->type.enumeration = take_below(row, row->canonical->schema.enum_count);
    } else if (field->type.kind == TYPE_ENTITY) {
        field->type.machine = take_machine(row);
        require(row, machines[field->type.machine].partition == owner->partition);
    } else {
        require(row, take_int(row) == -1);
    }
    field->kind = take_below(row, 2) ? FIELD_LIST : FIELD_SCALAR;
}

static void read_network(SchemaRow *row, void *item)
{
    Network *network = item;
    const Network *before = row->index > 0 ? network - 1 : &(const Network){0};
    const Machine *machines = row->canonical->schema.machines;
    network->name = take_name(row);
    network->source = take_machine(row);
    network->target = take_machine(row);
    require(row, machines[network->source].partition == machines[network->target].partition);
    network->first_field = take_below(row, SCHEMA_MAX_NAMES + 1);
    require(row, network->first_field == before->first_field + before->field_count);
    network->field_count = take_below(row, SCHEMA_MAX_NAMES + 1);
    network->directed = take_below(row, 2);
    require(row, network->directed || network->source == network->target);
    network->edited = take_below(row, 2);
}

static void read_link_field(SchemaRow *row, void *item)
{
    LinkField *field = item;
    const Schema *schema = &row->canonical->schema;
    field->name = take_name(row);
    field->network = take_below(row, schema->network_count);
    const Network *owner = &schema->networks[field->network];
    require(row, row->index - owner->first_field < owner->field_count);
    field->type.kind = take_type(row, TYPE_ENUM);
    require(row, field->type.kind != TYPE_ENTITY);
    if (field->type.kind == TYPE_ENUM)
        field->type.enumeration = take_below(row, schema->enum_count);
}

static void read_event(SchemaRow *row, void *item)
{
    Event *event = item;
    const Schema *schema = &row->canonical->schema;
    event->name = take_name(row);
    event->machine = take_machine(row);
    event->state = take_below(row, schema->state_count);
    require(row, schema->states[event->state].machine == event->machine);
}

static void read_route(SchemaRow *row, void *item)
{
    Route *route = item;
    route->name = take_name(row);
    route->sender = take_machine(row);
    route->recipient = take_machine(row);
}

static void read_param(SchemaRow *row, void *item)
{
    Param *param = item;
    param->name = take_name(row);
    const char *type = cursor_text(&row->cursor, row->column, row->index);
    bool is_text =
        strcmp(type, STORED_FILE_TYPE) == 0 || strcmp(type, STORED_TYPE_NAMES[TYPE_ENUM]) == 0;
    param->type = is_text ? TYPE_ENUM : take_type(row, TYPE_BOOL);
}

static void read_enum(SchemaRow *row, void *item)
{
    Enum *enumeration = item;
    enumeration->name = take_name(row);
    enumeration->label_count = take_below(row, SCHEMA_MAX_NAMES + 1);
    require(row, enumeration->label_count > 0);
}

static void read_label(SchemaRow *row, void *item)
{
    *(const char **)item = take_name(row);
}

static void read_result(SchemaRow *row, void *item)
{
    Result *result = item;
    result->name = take_name(row);
    result->type = take_type(row, TYPE_BOOL);
    result->partition = take_below(row, row->canonical->partition_count);
}

static void read_series(SchemaRow *row, void *item)
{
    Series *series = item;
    series->name = take_name(row);
    series->partition = take_below(row, row->canonical->partition_count);
}

/* clang-format off */
static const SchemaTable MACHINES = {"/schema/machines",
    {{"name", CELL_TEXT, 0}, {"partition", CELL_I64, 0}, {"first_state", CELL_I64, 0},
     {"state_count", CELL_I64, 0}, {"first_field", CELL_I64, 0}, {"field_count", CELL_I64, 0},
     {"droppable", CELL_U8, 0}},
    sizeof(Machine), read_machine};
static const SchemaTable STATES = {"/schema/states",
    {{"name", CELL_TEXT, 0}, {"machine", CELL_I64, 0}, {"passive", CELL_U8, 0}},
    sizeof(State), read_state};
static const SchemaTable FIELDS = {"/schema/fields",
    {{"name", CELL_TEXT, 0}, {"machine", CELL_I64, 0}, {"type", CELL_TEXT, 0}, {"target", CELL_I64, 0},
     {"is_list", CELL_U8, 0}},
    sizeof(Field), read_field};
static const SchemaTable NETWORKS = {"/schema/networks",
    {{"name", CELL_TEXT, 0}, {"source", CELL_I64, 0}, {"target", CELL_I64, 0},
     {"first_field", CELL_I64, 0}, {"field_count", CELL_I64, 0}, {"directed", CELL_U8, 0},
     {"changes", CELL_U8, 0}},
    sizeof(Network), read_network};
static const SchemaTable LINK_FIELDS = {"/schema/link_fields",
    {{"name", CELL_TEXT, 0}, {"network", CELL_I64, 0}, {"type", CELL_TEXT, 0}, {"target", CELL_I64, 0}},
    sizeof(LinkField), read_link_field};
static const SchemaTable EVENTS = {"/schema/events",
    {{"name", CELL_TEXT, 0}, {"machine", CELL_I64, 0}, {"state", CELL_I64, 0}},
    sizeof(Event), read_event};
static const SchemaTable ROUTES = {"/schema/messages",
    {{"name", CELL_TEXT, 0}, {"sender", CELL_I64, 0}, {"recipient", CELL_I64, 0}},
    sizeof(Route), read_route};
static const SchemaTable PARAMS = {"/schema/params",
    {{"name", CELL_TEXT, 0}, {"type", CELL_TEXT, 0}},
    sizeof(Param), read_param};
static const SchemaTable ENUMS = {"/schema/enums",
    {{"name", CELL_TEXT, 0}, {"label_count", CELL_I64, 0}},
    sizeof(Enum), read_enum};
static const SchemaTable LABELS = {"/schema/labels",
    {{"name", CELL_TEXT, 0}},
    sizeof(const char *), read_label};
static const SchemaTable RESULTS = {"/schema/results",
    {{"name", CELL_TEXT, 0}, {"type", CELL_TEXT, 0}, {"partition", CELL_I64, 0}},
    sizeof(Result), read_result};
static const SchemaTable SERIES = {"/schema/series",
    {{"name", CELL_TEXT, 0}, {"partition", CELL_I64, 0}},
    sizeof(Series), read_series};
/* clang-format on */

/* Reads a table of /schema into a new array. `address` is the address of the pointer that receives
 * the array. */
static orr_status read_table(Canonical *canonical, const SchemaTable *layout, void *address,
                             uint32_t *count, Error *error)
{
    FileView *file = &canonical->file;
    uint32_t columns = 0;
    while (layout->columns[columns].name)
        columns++;
    TableView table;
    TRY(table_view_open(file, layout->group, layout->columns, columns, &table, error));
    if (table.rows > (layout == &LABELS ? DOCUMENT_MAX_NODES : SCHEMA_MAX_NAMES))
        return file_view_damaged(file, error, "%s has %" PRIu64 " rows, more than any model",
                                 layout->group, table.rows);
    char *items = arena_alloc(&file->arena, table.rows, layout->item_size);
    if (!items)
        return error_no_memory(error);
    memcpy(address, (void *)&items, sizeof items);
    *count = (uint32_t)table.rows;
    SchemaRow row = {.canonical = canonical, .cursor = {.table = &table}};
    for (; row.index < *count && row.cursor.status == ORR_OK; row.index++) {
        row.column = 0;
        layout->read(&row, items + row.index * layout->item_size);
    }
    cursor_free(&row.cursor);
    return cursor_status(&row.cursor, error);
}

/* The labels of each enum lie in one stretch. */
static orr_status read_enums(Canonical *canonical, Error *error)
{
    Schema *schema = &canonical->schema;
    FileView *file = &canonical->file;
    if (canonical->format_version < 2 || H5Lexists(file->id, "schema/enums", file->links) <= 0)
        return ORR_OK;
    Enum *enums = NULL;
    const char **labels = NULL;
    uint32_t left = 0;
    TRY(read_table(canonical, &ENUMS, (void *)&enums, &schema->enum_count, error));
    TRY(read_table(canonical, &LABELS, (void *)&labels, &left, error));
    schema->enums = enums;
    for (uint32_t i = 0; i < schema->enum_count; i++) {
        if (enums[i].label_count > left)
            return file_view_damaged(file, error,
                                     "/schema/enums claims more labels than there are");
        enums[i].labels = labels;
        labels += enums[i].label_count;
        left -= enums[i].label_count;
    }
    return ORR_OK;
}

static orr_status read_machines(Canonical *canonical, Error *error)
{
    Schema *schema = &canonical->schema;
    TRY(read_table(canonical, &MACHINES, &schema->machines, &schema->machine_count, error));
    if (schema->machine_count == 0)
        return file_view_damaged(&canonical->file, error, "/schema/machines is empty");
    TRY(read_table(canonical, &STATES, &schema->states, &schema->state_count, error));
    TRY(read_table(canonical, &FIELDS, &schema->fields, &schema->field_count, error));
    const Machine *last = &schema->machines[schema->machine_count - 1];
    if (last->first_state + last->state_count != schema->state_count ||
        last->first_field + last->field_count != schema->field_count)
        return file_view_damaged(&canonical->file, error,
                                 "/schema/machines claims more states or fields than there are");
    return ORR_OK;
}

static orr_status read_networks(Canonical *canonical, Error *error)
{
    Schema *schema = &canonical->schema;
    if (H5Lexists(canonical->file.id, NETWORKS.group, canonical->file.links) == 0)
        return ORR_OK;
    TRY(read_table(canonical, &NETWORKS, &schema->networks, &schema->network_count, error));
    if (schema->network_count == 0)
        return file_view_damaged(&canonical->file, error, "/schema/networks is empty");
    TRY(read_table(canonical, &LINK_FIELDS, &schema->link_fields, &schema->link_field_count,
                   error));
    const Network *last = &schema->networks[schema->network_count - 1];
    if (last->first_field + last->field_count != schema->link_field_count)
        return file_view_damaged(&canonical->file, error,
                                 "/schema/networks claims more fields than there are");
    return ORR_OK;
}

orr_status canonical_read_schema(Canonical *canonical, Error *error)
{
    Schema *schema = &canonical->schema;
    Observers *observers = &canonical->observers;
    TRY(read_enums(canonical, error));
    TRY(read_machines(canonical, error));
    TRY(read_networks(canonical, error));
    TRY(read_table(canonical, &EVENTS, &schema->events, &schema->event_count, error));
    TRY(read_table(canonical, &ROUTES, &schema->routes, &schema->route_count, error));
    TRY(read_table(canonical, &PARAMS, &canonical->params, &canonical->param_count, error));
    TRY(read_table(canonical, &RESULTS, &observers->results, &observers->result_count, error));
    return read_table(canonical, &SERIES, &observers->series, &observers->series_count, error);
}
