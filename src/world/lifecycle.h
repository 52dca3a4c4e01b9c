/* Births and deaths, and the memberships that follow from them. A function that returns false has
 * run out of memory. */
#ifndef ORRERY_WORLD_LIFECYCLE_H
#define ORRERY_WORLD_LIFECYCLE_H

#include "world/id_index.h"
#include "world/links.h"
#include "world/reference.h"
#include "world/space.h"

ALWAYS_INLINE bool join_state(World *world, const Layout *layout, uint32_t machine, uint32_t row,
                              uint32_t state)
{
    StateMembers *members = &world->members[state];
    if (!layout->schema.machines[machine].lists_states) {
        members->count++;
        return true;
    }
    if (world->tables[machine].placement)
        space_note_entry(world, machine, state, row);
    world->tables[machine].member_at[row] = (uint32_t)members->count;
    return array_push(members, row);
}

ALWAYS_INLINE void leave_state(World *world, const Layout *layout, uint32_t machine, uint32_t row)
{
    EntityTable *table = &world->tables[machine];
    const Machine *about = &layout->schema.machines[machine];
    /* Nothing else reads the state column of a machine with one state, so a read here would miss
     * the cache. */
    uint32_t state = about->state_count == 1 ? about->first_state : table->state[row];
    StateMembers *members = &world->members[state];
    members->count--;
    if (about->lists_states) {
        if (table->placement)
            space_note_exit(world, machine, state, row);
        uint32_t last = members->items[members->count];
        members->items[table->member_at[row]] = last;
        table->member_at[last] = table->member_at[row];
    }
}

ALWAYS_INLINE uint32_t take_row(World *world, uint32_t machine)
{
    EntityTable *table = &world->tables[machine];
    if (table->free_rows.count > 0)
        return table->free_rows.items[--table->free_rows.count];
    if (table->rows == table->capacity && !world_reserve(world, machine, 2 * table->rows + 8))
        return NO_ROW;
    return table->rows++;
}

/* None when memory runs out. The machine must be below MAX_ROWS and MAX_IDS. */
ALWAYS_INLINE Handle world_create(World *world, const Layout *layout, uint32_t machine)
{
    const Machine *about = &layout->schema.machines[machine];
    EntityTable *table = &world->tables[machine];
    assert(table->live < MAX_ROWS && table->next_id < MAX_IDS);
    uint32_t row = take_row(world, machine);
    if (row == NO_ROW)
        return HANDLE_NONE;
    Handle who = handle_make(row, table->next_id++);
    if (about->droppable)
        table->handles[row] = who;
    table->state[row] = (uint16_t)about->first_state;
    table->wake[row] = TURN_FOREVER;
    table->live++;
    world->live++;
    if (layout->log != LOG_NONE)
        world_log_entity(world, ROW_CREATE, machine, who, about->first_state, 0);
    return who;
}

ALWAYS_INLINE void write_field(World *world, const Layout *layout, uint32_t field, Handle who,
                               Value value, bool admitted)
{
    switch (layout->schema.fields[field].type.kind) {
    case TYPE_ENTITY: write_reference(world, layout, field, who, value.i, admitted); break;
    case TYPE_BOOL: world_set_bool(world, layout, field, who, value.i != 0); break;
    case TYPE_FLOAT: world_set_number(world, layout, field, who, value_of_float(value.f)); break;
    default: world_set_number(world, layout, field, who, value);
    }
}

/* Between creation and admission these two take the place of world_set and world_set_state. */
ALWAYS_INLINE void world_init_field(World *world, const Layout *layout, uint32_t field, Handle who,
                                    Value value)
{
    write_field(world, layout, field, who, value, false);
}

ALWAYS_INLINE void world_init_state(World *world, const Layout *layout, uint32_t machine,
                                    Handle who, uint32_t state)
{
    uint16_t *cell = &world->tables[machine].state[handle_row(who)];
    if (*cell != state && layout->log != LOG_NONE)
        world_log_entity(world, ROW_STATE, machine, who, state, 0);
    *cell = (uint16_t)state;
}

ALWAYS_INLINE bool world_admit(World *world, const Layout *layout, uint32_t machine, Handle who)
{
    const Schema *schema = &layout->schema;
    const Machine *about = &schema->machines[machine];
    EntityTable *table = &world->tables[machine];
    uint32_t row = handle_row(who);
    if (about->droppable && !id_index_append(&table->id_index, who))
        return false;
    table->count++;
    if (about->space && table->placement)
        space_note_entry(world, machine, ANY_STATE, row);
    if (about->is_grouped)
        censuses_admit(world, machine, who);
#pragma GCC unroll 16
    for (uint32_t field = about->first_field; field < about->first_field + about->field_count;
         field++)
        if (schema->fields[field].kind == FIELD_INVERTED)
            world_inverse_add(world, layout, field, row);
    return join_state(world, layout, machine, row, table->state[row]);
}

ALWAYS_INLINE void clear_field(World *world, const Layout *layout, uint32_t field, uint32_t row)
{
    const Field *about = &layout->schema.fields[field];
    Column *column = &world->columns[field];
    if (about->kind == FIELD_LIST) {
        world->elements -= column->lists[row].count;
        free(column->lists[row].items);
        column->lists[row] = (List){0};
    } else if (about->type.kind == TYPE_BOOL) {
        column->bools[row] = false;
    } else {
        column->values[row].i = about->type.kind == TYPE_ENTITY ? HANDLE_NONE : 0;
    }
}

/* Leaves a row as the next entity to take it expects to find it. */
ALWAYS_INLINE void clear_row(World *world, const Layout *layout, uint32_t machine, uint32_t row)
{
    const Machine *about = &layout->schema.machines[machine];
    EntityTable *table = &world->tables[machine];
#pragma GCC unroll 16
    for (uint32_t i = 0; i < about->field_count; i++)
        clear_field(world, layout, about->first_field + i, row);
    table->handles[row] = HANDLE_NONE;
    table->wake[row] = TURN_FOREVER;
    if (table->side_array_count > 0)
        world_clear_side_arrays(world, machine, row);
}

ALWAYS_INLINE bool world_drop(World *world, const Layout *layout, uint32_t machine, Handle who)
{
    const Machine *about = &layout->schema.machines[machine];
    EntityTable *table = &world->tables[machine];
    uint32_t row = handle_row(who);
    assert(about->droppable && world_is_live(world, layout, machine, who));
    if (!array_push(&table->free_rows, row))
        return false;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < about->field_count; i++)
        world_inverse_remove(world, layout, about->first_field + i, row);
    if (layout->schema.network_count > 0)
        world_drop_links(world, machine, who);
    leave_state(world, layout, machine, row);
    if (about->is_grouped)
        censuses_drop(world, machine, row);
    if (about->space && table->placement)
        space_note_exit(world, machine, ANY_STATE, row);
    clear_row(world, layout, machine, row);
    table->count--;
    table->live--;
    world->live--;
    id_index_compact(table);
    if (layout->log != LOG_NONE)
        world_log_entity(world, ROW_DROP, machine, who, 0, 0);
    return true;
}

#endif
