/* Jumps and loops. */
#ifndef ORRERY_ENGINE_OPS_FLOW_H
#define ORRERY_ENGINE_OPS_FLOW_H

#include "engine/ops/frame.h"
#include "engine/warp/lane.h"
#include "world/id_index.h"

/* No loop over a longer range would end in reasonable time, unless `iterations` allows it. */
enum { LONGEST_RANGE = 1000000000 };

#define JUMP_OPERATION(name, condition)                                                            \
    OPERATION(name)                                                                                \
    {                                                                                              \
        return jump_if(condition);                                                                 \
    }

ALWAYS_INLINE uint32_t frozen_state(const Frame *f)
{
    return frame_world(f)->tables[f->machine].state[own_row(f)];
}

/* The state that the entity will be in when the turn closes. */
ALWAYS_INLINE uint32_t next_state(const Frame *f)
{
    if (f->spec->regime.update == UPDATE_ASYNC &&
        !frame_layout(f)->schema.machines[f->machine].is_sync)
        return frozen_state(f);
    return f->part->runtimes[f->machine].next_state[own_row(f)];
}

/* `field` is SCHEMA_MAX_NAMES for the state. */
ALWAYS_INLINE bool is_supplied(const Frame *f, uint32_t field)
{
    for (size_t i = 0; i < f->lane->supplied.count; i++)
        if ((uint16_t)f->lane->supplied.items[i].field == field)
            return true;
    return false;
}

/* clang-format off */
JUMP_OPERATION(JUMP, true)
JUMP_OPERATION(IF_TRUE, a->i)
JUMP_OPERATION(IF_FALSE, !a->i)
JUMP_OPERATION(IF_EQUAL, a->i == b->i)
JUMP_OPERATION(IF_UNEQUAL, a->i != b->i)
JUMP_OPERATION(IF_LESS, a->i < b->i)
JUMP_OPERATION(IF_AT_MOST, a->i <= b->i)
JUMP_OPERATION(IF_STATE_FROM, frozen_state(f) >= k)
JUMP_OPERATION(IF_NEXT_STATE_FROM, next_state(f) >= k)
JUMP_OPERATION(IF_SUPPLIED, is_supplied(f, k))
/* clang-format on */

OPERATION(END)
{
    return FLOW_END;
}

OPERATION(COUNT_ITERATION)
{
    int64_t limit = f->part->limits.iterations;
    return unless_failed(++f->iterations <= limit ||
                         lane_exceed_limit(f->lane, "iterations", limit));
}

OPERATION(REQUIRE_MEMBER)
{
    return LIKELY(a->i) ? FLOW_NEXT : fail_empty(f);
}

OPERATION(ADD_WEIGHT)
{
    double total = b->f + c->f;
    if (UNLIKELY(!(c->f >= 0 && total <= __DBL_MAX__)))
        return FAIL(f, "a weight or probability is %g, but must be finite and at least 0",
                    value_of_float(c->f).f);
    return result_float(a, total);
}

ALWAYS_INLINE Flow open_loop(Value *cursor, Value *end, int64_t from, int64_t to)
{
    cursor->i = from;
    end->i = to;
    return FLOW_JUMP;
}

ALWAYS_INLINE Flow next_member(Value *member, int64_t value)
{
    member->i = value;
    return FLOW_JUMP;
}

OPERATION(OPEN_RANGE)
{
    uint64_t length = d->i > c->i ? (uint64_t)d->i - (uint64_t)c->i : 0;
    if (UNLIKELY(length > LONGEST_RANGE) && length > (uint64_t)f->part->limits.iterations)
        return FAIL(f,
                    "a loop over a range of %" PRIu64
                    " is past the limit of %d; `limits: {iterations: N}` raises it",
                    length, LONGEST_RANGE);
    /* A state that never comes to be could make the loop endless. One thread will try it again. */
    if (partition_speculates(f->part, f->spec) &&
        UNLIKELY((f->ranged += length) > (uint64_t)f->part->warp_lane->iterations))
        return FAIL(f, "a loop is too long to run ahead");
    return open_loop(a, b, c->i, d->i);
}

