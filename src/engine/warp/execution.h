/* What comes before and after the code of any event. */
#ifndef ORRERY_ENGINE_WARP_EXECUTION_H
#define ORRERY_ENGINE_WARP_EXECUTION_H

#include "engine/warp/conservative.h"
#include "engine/warp/mail.h"
#include "engine/warp/rare.h"
#include "engine/warp/rollback.h"

/* Rolls the event's entity back if need be, and moves its clock to the event. */
ALWAYS_INLINE void warp_begin_event(WarpLane *lane, Partition *view, uint32_t machine,
                                    WarpEvent *event)
{
    EntityClock *clock = lane->stretches[machine].clocks + event_entry(event)->target;
    if (UNLIKELY(clock->turn >= event->turn))
        warp_make_way(lane, event);
    event->previous_turn = clock->turn;
    event->previous = clock->latest;
    clock->turn = view->world.turn = event->turn;
    clock->latest = lane->executing;
    lane->phase = event->phase;
    event->notes_from = (uint32_t)lane->notes.count;
    event->undo_from = (uint32_t)lane->undo.count;
    view->queued = 0;
}

ALWAYS_INLINE bool warp_has_journaled(const WarpLane *lane, const Partition *view,
                                      const Specialization *spec, const RoutineWrites *writes)
{
    return spec->layout.log != LOG_NONE ||
           (writes->wake && view->lane.durations.negative_count > 0) ||
           (writes->moves && view->journals->moves.count != lane->noted[JOURNAL_MOVES]);
}

ALWAYS_INLINE void warp_end_event(WarpLane *lane, Partition *view, const Specialization *spec,
                                  WarpEvent *event, const RoutineWrites *writes, EventStatus status,
                                  bool taken)
{
    event->status = (uint8_t)status;
    event->taken = taken;
    event->undo_end = (uint32_t)lane->undo.count;
    event->queued = (int32_t)(view->queued - event->taken);
    lane->queued_rise += event->queued > 0 ? event->queued : 0;
    totals_count(&lane->totals, event, 1);
    if (UNLIKELY(warp_has_journaled(lane, view, spec, writes)))
        warp_note_journals(lane);
    if (UNLIKELY(status == EVENT_FAILED))
        warp_contain_failure(lane, event);
    if (UNLIKELY(lane->own_mail->count > 0))
        warp_receive_own_mail(lane);
}

/* A direct event has no record, unless it has left something that needs one. */
ALWAYS_INLINE void warp_end_direct(WarpLane *lane, Partition *view, const Specialization *spec,
                                   Entry *entry, const RoutineWrites *writes, EventStatus status)
{
    lane->totals.by_status[status]++;
    if (status == EVENT_STALE) { /* It has saved nothing, so a rollback must pass it by. */
        entry_add_flag(entry, TAG_CANCELLED);
        return;
    }
    if (UNLIKELY(warp_has_journaled(lane, view, spec, writes)))
        warp_note_journals(lane);
    if (UNLIKELY(lane->notes.count != lane->dated_notes))
        conservative_record_direct(lane, entry);
    if (UNLIKELY(status == EVENT_FAILED))
        warp_clear_failure(lane);
}

/* Executes an agent's step, or puts one message in its inbox. */
void warp_speculate_agent(WarpLane *lane, WarpEvent *event);

#endif
