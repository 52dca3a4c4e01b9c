/* A lane's pass over its events, written once for both back ends. As with engine/turn.h, the file
 * that includes this defines the function declared first. */
#ifndef ORRERY_ENGINE_WARP_PASS_H
#define ORRERY_ENGINE_WARP_PASS_H

#include "engine/agent/agent.h"
#include "engine/kernel.h"
#include "engine/prefetch.h"
#include "engine/warp/execution.h"
#include "engine/warp/list.h"

/* Calls warp_step, warp_deliver or warp_speculate_agent, with a constant machine or route if it
 * can. Unless it is direct, the entry is that of a WarpEvent. */
ALWAYS_INLINE void speculate(WarpLane *lane, Partition *view, const Specialization *spec,
                             Entry *entry, bool is_direct);

/* Saves the entity, and runs a routine for it. */
ALWAYS_INLINE bool warp_run(WarpLane *lane, Partition *view, const Specialization *spec,
                            uint32_t machine, const Entry *entry, const RoutineWrites *writes,
                            EntityRoutine *routine)
{
    Handle who = entry->target;
    if (!warp_save(lane, view, spec, machine, writes, who))
        return false;
    int64_t elements = view->world.elements;
    int64_t state = writes->state ? view->world.tables[machine].state[who] : 0;
    ASSUME(view->warp_lane == lane && lane && view->journals && view->world.moves);
    bool succeeded = routine(view, who, entry);
    if (writes->state && lane->round.orders_states)
        warp_note_state(lane, machine, who, state);
    if (writes->list_count > 0 && view->world.elements != elements)
        warp_note_elements(lane, elements);
    return succeeded;
}

ALWAYS_INLINE EventStatus warp_try_step(WarpLane *lane, Partition *view, const Specialization *spec,
                                        uint32_t machine, const Entry *wake,
                                        const RoutineWrites *writes, EntityRoutine *step)
{
    const EntityTable *table = &view->world.tables[machine];
    if (spec->regime.work != WORK_TURN
            ? table->wake[wake->target] != view->world.turn
            : spec->layout.schema.states[table->state[wake->target]].passive)
        return EVENT_STALE;
    return warp_run(lane, view, spec, machine, wake, writes, step) ? EVENT_STEPPED : EVENT_FAILED;
}

/* For a message that no guard stops, to a recipient that is not none. */
ALWAYS_INLINE EventStatus warp_try_handlers(WarpLane *lane, Partition *view,
                                            const Specialization *spec, uint32_t route,
                                            const Entry *envelope, const RoutineWrites *writes,
                                            EntityRoutine *handlers)
{
    assert(view->lane.counters.messages_dropped == 0);
    if (!warp_run(lane, view, spec, spec->layout.schema.routes[route].recipient, envelope, writes,
                  handlers))
        return EVENT_FAILED;
    return LIKELY(view->lane.counters.messages_dropped == 0)
               ? EVENT_DELIVERED
               : warp_explain_undelivered(lane, envelope);
}

/* As turn_deliver. The guard against loops reads the entity's earlier events, in place of a mark
 * that would have to be saved. */
ALWAYS_INLINE EventStatus warp_try_delivery(WarpLane *lane, Partition *view,
                                            const Specialization *spec, uint32_t route,
                                            WarpEvent *event, const RoutineWrites *writes,
                                            EntityRoutine *handlers)
{
    const Entry *envelope = event_entry(event);
    event->depths = 1;
    if (UNLIKELY(event->phase - WARP_PHASE_DELIVERY > spec->regime.max_cascade_depth))
        return warp_skip(lane, event, ROW_CASCADE_DEPTH_EXCEEDED);
    if (UNLIKELY(envelope->target == HANDLE_NONE)) {
        message_drop(view, spec, envelope);
        return warp_explain_undelivered(lane, envelope);
    }
    if (spec->layout.schema.routes[route].watched && UNLIKELY(event->phase > WARP_PHASE_DELIVERY) &&
        warp_is_looping(lane, event))
        return warp_skip(lane, event, ROW_CASCADE_LOOP);
    return warp_try_handlers(lane, view, spec, route, envelope, writes, handlers);
}