OPERATION(NEXT_IN_RANGE)
{
    return b->i < c->i ? next_member(a, b->i++) : FLOW_NEXT;
}

OPERATION(OPEN_ENTITIES)
{
    return open_loop(a, b, 0, frame_world(f)->tables[k].count);
}

/* Tombstones lie at random, so a test of each place would often be mispredicted. The cursor has the
 * end of a group of places in its high half, and in its low half a bit for each live one left.
 * Those bits cannot go stale: a loop that spawns goes over a copy, and a drop ends the routine. */
ALWAYS_INLINE Flow next_live(const EntityTable *table, Value *member, Value *cursor)
{
    size_t end = (size_t)(cursor->i >> 32);
    uint32_t live = (uint32_t)cursor->i;
    for (; UNLIKELY(live == 0); end += ID_INDEX_GROUP) {
        if (table->id_index.start + end >= table->id_index.count)
            return FLOW_NEXT;
        live = id_index_find_live(table, end);
    }
    cursor->i = (int64_t)(end << 32 | (live & (live - 1)));
    size_t place = end - ID_INDEX_GROUP + (size_t)__builtin_ctz(live);
    return next_member(member, table->id_index.items[table->id_index.start + place]);
}

OPERATION(NEXT_ENTITY)
{
    const EntityTable *table = &frame_world(f)->tables[k];
    if (world_can_drop(frame_layout(f), k))
        return next_live(table, a, b);
    return b->i < table->count ? next_member(a, b->i++) : FLOW_NEXT;
}

OPERATION(OPEN_NEIGHBORS)
{
    if (UNLIKELY(c->i < 0))
        return fail_none(f);
    Neighbors neighbors = frame_neighbors(f, k, c->i);
    d->i = neighbors.origin;
    return open_loop(a, b, neighbors.first, neighbors.end);
}

OPERATION(NEXT_NEIGHBOR)
{
    return b->i < c->i ? next_member(a, frame_neighbor(f, k, d->i, b->i++)) : FLOW_NEXT;
}

OPERATION(OPEN_ELEMENTS)
{
    if (UNLIKELY(c->i < 0))
        return fail_none(f);
    d->i = c->i;
    return open_loop(a, b, 0, world_list(frame_world(f), k, c->i)->count);
}

OPERATION(NEXT_ELEMENT)
{
    if (b->i >= c->i)
        return FLOW_NEXT;
    return next_member(a, list_at(world_list(frame_world(f), k, d->i), (uint32_t)b->i++)->i);
}

OPERATION(OPEN_REFERRERS)
{
    if (UNLIKELY(c->i < 0))
        return fail_none(f);
    return open_loop(a, b, (int64_t)inverse_walk(&frame_world(f)->columns[k], handle_row(c->i)), 0);
}

OPERATION(NEXT_REFERRER)
{
    InverseWalk walk = (InverseWalk)b->i;
    if (!inverse_walk_has_next(walk))
        return FLOW_NEXT;
    uint32_t row = inverse_walk_next(&frame_world(f)->columns[k], &walk);
    b->i = (int64_t)walk;
    return next_member(a, frame_handle(f, frame_layout(f)->schema.fields[k].machine, row));
}

OPERATION(OPEN_STASH)
{
    return open_loop(a, b, c->i, (int64_t)f->lane->stash.count);
}

OPERATION(NEXT_STASHED)
{
    return b->i < c->i ? next_member(a, f->lane->stash.items[b->i++].i) : FLOW_NEXT;
}

OPERATION(STASH_MARK)
{
    return result_int(a, (int64_t)f->lane->stash.count);
}

OPERATION(STASH)
{
    return unless_out_of_memory(f, array_push(&f->lane->stash, *a));
}

/* Stashes a state's members, by id. */
bool stash_state(Partition *part, uint32_t state);

OPERATION(STASH_STATE)
{
    return unless_out_of_memory(f, stash_state(f->part, k));
}

OPERATION(STASH_RELEASE)
{
    f->lane->stash.count = (size_t)a->i;
    return FLOW_NEXT;
}

#endif
