/* A world's memory. */
#include "world/world.h"

#include <string.h>

#include "base/pages.h"
#include "base/staggered.h"
#include "world/inverse_rank.h"
#include "world/links.h"
#include "world/space.h"

enum { ZEROS = 0, ONES = 0xFF };

static char *row_array_cells(const RowArray *array)
{
    char *cells;
    memcpy(&cells, array->address, sizeof cells);
    return cells;
}

static bool add_array(World *world, uint32_t machine, RowArray array)
{
    EntityTable *table = &world->tables[machine];
    assert(table->capacity == 0);
    return (table->row_arrays.count > 0 || array_push(&world->used_machines, machine)) &&
           array_push(&table->row_arrays, array);
}

static bool add_side_array(World *world, uint32_t machine, RowArray array)
{
    EntityTable *table = &world->tables[machine];
    if (!add_array(world, machine, array))
        return false;
    RowArray *arrays = table->row_arrays.items;
    arrays[table->row_arrays.count - 1] = arrays[table->side_array_count];
    arrays[table->side_array_count++] = array;
    return true;
}

bool world_add_row_array(World *world, uint32_t machine, void *address, size_t cell_size, int fill)
{
    RowArray array = {address, cell_size, fill, false};
    return fill == FILL_ANY ? add_array(world, machine, array)
                            : add_side_array(world, machine, array);
}

static bool add_inverse(World *world, const Field *field, Column *column)
{
    uint32_t referrer = field->machine, owner = field->type.machine;
    return world_add_row_array(world, referrer, &column->links, sizeof(InverseLinks), FILL_ANY) &&
           world_add_row_array(world, owner, &column->heads, sizeof(uint32_t), ZEROS) &&
           world_add_row_array(world, owner, &column->long_lengths, sizeof(uint32_t), FILL_ANY);
}

static bool add_field(World *world, uint32_t index)
{
    const Field *field = &world->layout.schema.fields[index];
    Column *column = &world->columns[index];
    if (field->kind == FIELD_LIST)
        return add_array(world, field->machine,
                         (RowArray){&column->lists, sizeof(List), ZEROS, false});
    int fill = field->type.kind == TYPE_ENTITY ? ONES : ZEROS;
    return add_array(world, field->machine,
                     (RowArray){&column->values, field_cell_size(field), fill, false}) &&
           (field->kind != FIELD_INVERTED || add_inverse(world, field, column));
}

static bool add_machine(World *world, uint32_t index)
{
    const Machine *machine = &world->layout.schema.machines[index];
    EntityTable *table = &world->tables[index];
    bool added = world_add_row_array(world, index, &table->state, sizeof *table->state, FILL_ANY) &&
                 world_add_row_array(world, index, &table->wake, sizeof *table->wake, FILL_ANY);
    if (added && machine->droppable)
        added = add_array(world, index, (RowArray){&table->handles, sizeof(Handle), ONES, false});
    if (added && machine->lists_states)
        added = world_add_row_array(world, index, &table->member_at, sizeof(uint32_t), FILL_ANY);
    if (added && machine->packed_width)
        added = add_side_array(
            world, index,
            (RowArray){&table->packed, machine->packed_width * sizeof(Value), ZEROS, true});
    for (uint32_t i = 0; added && i < machine->field_count; i++)
        added = add_field(world, machine->first_field + i);
    return added;
}

bool world_init(World *world, const Layout *layout, uint32_t partition)
{
    const Schema *schema = &layout->schema;
    *world = (World){.layout = *layout, .partition = partition};
    world->tables = pages_calloc_sparse(schema->machine_count + 1, sizeof *world->tables);
    world->columns = pages_calloc_sparse(schema->field_count + 1, sizeof *world->columns);
    world->members = pages_calloc_sparse(schema->state_count + 1, sizeof *world->members);
    if (!world->tables || !world->columns || !world->members)
        return false;
    for (uint32_t machine = 0; machine < schema->machine_count; machine++)
        if (schema->machines[machine].partition == partition && !add_machine(world, machine))
            return false;
    return censuses_init(world) && world_init_links(world);
}

/* Gives the cells, or NULL when memory runs out. Those from `from` on are yet to be filled. */
static char *grow_cells(const RowArray *array, size_t number, size_t from, size_t to)
{
    char *old = row_array_cells(array);
    if (old && !array->is_aligned)
        return staggered_resize(old, to * array->cell_size);
    size_t alignment = array->is_aligned ? CACHE_LINE : _Alignof(max_align_t);
    char *cells =
        staggered_new(to * array->cell_size, alignment, number, !old && array->fill == ZEROS);
    if (cells && old) {
        memcpy(cells, old, from * array->cell_size);
        staggered_free(old);
    }
    return cells;
}

static bool grow_row_array(const RowArray *array, size_t number, size_t from, size_t to)
{
    char *cells = grow_cells(array, number, from, to);
    if (!cells)
        return false;
    if (array->fill != FILL_ANY && (row_array_cells(array) || array->fill != ZEROS))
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
        if (!grow_row_array(&table->row_arrays.items[i], i, table->capacity, rows))
            return false;
    table->capacity = rows;
    return true;
}

void world_clear_side_arrays(World *world, uint32_t machine, uint32_t row)
{
    const EntityTable *table = &world->tables[machine];
    for (size_t i = 0; i < table->side_array_count; i++) {
        const RowArray *array = &table->row_arrays.items[i];
        memset(row_array_cells(array) + row * array->cell_size, array->fill, array->cell_size);
    }
}

static void release_column(World *world, uint32_t field, uint32_t rows)
{
    Column *column = &world->columns[field];
    if (world->layout.schema.fields[field].kind == FIELD_LIST)
        for (uint32_t row = 0; column->lists && row < rows; row++)
            free(column->lists[row].items);
    inverse_ranks_free(column->ranks);
}

static void release_machine(World *world, uint32_t machine)
{
    const Machine *about = &world->layout.schema.machines[machine];
    EntityTable *table = &world->tables[machine];
    for (uint32_t i = 0; i < about->field_count; i++)
        release_column(world, about->first_field + i, table->rows);
    for (uint32_t i = 0; i < about->state_count; i++)
        free(world->members[about->first_state + i].items);
    for (size_t i = 0; i < table->row_arrays.count; i++)
        staggered_free(row_array_cells(&table->row_arrays.items[i]));
    free(table->row_arrays.items);
    free(table->id_index.items);
    free(table->free_rows.items);
    placement_free(table->placement, about->state_count);
}

void world_release(World *world)
{
    world_release_links(world);
    for (size_t i = 0; i < world->used_machines.count; i++)
        release_machine(world, world->used_machines.items[i]);
    censuses_free(world);
    free(world->used_machines.items);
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
