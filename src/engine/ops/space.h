/* Moving, measuring and searching in a continuous space. */
#ifndef ORRERY_ENGINE_OPS_SPACE_H
#define ORRERY_ENGINE_OPS_SPACE_H

#include "engine/ops/buffer.h"
#include "engine/ops/write.h"
#include "engine/space.h"

OPERATION(INIT_COORDINATE)
{
    Value coordinate = *a;
    if (!fit_coordinate(f->part, frame_layout(f), k, &coordinate.f))
        return FLOW_FAIL;
    world_init_field(frame_world(f), frame_layout(f), k, f->self, coordinate);
    return FLOW_NEXT;
}

ALWAYS_INLINE Flow write_coordinate(Frame *f, uint32_t field, double coordinate)
{
    if (!fit_coordinate(f->part, frame_layout(f), field, &coordinate))
        return FLOW_FAIL;
    world_set_number(frame_world(f), frame_layout(f), field, f->self, (Value){.f = coordinate});
    space_note_move(frame_world(f), field, own_row(f));
    return FLOW_NEXT;
}

OPERATION(SET_COORDINATE)
{
    return write_coordinate(f, k, a->f);
}

OPERATION(INCREASE_COORDINATE)
{
    return write_coordinate(f, k, own_value(f, k).f + a->f);
}

OPERATION(DECREASE_COORDINATE)
{
    return write_coordinate(f, k, own_value(f, k).f - a->f);
}

OPERATION(SHORTEST_WAY)
{
    const Field *field = &frame_layout(f)->schema.fields[k];
    const SpaceShape *shape = &frame_world(f)->tables[field->machine].placement->shape;
    return result_float(a, space_shortest(shape, field->axis - 1, b->f));
}

OPERATION(GET_PACKED)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    return result_int(a,
                      world_packed(frame_world(f), frame_layout(f), k, field_row(f, k, b->i))->i);
}

OPERATION(NEAR)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    if (UNLIKELY(!(c->f >= 0)))
        return FAIL(f, "the radius of near is %g, but must be at least 0", shown(c));
    if (!may_take_long(f))
        return FLOW_FAIL;
    SpaceSearch search = {.literal = *d};
    RowList *rows = &f->lane->rows;
    ValueArray *found = frame_buffer(f, k);
    if (!space_near(frame_world(f), search, handle_row(b->i), c->f, rows, &f->lane->sort_scratch) ||
        !array_reserve(found, rows->count))
        return unless_out_of_memory(f, false);
    size_t count = found->count = rows->count;
    for (size_t i = 0; i < count; i++)
        found->items[i].i = frame_handle(f, search.machine, rows->items[i]);
    return FLOW_NEXT;
}

OPERATION(NEAREST)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    if (!may_take_long(f))
        return FLOW_FAIL;
    Handle nearest;
    if (!space_nearest(frame_world(f), (SpaceSearch){.literal = *d}, handle_row(b->i), &nearest))
        return unless_out_of_memory(f, false);
    return result_int(a, nearest);
}

#endif
