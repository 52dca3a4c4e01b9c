#include "cli/array_writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "model/network.h"
#include "model/settings.h"
#include "model/space.h"
#include "world/topology.h"

typedef ARRAY(int64_t) Int64Array;

/* The first two columns of the table that is being written. */
typedef struct ArrayTable {
    const ArrayWriter *writer;
    const Snapshot *snapshot;
    Int64Array ids;    /* or the links' sources */
    Int64Array values; /* or their targets */
} ArrayTable;

static void write_column(const Int64Array *column)
{
    if (column->count > 0)
        (void)fwrite(column->items, sizeof *column->items, column->count, stdout);
}

static void open_header(const ArrayTable *table, const char *kind, uint32_t number)
{
    printf("{\"run\":%" PRIu64 ",\"turn\":%" PRId64 ",\"%s\":%" PRIu32 ",\"rows\":%zu",
           table->snapshot->run, table->snapshot->turn, kind, number, table->ids.count);
}

static void print_grid(const Topology *grid, const Value *settings)
{
    printf(",\"grid\":[%" PRId64 ",%" PRId64 ",%" PRId64 "]",
           settings_int(settings, grid->width, 1), settings_int(settings, grid->height, 1),
           settings_int(settings, grid->depth, 1));
}

static void print_space(const Model *model, uint32_t number, const Value *settings)
{
    const Space *space = &model->spaces[number];
    printf(",\"space\":%" PRIu32 ",\"size\":", number);
    for (uint32_t axis = 0; axis < space->dimensions; axis++)
        printf("%c%.17g", axis > 0 ? ',' : '[', settings[space->size[axis] - 1].f);
    putchar(']');
}

static void print_geometry(const ArrayWriter *writer, uint32_t machine)
{
    const Topology *topology = &writer->model->populations[machine].topology;
    uint32_t space = writer->model->schema.machines[machine].space;
    if (topology->kind == TOPOLOGY_GRID)
        print_grid(topology, writer->settings);
    if (space > 0)
        print_space(writer->model, space - 1, writer->settings);
}

static bool list_ids(ArrayTable *table, uint32_t machine)
{
    const World *world = table->snapshot->world;
    table->ids.count = 0;
    for (int64_t id = -1; (id = world_next_id(world, machine, id + 1)) >= 0;)
        if (!array_push(&table->ids, id))
            return false;
    table->values.count = 0;
    if (!array_reserve(&table->values, table->ids.count))
        return false;
    table->values.count = table->ids.count;
    return true;
}

static void write_field(ArrayTable *table, uint32_t field)
{
    const World *world = table->snapshot->world;
    bool is_list = table->writer->schema->fields[field].kind == FIELD_LIST;
    for (size_t row = 0; row < table->ids.count; row++) {
        int64_t id = table->ids.items[row];
        table->values.items[row] =
            is_list ? world_length_of(world, field, id) : world_field_of(world, field, id).i;
    }
    write_column(&table->values);
}

static bool write_entities(ArrayTable *table, uint32_t number)
{
    const Machine *machine = &table->writer->schema->machines[number];
    if (!list_ids(table, number))
        return false;
    open_header(table, "machine", number);
    if (table->writer->model)
        print_geometry(table->writer, number);
    printf(",\"columns\":%" PRIu32 "}\n", 2 + machine->field_count);
    write_column(&table->ids);
    for (size_t row = 0; row < table->ids.count; row++)
        table->values.items[row] =
            world_state_of(table->snapshot->world, number, table->ids.items[row]) -
            machine->first_state;
    write_column(&table->values);
    for (uint32_t i = 0; i < machine->field_count; i++)
        write_field(table, machine->first_field + i);
    return true;
}

/* An undirected link comes once, from its lower id. */
static bool add_link(ArrayTable *table, int64_t source, int64_t target, bool directed)
{
    return (!directed && target < source) ||
           (array_push(&table->ids, source) && array_push(&table->values, target));
}

static void write_links(const ArrayTable *table, const char *kind, uint32_t number)
{
    open_header(table, kind, number);
    puts(",\"columns\":2}");
    write_column(&table->ids);
    write_column(&table->values);
}

static bool write_network(ArrayTable *table, uint32_t number)
{
    const Snapshot *snapshot = table->snapshot;
    const Network *network = &table->writer->schema->networks[number];
    bool changes = network_changes(table->writer->schema, number);
    const World *links = changes ? snapshot->world : snapshot->fixed_links;
    if (!links || (!changes && snapshot->turn != table->writer->first_turn))
        return true;
    table->ids.count = table->values.count = 0;
    for (int64_t id = -1; (id = world_next_id(snapshot->world, network->source, id + 1)) >= 0;) {
        const Value *fields;
        for (uint32_t i = 0, count = world_degree_of(links, number, id); i < count; i++)
            if (!add_link(table, id, world_link_of(links, number, id, i, &fields),
                          network->directed))
                return false;
    }
    write_links(table, "network", number);
    return true;
}

/* A grid's neighbours follow from its size, so they are not written. */
static bool write_topology(ArrayTable *table, uint32_t machine)
{
    const Snapshot *snapshot = table->snapshot;
    if (!snapshot->executed || snapshot->turn != table->writer->first_turn ||
        !model_has_network_topology(table->writer->model, machine))
        return true;
    const Adjacency *adjacency = partition_adjacency(snapshot->executed, machine);
    table->ids.count = table->values.count = 0;
    for (int64_t id = -1; (id = world_next_id(snapshot->fixed_links, machine, id + 1)) >= 0;) {
        Neighbors neighbors = adjacency_of(adjacency, (uint32_t)id);
        for (int64_t at = neighbors.first; at < neighbors.end; at++)
            if (!add_link(table, id, adjacency->ids[at], false))
                return false;
    }
    write_links(table, "topology", machine);
    return true;
}

orr_status array_writer_visit(const void *context, const Snapshot *snapshot, Error *error)
{
    ArrayTable table = {.writer = context, .snapshot = snapshot};
    const Schema *schema = table.writer->schema;
    bool written = true;
    for (uint32_t i = 0; written && i < schema->machine_count; i++)
        if (schema->machines[i].partition == snapshot->partition)
            written = write_entities(&table, i) && write_topology(&table, i);
    for (uint32_t i = 0; written && i < schema->network_count; i++)
        if (network_partition(schema, i) == snapshot->partition)
            written = write_network(&table, i);
    array_free(&table.ids);
    array_free(&table.values);
    return written ? ORR_OK : error_no_memory(error);
}
