/* Reading and changing links. */
#ifndef ORRERY_ENGINE_OPS_NETWORK_H
#define ORRERY_ENGINE_OPS_NETWORK_H

#include "base/plural.h"
#include "engine/ops/flow.h"
#include "world/links.h"

ALWAYS_INLINE LinkSpan frame_links(const Frame *f, uint32_t side, Handle owner)
{
    return world_links_of(frame_world(f), frame_layout(f), side, owner);
}

ALWAYS_INLINE Handle frame_linked_at(const Frame *f, uint32_t side, Handle owner, int64_t cursor)
{
    return world_linked_at(frame_world(f), frame_layout(f), side, owner, (uint32_t)cursor);
}

ALWAYS_INLINE LinkRef frame_link_at(const Frame *f, uint32_t side, Handle owner, int64_t cursor)
{
    return world_link_at(frame_world(f), frame_layout(f), side, owner, (uint32_t)cursor);
}

OPERATION(COUNT_LINKS)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    LinkSpan span = frame_links(f, k, b->i);
    return result_int(a, span.end - span.first);
}

/* Gives the link at a position if `whole`, and otherwise its far end. */
ALWAYS_INLINE Flow result_at_position(Frame *f, Value *a, uint32_t side, Handle owner,
                                      int64_t position, bool whole)
{
    if (UNLIKELY(owner < 0))
        return fail_none(f);
    LinkSpan span = frame_links(f, side, owner);
    if (UNLIKELY((uint64_t)position >= span.end - span.first))
        return FAIL(f, "the index %" PRId64 " is outside an entity's %" PRIu32 " link%s", position,
                    span.end - span.first, plural(span.end - span.first));
    return result_int(a, whole ? frame_link_at(f, side, owner, span.first + position)
                               : frame_linked_at(f, side, owner, span.first + position));
}

OPERATION(LINKED_AT)
{
    return result_at_position(f, a, k, b->i, c->i, false);
}

OPERATION(LINK_AT)
{
    return result_at_position(f, a, k, b->i, c->i, true);
}

OPERATION(FIND_LINK)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    return result_int(
        a, c->i < 0 ? -1 : world_find_link(frame_world(f), frame_layout(f), k, b->i, c->i));
}

OPERATION(LINK_OTHER)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    return result_int(a, world_link_other(frame_world(f), frame_layout(f), k, b->i));
}

OPERATION(LINK_FIELD)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    const Value *values = world_link_values(frame_world(f), frame_layout(f), k, b->i);
    if (UNLIKELY(!values))
        return FAIL(f, "a read of a link that has been removed; read its fields before `unlink`");
    return result_int(a, values[c->i].i);
}

OPERATION(OPEN_LINKS)
{
    if (UNLIKELY(c->i < 0))
        return fail_none(f);
    LinkSpan span = frame_links(f, k, c->i);
    d->i = c->i;
    return open_loop(a, b, span.first, span.end);
}

OPERATION(NEXT_LINKED)
{
    return b->i < c->i ? next_member(a, frame_linked_at(f, k, d->i, b->i++)) : FLOW_NEXT;
}

OPERATION(NEXT_LINK)
{
    return b->i < c->i ? next_member(a, frame_link_at(f, k, d->i, b->i++)) : FLOW_NEXT;
}

/* Under sync the target may have been dropped earlier in the commit. */
ALWAYS_INLINE bool can_link_to(const Frame *f, uint32_t network, Handle target)
{
    const Network *about = &frame_layout(f)->schema.networks[network];
    return world_is_live(frame_world(f), frame_layout(f), about->target, target) &&
           (about->source != about->target || target != f->self);
}

OPERATION(LINK)
{
    if (UNLIKELY(a->i < 0))
        return FAIL(f, "a link to none; test for `!= none` first");
    World *world = frame_world(f);
    bool possible = can_link_to(f, k, a->i);
    f->lane->link_target = possible ? a->i : HANDLE_NONE;
    f->lane->link_is_new =
        possible && world_find_link(world, frame_layout(f), side_outgoing(k), f->self, a->i) < 0;
    if (!f->lane->link_is_new)
        return FLOW_NEXT;
    if (UNLIKELY(world->link_count >= f->part->limits.elements))
        return unless_failed(lane_exceed_limit(f->lane, "elements", f->part->limits.elements));
    return unless_out_of_memory(f, world_link(world, k, f->self, a->i));
}

OPERATION(SET_LINK_FIELD)
{
    if (f->lane->link_target != HANDLE_NONE)
        world_set_link_field(frame_world(f), k, f->self, f->lane->link_target, *a);
    return FLOW_NEXT;
}

OPERATION(INIT_LINK_FIELD)
{
    return f->lane->link_is_new ? op_SET_LINK_FIELD(f, a, b, c, d, k, site) : FLOW_NEXT;
}

OPERATION(UNLINK)
{
    if (can_link_to(f, k, a->i))
        world_unlink(frame_world(f), k, f->self, a->i);
    return FLOW_NEXT;
}

#endif
