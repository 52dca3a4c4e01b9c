/* Births and deaths, and the memberships that follow from them. */
#include <string.h>

#include "world/links.h"
#include "world/mutate.h"
#include "world/space.h"

static bool id_index_append(IdIndex *id_index, Handle who)
{
    if (id_index->count == id_index->capacity && id_index->start > id_index->count / 2) {
        id_index->count -= id_index->start;
        memmove(id_index->items, id_index->items + id_index->start,
                id_index->count * sizeof(Handle));
        id_index->start = 0;
    }
    return array_push(id_index, who);
}

static bool is_listed_live(const EntityTable *table, size_t at)
{
    Handle who = table->id_index.items[at];
    return table->handles[handle_row(who)] == who;
}

/* `pick` draws places in the index, tombstones included. So results depend on exactly when the
 * index is compacted, and this rule must not change. */
static void id_index_compact(EntityTable *table)
{
    IdIndex *id_index = &table->id_index;
    while (id_index->start < id_index->count && !is_listed_live(table, id_index->start))
        id_index->start++;
    while (id_index->start < id_index->count && !is_listed_live(table, id_index->count - 1))
        id_index->count--;
    if (id_index->count - id_index->start <= 2 * (size_t)table->count)
        return;
    size_t kept = 0;
    for (size_t at = id_index->start; at < id_index->count; at++)
        if (is_listed_live(table, at))
            id_index->items[kept++] = id_index->items[at];
    id_index->start = 0;
    id_index->count = kept;
}

static bool join_state(World *world, uint32_t machine, uint32_t row, uint32_t state)
{
    StateMembers *members = &world->members[state];
    if (!world->layout.schema.machines[machine].lists_states) {
        members->count++;
        return true;
    }
    if (world->tables[machine].placement)
        space_note_entry(world, machine, state, row);
    world->tables[machine].member_at[row] = (uint32_t)members->count;
    return array_push(members, row);
}

static void leave_state(World *world, uint32_t machine, uint32_t row)
{
    EntityTable *table = &world->tables[machine];
    StateMembers *members = &world->members[table->state[row]];
    members->count--;
    if (world->layout.schema.machines[machine].lists_states) {
        if (table->placement)
            space_note_exit(world, machine, table->state[row], row);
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
    EntityTable *table = &world->tables[machine];
    if (table->free_rows.count > 0)
        return table->free_rows.items[--table->free_rows.count];
    if (table->rows == table->capacity && !world_reserve(world, machine, 2 * table->rows + 8))
        return NO_ROW;
    return table->rows++;
}

Handle world_create(World *world, uint32_t machine)
{
    const Machine *about = &world->layout.schema.machines[machine];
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
    if (world->layout.log != LOG_NONE)
        world_log_entity(world, ROW_CREATE, machine, who, about->first_state, 0);
    return who;
}

bool world_admit(World *world, uint32_t machine, Handle who)
{
    const Schema *schema = &world->layout.schema;
    const Machine *about = &schema->machines[machine];
    EntityTable *table = &world->tables[machine];
    uint32_t row = handle_row(who);
    if (about->droppable && !id_index_append(&table->id_index, who))
        return false;
    table->count++;
    if (table->placement)
        space_note_entry(world, machine, ANY_STATE, row);
    if (about->is_grouped)
        censuses_admit(world, machine, who);
    for (uint32_t field = about->first_field; field < about->first_field + about->field_count;
         field++)
        if (schema->fields[field].kind == FIELD_INVERTED)
            world_inverse_add(world, field, row);
    return join_state(world, machine, row, table->state[row]);
}

bool world_drop(World *world, uint32_t machine, Handle who)
{
    const Machine *about = &world->layout.schema.machines[machine];
    EntityTable *table = &world->tables[machine];
    uint32_t row = handle_row(who);
    assert(about->droppable && world_is_live(world, &world->layout, machine, who));
    if (!array_push(&table->free_rows, row))
        return false;
    for (uint32_t i = 0; i < about->field_count; i++)
        world_inverse_remove(world, about->first_field + i, row);
    if (world->links)
        world_drop_links(world, machine, who);
    leave_state(world, machine, row);
    if (about->is_grouped)
        censuses_drop(world, machine, row);
    if (table->placement)
        space_note_exit(world, machine, ANY_STATE, row);
    world_clear_row(world, machine, row);
    table->wake[row] = TURN_FOREVER;
    table->count--;
    table->live--;
    world->live--;
    id_index_compact(table);
    if (world->layout.log != LOG_NONE)
        world_log_entity(world, ROW_DROP, machine, who, 0, 0);
    return true;
}
