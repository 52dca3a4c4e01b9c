/* Changes to an entity's values. Births and deaths are in lifecycle.h. */
#include "world/mutate.h"

#include "world/lifecycle.h"

void world_flush_log(World *world)
{
    LogWriter *log = world->log;
    LogSink *sink = &log->sink;
    if (log->status == ORR_OK)
        log->status = sink->take(sink->context, sink->block, log->error);
    sink->block->count = 0;
}

void world_set(World *world, uint32_t field, Handle who, Value value)
{
    write_field(world, &world->layout, field, who, value, true);
}

bool world_move_member(World *world, uint32_t machine, uint32_t row, uint32_t state)
{
    leave_state(world, &world->layout, machine, row);
    return join_state(world, &world->layout, machine, row, state);
}

void world_note_move(World *world, IndexMove move)
{
    world->moves->failed |= !array_push(world->moves, move);
}

/* Each change is undone in its column and made again, with no log this time. */
bool world_apply_moves(World *world, const IndexMove *moves, size_t count)
{
    const Layout unlogged = {world->layout.schema, LOG_NONE};
    for (const IndexMove *move = moves; move < moves + count; move++) {
        uint32_t row = handle_row(move->who);
        if (move->is_of_state) {
            world->tables[move->subject].state[row] = (uint16_t)move->from;
            if (!world_set_state(world, &unlogged, move->subject, move->who, (uint32_t)move->to))
                return false;
        } else {
            world->columns[move->subject].values[row].i = move->from;
            world_set_reference(world, &unlogged, move->subject, move->who, move->to);
        }
    }
    return true;
}

static void log_list_edit(World *world, RowKind kind, uint32_t field, Handle who, int64_t value)
{
    if (world->layout.log != LOG_NONE)
        world_log_entity(world, kind, world->layout.schema.fields[field].machine, who, field,
                         value);
}

void world_list_remove(World *world, uint32_t field, Handle who, uint32_t index)
{
    list_remove(world_list(world, field, who), index);
    world->elements--;
    log_list_edit(world, ROW_LIST_REMOVE, field, who, index);
}

void world_list_clear(World *world, uint32_t field, Handle who)
{
    List *list = world_list(world, field, who);
    if (list->count == 0)
        return;
    world->elements -= list->count;
    list->count = 0;
    log_list_edit(world, ROW_LIST_CLEAR, field, who, 0);
}

void world_log_element(World *world, RowKind kind, uint32_t field, Handle who, uint32_t position)
{
    const Field *about = &world->layout.schema.fields[field];
    Value element = world_export(world, &world->layout, about->type,
                                 *list_at(world_list(world, field, who), position));
    bool real = about->type.kind == TYPE_FLOAT;
    world_log(world, (LogRow){.kind = (uint8_t)kind,
                              .machine = (uint16_t)about->machine,
                              .entity = handle_id(who),
                              .slot = (uint16_t)field,
                              .value = real ? position : element.i,
                              .real = real ? element.f : position});
}

bool world_list_insert(World *world, uint32_t field, Handle who, uint32_t position, Value element)
{
    if (!list_insert(world_list(world, field, who), position, element))
        return false;
    world->elements++;
    if (world->layout.log != LOG_NONE)
        world_log_element(world, ROW_LIST_INSERT, field, who, position);
    return true;
}
