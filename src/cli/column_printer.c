#include "cli/column_printer.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/entities.h"
#include "cli/output_format.h"
#include "model/network.h"

typedef struct Cell {
    const ColumnPrinter *printer;
    const World *world;
    uint32_t column;
    int64_t id;
    int64_t other;       /* of a link: its far end */
    const Value *values; /* and its fields */
} Cell;

typedef void CellPrinter(const Cell *cell);

static void print_id(const Cell *cell)
{
    printf("%" PRId64, cell->id);
}

static void print_state(const Cell *cell)
{
    uint32_t state = world_state_of(cell->world, cell->printer->number, cell->id);
    (void)fputs(cell->printer->names.states[state].name, stdout);
}

static void print_field(const Cell *cell)
{
    entities_print_field(&cell->printer->names, cell->world, cell->column, cell->id);
}

static void print_coordinate(const Cell *cell)
{
    int64_t place = cell->id;
    for (uint32_t axis = 0; axis < cell->column; axis++)
        place /= cell->printer->grid[axis];
    printf("%" PRId64, place % cell->printer->grid[cell->column]);
}

static void print_entity_column(const char *comma, const char *name, Cell cell, CellPrinter *print)
{
    const char *between = "";
    printf("%s%s:[", comma, name);
    while ((cell.id = world_next_id(cell.world, cell.printer->number, cell.id)) >= 0) {
        (void)fputs(between, stdout);
        print(&cell);
        between = ",";
        cell.id++;
    }
    putchar(']');
}

static void print_start(const Snapshot *snapshot)
{
    printf("{\"run\":%" PRIu64 ",\"turn\":%" PRId64, snapshot->run, snapshot->turn);
}

orr_status column_printer_entities(const void *context, const Snapshot *snapshot, Error *error)
{
    static const char *const AXES[] = {"\"x\"", "\"y\"", "\"z\""};
    (void)error;
    const ColumnPrinter *printer = context;
    const Machine *machine = &printer->names.machines[printer->number];
    Cell cell = {printer, .world = snapshot->world};
    print_start(snapshot);
    print_entity_column(",", "\"id\"", cell, print_id);
    print_entity_column(",", "\"state\"", cell, print_state);
    for (; cell.column < LENGTH_OF(AXES) && printer->grid[cell.column] > 0; cell.column++)
        print_entity_column(",", AXES[cell.column], cell, print_coordinate);
    (void)fputs(",\"fields\":{", stdout);
    for (uint32_t i = 0; i < machine->field_count; i++) {
        cell.column = machine->first_field + i;
        print_entity_column(i > 0 ? "," : "", printer->names.fields[cell.column].name, cell,
                            print_field);
    }
    puts("}}");
    return ORR_OK;
}

static void print_other(const Cell *cell)
{
    printf("%" PRId64, cell->other);
}

static void print_link_field(const Cell *cell)
{
    const Schema *names = &cell->printer->names;
    Type type =
        names->link_fields[names->networks[cell->printer->number].first_field + cell->column].type;
    Value value = cell->values[cell->column];
    output_print_labelled(OUTPUT_JSON, label_of(names, type, value), show_as_of(type.kind), value);
}

/* `entities` is the world that says who is alive. An undirected link comes once, from its lower
 * id. */
static void print_link_column(const char *comma, const char *name, const World *entities, Cell cell,
                              CellPrinter *print)
{
    uint32_t number = cell.printer->number;
    const Network *network = &cell.printer->names.networks[number];
    const char *between = "";
    printf("%s%s:[", comma, name);
    for (; (cell.id = world_next_id(entities, network->source, cell.id)) >= 0; cell.id++) {
        for (uint32_t i = 0, count = world_degree_of(cell.world, number, cell.id); i < count; i++) {
            cell.other = world_link_of(cell.world, number, cell.id, i, &cell.values);
            if (!network->directed && cell.other < cell.id)
                continue;
            (void)fputs(between, stdout);
            print(&cell);
            between = ",";
        }
    }
    putchar(']');
}

orr_status column_printer_links(const void *context, const Snapshot *snapshot, Error *error)
{
    (void)error;
    const ColumnPrinter *printer = context;
    const Network *network = &printer->names.networks[printer->number];
    bool changes = network_changes(&printer->names, printer->number);
    Cell cell = {printer, .world = changes ? snapshot->world : snapshot->fixed_links};
    print_start(snapshot);
    print_link_column(",", "\"source\"", snapshot->world, cell, print_id);
    print_link_column(",", "\"target\"", snapshot->world, cell, print_other);
    (void)fputs(",\"fields\":{", stdout);
    for (; cell.column < network->field_count; cell.column++)
        print_link_column(cell.column > 0 ? "," : "",
                          printer->names.link_fields[network->first_field + cell.column].name,
                          snapshot->world, cell, print_link_field);
    puts("}}");
    return ORR_OK;
}
