/* The aggregates that spatial models spend their time in, as single operations. Each gives what
 * the general loop would. */
#ifndef ORRERY_ENGINE_OPS_AGGREGATE_H
#define ORRERY_ENGINE_OPS_AGGREGATE_H

#include "engine/ops/frame.h"

/* Adds up the field over `count` neighbours. False on overflow. */
ALWAYS_INLINE bool add_neighbors(const Frame *f, uint32_t field, bool narrow, Neighbors near,
                                 int64_t count, bool in_interior, int64_t *sum)
{
    const Column *column = &frame_world(f)->columns[field];
    uint32_t machine = frame_layout(f)->schema.fields[field].machine;
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        Handle other = in_interior ? frame_interior_neighbor(f, machine, near.origin, i)
                                   : frame_neighbor(f, machine, near.origin, near.first + i);
        if (narrow)
            *sum += column->bools[other];
        else if (__builtin_add_overflow(*sum, column->values[other].i, sum))
            return false;
    }
    return true;
}

/* A grid's interior, and the two usual neighbourhoods, get code with no loop. */
ALWAYS_INLINE Flow sum_neighbors(Frame *f, Value *a, Handle who, uint32_t field, bool narrow)
{
    if (UNLIKELY(who < 0))
        return fail_none(f);
    uint32_t machine = frame_layout(f)->schema.fields[field].machine;
    int64_t stencil = f->spec->machines[machine].stencil, sum = 0;
    bool fits;
    if (__builtin_constant_p(stencil) && frame_is_in_interior(f, machine, who)) {
        fits = add_neighbors(f, field, narrow, (Neighbors){.origin = who}, stencil, true, &sum);
    } else {
        Neighbors near = frame_listed_neighbors(f, machine, who);
        int64_t count = near.end - near.first;
        fits = count == 8   ? add_neighbors(f, field, narrow, near, 8, false, &sum)
               : count == 4 ? add_neighbors(f, field, narrow, near, 4, false, &sum)
                            : add_neighbors(f, field, narrow, near, count, false, &sum);
    }
    return LIKELY(fits) ? result_int(a, sum) : fail_overflow(f);
}

OPERATION(SUM_NEIGHBOR_BOOLS)
{
    return sum_neighbors(f, a, b->i, k, true);
}

OPERATION(SUM_NEIGHBOR_INTS)
{
    return sum_neighbors(f, a, b->i, k, false);
}

/* Adds 1 to a if the int field k of the entity b, which is not none, is c. */
OPERATION(COUNT_IF_FIELD_IS)
{
    return result_int(a,
                      a->i + (frame_world(f)->columns[k].values[field_row(f, k, b->i)].i == c->i));
}

OPERATION(COUNT_IF_STATE_IS)
{
    return result_int(a, a->i + (frame_world(f)->tables[k].state[frame_row(f, k, b->i)] == c->i));
}

OPERATION(COUNT_REFERRERS_WITH)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    const Column *columns = frame_world(f)->columns;
    int64_t count = a->i;
    for (InverseWalk walk = inverse_walk(&columns[k], handle_row(b->i));
         inverse_walk_has_next(walk);)
        count += columns[d->i].values[inverse_walk_next(&columns[k], &walk)].i == c->i;
    return result_int(a, count);
}

#endif
