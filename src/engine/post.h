/* Envelopes: sending them, and the drain that delivers them. */
#ifndef ORRERY_ENGINE_POST_H
#define ORRERY_ENGINE_POST_H

#include "engine/wake.h"

/* Logs an envelope that a guard cuts; `guard` is the row's kind. */
COLD void post_skip(Partition *part, const Entry *envelope, RowKind guard);
/* Whether a watched envelope reaches its live recipient at one depth too many. */
bool post_is_looping(Partition *part, const Entry *envelope);

ALWAYS_INLINE uint32_t envelope_route(const Entry *envelope)
{
    return entry_tag(envelope) & TAG_INDEX;
}

ALWAYS_INLINE Handle envelope_sender(const Shape *shape, const Entry *envelope)
{
    return envelope->words[shape->width - ENTRY_MIN_WIDTH - 1].i;
}

ALWAYS_INLINE void envelope_address(const Shape *shape, Entry *envelope, Handle target,
                                    Handle sender)
{
    envelope->target = target;
    if (shape->carries_sender)
        envelope->words[shape->width - ENTRY_MIN_WIDTH - 1].i = sender;
}

/* Room at the end of the cascade queue. NULL when memory runs out. */
ALWAYS_INLINE Entry *post_append(Partition *part, const Shape *shape)
{
    Words *posted = &part->posted;
    size_t at = posted->count;
    if (!array_reserve(posted, at + shape->width))
        return NULL;
    posted->count = at + shape->width;
    return (Entry *)(posted->items + at);
}

/* Addresses an envelope just queued, or fails the run if there was no room for it. */
ALWAYS_INLINE bool post_address(Partition *part, const Shape *shape, Entry *envelope, Handle target,
                                Handle sender)
{
    if (UNLIKELY(!envelope))
        return partition_starve(part);
    envelope_address(shape, envelope, target, sender);
    if (UNLIKELY(++part->envelopes > part->limits.messages))
        return partition_pass_limit(part, "messages", part->limits.messages);
    return true;
}

/* `kind` is what became of the envelope. Only a full log has these rows. */
ALWAYS_INLINE void post_log(Partition *part, const Shape *shape, const Entry *envelope,
                            RowKind kind)
{
    if (LIKELY(shape->layout.log != LOG_FULL))
        return;
    uint32_t route = envelope_route(envelope);
    world_log_entity(&part->world, kind, shape->layout.schema.routes[route].recipient,
                     envelope->target, route, handle_id(envelope_sender(shape, envelope)));
}

ALWAYS_INLINE void post_drop(Partition *part, const Shape *shape, const Entry *envelope)
{
    part->outcome.counters.messages_dropped++;
    post_log(part, shape, envelope, ROW_MESSAGE_DROPPED);
}

/* Whether an envelope goes on to its recipient's handlers. */
ALWAYS_INLINE bool post_admits(Partition *part, const Shape *shape, uint32_t route,
                               const Entry *envelope)
{
    const Route *about = &shape->layout.schema.routes[route];
    if (UNLIKELY(
            !world_is_live(&part->world, &shape->layout, about->recipient, envelope->target))) {
        post_drop(part, shape, envelope);
        return false;
    }
    if (about->watched && post_is_looping(part, envelope)) {
        post_skip(part, envelope, ROW_CASCADE_LOOP);
        return false;
    }
    return true;
}

#endif
