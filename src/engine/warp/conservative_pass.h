/* A lane's pass in a conservative round, written once for both back ends: see conservative.h. */
#ifndef ORRERY_ENGINE_WARP_CONSERVATIVE_PASS_H
#define ORRERY_ENGINE_WARP_CONSERVATIVE_PASS_H

#include "engine/warp/marks.h"
#include "engine/warp/pass.h"

/* Takes the lane's next turn from its wheel, if that is due within the pass. */
ALWAYS_INLINE bool conservative_take_turn(WarpLane *lane, const Specialization *spec)
{
    Agenda *agenda = &lane->part->agenda;
    if (UNLIKELY(agenda->wheel.occupied_words == 0) && agenda->heap.count == 0)
        return false;
    int64_t limit = lane->pass_end < lane->horizon ? lane->pass_end : lane->horizon;
    SeekResult found = agenda_seek(agenda, limit, warp_width(spec));
    if (found != SEEK_FOUND)
        return found == SEEK_NO_MEMORY && warp_break(lane);
    lane->part->world.turn = agenda_now(agenda);
    for (bool has_more = true; has_more;) {
        if (!array_reserve(&lane->chunks, lane->chunks.count + 1))
            return warp_break(lane);
        EntrySpan *chunk = &lane->chunks.items[lane->chunks.count++];
        has_more = wheel_borrow(&agenda->wheel, agenda->found_slot, warp_width(spec), chunk);
        size_t entries = (size_t)((Value *)chunk->end - (Value *)chunk->first) / warp_width(spec);
        lane->held_less_sequence -= (int64_t)entries;
        lane->chunk_entries += entries;
    }
    return true;
}

/* Stamps the entities from `entry` on, and stops at one that is none, or whose stamp is among the
 * turn's `entries` from `first` on. The loop makes no call, so its values stay in registers. */
ALWAYS_INLINE Entry *conservative_stamp_until_rival(WarpLane *lane, const Specialization *spec,
                                                    Entry *entry, const Entry *end, uint32_t *next,
                                                    uint32_t first, uint32_t entries)
{
    for (; entry != end; entry = entry_after(entry, 1, warp_width(spec))) {
        uint32_t *stamp = conservative_stamp(lane, spec, entry);
        if (UNLIKELY(entry->target == HANDLE_NONE || *stamp - first < entries))
            break;
        *stamp = (*next)++;
    }
    return entry;
}

/* Lists all of the turn's entries that cannot be direct. */
ALWAYS_INLINE void conservative_find_rivals(WarpLane *lane, const Specialization *spec,
                                            size_t first_chunk, size_t entries)
{
    uint32_t first = lane->stamp + (uint32_t)first_chunk * WHEEL_CHUNK_ENTRIES, next = first;
    for (size_t i = first_chunk; i < lane->chunks.count; i++) {
        EntrySpan chunk = lane->chunks.items[i];
        for (Entry *entry = chunk.first;; entry = entry_after(entry, 1, warp_width(spec))) {
            entry = conservative_stamp_until_rival(lane, spec, entry, chunk.end, &next, first,
                                                   (uint32_t)entries);
            if (entry == chunk.end)
                break;
            conservative_order_rivals(lane, entry, next++ - lane->stamp);
        }
    }
}

/* A failure ends the pass, since the entity is left as the routine had it. */
ALWAYS_INLINE bool conservative_must_stop(WarpLane *lane)
{
    if (UNLIKELY(flag_is_set(&lane->part->lane.interrupted)))
        warp_halt(lane);
    return UNLIKELY(lane->totals.by_status[EVENT_FAILED] > 0 || lane->is_halted || lane->is_broken);
}

ALWAYS_INLINE void conservative_execute_chunk(WarpLane *lane, Partition *view,
                                              const Specialization *spec, size_t chunk,
                                              size_t fetched)
{
    EntrySpan span = lane->chunks.items[chunk];
    size_t ahead = chunk * WHEEL_CHUNK_ENTRIES + PREFETCH_DELIVERY_DISTANCE;
    for (Entry *entry = span.first; entry != span.end;
         entry = entry_after(entry, 1, warp_width(spec))) {
        if (ahead < fetched)
            warp_prefetch_entity(lane, spec, conservative_entry(lane, spec, ahead++));
        if (LIKELY(entry_is_direct(entry)))
            speculate(lane, view, spec, entry, true);
    }
}

/* A joined envelope follows another for its entity, so each direct event is one of the agenda's
 * entries. */
ALWAYS_INLINE void conservative_execute_direct(WarpLane *lane, const Specialization *spec,
                                               size_t first_chunk, size_t entries)
{
    Partition *view = lane->part;
    size_t first = first_chunk * WHEEL_CHUNK_ENTRIES;
    size_t fetched = view->world.live >= PREFETCH_FROM_LIVE ? first + entries : 0;
    for (size_t i = 0; fetched > 0 && i < entries && i < PREFETCH_DELIVERY_DISTANCE; i++)
        warp_prefetch_entity(lane, spec, conservative_entry(lane, spec, first + i));
    int64_t before = totals_sum_unless_stale(&lane->totals);
    view->queued = 0;
    lane->executing = (uint32_t)lane->events.count;
    lane->dated_notes = lane->notes.count;
    for (size_t i = first_chunk; i < lane->chunks.count && !conservative_must_stop(lane); i++)
        conservative_execute_chunk(lane, view, spec, i, fetched);
    int64_t taken = totals_sum_unless_stale(&lane->totals) - before;
    lane->totals.taken += taken;
    lane->totals.queued += view->queued - taken;
}

ALWAYS_INLINE void conservative_execute_turn(WarpLane *lane, const Specialization *spec,
                                             size_t entries)
{
    size_t first_chunk = warp_last_mark(lane)->chunks;
    int64_t turn = lane->part->world.turn;
    if (UNLIKELY((uint64_t)(turn - lane->agenda_from) >= lane->agenda_turns))
        warp_open_agenda(lane);
    conservative_find_rivals(lane, spec, first_chunk, entries);
    bool has_listed = lane->events.count > warp_last_mark(lane)->events;
    conservative_execute_direct(lane, spec, first_chunk, entries);
    size_t undo_of_direct = lane->undo.count;
    if ((has_listed || lane->own_mail->count > 0) && !conservative_must_stop(lane)) {
        conservative_list_own_mail(lane);
        lane->next_listed = warp_last_mark(lane)->events;
        lane->listed = lane->events.count;
        lane->part->backend->warp_pass(lane, false);
    }
    warp_mark_turn(lane, turn, undo_of_direct);
    if (UNLIKELY(lane->totals.by_status[EVENT_FAILED] > 0))
        warp_lower_horizon(lane, turn - 1);
    if (UNLIKELY(lane->chunk_entries + lane->events.count >= 2 * lane->round.most_events))
        warp_lower_horizon(lane, turn);
}

/* Executes the lane's events up to the pass's end. */
ALWAYS_INLINE void conservative_pass(WarpLane *lane, const Specialization *spec)
{
    while (!conservative_must_stop(lane)) {
        size_t before = lane->chunk_entries;
        if (!conservative_take_turn(lane, spec))
            return;
        conservative_execute_turn(lane, spec, lane->chunk_entries - before);
    }
}

#endif
