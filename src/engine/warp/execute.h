/* A lane's pass over its events, written once for both back ends. As with engine/turn.h, the file
 * that includes this defines the function declared first. */
#ifndef ORRERY_ENGINE_WARP_EXECUTE_H
#define ORRERY_ENGINE_WARP_EXECUTE_H

#include "engine/kernel.h"
#include "engine/prefetch.h"
#include "engine/warp/list.h"
#include "engine/warp/mail.h"
#include "engine/warp/post.h"
#include "engine/warp/rare.h"
#include "engine/warp/rollback.h"

/* Calls warp_step or warp_deliver, with a constant machine or route if it can. */
ALWAYS_INLINE EventStatus speculate(WarpLane *lane, Partition *view, const Specialization *spec,
                                    WarpEvent *event);

/* Runs a routine whose entity has been saved. */
ALWAYS_INLINE bool warp_run(WarpLane *lane, Partition *view, uint32_t machine, WarpEvent *event,
                            const RoutineWrites *writes, EntityRoutine *routine)
{
    int64_t elements = view->world.elements;
    ASSUME(view->warp_lane == lane && lane && view->journals && view->world.moves);
    bool succeeded = routine(view, event_entry(event)->target, event_entry(event));
    if (writes->state && lane->round.orders_states)
        warp_note_state(lane, machine, event);
    if (writes->list_count > 0 && view->world.elements != elements)
        warp_note_elements(lane, elements);
    return succeeded;
}

ALWAYS_INLINE EventStatus warp_step(WarpLane *lane, Partition *view, const Specialization *spec,
                                    uint32_t machine, WarpEvent *event, const RoutineWrites *writes,
                                    EntityRoutine *step)
{
    const EntityTable *table = &view->world.tables[machine];
    Handle who = event_entry(event)->target;
    bool has_wakes = spec->regime.work != WORK_TURN;
    if (has_wakes ? table->wake[who] != event->turn
                  : spec->layout.schema.states[table->state[who]].passive)
        return EVENT_STALE;
    event->taken = has_wakes;
    return warp_save(lane, view, spec, machine, writes, who) &&
                   warp_run(lane, view, machine, event, writes, step)
               ? EVENT_STEPPED
               : EVENT_FAILED;
}

/* As turn_deliver. The guard against loops reads the entity's earlier events, in place of a mark
 * that would have to be saved. */
ALWAYS_INLINE EventStatus warp_deliver(WarpLane *lane, Partition *view, const Specialization *spec,
                                       uint32_t route, WarpEvent *event,
                                       const RoutineWrites *writes, EntityRoutine *handlers)
{
    const Route *about = &spec->layout.schema.routes[route];
    const Entry *envelope = event_entry(event);
    int64_t depth = event->phase - WARP_PHASE_DELIVERY;
    event->depths = 1;
    if (UNLIKELY(depth > spec->regime.max_cascade_depth))
        return warp_skip(lane, event, ROW_CASCADE_DEPTH_EXCEEDED);
    if (UNLIKELY(envelope->target == HANDLE_NONE)) {
        message_drop(view, spec, envelope);
        return warp_explain_undelivered(lane, event);
    }
    if (about->watched && UNLIKELY(depth > 0 || spec->regime.message_cascade_depth < 1) &&
        warp_is_looping(lane, event))
        return warp_skip(lane, event, ROW_CASCADE_LOOP);
    int64_t delivered = view->lane.counters.messages_delivered;
    if (!warp_save(lane, view, spec, about->recipient, writes, envelope->target) ||
        !warp_run(lane, view, about->recipient, event, writes, handlers))
        return EVENT_FAILED;
    return LIKELY(view->lane.counters.messages_delivered != delivered)
               ? EVENT_DELIVERED
               : warp_explain_undelivered(lane, event);
}

