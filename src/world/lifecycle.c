/* Births and deaths, and the memberships that follow from them. */
#include <string.h>

#include "world/mutate.h"

static bool roster_append(Roster *roster, Handle who)
{
    if (roster->count == roster->capacity && roster->start > roster->count / 2) {
        roster->count -= roster->start;
        memmove(roster->items, roster->items + roster->start, roster->count * sizeof(Handle));
        roster->start = 0;
    }
    return array_push(roster, who);
}

static bool is_listed_live(const Table *table, size_t at)
{
    Handle who = table->roster.items[at];
    return table->handles[handle_row(who)] == who;
}

/* `pick` draws places in the roster, so when it is compacted is part of every run's result. */
static void roster_tidy(Table *table)
{
    Roster *roster = &table->roster;
    while (roster->start < roster->count && !is_listed_live(table, roster->start))
        roster->start++;
    while (roster->start < roster->count && !is_listed_live(table, roster->count - 1))
        roster->count--;
    if (roster->count - roster->start <= 2 * (size_t)table->count)
        return;
    size_t kept = 0;
    for (size_t at = roster->start; at < roster->count; at++)
        if (is_listed_live(table, at))
            roster->items[kept++] = roster->items[at];
    roster->start = 0;
    roster->count = kept;
}

static bool join_state(World *world, uint32_t machine, uint32_t row, uint32_t state)
{
    Members *members = &world->members[state];
    if (!world->layout.schema.machines[machine].lists_states) {
        members->count++;
        return true;
    }
    world->tables[machine].member_at[row] = (uint32_t)members->count;
    return array_push(members, row);
}

static void leave_state(World *world, uint32_t machine, uint32_t row)
{
    Table *table = &world->tables[machine];
    Members *members = &world->members[table->state[row]];
    members->count--;
    if (world->layout.schema.machines[machine].lists_states) {
        uint32_t last = members->items[members->count];
        members->items[table->member_at[row]] = last;
        table->member_at[last] = table->member_at[row];
    }
}

bool world_move_member(World *world, uint32_t machine, uint32_t row, uint32_t state)
{
    leave_state(world, machine, row);
    return join_state(world, machine, row, state);
}

static uint32_t take_row(World *world, uint32_t machine)
{
    Table *table = &world->tables[machine];
    if (table->free_rows.count > 0)
        return table->free_rows.items[--table->free_rows.count];
    if (table->rows == table->capacity && !world_reserve(world, machine, 2 * table->rows + 8))
        return NO_ROW;
    return table->rows++;
}

Handle world_create(World *world, uint32_t machine)
{
    const Machine *about = &world->layout.schema.machines[machine];
    Table *table = &world->tables[machine];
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
    if (world->layout.log != LOG_NONE)
        world_log_entity(world, ROW_CREATE, machine, who, about->first_state, 0);
    return who;
}

bool world_admit(World *world, uint32_t machine, Handle who)
{
    const Schema *schema = &world->layout.schema;
    const Machine *about = &schema->machines[machine];
    Table *table = &world->tables[machine];
    uint32_t row = handle_row(who);
    if (about->droppable && !roster_append(&table->roster, who))
        return false;
    table->count++;
    for (uint32_t field = about->first_field; field < about->first_field + about->field_count;
         field++)
        if (schema->fields[field].has_inverse)
            world_link(world, field, row);
    return join_state(world, machine, row, table->state[row]);
}

bool world_drop(World *world, uint32_t machine, Handle who)
{
    const Machine *about = &world->layout.schema.machines[machine];
    Table *table = &world->tables[machine];
    uint32_t row = handle_row(who);
    if (!array_push(&table->free_rows, row))
        return false;
    for (uint32_t i = 0; i < about->field_count; i++)
        world_unlink(world, about->first_field + i, row);
    leave_state(world, machine, row);
    world_clear_row(world, machine, row);
    table->wake[row] = TURN_FOREVER;
    table->count--;
    table->live--;
    world->live--;
    roster_tidy(table);
    if (world->layout.log != LOG_NONE)
        world_log_entity(world, ROW_DROP, machine, who, 0, 0);
    return true;
}
