/* A lane's events and its horizon. */
#include "engine/warp/lane.h"

/* For each event that a round was meant to have, there is room for this many events, this many
 * words in the undo log, and this many log rows and other effects that wait for the commit. */
enum { MOST_EVENTS_FACTOR = 4, MOST_UNDO_WORDS = 64, MOST_EFFECTS = 32 };
enum { EVENTS_OF_LARGE_TURN = 1 << 16 };

bool warp_break(WarpLane *lane)
{
    lane->is_broken = true;
    warp_lower_horizon(lane, lane->round.gvt);
    return false;
}

bool warp_grow_events(WarpLane *lane, size_t more)
{
    size_t total = lane->events.count + more, size = event_words(&lane->part->spec) * sizeof(Value);
    return (total < NO_EVENT &&
            array_grow(&lane->events.words, &lane->events.capacity, total, size)) ||
           warp_break(lane);
}

/* Within a turn the list goes first, since its messages were sent before any in the heap. But a
 * step in the heap comes before those messages. */
static void limit_list(WarpLane *lane)
{
    lane->list_limit = lane->horizon;
    if (lane->pending.count == 0)
        return;
    const VirtualTime *first = &lane->pending.items[0].time;
    bool is_step = first->phase < WARP_PHASE_DELIVERY && !lane->part->spec.has_agents;
    if (first->turn - is_step < lane->list_limit)
        lane->list_limit = first->turn - is_step;
}

void warp_lower_horizon(WarpLane *lane, int64_t horizon)
{
    lane->horizon = horizon < lane->horizon ? horizon : lane->horizon;
    limit_list(lane);
}

void warp_halt(WarpLane *lane)
{
    lane->is_halted = true;
    warp_lower_horizon(lane, lane->round.gvt);
}

/* Whether a lane has outgrown the room for its listed events and for `events` more. */
static bool outgrows(const WarpLane *lane, size_t events)
{
    size_t room = lane->listed + lane->chunk_entries + events;
    const Journals *journals = lane->part->journals;
    size_t effects = journals->rows.count + lane->notes.count;
    return lane->events.count > MOST_EVENTS_FACTOR * room || effects > MOST_EFFECTS * room ||
           lane->undo.count > MOST_UNDO_WORDS * room || lane->undo.count > UINT32_MAX / 2;
}

/* A round cannot end within a turn. So one turn that is too much is left to the serial engine,
 * which keeps nothing of an event that is over. */
void warp_bound_memory(WarpLane *lane, int64_t turn)
{
    if (LIKELY(!outgrows(lane, lane->round.most_events)))
        return;
    if (turn - 1 > lane->round.gvt)
        warp_lower_horizon(lane, turn - 1);
    else if (outgrows(lane, EVENTS_OF_LARGE_TURN))
        warp_halt(lane);
    else
        warp_lower_horizon(lane, turn);
}

void warp_make_pending(WarpLane *lane, uint32_t event)
{
    WarpEvent *waiting = warp_event(lane, &lane->part->spec, event);
    PendingEvent rising = {event_time(lane->part, waiting), event};
    waiting->status = EVENT_PENDING;
    lane->made_pending++;
    if (!array_reserve(&lane->pending, lane->pending.count + 1)) {
        warp_break(lane);
        return;
    }
    PendingEvent *heap = lane->pending.items;
    size_t at = lane->pending.count++;
    for (; at > 0 && time_is_before(&rising.time, &heap[(at - 1) / 2].time); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = rising;
    limit_list(lane);
}

static uint32_t pop_pending(WarpLane *lane)
{
    PendingEvent *heap = lane->pending.items;
    uint32_t first = heap[0].event;
    size_t count = --lane->pending.count, at = 0;
    PendingEvent sinking = heap[count];
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && time_is_before(&heap[child + 1].time, &heap[child].time);
        if (!time_is_before(&heap[child].time, &sinking.time))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sinking;
    limit_list(lane);
    return first;
}

static bool list_goes_on(const WarpLane *lane)
{
    return lane->next_listed < lane->listed &&
           warp_event(lane, &lane->part->spec, lane->next_listed)->turn <= lane->list_limit;
}

uint32_t warp_take_pending(WarpLane *lane)
{
    while (lane->pending.count > 0 && !list_goes_on(lane)) {
        warp_bound_memory(lane, lane->pending.items[0].time.turn);
        if (lane->pending.items[0].time.turn > lane->horizon)
            break;
        uint32_t first = pop_pending(lane);
        if (warp_event(lane, &lane->part->spec, first)->status == EVENT_PENDING)
            return first;
    }
    return NO_EVENT;
}
