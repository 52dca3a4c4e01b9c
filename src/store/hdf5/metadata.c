#include "store/hdf5/metadata.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "job/job_file.h"
#include "model/network.h"
#include "numeric/stream.h"
#include "store/format_version.h"
#include "store/hdf5/measure_tables.h"

#define TYPE_COLUMN ((ColumnSpec){"type", CELL_TEXT, sizeof "entity" - 1})

/* A table whose first column is the names of `items`. */
#define NAMED_TABLE(file, path, items, count, ...)                                                 \
    TABLE_CREATE(file, path, NAME_COLUMN(items, count), __VA_ARGS__)
#define NAME_COLUMN(items, count)                                                                  \
    ((ColumnSpec){"name", CELL_TEXT, longest_name(items, count, sizeof *(items))})

const char *const STORED_TYPE_NAMES[TYPE_ENUM + 1] = {[TYPE_INT] = "int",
                                                      [TYPE_FLOAT] = "float",
                                                      [TYPE_BOOL] = "bool",
                                                      [TYPE_ENTITY] = "entity",
                                                      [TYPE_ENUM] = "enum"};

ColumnSpec column_of(const char *name, TypeKind type)
{
    return type == TYPE_FLOAT  ? FLOAT_COLUMN(name)
           : type == TYPE_BOOL ? BOOL_COLUMN(name)
                               : INT_COLUMN(name);
}

HashText hash_to_hex(uint64_t hash)
{
    HashText hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64, hash);
    return hex;
}

static void put_text_attribute(TableFile *file, const char *name, const char *text)
{
    h5_writer_attribute(&file->writer, file->writer.file, ".",
                        &(ColumnSpec){name, CELL_TEXT, strlen(text)}, text);
}

static void put_int_attribute(TableFile *file, const char *name, int64_t number)
{
    h5_writer_attribute(&file->writer, file->writer.file, ".", &INT_COLUMN(name), &number);
}

static void put_files(TableFile *file, const Inputs *inputs)
{
    ColumnSpec specs[] = {{"name", CELL_TEXT, 0}, {"hash", CELL_U64, 0}, INT_COLUMN("size")};
    for (size_t i = 0; i < inputs->files.count; i++)
        if (strlen(inputs->files.items[i]->name) > specs[0].longest)
            specs[0].longest = strlen(inputs->files.items[i]->name);
    TableWriter *table = table_create(file, "inputs/files", specs, LENGTH_OF(specs));
    table_create(file, "inputs/bytes", NULL, 0);
    for (size_t i = 0; i < inputs->files.count; i++) {
        const Input *input = inputs->files.items[i];
        const Source *source = &input->source;
        table_put_text(table, input->name);
        TABLE_PUT_INTS(table, (int64_t)input->hash, source->text ? (int64_t)source->size : -1);
        char path[48];
        snprintf(path, sizeof path, "inputs/bytes/%zu", i);
        if (source->text)
            table_file_put_column(file, (ColumnSpec){path, CELL_U8, 0}, source->text, source->size);
    }
}

static void put_time_scale(TableFile *file, const TimeScale *scale)
{
    if (!scale->unit)
        return;
    put_text_attribute(file, "time_unit", scale->unit);
    h5_writer_attribute(&file->writer, file->writer.file, ".", &FLOAT_COLUMN("time_resolution"),
                        &scale->resolution);
    if (scale->start)
        put_text_attribute(file, "time_start", scale->start);
}

void metadata_write_inputs(TableFile *file, const Experiment *experiment, int format_version)
{
    put_int_attribute(file, "format_version", format_version);
    put_text_attribute(file, "orrery_version", ORRERY_VERSION);
    put_int_attribute(file, "stream_version", STREAM_VERSION);
    put_int_attribute(file, "revision", experiment->model->revision);
    put_text_attribute(file, "identity", hash_to_hex(experiment->identity).text);
    put_text_attribute(file, "log_level", JOB_LOG_LEVELS[experiment->log]);
    put_time_scale(file, &experiment->model->time);
    table_create(file, "inputs", NULL, 0);
    put_files(file, &experiment->inputs);
    table_file_put_text(file, "inputs/recipe", experiment->recipe);
}

bool metadata_read_identity(const char *path, HashText *identity)
{
    hid_t file;
    Error ignored;
    if (h5_open(path, &file, &ignored) != ORR_OK)
        return false;
    hid_t attribute = H5Aopen(file, "identity", H5P_DEFAULT);
    hid_t type = H5Aget_type(attribute);
    *identity = (HashText){0};
    bool read = H5Aexists(file, "orrery_version") > 0 && H5Tis_variable_str(type) == 0 &&
                H5Aget_storage_size(attribute) == sizeof identity->text - 1 &&
                H5Aread(attribute, type, identity->text) >= 0;
    h5_close(&type);
    h5_close(&attribute);
    h5_close(&file);
    return read;
}

