/* Reads of the world. Where there is an entity it is in register b, and may be none. */
#ifndef ORRERY_ENGINE_OPS_READ_H
#define ORRERY_ENGINE_OPS_READ_H

#include "engine/messages.h"
#include "engine/ops/frame.h"
#include "world/inverse.h"

#define READ_OPERATION(name, result)                                                               \
    OPERATION(name)                                                                                \
    {                                                                                              \
        return result_int(a, result);                                                              \
    }
#define ENTITY_OPERATION(name, result)                                                             \
    OPERATION(name)                                                                                \
    {                                                                                              \
        return UNLIKELY(b->i < 0) ? fail_none(f) : result_int(a, result);                          \
    }

ALWAYS_INLINE int64_t degree_of(const Frame *f, uint32_t machine, Handle who)
{
    Neighbors neighbors = frame_neighbors(f, machine, who);
    return neighbors.end - neighbors.first;
}

ALWAYS_INLINE uint32_t layer_size(const Frame *f, uint32_t grid)
{
    return (uint32_t)(f->part->runtimes[grid].width * f->part->runtimes[grid].height);
}

/* clang-format off */
READ_OPERATION(TURN, frame_world(f)->turn)
READ_OPERATION(SELF, f->self)
READ_OPERATION(SENDER, envelope_sender(f->spec, f->envelope))
READ_OPERATION(PAYLOAD, f->envelope->words[k].i)
READ_OPERATION(GET_OWN, frame_world(f)->columns[k].values[own_row(f)].i)
READ_OPERATION(GET_OWN_BOOL, frame_world(f)->columns[k].bools[own_row(f)])
READ_OPERATION(COUNT_ENTITIES, frame_world(f)->tables[k].count)
READ_OPERATION(COUNT_IN_STATE, (int64_t)frame_world(f)->members[k].count)
/* This follows each load of a handle that may be outdated, so a register never holds one. */
READ_OPERATION(LIVE_OR_NONE, world_live_or_none(frame_world(f), frame_layout(f), k, b->i))

ENTITY_OPERATION(GET, frame_world(f)->columns[k].values[field_row(f, k, b->i)].i)
ENTITY_OPERATION(GET_BOOL, frame_world(f)->columns[k].bools[field_row(f, k, b->i)])
ENTITY_OPERATION(ID, handle_id(b->i))
ENTITY_OPERATION(STATE, frame_world(f)->tables[k].state[frame_row(f, k, b->i)])
ENTITY_OPERATION(GRID_X, handle_row(b->i) % (uint32_t)f->part->runtimes[k].width)
ENTITY_OPERATION(GRID_Y, handle_row(b->i) / (uint32_t)f->part->runtimes[k].width)
ENTITY_OPERATION(LAYERED_Y, handle_row(b->i) % layer_size(f, k) / (uint32_t)f->part->runtimes[k].width)
ENTITY_OPERATION(LAYERED_Z, handle_row(b->i) / layer_size(f, k))
ENTITY_OPERATION(COUNT_NEIGHBORS, degree_of(f, k, b->i))
ENTITY_OPERATION(COUNT_ELEMENTS, world_list(frame_world(f), k, b->i)->count)
ENTITY_OPERATION(COUNT_REFERRERS, inverse_length(&frame_world(f)->columns[k], handle_row(b->i)))
/* clang-format on */

OPERATION(COUNT_RANGE)
{
    int64_t length = 0;
    if (c->i > b->i && __builtin_sub_overflow(c->i, b->i, &length))
        return fail_overflow(f);
    return result_int(a, length);
}

OPERATION(RANGE_AT)
{
    uint64_t length = c->i > b->i ? (uint64_t)c->i - (uint64_t)b->i : 0;
    if (UNLIKELY(d->i < 0 || (uint64_t)d->i >= length))
        return fail_outside(f, d->i, length);
    return result_int(a, b->i + d->i);
}

OPERATION(STATE_MEMBER_AT)
{
    uint32_t row = frame_world(f)->members[k].items[c->i];
    return result_int(a, frame_handle(f, frame_layout(f)->schema.states[k].machine, row));
}

