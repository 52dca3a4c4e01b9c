/* Opening a round: a lane moves the window's entries from its queue to its list of events.
 *
 * Only the order of one entity's events matters, so the list is not sorted. It is a sequence of
 * batches, each a turn or a few turns. An entity's stamp shows whether it has another event in the
 * batch, and only such rivals are put in order. */
#ifndef ORRERY_ENGINE_WARP_LIST_H
#define ORRERY_ENGINE_WARP_LIST_H

#include "engine/due.h"
#include "engine/prefetch.h"
#include "engine/warp/queue.h"

/* For two events of one batch that may be for one entity. */
void warp_order_rivals(WarpLane *lane, uint32_t earlier, uint32_t later);
/* Lists the first turn of the lane's `overdue`. */
void warp_list_overdue(WarpLane *lane, uint32_t batch);
/* For an empty wheel. Says whether its overflow has given it entries, the first up to `limit`. */
bool warp_refill_wheel(WarpLane *lane, int64_t limit);
/* Under `work: turn`: lists a step in `turn` for each of the lane's entities. */
void warp_list_every_step(WarpLane *lane, int64_t turn);

/* Adds an event to the list, in which `batch` is the first of its batch. There must be room. */
ALWAYS_INLINE void warp_list(WarpLane *lane, const Specialization *spec, const Entry *entry,
                             int64_t turn, uint32_t batch)
{
    uint32_t number = (uint32_t)lane->events.count++;
    WarpEvent *event = warp_event(lane, spec, number);
    event->turn = turn;
    event->phase = tag_phase(spec, entry_tag(entry));
    event->status = EVENT_LISTED;
    event->follows_rival = event->precedes_rival = false;
    __builtin_memcpy(event->entry, entry, warp_width(spec) * sizeof(Value));
    EntityClock *clock = warp_clock(lane, spec, entry);
    uint32_t rival = clock->listed - lane->stamp;
    clock->listed = lane->stamp + number;
    if (UNLIKELY(rival - batch < number - batch))
        warp_order_rivals(lane, rival, number);
}

ALWAYS_INLINE void warp_prefetch_clocks(const WarpLane *lane, const Specialization *spec,
                                        EntrySpan span)
{
    for (const Entry *entry = span.first; entry != span.end;
         entry = entry_after(entry, 1, warp_width(spec)))
        __builtin_prefetch(warp_clock(lane, spec, entry), 1);
}

ALWAYS_INLINE void warp_list_slot(WarpLane *lane, const Specialization *spec, Wheel *wheel,
                                  size_t slot, uint32_t batch)
{
    size_t width = warp_width(spec);
    for (bool more = true; more && warp_reserve_events(lane, WHEEL_CHUNK_ENTRIES);) {
        EntrySpan span;
        more = wheel_take(wheel, slot, width, &span);
        lane->held_less_sequence -= ((Value *)span.end - (Value *)span.first) / (int64_t)width;
        if (lane->part->world.live >= PREFETCH_FROM_LIVE)
            warp_prefetch_clocks(lane, spec, span);
        for (const Entry *entry = span.first; entry != span.end;
             entry = entry_after(entry, 1, width))
            if (LIKELY(!(entry_tag(entry) & TAG_CANCELLED)))
                warp_list(lane, spec, entry, wheel_due_of(wheel, entry), batch);
    }
}

/* Lists the agenda's next batch up to `limit`, and gives the last turn that it covers. A slot that
 * is small beside the window is taken whole, so that its entries need not come down the tiers. */
ALWAYS_INLINE int64_t warp_list_batch(WarpLane *lane, const Specialization *spec, int64_t limit,
                                      uint32_t batch)
{
    Agenda *agenda = &lane->part->agenda;
    Wheel *wheel = &agenda->wheel;
    if (UNLIKELY(wheel->occupied_words == 0) && !warp_refill_wheel(lane, limit))
        return limit;
    for (;;) {
        size_t slot = wheel_lowest_slot(wheel);
        int64_t first = wheel_slot_start(wheel, slot), turns = wheel_slot_turns(slot);
        if (first > limit)
            return limit;
        if (turns == 1 || (first + turns - 1 <= limit && turns <= lane->round.widest_batch)) {
            warp_list_slot(lane, spec, wheel, slot, batch);
            return first + turns - 1;
        }
        if (UNLIKELY(!wheel_cascade(wheel, warp_width(spec)))) {
            warp_break(lane);
            return limit;
        }
    }
}

/* Under `work: turn` this goes a turn at a time, with a step for every entity before the turn's
 * messages. */
ALWAYS_INLINE void warp_list_window(WarpLane *lane, const Specialization *spec)
{
    bool by_turn = spec->regime.work == WORK_TURN;
    for (int64_t turn = lane->round.gvt; turn < lane->horizon;) {
        uint32_t batch = (uint32_t)lane->events.count;
        int64_t limit = by_turn ? turn + 1 : lane->horizon;
        if (by_turn)
            warp_list_every_step(lane, limit);
        if (UNLIKELY(lane->overdue.count > 0) && lane->overdue.nodes[0].due <= limit) {
            turn = lane->overdue.nodes[0].due;
            warp_list_overdue(lane, batch);
        } else {
            turn = warp_list_batch(lane, spec, limit, batch);
        }
        if (UNLIKELY(lane->events.count >= 2 * lane->round.most_events))
            warp_lower_horizon(lane, turn);
    }
    lane->listed = lane->events.count;
    warp_open_agenda(lane);
}

#endif
