/* An agent's events. Each piece of mail is an event that puts it in the inbox, and the first to do
 * so in a turn sends the agent a wake for that same turn. */
#include "engine/agent/agent.h"
#include "engine/warp/execution.h"

static bool save_agent(WarpLane *lane, uint32_t machine, Handle who, bool is_step)
{
    bool saved = agents_save_one(lane->part, machine, who, is_step, &lane->undo);
    warp_bound_memory(lane, lane->part->world.turn);
    return saved || warp_break(lane);
}

static EventStatus step_agent(WarpLane *lane, WarpEvent *event, uint32_t machine, Handle who)
{
    Partition *view = lane->part;
    if (!agents_is_due(view, machine, who))
        return EVENT_STALE;
    if (!warp_save(lane, view, &view->spec, machine, &AGENT_STEP_WRITES, who) ||
        !save_agent(lane, machine, who, true) || !agents_step_woken(view, machine, who))
        return EVENT_FAILED;
    if (lane->round.orders_states)
        warp_note_state(lane, machine, who, lane->undo.items[event->undo_from].i);
    return EVENT_STEPPED;
}

/* A full inbox is not counted as a drop, so this looks for the delivery instead. */
static EventStatus fill_inbox(WarpLane *lane, const WarpEvent *event, uint32_t machine, Handle who)
{
    Partition *view = lane->part;
    int64_t delivered = view->lane.counters.messages_delivered;
    if ((who != HANDLE_NONE && !save_agent(lane, machine, who, false)) ||
        !agents_deliver_one(view, event_entry(event)))
        return EVENT_FAILED;
    return view->lane.counters.messages_delivered != delivered
               ? EVENT_DELIVERED
               : warp_explain_undelivered(lane, event_entry(event));
}

static void speculate_step(WarpLane *lane, uint32_t machine, WarpEvent *event)
{
    Partition *view = lane->part;
    warp_begin_event(lane, view, machine, event);
    Handle who = event_entry(event)->target;
    bool is_armed = view->world.tables[machine].wake[who] == event->turn;
    EventStatus status = step_agent(lane, event, machine, who);
    warp_end_event(lane, view, &view->spec, event, &AGENT_STEP_WRITES, status,
                   is_armed && status != EVENT_STALE);
}

/* An agent that has no more mail in sight for this turn steps at once, while it is in the cache. */
static void speculate_mail(WarpLane *lane, uint32_t machine, WarpEvent *event)
{
    Partition *view = lane->part;
    bool is_last = event->status == EVENT_LISTED && !event->precedes_rival;
    warp_begin_event(lane, view, machine, event);
    bool taken = !(entry_tag(event_entry(event)) & TAG_JOINED);
    EventStatus status = fill_inbox(lane, event, machine, event_entry(event)->target);
    bool steps = is_last && status == EVENT_DELIVERED && lane->own_mail->count > 0;
    uint32_t step = steps ? warp_take_own_mail(lane) : NO_EVENT;
    event = warp_event(lane, &view->spec, lane->executing); /* The events may have moved. */
    warp_end_event(lane, view, &view->spec, event, &AGENT_STEP_WRITES, status, taken);
    if (step == NO_EVENT)
        return;
    lane->executing = step;
    speculate_step(lane, machine, warp_event(lane, &view->spec, step));
}

void warp_speculate_agent(WarpLane *lane, WarpEvent *event)
{
    uint32_t tag = entry_tag(event_entry(event)), machine = tag_machine(&lane->part->spec, tag);
    if (tag & TAG_WAKE)
        speculate_step(lane, machine, event);
    else
        speculate_mail(lane, machine, event);
}
