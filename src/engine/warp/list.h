/* Opening a round: a lane moves the window's entries from its queue to its list of events. */
#ifndef ORRERY_ENGINE_WARP_LIST_H
#define ORRERY_ENGINE_WARP_LIST_H

#include "engine/warp/queue.h"

/* For two events of one turn that may be for one entity. */
void warp_order_rivals(WarpLane *lane, uint32_t earlier, uint32_t later);
/* Lists the first turn of the lane's `overdue`. */
void warp_list_overdue(WarpLane *lane, uint32_t turn_start);
void warp_list_every_step(WarpLane *lane, int64_t turn);

/* Adds an event to the list, in which `turn_start` is the first of its turn. There must be room.
 *
 * Only the order of one entity's events matters, so a turn is not sorted. The entity's stamp shows
 * whether it has another event in this turn, and only such rivals are put in order. */
ALWAYS_INLINE void warp_list(WarpLane *lane, const Specialization *spec, const Entry *entry,
                             int64_t turn, uint32_t turn_start)
{
    uint32_t number = (uint32_t)lane->events.count++;
    WarpEvent *event = warp_event(lane, spec, number);
    event->turn = turn;
    event->phase = tag_phase(spec, entry_tag(entry));
    event->status = EVENT_LISTED;
    __builtin_memcpy(event->entry, entry, warp_width(spec) * sizeof(Value));
    EntityClock *clock = warp_clock(lane, spec, entry);
    uint32_t rival = clock->listed - lane->stamp;
    clock->listed = lane->stamp + number;
    if (UNLIKELY(rival - turn_start < number - turn_start))
        warp_order_rivals(lane, rival, number);
}

/* Lists the turn that the agenda has just found. */
ALWAYS_INLINE void warp_list_turn(WarpLane *lane, const Specialization *spec, Agenda *agenda,
                                  uint32_t turn_start)
{
    size_t width = warp_width(spec);
    for (bool more = true; more && warp_reserve_events(lane, WHEEL_CHUNK_ENTRIES);) {
        EntrySpan span;
        more = wheel_take(&agenda->wheel, agenda->found_slot, width, &span);
        for (const Entry *entry = span.first; entry != span.end;
             entry = entry_after(entry, 1, width)) {
            lane->held_less_sequence--;
            if (LIKELY(!(entry_tag(entry) & TAG_CANCELLED)))
                warp_list(lane, spec, entry, agenda_now(agenda), turn_start);
        }
    }
}

/* Moves the window's entries from the lane's queue to its list. Under `work: turn` that goes a turn
 * at a time, with a step for every entity before the turn's messages. */
ALWAYS_INLINE void warp_list_window(WarpLane *lane, const Specialization *spec)
{
    Agenda *agenda = &lane->part->agenda;
    bool by_turn = spec->regime.work == WORK_TURN;
    for (int64_t turn = lane->round.gvt; turn < lane->horizon;) {
        uint32_t turn_start = (uint32_t)lane->events.count;
        int64_t limit = by_turn ? ++turn : lane->horizon;
        if (by_turn)
            warp_list_every_step(lane, turn);
        if (UNLIKELY(lane->overdue.count > 0) && lane->overdue.nodes[0].due <= limit) {
            turn = lane->overdue.nodes[0].due;
            warp_list_overdue(lane, turn_start);
        } else {
            SeekResult found = agenda_seek(agenda, limit, warp_width(spec));
            turn = found == SEEK_FOUND ? agenda_now(agenda) : limit;
            if (LIKELY(found == SEEK_FOUND))
                warp_list_turn(lane, spec, agenda, turn_start);
            else if (UNLIKELY(found == SEEK_NO_MEMORY))
                warp_break(lane);
            else
                agenda->mode = AGENDA_WHEEL;
        }
        if (UNLIKELY(lane->events.count >= 2 * lane->round.most_events))
            warp_lower_horizon(lane, turn);
    }
    lane->listed = lane->events.count;
    warp_open_agenda(lane);
}

#endif
