/* A world's memory. */
#include "world/world.h"

#include <string.h>

enum { ZEROS = 0, ONES = 0xFF };

static char *strip_cells(const Strip *strip)
{
    char *cells;
    memcpy(&cells, strip->address, sizeof cells);
    return cells;
}

bool world_add_strip(World *world, uint32_t machine, void *address, size_t cell_size, int fill)
{
    return array_push(&world->tables[machine].strips, (Strip){address, cell_size, fill});
}

static bool add_inverse(World *world, const Field *field, Column *column)
{
    uint32_t owner = field->machine, target = field->type.machine;
    return world_add_strip(world, owner, &column->next, sizeof(uint32_t), ZEROS) &&
           world_add_strip(world, owner, &column->previous, sizeof(uint32_t), ZEROS) &&
           world_add_strip(world, target, &column->ends, sizeof(InverseEnds), ONES) &&
           world_add_strip(world, target, &column->length, sizeof(uint32_t), ZEROS);
}

static bool add_field(World *world, uint32_t index)
{
    const Field *field = &world->layout.schema.fields[index];
    Column *column = &world->columns[index];
    if (field->is_list)
        return world_add_strip(world, field->machine, &column->lists, sizeof(List), ZEROS);
    if (field->type.kind == TYPE_BOOL)
        return world_add_strip(world, field->machine, &column->bools, sizeof(bool), ZEROS);
    int fill = field->type.kind == TYPE_ENTITY ? ONES : ZEROS;
    return world_add_strip(world, field->machine, &column->values, sizeof(Value), fill) &&
           (!field->has_inverse || add_inverse(world, field, column));
}

static bool add_machine(World *world, uint32_t index)
{
    const Machine *machine = &world->layout.schema.machines[index];
    Table *table = &world->tables[index];
    bool added = world_add_strip(world, index, &table->state, sizeof *table->state, ZEROS) &&
                 world_add_strip(world, index, &table->wake, sizeof *table->wake, ZEROS);
    if (added && machine->droppable)
        added = world_add_strip(world, index, &table->handles, sizeof(Handle), ONES);
    if (added && machine->lists_states)
        added = world_add_strip(world, index, &table->member_at, sizeof(uint32_t), ZEROS);
    for (uint32_t i = 0; added && i < machine->field_count; i++)
        added = add_field(world, machine->first_field + i);
    return added;
}

bool world_init(World *world, const Layout *layout, uint32_t partition)
{
    const Schema *schema = &layout->schema;
    *world = (World){.layout = *layout, .partition = partition};
    world->tables = calloc(schema->machine_count + 1, sizeof *world->tables);
    world->columns = calloc(schema->field_count + 1, sizeof *world->columns);
    world->members = calloc(schema->state_count + 1, sizeof *world->members);
    if (!world->tables || !world->columns || !world->members)
        return false;
    for (uint32_t machine = 0; machine < schema->machine_count; machine++)
        if (schema->machines[machine].partition == partition && !add_machine(world, machine))
            return false;
    return true;
}

/* A first array of zeros comes from calloc, so that pages never written take no memory. */
static bool grow_strip(const Strip *strip, size_t from, size_t to)
{
    char *old = strip_cells(strip);
    char *cells = old ? reallocarray(old, to, strip->cell_size) : calloc(to, strip->cell_size);
    if (!cells)
        return false;
    if (old || strip->fill != ZEROS)
        memset(cells + from * strip->cell_size, strip->fill, (to - from) * strip->cell_size);
    memcpy(strip->address, &cells, sizeof cells);
    return true;
}

bool world_reserve(World *world, uint32_t machine, uint32_t rows)
{
    Table *table = &world->tables[machine];
    if (rows <= table->capacity)
        return true;
    for (size_t i = 0; i < table->strips.count; i++)
        if (!grow_strip(&table->strips.items[i], table->capacity, rows))
            return false;
    table->capacity = rows;
    return true;
}

static void free_lists(World *world, uint32_t machine, uint32_t first_row, uint32_t end_row)
{
    const Schema *schema = &world->layout.schema;
    for (uint32_t i = 0; i < schema->machines[machine].field_count; i++) {
        uint32_t field = schema->machines[machine].first_field + i;
        List *lists = schema->fields[field].is_list ? world->columns[field].lists : NULL;
        for (uint32_t row = first_row; lists && row < end_row; row++) {
            world->elements -= lists[row].count;
            free(lists[row].items);
        }
    }
}

void world_clear_row(World *world, uint32_t machine, uint32_t row)
{
    free_lists(world, machine, row, row + 1);
    const Table *table = &world->tables[machine];
    for (size_t i = 0; i < table->strips.count; i++) {
        const Strip *strip = &table->strips.items[i];
        memset(strip_cells(strip) + row * strip->cell_size, strip->fill, strip->cell_size);
    }
}

static void release_table(World *world, uint32_t machine)
{
    Table *table = &world->tables[machine];
    free_lists(world, machine, 0, table->rows);
    for (size_t i = 0; i < table->strips.count; i++)
        free(strip_cells(&table->strips.items[i]));
    free(table->strips.items);
    free(table->roster.items);
    free(table->free_rows.items);
}

void world_release(World *world)
{
    const Schema *schema = &world->layout.schema;
    for (uint32_t i = 0; world->tables && world->columns && i < schema->machine_count; i++)
        release_table(world, i);
    for (uint32_t i = 0; world->members && i < schema->state_count; i++)
        free(world->members[i].items);
    free(world->tables);
    free(world->columns);
    free(world->members);
    free(world->sort_keys.items);
}

World *world_new(const Schema *schema, uint32_t partition)
{
    World *world = malloc(sizeof *world);
    if (world && !world_init(world, &(Layout){*schema, LOG_NONE}, partition)) {
        world_free(world);
        return NULL;
    }
    return world;
}

void world_free(World *world)
{
    if (world)
        world_release(world);
    free(world);
}
