/* Collections that code computes. */
#ifndef ORRERY_ENGINE_OPS_BUFFER_H
#define ORRERY_ENGINE_OPS_BUFFER_H

#include "engine/buffer.h"
#include "engine/ops/draw.h"
#include "engine/ops/flow.h"

ALWAYS_INLINE ValueArray *frame_buffer(const Frame *f, uint32_t buffer)
{
    return &f->lane->buffers[buffer];
}

/* `elements` bounds a computed collection as it does the lists, so that a slip cannot take all
 * of a node's memory. */
ALWAYS_INLINE bool may_hold(Frame *f, uint64_t members)
{
    int64_t limit = f->part->limits.elements;
    return LIKELY(members <= (uint64_t)limit) || lane_exceed_limit(f->lane, "elements", limit);
}

OPERATION(BUFFER_CLEAR)
{
    frame_buffer(f, k)->count = 0;
    return FLOW_NEXT;
}

OPERATION(BUFFER_PUSH)
{
    ValueArray *buffer = frame_buffer(f, k);
    return may_hold(f, buffer->count + 1) ? unless_out_of_memory(f, array_push(buffer, *a))
                                          : FLOW_FAIL;
}

OPERATION(BUFFER_PUSH_PAIR)
{
    ValueArray *buffer = frame_buffer(f, k);
    if (!may_hold(f, buffer->count / 2 + 1))
        return FLOW_FAIL;
    return unless_out_of_memory(f, array_push(buffer, *a) && array_push(buffer, *b));
}

OPERATION(BUFFER_SWAP)
{
    ValueArray *one = frame_buffer(f, k), *other = frame_buffer(f, (uint32_t)b->i), held = *one;
    *one = *other;
    *other = held;
    return FLOW_NEXT;
}

OPERATION(COUNT_BUFFER)
{
    return result_int(a, (int64_t)frame_buffer(f, k)->count);
}

OPERATION(BUFFER_AT)
{
    const ValueArray *buffer = frame_buffer(f, k);
    if (UNLIKELY((uint64_t)c->i >= buffer->count))
        return fail_outside(f, c->i, buffer->count);
    return result_int(a, buffer->items[c->i].i);
}

OPERATION(OPEN_BUFFER)
{
    return open_loop(a, b, 0, (int64_t)frame_buffer(f, k)->count);
}

OPERATION(NEXT_BUFFERED)
{
    assert((size_t)c->i == frame_buffer(f, k)->count);
    return b->i < c->i ? next_member(a, frame_buffer(f, k)->items[b->i++].i) : FLOW_NEXT;
}

/* With no test for none left in the loop, the C compiler can move its other loads out of it. */
OPERATION(NEXT_NEARBY)
{
    if (op_NEXT_BUFFERED(f, a, b, c, d, k, site) == FLOW_NEXT)
        return FLOW_NEXT;
    ASSUME(a->i >= 0);
    return FLOW_JUMP;
}

OPERATION(SORT_PAIRS)
{
    if (!may_take_long(f))
        return FLOW_FAIL;
    return unless_out_of_memory(f, buffer_sort_pairs(frame_buffer(f, k), b->i));
}

OPERATION(SHUFFLE)
{
    buffer_shuffle(frame_buffer(f, k), own_stream(f));
    return FLOW_NEXT;
}

ALWAYS_INLINE Flow draw_sample(Frame *f, uint32_t buffer, SampleFrame from, int64_t asked)
{
    if (UNLIKELY(asked < 0))
        return FAIL(f, "a sample of %" PRId64 " members; the size must be at least 0", asked);
    uint64_t wanted = (uint64_t)asked < from.size ? (uint64_t)asked : from.size;
    if (!may_hold(f, wanted) || !may_take_long(f))
        return FLOW_FAIL;
    return unless_out_of_memory(f, buffer_sample(frame_buffer(f, buffer), from, wanted,
                                                 own_stream(f), &f->lane->sort_scratch));
}

OPERATION(SAMPLE_POSITIONS)
{
    return draw_sample(f, k, (SampleFrame){.size = (uint64_t)b->i}, c->i);
}

OPERATION(SAMPLE_ENTITIES)
{
    const EntityTable *table = &frame_world(f)->tables[k];
    SampleFrame from = {table->count, world_can_drop(frame_layout(f), k) ? table : NULL};
    return draw_sample(f, (uint32_t)b->i, from, c->i);
}

/* The weights become their running totals, and the draw falls below the first total above it. */
OPERATION(PICK_WEIGHTED)
{
    const ValueArray *pairs = frame_buffer(f, k);
    Value total = {.f = 0};
    for (size_t i = 0; i < pairs->count; i += 2) {
        if (op_ADD_WEIGHT(f, &total, &total, &pairs->items[i], d, k, site) == FLOW_FAIL)
            return FLOW_FAIL;
        pairs->items[i] = total;
    }
    if (total.f == 0)
        return b->i ? result_int(a, HANDLE_NONE)
                    : FAIL(f, "pick_weighted has no member with a weight above 0");
    double point = total.f * stream_unit(own_stream(f));
    size_t at = 0;
    while (pairs->items[at].f <= point && pairs->items[at].f < total.f)
        at += 2;
    return result_int(a, pairs->items[at + 1].i);
}

OPERATION(SD)
{
    return result_float(a, buffer_sd(frame_buffer(f, k)));
}

OPERATION(QUANTILE)
{
    if (UNLIKELY(!is_within(b->f, 0, 1)))
        return FAIL(f, "quantile(C, %g): q must be from 0 to 1", shown(b));
    return result_float(a, buffer_quantile(frame_buffer(f, k), b->f));
}

#endif
