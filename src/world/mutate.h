/* Every change to a world, each of which logs itself if it alters a value. A live run, a replay
 * and a resume all go through these, and through world/lifecycle.h and world/reference.h. A
 * function that returns false has run out of memory. */
#ifndef ORRERY_WORLD_MUTATE_H
#define ORRERY_WORLD_MUTATE_H

#include "world/world.h"

void world_flush_log(World *world);

/* Keeps a state's members in step with world_set_state. */
bool world_move_member(World *world, uint32_t machine, uint32_t row, uint32_t state);
/* A lane notes a move, and the world that it is a copy of applies it. */
void world_note_move(World *world, IndexMove move);
bool world_apply_moves(World *world, const IndexMove *moves, size_t count);
/* A field or a reference, of any type. */
void world_set(World *world, uint32_t field, Handle who, Value value);
void world_list_remove(World *world, uint32_t field, Handle who, uint32_t index);
/* The position may be the list's length. */
bool world_list_insert(World *world, uint32_t field, Handle who, uint32_t position, Value element);
/* Logs the element that has just been set or inserted. */
void world_log_element(World *world, RowKind kind, uint32_t field, Handle who, uint32_t position);
void world_list_clear(World *world, uint32_t field, Handle who);

/* A row costs far more than a jump, so the straight path is the one without. */
ALWAYS_INLINE bool world_logs(const Layout *layout)
{
    return UNLIKELY(layout->log != LOG_NONE);
}

/* For a row that has its turn already. */
ALWAYS_INLINE void world_log_dated(World *world, LogRow row)
{
    LogBlock *block = world->log->sink.block;
    uint32_t at = block->count;
    assert(at < LOG_BLOCK_ROWS);
    block->turn[at] = row.turn;
    block->entity[at] = row.entity;
    block->value[at] = row.value;
    block->real[at] = row.real;
    block->machine[at] = row.machine;
    block->slot[at] = row.slot;
    block->kind[at] = row.kind;
    block->count = at + 1;
    if (UNLIKELY(at + 1 == LOG_BLOCK_ROWS))
        world_flush_log(world);
}

ALWAYS_INLINE void world_log(World *world, LogRow row)
{
    row.turn = world->turn;
    world_log_dated(world, row);
}

ALWAYS_INLINE void world_log_entity(World *world, RowKind kind, uint32_t machine, Handle who,
                                    uint32_t slot, int64_t value)
{
    world_log(world, (LogRow){.kind = (uint8_t)kind,
                              .machine = (uint16_t)machine,
                              .entity = handle_id_or_none(who),
                              .slot = (uint16_t)slot,
                              .value = value});
}

/* `value` is of the field's type, and exported. */
ALWAYS_INLINE void world_log_value(World *world, const Layout *layout, RowKind kind, uint32_t field,
                                   Handle who, Value value)
{
    const Field *about = &layout->schema.fields[field];
    bool real = about->type.kind == TYPE_FLOAT;
    world_log(world, (LogRow){.kind = (uint8_t)kind,
                              .machine = (uint16_t)about->machine,
                              .entity = handle_id(who),
                              .slot = (uint16_t)field,
                              .value = real ? 0 : value.i,
                              .real = real ? value.f : 0});
}

/* Call this after a write to a field, which may have moved the entity to another group. */
ALWAYS_INLINE void world_regroup(World *world, const Layout *layout, uint32_t field, Handle who)
{
    if (UNLIKELY(layout->schema.fields[field].is_group_key))
        censuses_change_key(world, layout->schema.fields[field].machine, who);
}

/* An int, or a float that has been through value_of_float. */
ALWAYS_INLINE void world_set_number(World *world, const Layout *layout, uint32_t field, Handle who,
                                    Value value)
{
    Value *cell = &world->columns[field].values[handle_row(who)];
    bool logged = world_logs(layout) && cell->i != value.i;
    *cell = value;
    if (UNLIKELY(layout->schema.fields[field].packed_at))
        *world_packed(world, layout, field, handle_row(who)) = value;
    world_regroup(world, layout, field, who);
    if (logged)
        world_log_value(world, layout, ROW_FIELD, field, who, value);
}