static size_t longest_name(const void *items, size_t count, size_t item_size)
{
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(name_at(items, item_size, i));
        longest = length > longest ? length : longest;
    }
    return longest;
}

ColumnSpec param_column(const Param *param)
{
    if (param->type != TYPE_ENUM)
        return column_of(param->name, param->type);
    const Enum *labels = param->labels ? param->labels : &(const Enum){0};
    return (ColumnSpec){param->name, CELL_TEXT,
                        longest_name(labels->labels, labels->label_count, sizeof(char *))};
}

/* The machine of an entity, or the enum of a label. */
static int64_t target_of(Type type)
{
    return type.kind == TYPE_ENTITY || type.kind == TYPE_ENUM ? (int64_t)type.machine : -1;
}

static void put_kinds(TableFile *file, int format_version)
{
    size_t count = format_version == 1 ? ROW_CASCADE_DEPTH_EXCEEDED + 1 : ROW_KIND_COUNT;
    TableWriter *table = TABLE_CREATE(file, "schema/kinds", NAME_COLUMN(ROW_KIND_NAMES, count));
    for (size_t kind = 0; kind < count; kind++)
        table_put_text(table, ROW_KIND_NAMES[kind]);
}

static void put_machines(TableFile *file, const Machine *machines, uint32_t count)
{
    TableWriter *table = NAMED_TABLE(
        file, "schema/machines", machines, count, INT_COLUMN("partition"),
        INT_COLUMN("first_state"), INT_COLUMN("state_count"), INT_COLUMN("first_field"),
        INT_COLUMN("field_count"), BOOL_COLUMN("droppable"), BOOL_COLUMN("lists_states"));
    for (uint32_t i = 0; i < count; i++) {
        const Machine *machine = &machines[i];
        table_put_text(table, machine->name);
        TABLE_PUT_INTS(table, machine->partition, machine->first_state, machine->state_count,
                       machine->first_field, machine->field_count, machine->droppable,
                       machine->lists_states);
    }
}

static void put_states(TableFile *file, const State *states, uint32_t count)
{
    TableWriter *table = NAMED_TABLE(file, "schema/states", states, count, INT_COLUMN("machine"),
                                     BOOL_COLUMN("passive"));
    for (uint32_t i = 0; i < count; i++) {
        table_put_text(table, states[i].name);
        TABLE_PUT_INTS(table, states[i].machine, states[i].passive);
    }
}

static void put_fields(TableFile *file, const Field *fields, uint32_t count)
{
    TableWriter *table =
        NAMED_TABLE(file, "schema/fields", fields, count, INT_COLUMN("machine"), TYPE_COLUMN,
                    INT_COLUMN("target"), BOOL_COLUMN("is_list"), BOOL_COLUMN("has_inverse"));
    for (uint32_t i = 0; i < count; i++) {
        const Field *field = &fields[i];
        table_put_text(table, field->name);
        table_put_int(table, field->machine);
        table_put_text(table, STORED_TYPE_NAMES[field->type.kind]);
        TABLE_PUT_INTS(table, target_of(field->type), field->kind == FIELD_LIST,
                       field->kind == FIELD_INVERTED);
    }
}

static void put_networks(TableFile *file, const Schema *schema)
{
    TableWriter *table =
        NAMED_TABLE(file, "schema/networks", schema->networks, schema->network_count,
                    INT_COLUMN("source"), INT_COLUMN("target"), INT_COLUMN("first_field"),
                    INT_COLUMN("field_count"), BOOL_COLUMN("directed"), BOOL_COLUMN("changes"));
    for (uint32_t i = 0; i < schema->network_count; i++) {
        const Network *network = &schema->networks[i];
        table_put_text(table, network->name);
        TABLE_PUT_INTS(table, network->source, network->target, network->first_field,
                       network->field_count, network->directed, network_changes(schema, i));
    }
}

static void put_link_fields(TableFile *file, const LinkField *fields, uint32_t count)
{
    TableWriter *table = NAMED_TABLE(file, "schema/link_fields", fields, count,
                                     INT_COLUMN("network"), TYPE_COLUMN, INT_COLUMN("target"));
    for (uint32_t i = 0; i < count; i++) {
        table_put_text(table, fields[i].name);
        table_put_int(table, fields[i].network);
        table_put_text(table, STORED_TYPE_NAMES[fields[i].type.kind]);
        table_put_int(table, target_of(fields[i].type));
    }
}

static void put_events(TableFile *file, const Event *events, uint32_t count)
{
    TableWriter *table = NAMED_TABLE(file, "schema/events", events, count, INT_COLUMN("machine"),
                                     INT_COLUMN("state"));
    for (uint32_t i = 0; i < count; i++) {
        table_put_text(table, events[i].name);
        TABLE_PUT_INTS(table, events[i].machine, events[i].state);
    }
}