OPERATION(NEIGHBOR_AT)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    Neighbors near = frame_neighbors(f, k, b->i);
    uint64_t count = (uint64_t)(near.end - near.first);
    if (UNLIKELY((uint64_t)c->i >= count))
        return fail_outside(f, c->i, count);
    return result_int(a, frame_neighbor(f, k, near.origin, near.first + c->i));
}

OPERATION(REFERRER_AT)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    uint32_t owner = handle_row(b->i), length = inverse_length(&frame_world(f)->columns[k], owner);
    if (UNLIKELY((uint64_t)c->i >= length))
        return fail_outside(f, c->i, length);
    uint32_t row = c->i == 0 ? inverse_first(&frame_world(f)->columns[k], owner)
                             : world_referrer_at(frame_world(f), k, owner, (uint32_t)c->i);
    if (UNLIKELY(row == NO_ROW))
        return unless_out_of_memory(f, false);
    return result_int(a, frame_handle(f, frame_layout(f)->schema.fields[k].machine, row));
}

OPERATION(BY_ID)
{
    if (world_can_drop(frame_layout(f), k))
        return result_int(a, world_find(frame_world(f), k, b->i));
    return result_int(a, (uint64_t)b->i < frame_world(f)->tables[k].count ? b->i : HANDLE_NONE);
}

OPERATION(LAST_ENTITY)
{
    const EntityTable *table = &frame_world(f)->tables[k];
    if (table->count == 0 || !world_can_drop(frame_layout(f), k))
        return result_int(a, (int64_t)table->count - 1);
    return result_int(a, table->id_index.items[table->id_index.count - 1]);
}

/* A coordinate on the grid, or -1 if it is outside one that does not wrap. */
ALWAYS_INLINE int64_t on_grid(int64_t coordinate, int64_t size, bool wraps)
{
    if (LIKELY((uint64_t)coordinate < (uint64_t)size))
        return coordinate;
    return wraps ? (coordinate % size + size) % size : -1;
}

/* During turn 0 the cell may not exist yet. */
OPERATION(CELL)
{
    const MachineRuntime *grid = &f->part->runtimes[k];
    int64_t x = on_grid(b->i, grid->width, grid->wraps),
            y = on_grid(c->i, grid->height, grid->wraps);
    int64_t id = y * grid->width + x;
    return result_int(a,
                      x >= 0 && y >= 0 && id < frame_world(f)->tables[k].count ? id : HANDLE_NONE);
}

OPERATION(LAYERED_CELL)
{
    const MachineRuntime *grid = &f->part->runtimes[k];
    int64_t x = on_grid(b->i, grid->width, grid->wraps),
            y = on_grid(c->i, grid->height, grid->wraps),
            z = on_grid(d->i, grid->depth, grid->wraps);
    int64_t id = (z * grid->height + y) * grid->width + x;
    bool exists = x >= 0 && y >= 0 && z >= 0 && id < frame_world(f)->tables[k].count;
    return result_int(a, exists ? id : HANDLE_NONE);
}

/* During turn 0 a neighbour may not exist yet either. The entity being made is not yet counted,
 * so its own id equals the count. */
OPERATION(CHECK_CREATED)
{
    if (UNLIKELY(b->i > frame_world(f)->tables[k].count))
        return FAIL(f,
                    "`initial_state` reads the neighbour %" PRId64 ", which is not made yet; read "
                    "it in `on_create`, and send a message to self to change state",
                    b->i);
    return result_int(a, b->i);
}

OPERATION(ELEMENT)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    const List *list = world_list(frame_world(f), k, b->i);
    if (UNLIKELY((uint64_t)c->i >= list->count))
        return fail_outside(f, c->i, list->count);
    return result_int(a, list_at(list, (uint32_t)c->i)->i);
}

ALWAYS_INLINE Flow result_end_of_list(Frame *f, Value *a, Handle owner, uint32_t field, bool last)
{
    if (UNLIKELY(owner < 0))
        return fail_none(f);
    const List *list = world_list(frame_world(f), field, owner);
    if (UNLIKELY(list->count == 0))
        return result_of_empty(f, a, field);
    return result_int(a, list_at(list, last ? list->count - 1 : 0)->i);
}

OPERATION(FIRST_ELEMENT)
{
    return result_end_of_list(f, a, b->i, k, false);
}

OPERATION(LAST_ELEMENT)
{
    return result_end_of_list(f, a, b->i, k, true);
}

#endif