ALWAYS_INLINE void world_set_bool(World *world, const Layout *layout, uint32_t field, Handle who,
                                  bool value)
{
    bool *cell = &world->columns[field].bools[handle_row(who)];
    bool logged = world_logs(layout) && *cell != value;
    *cell = value;
    world_regroup(world, layout, field, who);
    if (logged)
        world_log_value(world, layout, ROW_FIELD, field, who, (Value){value});
}

ALWAYS_INLINE void world_tell_censuses(World *world, StateChange change)
{
    CensusBacklog *backlog = world->census_backlog;
    backlog->changes[backlog->count++] = change;
    if (UNLIKELY(backlog->count == CENSUS_MOST_WAITING))
        censuses_catch_up(world);
}

/* Brings the members of states, and the censuses, up to a change that is about to be made. */
ALWAYS_INLINE bool world_index_state(World *world, const Machine *about, uint32_t machine,
                                     uint32_t row, uint32_t state)
{
    uint32_t from = world->tables[machine].state[row];
    if (!about->lists_states) {
        world->members[from].count--;
        world->members[state].count++;
    } else if (!world_move_member(world, machine, row, state)) {
        return false;
    }
    if (about->is_grouped)
        world_tell_censuses(world, (StateChange){row, (uint16_t)from, (uint16_t)state});
    return true;
}

ALWAYS_INLINE bool world_set_state(World *world, const Layout *layout, uint32_t machine, Handle who,
                                   uint32_t state)
{
    assert(layout->schema.states[state].machine == machine);
    uint16_t *cell = &world->tables[machine].state[handle_row(who)];
    if (*cell == state)
        return true;
    const Machine *about = &layout->schema.machines[machine];
    if ((about->lists_states || about->is_grouped) && UNLIKELY(world->moves))
        world_note_move(world, (IndexMove){machine, true, who, *cell, state});
    else if (!world_index_state(world, about, machine, handle_row(who), state))
        return false;
    *cell = (uint16_t)state;
    if (world_logs(layout))
        world_log_entity(world, ROW_STATE, machine, who, state, 0);
    return true;
}

ALWAYS_INLINE void world_set_wake(World *world, const Layout *layout, uint32_t machine, Handle who,
                                  int64_t when)
{
    int64_t *cell = &world->tables[machine].wake[handle_row(who)];
    bool logged = world_logs(layout) && *cell != when;
    *cell = when;
    if (logged)
        world_log_entity(world, ROW_WAKE, machine, who, 0, when);
}

ALWAYS_INLINE List *world_list(const World *world, uint32_t field, Handle who)
{
    return &world->columns[field].lists[handle_row(who)];
}

ALWAYS_INLINE bool world_list_push(World *world, const Layout *layout, uint32_t field, Handle who,
                                   Value element)
{
    if (!list_push(world_list(world, field, who), element))
        return false;
    world->elements++;
    if (world_logs(layout)) {
        Value exported = world_export(world, layout, layout->schema.fields[field].type, element);
        world_log_value(world, layout, ROW_LIST_PUSH, field, who, exported);
    }
    return true;
}

ALWAYS_INLINE void world_list_set(World *world, const Layout *layout, uint32_t field, Handle who,
                                  uint32_t position, Value element)
{
    Type type = layout->schema.fields[field].type;
    Value *cell = list_at(world_list(world, field, who), position);
    bool logged = world_logs(layout) && world_export(world, layout, type, *cell).i !=
                                            world_export(world, layout, type, element).i;
    *cell = element;
    if (logged)
        world_log_element(world, ROW_LIST_SET, field, who, position);
}

/* `end` is ROW_LIST_POP_FIRST or ROW_LIST_POP_LAST. The list must not be empty. */
ALWAYS_INLINE void world_list_pop(World *world, const Layout *layout, uint32_t field, Handle who,
                                  RowKind end)
{
    List *list = world_list(world, field, who);
    assert(list->count > 0);
    list->head += end == ROW_LIST_POP_FIRST;
    list->count--;
    world->elements--;
    if (world_logs(layout))
        world_log_entity(world, end, layout->schema.fields[field].machine, who, field, 0);
}

#endif
