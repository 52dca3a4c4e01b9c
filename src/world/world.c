/* A world's memory. */
#include "world/world.h"

#include <string.h>

#include "base/pages.h"
#include "world/space.h"

#include "world/inverse_rank.h"
#include "world/links.h"

enum { ZEROS = 0, ONES = 0xFF, CACHE_LINE = 64 };

static char *row_array_cells(const RowArray *array)
{
    char *cells;
    memcpy(&cells, array->address, sizeof cells);
    return cells;
}

bool world_add_row_array(World *world, uint32_t machine, void *address, size_t cell_size, int fill)
{
    assert(world->tables[machine].capacity == 0);
    return array_push(&world->tables[machine].row_arrays,
                      (RowArray){address, cell_size, fill, false});
}

static bool add_inverse(World *world, const Field *field, Column *column)
{
    uint32_t owner = field->machine, target = field->type.machine;
    return world_add_row_array(world, owner, &column->next, sizeof(uint32_t), FILL_ANY) &&
           world_add_row_array(world, owner, &column->previous, sizeof(uint32_t), FILL_ANY) &&
           world_add_row_array(world, target, &column->ends, sizeof(InverseEnds), ONES) &&
           world_add_row_array(world, target, &column->length, sizeof(uint32_t), ZEROS);
}

static bool add_field(World *world, uint32_t index)
{
    const Field *field = &world->layout.schema.fields[index];
    Column *column = &world->columns[index];
    if (field->kind == FIELD_LIST)
        return world_add_row_array(world, field->machine, &column->lists, sizeof(List), ZEROS);
    if (field->type.kind == TYPE_BOOL)
        return world_add_row_array(world, field->machine, &column->bools, sizeof(bool), ZEROS);
    int fill = field->type.kind == TYPE_ENTITY ? ONES : ZEROS;
    return world_add_row_array(world, field->machine, &column->values, sizeof(Value), fill) &&
           (field->kind != FIELD_INVERTED || add_inverse(world, field, column));
}

static bool add_machine(World *world, uint32_t index)
{
    const Machine *machine = &world->layout.schema.machines[index];
    EntityTable *table = &world->tables[index];
    bool added = world_add_row_array(world, index, &table->state, sizeof *table->state, FILL_ANY) &&
                 world_add_row_array(world, index, &table->wake, sizeof *table->wake, FILL_ANY);
    if (added && machine->droppable)
        added = world_add_row_array(world, index, &table->handles, sizeof(Handle), ONES);
    if (added && machine->lists_states)
        added = world_add_row_array(world, index, &table->member_at, sizeof(uint32_t), FILL_ANY);
    if (added && machine->packed_width)
        added = array_push(
            &table->row_arrays,
            (RowArray){&table->packed, machine->packed_width * sizeof(Value), ZEROS, true});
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
    return censuses_init(world) && world_init_links(world);
}

static bool grow_aligned(const RowArray *array, size_t from, size_t to)
{
    void *cells, *old = row_array_cells(array);
    if (posix_memalign(&cells, CACHE_LINE, to * array->cell_size) != 0)
        return false;
    pages_prefer_huge(cells, to * array->cell_size);
    if (old)
        memcpy(cells, old, from * array->cell_size);
    memset((char *)cells + from * array->cell_size, array->fill, (to - from) * array->cell_size);
    free(old);
    memcpy(array->address, &cells, sizeof cells);
    return true;
}

/* A first array of zeros comes from calloc, so that pages never written take no memory. */
static bool grow_row_array(const RowArray *array, size_t from, size_t to)
{
    if (array->is_aligned)
        return grow_aligned(array, from, to);
    char *old = row_array_cells(array);
    char *cells = old ? reallocarray(old, to, array->cell_size) : calloc(to, array->cell_size);
    if (!cells)
        return false;
    if (array->fill != FILL_ANY && (old || array->fill != ZEROS))
        memset(cells + from * array->cell_size, array->fill, (to - from) * array->cell_size);
    memcpy(array->address, &cells, sizeof cells);
    return true;
}

bool world_reserve(World *world, uint32_t machine, uint32_t rows)
{
    EntityTable *table = &world->tables[machine];
    if (rows <= table->capacity)
        return true;
    for (size_t i = 0; i < table->row_arrays.count; i++)
        if (!grow_row_array(&table->row_arrays.items[i], table->capacity, rows))
            return false;
    table->capacity = rows;
    for (size_t i = 0; table->placement && i < table->row_arrays.count; i++) /* read at random */
        pages_prefer_huge(row_array_cells(&table->row_arrays.items[i]),
                          rows * table->row_arrays.items[i].cell_size);
    return true;
}

static void free_lists(World *world, uint32_t machine, uint32_t first_row, uint32_t end_row)
{
    const Schema *schema = &world->layout.schema;
    for (uint32_t i = 0; i < schema->machines[machine].field_count; i++) {
        uint32_t field = schema->machines[machine].first_field + i;
        List *lists = schema->fields[field].kind == FIELD_LIST ? world->columns[field].lists : NULL;
        for (uint32_t row = first_row; lists && row < end_row; row++) {
            world->elements -= lists[row].count;
            free(lists[row].items);
        }
    }
}

void world_clear_row(World *world, uint32_t machine, uint32_t row)
{
    free_lists(world, machine, row, row + 1);
    const EntityTable *table = &world->tables[machine];
    for (size_t i = 0; i < table->row_arrays.count; i++) {
        const RowArray *array = &table->row_arrays.items[i];
        char *cell = row_array_cells(array) + row * array->cell_size;
        if (array->fill == FILL_ANY)
            continue;
        if (array->cell_size == sizeof(Value)) /* With a constant size, this is one store. */
            memset(cell, array->fill, sizeof(Value));
        else
            memset(cell, array->fill, array->cell_size);
    }
}

static void release_table(World *world, uint32_t machine)
{
    EntityTable *table = &world->tables[machine];
    free_lists(world, machine, 0, table->rows);
    for (size_t i = 0; i < table->row_arrays.count; i++)
        free(row_array_cells(&table->row_arrays.items[i]));
    free(table->row_arrays.items);
    free(table->id_index.items);
    free(table->free_rows.items);
    placement_free(table->placement, world->layout.schema.machines[machine].state_count);
}

void world_release(World *world)
{
    const Schema *schema = &world->layout.schema;
    world_release_links(world);
    for (uint32_t i = 0; world->tables && world->columns && i < schema->machine_count; i++)
        if (world->tables[i].row_arrays.items) /* Most are of other partitions, and empty. */
            release_table(world, i);
    for (uint32_t i = 0; world->members && i < schema->state_count; i++)
        free(world->members[i].items);
    for (uint32_t i = 0; world->columns && i < schema->field_count; i++)
        inverse_ranks_free(world->columns[i].ranks);
    censuses_free(world);
    free(world->tables);
    free(world->columns);
    free(world->members);
    free(world->links);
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