static void put_routes(TableFile *file, const Route *routes, uint32_t count)
{
    TableWriter *table = NAMED_TABLE(file, "schema/messages", routes, count, INT_COLUMN("message"),
                                     INT_COLUMN("sender"), INT_COLUMN("recipient"),
                                     INT_COLUMN("payload_count"), BOOL_COLUMN("watched"));
    for (uint32_t i = 0; i < count; i++) {
        const Route *route = &routes[i];
        table_put_text(table, route->name);
        TABLE_PUT_INTS(table, route->message, route->sender, route->recipient, route->payload_count,
                       route->watched);
    }
}

static void put_params(TableFile *file, const Param *params, uint32_t count, const bool *swept)
{
    TableWriter *table =
        NAMED_TABLE(file, "schema/params", params, count, TYPE_COLUMN, BOOL_COLUMN("swept"));
    for (uint32_t i = 0; i < count; i++) {
        table_put_text(table, params[i].name);
        table_put_text(table,
                       params[i].files ? STORED_FILE_TYPE : STORED_TYPE_NAMES[params[i].type]);
        table_put_int(table, swept[i]);
    }
}

static void put_enums(TableFile *file, const Enum *enums, uint32_t count)
{
    ColumnSpec label = {"name", CELL_TEXT, 0};
    TableWriter *table = NAMED_TABLE(file, "schema/enums", enums, count, INT_COLUMN("label_count"));
    for (uint32_t i = 0; i < count; i++) {
        table_put_text(table, enums[i].name);
        table_put_int(table, enums[i].label_count);
        size_t longest = longest_name(enums[i].labels, enums[i].label_count, sizeof(char *));
        label.longest = longest > label.longest ? longest : label.longest;
    }
    table = TABLE_CREATE(file, "schema/labels", label, INT_COLUMN("enum"));
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < enums[i].label_count; k++) {
            table_put_text(table, enums[i].labels[k]);
            table_put_int(table, i);
        }
    }
}

static void put_enum_params(TableFile *file, const Model *model)
{
    TableWriter *table =
        TABLE_CREATE(file, "schema/enum_params", INT_COLUMN("param"), INT_COLUMN("enum"));
    for (uint32_t i = 0; i < model->param_count; i++)
        if (model->params[i].labels && !model->params[i].files)
            TABLE_PUT_INTS(table, i, model->params[i].labels - model->schema.enums);
}

static void put_results(TableFile *file, const Result *results, uint32_t count)
{
    TableWriter *table =
        NAMED_TABLE(file, "schema/results", results, count, TYPE_COLUMN, INT_COLUMN("partition"));
    for (uint32_t i = 0; i < count; i++) {
        table_put_text(table, results[i].name);
        table_put_text(table, STORED_TYPE_NAMES[results[i].type]);
        table_put_int(table, results[i].partition);
    }
}

static void put_series(TableFile *file, const Series *series, uint32_t count)
{
    TableWriter *table = NAMED_TABLE(file, "schema/series", series, count, INT_COLUMN("partition"));
    for (uint32_t i = 0; i < count; i++) {
        table_put_text(table, series[i].name);
        table_put_int(table, series[i].partition);
    }
}

void metadata_write_schema(TableFile *file, const Experiment *experiment, int format_version)
{
    const Model *model = experiment->model;
    const Schema *schema = &model->schema;
    table_create(file, "schema", NULL, 0);
    put_kinds(file, format_version);
    put_machines(file, schema->machines, schema->machine_count);
    put_states(file, schema->states, schema->state_count);
    put_fields(file, schema->fields, schema->field_count);
    if (schema->network_count > 0) {
        put_networks(file, schema);
        put_link_fields(file, schema->link_fields, schema->link_field_count);
    }
    put_events(file, schema->events, schema->event_count);
    put_routes(file, schema->routes, schema->route_count);
    put_params(file, model->params, model->param_count, experiment->swept);
    if (schema->enum_count > 0) {
        put_enums(file, schema->enums, schema->enum_count);
        put_enum_params(file, model);
    }
    put_results(file, model->observers.results, model->observers.result_count);
    put_series(file, model->observers.series, model->observers.series_count);
    measure_tables_write(file, &model->observers);
}

void metadata_mark_partial(TableFile *file)
{
    put_int_attribute(file, "partial", 1);
}

bool metadata_is_partial(const char *path)
{
    hid_t file;
    Error ignored;
    bool partial = h5_open(path, &file, &ignored) == ORR_OK && H5Aexists(file, "partial") > 0;
    h5_close(&file);
    return partial;
}
