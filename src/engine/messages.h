/* Messages on their way. An envelope is a queue entry that holds one: its route, its recipient, its
 * payload and perhaps its sender. */
#ifndef ORRERY_ENGINE_MESSAGES_H
#define ORRERY_ENGINE_MESSAGES_H

#include "engine/wake.h"

/* Logs an envelope that a guard skips; `guard` is the row's kind. */
COLD void message_skip(Partition *part, const Entry *envelope, RowKind guard);

ALWAYS_INLINE uint32_t envelope_route(const Entry *envelope)
{
    return entry_tag(envelope) & TAG_INDEX;
}

ALWAYS_INLINE Handle envelope_sender(const Specialization *spec, const Entry *envelope)
{
    return envelope->words[spec->width - ENTRY_MIN_WIDTH - 1].i;
}

/* Only under `order: keyed` does an envelope carry this. */
ALWAYS_INLINE int64_t envelope_turn_sent(const Specialization *spec, const Entry *envelope)
{
    return envelope->words[spec->width - ENTRY_MIN_WIDTH - 2].i;
}

ALWAYS_INLINE void envelope_address(const Specialization *spec, Entry *envelope, Handle target,
                                    Handle sender, int64_t turn_sent)
{
    envelope->target = target;
    if (spec->regime.order == ORDER_KEYED)
        envelope->words[spec->width - ENTRY_MIN_WIDTH - 2].i = turn_sent;
    if (spec->carries_sender)
        envelope->words[spec->width - ENTRY_MIN_WIDTH - 1].i = sender;
}

/* Makes room for an envelope at the end of the outbox. NULL when memory runs out. */
ALWAYS_INLINE Entry *outbox_append(Partition *part, const Specialization *spec)
{
    ValueArray *outbox = &part->lane.outbox;
    size_t at = outbox->count;
    if (!array_reserve(outbox, at + spec->width))
        return NULL;
    outbox->count = at + spec->width;
    return (Entry *)(outbox->items + at);
}

/* Addresses an envelope just queued, or fails the run if there was no room for it. */
ALWAYS_INLINE bool message_address(Partition *part, const Specialization *spec, Entry *envelope,
                                   Handle target, Handle sender)
{
    if (UNLIKELY(!envelope))
        return lane_out_of_memory(&part->lane);
    envelope_address(spec, envelope, target, sender, part->world.turn);
    if (UNLIKELY(++part->envelopes > part->limits.messages))
        return lane_exceed_limit(&part->lane, "messages", part->limits.messages);
    return true;
}

/* `kind` is what became of the envelope. Only a full log has these rows. */
ALWAYS_INLINE void message_log(Partition *part, const Specialization *spec, const Entry *envelope,
                               RowKind kind)
{
    if (LIKELY(spec->layout.log != LOG_FULL))
        return;
    uint32_t route = envelope_route(envelope);
    world_log_entity(&part->world, kind, spec->layout.schema.routes[route].recipient,
                     envelope->target, route, handle_id(envelope_sender(spec, envelope)));
}

/* Whether the recipient's `ignores` say that dropping this envelope is meant. */
ALWAYS_INLINE bool message_is_ignored(const Partition *part, const Specialization *spec,
                                      const Entry *envelope)
{
    uint32_t route = envelope_route(envelope),
             machine = spec->layout.schema.routes[route].recipient;
    const Machine *about = &spec->layout.schema.machines[machine];
    const bool *by_state = part->model->observers.ignored[route];
    if (!by_state)
        return false;
    if (!world_is_live(&part->world, &spec->layout, machine, envelope->target))
        return by_state[about->state_count];
    return by_state[part->world.tables[machine].state[handle_row(envelope->target)] -
                    about->first_state];
}

ALWAYS_INLINE void message_drop(Partition *part, const Specialization *spec, const Entry *envelope)
{
    part->lane.counters.messages_dropped++;
    if (spec->has_ignores)
        part->lane.messages_ignored += message_is_ignored(part, spec, envelope);
    message_log(part, spec, envelope, ROW_MESSAGE_DROPPED);
}

/* Whether a watched envelope reaches its live recipient at one depth too many. */
ALWAYS_INLINE bool message_is_looping(Partition *part, const Specialization *spec, uint32_t route,
                                      const Entry *envelope)
{
    LoopMark *mark =
        &part->guards[spec->routes[route].watched_as].marks[handle_row(envelope->target)];
    int64_t earlier = mark->generation < part->first_generation ? 0 : mark->depths;
    *mark = (LoopMark){part->generation, earlier + (mark->generation != part->generation)};
    return mark->depths > spec->regime.message_cascade_depth;
}

/* Whether an envelope goes on to its recipient's handlers. */
ALWAYS_INLINE bool message_is_deliverable(Partition *part, const Specialization *spec,
                                          uint32_t route, const Entry *envelope)
{
    const Route *about = &spec->layout.schema.routes[route];
    if (UNLIKELY(!world_is_live(&part->world, &spec->layout, about->recipient, envelope->target))) {
        message_drop(part, spec, envelope);
        return false;
    }
    if (about->watched && message_is_looping(part, spec, route, envelope)) {
        message_skip(part, envelope, ROW_CASCADE_LOOP);
        return false;
    }
    return true;
}

#endif