ALWAYS_INLINE void warp_step(WarpLane *lane, Partition *view, const Specialization *spec,
                             uint32_t machine, Entry *wake, bool is_direct,
                             const RoutineWrites *writes, EntityRoutine *step)
{
    if (is_direct)
        lane->phase = WARP_PHASE_STEP + machine;
    else
        warp_begin_event(lane, view, machine, event_of_entry(wake));
    EventStatus status = warp_try_step(lane, view, spec, machine, wake, writes, step);
    bool taken = spec->regime.work != WORK_TURN && status != EVENT_STALE;
    if (is_direct)
        warp_end_direct(lane, view, spec, wake, writes, status);
    else
        warp_end_event(lane, view, spec, event_of_entry(wake), writes, status, taken);
}

ALWAYS_INLINE void warp_deliver(WarpLane *lane, Partition *view, const Specialization *spec,
                                uint32_t route, Entry *envelope, bool is_direct,
                                const RoutineWrites *writes, EntityRoutine *handlers)
{
    bool taken = !(entry_tag(envelope) & (TAG_JOINED | TAG_UNDELAYED));
    if (is_direct) {
        lane->phase = WARP_PHASE_DELIVERY;
        EventStatus status = warp_try_handlers(lane, view, spec, route, envelope, writes, handlers);
        warp_end_direct(lane, view, spec, envelope, writes, status);
        return;
    }
    WarpEvent *event = event_of_entry(envelope);
    warp_begin_event(lane, view, spec->layout.schema.routes[route].recipient, event);
    EventStatus status = warp_try_delivery(lane, view, spec, route, event, writes, handlers);
    warp_end_event(lane, view, spec, event, writes, status, taken);
}

ALWAYS_INLINE void warp_prefetch_entity(const WarpLane *lane, const Specialization *spec,
                                        const Entry *entry)
{
    uint32_t machine = tag_machine(spec, entry_tag(entry));
    if (spec->has_agents && spec->machines[machine].is_agent)
        agents_prefetch(lane->part, machine, entry->target);
    else if (entry_tag(entry) & TAG_WAKE)
        prefetch_entity(lane->part, spec, machine, &spec->machines[machine].footprint,
                        handle_row(entry->target));
    else
        prefetch_recipient(lane->part, spec, entry);
}

ALWAYS_INLINE void warp_prefetch(const WarpLane *lane, const Specialization *spec, size_t number)
{
    const Entry *entry = event_entry(warp_event(lane, spec, number));
    __builtin_prefetch(warp_clock(lane, spec, entry), 1);
    warp_prefetch_entity(lane, spec, entry);
}

/* The next event to execute, which becomes the lane's `executing`. NULL if there is none up to the
 * horizon. Only the list's first `fetched` events are prefetched. */
ALWAYS_INLINE WarpEvent *warp_next_event(WarpLane *lane, const Specialization *spec, size_t fetched)
{
    for (;;) {
        size_t number = lane->next_listed;
        bool is_listed = number < lane->listed;
        WarpEvent *event = is_listed ? warp_event(lane, spec, number) : NULL;
        if (LIKELY(is_listed && event->turn <= lane->list_limit)) {
            lane->next_listed = number + 1;
            lane->executing = (uint32_t)number;
            if (number + PREFETCH_DISTANCE < fetched)
                warp_prefetch(lane, spec, number + PREFETCH_DISTANCE);
            if (LIKELY(event->status == EVENT_LISTED))
                return event;
        } else if ((lane->executing = warp_take_pending(lane)) != NO_EVENT) {
            return warp_event(lane, spec, lane->executing);
        } else if (is_listed) {
            /* If this one is beyond the horizon, the next may not be. */
            lane->next_listed += event->turn > lane->horizon;
        } else {
            return NULL;
        }
    }
}

/* Executes the lane's events up to its horizon. A round's first pass lists them too. */
ALWAYS_INLINE void warp_pass(WarpLane *lane, const Specialization *spec, bool is_first)
{
    Partition *view = lane->part;
    if (is_first)
        warp_list_window(lane, spec);
    /* A round's events and saved state take up much of the cache, so prefetching pays sooner. */
    size_t fetched = view->world.live >= PREFETCH_FROM_LIVE / 8 ? lane->listed : 0;
    for (WarpEvent *event; (event = warp_next_event(lane, spec, fetched));) {
        if (UNLIKELY(flag_is_set(&view->lane.interrupted)))
            warp_halt(lane);
        else
            speculate(lane, view, spec, event_entry(event), false);
    }
}

#endif
