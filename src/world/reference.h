/* Changes to references, and to the inverses that follow from them. */
#ifndef ORRERY_WORLD_REFERENCE_H
#define ORRERY_WORLD_REFERENCE_H

#include "world/inverse.h"
#include "world/mutate.h"

/* The entity that `row` points at, if it is live and keeps an inverse; or else none. */
ALWAYS_INLINE Handle inverse_owner(const World *world, const Layout *layout, uint32_t field,
                                   uint32_t row)
{
    const Field *about = &layout->schema.fields[field];
    if (about->kind != FIELD_INVERTED)
        return HANDLE_NONE;
    return world_live_or_none(world, layout, about->type.machine,
                              world->columns[field].values[row].i);
}

/* Takes a row out of one entity's inverse, and puts it last in another's. Either may be none. */
ALWAYS_INLINE void move_referrer(World *world, const Layout *layout, uint32_t field, uint32_t row,
                                 Handle from, Handle to)
{
    uint32_t machine = layout->schema.fields[field].type.machine;
    if (from >= 0)
        inverse_remove(world, field, (uint32_t)world_row(layout, machine, from), row);
    if (to >= 0)
        inverse_append(world, field, (uint32_t)world_row(layout, machine, to), row);
}

/* Puts a row last in the inverse of the live entity that it points at. */
ALWAYS_INLINE void world_inverse_add(World *world, const Layout *layout, uint32_t field,
                                     uint32_t row)
{
    move_referrer(world, layout, field, row, HANDLE_NONE, inverse_owner(world, layout, field, row));
}

ALWAYS_INLINE void world_inverse_remove(World *world, const Layout *layout, uint32_t field,
                                        uint32_t row)
{
    move_referrer(world, layout, field, row, inverse_owner(world, layout, field, row), HANDLE_NONE);
}

ALWAYS_INLINE void write_reference(World *world, const Layout *layout, uint32_t field, Handle who,
                                   Handle target, bool admitted)
{
    uint32_t machine = layout->schema.fields[field].type.machine, row = handle_row(who);
    Value *cell = &world->columns[field].values[row];
    Handle stored = cell->i, former = world_live_or_none(world, layout, machine, stored);
    target = world_live_or_none(world, layout, machine, target);
    if (former == target)
        return;
    cell->i = target;
    if (admitted && layout->schema.fields[field].kind == FIELD_INVERTED) {
        if (UNLIKELY(world->moves))
            world_note_move(world, (IndexMove){field, false, who, stored, target});
        else
            move_referrer(world, layout, field, row, former, target);
    }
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