/* Rolls the event's entity back if need be, and moves its clock to the event. */
ALWAYS_INLINE void warp_begin_event(WarpLane *lane, const Specialization *spec, WarpEvent *event,
                                    uint32_t number)
{
    EntityClock *clock = warp_clock(lane, spec, event_entry(event));
    if (UNLIKELY(clock->turn >= event->turn))
        warp_make_way(lane, event);
    event->previous = clock->latest | -(uint32_t)(clock->turn <= lane->round.gvt);
    clock->turn = event->turn;
    clock->latest = lane->executing = number;
    event->execution = ++lane->executions;
    event->undo_from = (uint32_t)lane->undo.count;
}

ALWAYS_INLINE bool warp_has_journaled(const WarpLane *lane, const Partition *view,
                                      const Specialization *spec)
{
    return spec->layout.log != LOG_NONE || view->lane.durations.negative_count > 0 ||
           view->journals->records.count + view->journals->moves.count != lane->journaled;
}

ALWAYS_INLINE void warp_execute(WarpLane *lane, Partition *view, const Specialization *spec,
                                WarpEvent *event, uint32_t number)
{
    warp_begin_event(lane, spec, event, number);
    uint32_t tag = entry_tag(event_entry(event));
    int64_t envelopes = view->envelopes + !(tag & TAG_WAKE);
    view->world.turn = event->turn;
    view->queued = 0;
    event->taken = !(tag & (TAG_WAKE | TAG_JOINED | TAG_UNDELAYED));
    EventStatus status = speculate(lane, view, spec, event);
    event->status = (uint16_t)status;
    event->undo_end = (uint32_t)lane->undo.count;
    event->queued = (int32_t)(view->queued - event->taken);
    event->envelopes = (int32_t)(view->envelopes - envelopes);
    lane->queued_rise += event->queued > 0 ? event->queued : 0;
    totals_count(&lane->totals, event, 1);
    if (UNLIKELY(warp_has_journaled(lane, view, spec)))
        warp_note_journals(lane);
    if (UNLIKELY(status == EVENT_FAILED))
        warp_contain_failure(lane, event);
    if (UNLIKELY(lane->own_mail->count > 0))
        warp_receive_own_mail(lane);
}

ALWAYS_INLINE void warp_prefetch(const WarpLane *lane, const Specialization *spec, size_t number)
{
    const Entry *entry = event_entry(warp_event(lane, spec, number));
    uint32_t machine = tag_machine(spec, entry_tag(entry));
    if (entry_tag(entry) & TAG_WAKE)
        prefetch_entity(lane->part, spec, machine, &spec->machines[machine].footprint,
                        handle_row(entry->target));
    else
        prefetch_recipient(lane->part, spec, entry);
}

/* Executes the lane's events up to its horizon. A round's first pass lists them too. */
ALWAYS_INLINE void warp_pass(WarpLane *lane, const Specialization *spec, bool is_first)
{
    Partition *view = lane->part;
    if (is_first)
        warp_list_window(lane, spec);
    size_t fetched = view->world.live >= PREFETCH_FROM_LIVE ? lane->listed : 0;
    for (;;) {
        size_t number = lane->next_listed;
        EventStatus waiting = EVENT_LISTED;
        if (LIKELY(number < lane->listed &&
                   warp_event(lane, spec, number)->turn <= lane->list_limit)) {
            lane->next_listed++;
            if (number + PREFETCH_DISTANCE < fetched)
                warp_prefetch(lane, spec, number + PREFETCH_DISTANCE);
        } else if ((number = warp_take_pending(lane)) != NO_EVENT) {
            waiting = EVENT_PENDING;
        } else {
            return;
        }
        WarpEvent *event = warp_event(lane, spec, number);
        if (UNLIKELY(flag_is_set(&view->lane.interrupted)))
            warp_halt(lane);
        else if (LIKELY(event->status == waiting))
            warp_execute(lane, view, spec, event, (uint32_t)number);
    }
}

#endif
