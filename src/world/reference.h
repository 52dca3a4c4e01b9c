/* Changes to references, and to the inverses that follow from them. */
#ifndef ORRERY_WORLD_REFERENCE_H
#define ORRERY_WORLD_REFERENCE_H

#include "world/inverse_rank.h"
#include "world/mutate.h"

/* The row that `row` points at, if that entity is live and keeps an inverse. */
ALWAYS_INLINE uint32_t inverse_owner(const World *world, const Layout *layout, uint32_t field,
                                     uint32_t row)
{
    const Field *about = &layout->schema.fields[field];
    if (about->kind != FIELD_INVERTED)
        return NO_ROW;
    Handle target = world->columns[field].values[row].i;
    bool live = world_is_live(world, layout, about->type.machine, target);
    return live ? handle_row(target) : NO_ROW;
}

/* Puts a row last in the inverse of the live entity that it points at. */
ALWAYS_INLINE void world_inverse_add(World *world, const Layout *layout, uint32_t field,
                                     uint32_t row)
{
    uint32_t target = inverse_owner(world, layout, field, row);
    if (target == NO_ROW)
        return;
    Column *column = &world->columns[field];
    uint32_t last = column->ends[target].last;
    column->previous[row] = last;
    column->next[row] = NO_ROW;
    *(last == NO_ROW ? &column->ends[target].first : &column->next[last]) = row;
    column->ends[target].last = row;
    column->ends[target].last_position++;
    if (UNLIKELY(column->ranks))
        inverse_ranks_add(world, field, target, row);
}

ALWAYS_INLINE void world_inverse_remove(World *world, const Layout *layout, uint32_t field,
                                        uint32_t row)
{
    uint32_t target = inverse_owner(world, layout, field, row);
    if (target == NO_ROW)
        return;
    Column *column = &world->columns[field];
    uint32_t previous = column->previous[row], next = column->next[row];
    *(previous == NO_ROW ? &column->ends[target].first : &column->next[previous]) = next;
    *(next == NO_ROW ? &column->ends[target].last : &column->previous[next]) = previous;
    column->ends[target].last_position--;
    if (UNLIKELY(column->ranks))
        inverse_ranks_remove(world, field, target, row);
}

ALWAYS_INLINE void write_reference(World *world, const Layout *layout, uint32_t field, Handle who,
                                   Handle target, bool admitted)
{
    uint32_t machine = layout->schema.fields[field].type.machine, row = handle_row(who);
    Value *cell = &world->columns[field].values[row];
    target = world_live_or_none(world, layout, machine, target);
    if (world_live_or_none(world, layout, machine, cell->i) == target)
        return;
    bool is_indexed = admitted && layout->schema.fields[field].kind == FIELD_INVERTED;
    if (is_indexed && UNLIKELY(world->moves)) {
        world_note_move(world, (IndexMove){field, false, who, cell->i, target});
        is_indexed = false;
    }
    if (is_indexed)
        world_inverse_remove(world, layout, field, row);
    cell->i = target;
    if (is_indexed)
        world_inverse_add(world, layout, field, row);
    if (layout->log != LOG_NONE)
        world_log_value(world, layout, ROW_REFERENCE, field, who,
                        (Value){handle_id_or_none(target)});
}

ALWAYS_INLINE void world_set_reference(World *world, const Layout *layout, uint32_t field,
                                       Handle who, Handle target)
{
    write_reference(world, layout, field, who, target, true);
}

#endif
