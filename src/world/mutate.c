/* Changes to an entity's values. Births and deaths are in lifecycle.c. */
#include "world/mutate.h"

#include "world/inverse_rank.h"

void world_flush_log(World *world)
{
    LogWriter *log = world->log;
    LogSink *sink = &log->sink;
    if (log->status == ORR_OK)
        log->status = sink->take(sink->context, sink->block, log->error);
    sink->block->count = 0;
}

/* The row that `row` points at, if that entity is live and keeps an inverse. */
static uint32_t inverse_owner(const World *world, uint32_t field, uint32_t row)
{
    const Field *about = &world->layout.schema.fields[field];
    if (about->kind != FIELD_INVERTED)
        return NO_ROW;
    Handle target = world->columns[field].values[row].i;
    bool live = world_is_live(world, &world->layout, about->type.machine, target);
    return live ? handle_row(target) : NO_ROW;
}

void world_inverse_add(World *world, uint32_t field, uint32_t row)
{
    uint32_t target = inverse_owner(world, field, row);
    if (target == NO_ROW)
        return;
    Column *column = &world->columns[field];
    uint32_t last = column->ends[target].last;
    column->previous[row] = last;
    column->next[row] = NO_ROW;
    *(last == NO_ROW ? &column->ends[target].first : &column->next[last]) = row;
    column->ends[target].last = row;
    column->length[target]++;
    if (UNLIKELY(column->ranks))
        inverse_ranks_add(world, field, target, row);
}

void world_inverse_remove(World *world, uint32_t field, uint32_t row)
{
    uint32_t target = inverse_owner(world, field, row);
    if (target == NO_ROW)
        return;
    Column *column = &world->columns[field];
    uint32_t previous = column->previous[row], next = column->next[row];
    *(previous == NO_ROW ? &column->ends[target].first : &column->next[previous]) = next;
    *(next == NO_ROW ? &column->ends[target].last : &column->previous[next]) = previous;
    column->length[target]--;
    if (UNLIKELY(column->ranks))
        inverse_ranks_remove(world, field, target, row);
}

static void write_reference(World *world, uint32_t field, Handle who, Handle target, bool admitted)
{
    const Layout *layout = &world->layout;
    uint32_t machine = layout->schema.fields[field].type.machine, row = handle_row(who);
    Value *cell = &world->columns[field].values[row];
    target = world_live_or_none(world, layout, machine, target);
    if (world_live_or_none(world, layout, machine, cell->i) == target)
        return;
    if (admitted)
        world_inverse_remove(world, field, row);
    cell->i = target;
    if (admitted)
        world_inverse_add(world, field, row);
    if (layout->log != LOG_NONE)
        world_log_value(world, layout, ROW_REFERENCE, field, who,
                        (Value){handle_id_or_none(target)});
}

void world_set_reference(World *world, uint32_t field, Handle who, Handle target)
{
    write_reference(world, field, who, target, true);
}

static void write_field(World *world, uint32_t field, Handle who, Value value, bool admitted)
{
    const Layout *layout = &world->layout;
    switch (layout->schema.fields[field].type.kind) {
    case TYPE_ENTITY: write_reference(world, field, who, value.i, admitted); break;
    case TYPE_BOOL: world_set_bool(world, layout, field, who, value.i != 0); break;
    case TYPE_FLOAT: world_set_number(world, layout, field, who, value_of_float(value.f)); break;
    default: world_set_number(world, layout, field, who, value);
    }
}

void world_set(World *world, uint32_t field, Handle who, Value value)
{
    write_field(world, field, who, value, true);
}

void world_init_field(World *world, uint32_t field, Handle who, Value value)
{
    write_field(world, field, who, value, false);
}

void world_init_state(World *world, uint32_t machine, Handle who, uint32_t state)
{
    uint16_t *cell = &world->tables[machine].state[handle_row(who)];
    if (*cell != state && world->layout.log != LOG_NONE)
        world_log_entity(world, ROW_STATE, machine, who, state, 0);
    *cell = (uint16_t)state;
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
