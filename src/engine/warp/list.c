#include "engine/warp/list.h"

static void swap_events(const Specialization *spec, WarpEvent *first, WarpEvent *second)
{
    Value *a = (Value *)first, *b = (Value *)second;
    for (size_t i = 0; i < event_words(spec); i++) {
        Value word = a[i];
        a[i] = b[i];
        b[i] = word;
    }
}

/* Two rivals change places if need be. More than two are left to the heap. A stamp is never
 * cleared, so it may point at another entity's event. */
void warp_order_rivals(WarpLane *lane, uint32_t earlier, uint32_t later)
{
    const Specialization *spec = &lane->part->spec;
    WarpEvent *first = warp_event(lane, spec, earlier), *next = warp_event(lane, spec, later);
    if (warp_clock(lane, spec, event_entry(first)) != warp_clock(lane, spec, event_entry(next)))
        return;
    if (first->status == EVENT_LISTED && !first->follows_rival) {
        bool follows_step = entry_tag(event_entry(first)) & TAG_EVERY_TURN;
        if (event_is_before(lane->part, next, first))
            swap_events(spec, first, next);
        first->precedes_rival = true;
        next->follows_rival = !follows_step;
        next->previous = earlier;
        return;
    }
    if (first->status == EVENT_LISTED) {
        warp_make_pending(lane, first->previous);
        warp_make_pending(lane, earlier);
    }
    warp_make_pending(lane, later);
}

bool warp_refill_wheel(WarpLane *lane, int64_t limit)
{
    Agenda *agenda = &lane->part->agenda;
    if (agenda->heap.count == 0)
        return false;
    SeekResult found = agenda_seek_in_heap(agenda, limit, warp_width(&lane->part->spec));
    return found == SEEK_NO_MEMORY ? warp_break(lane) : found == SEEK_FOUND;
}

void warp_list_overdue(WarpLane *lane, uint32_t batch)
{
    const Specialization *spec = &lane->part->spec;
    Heap *overdue = &lane->overdue;
    int64_t turn = overdue->nodes[0].due;
    while (overdue->count > 0 && overdue->nodes[0].due == turn && warp_reserve_events(lane, 1)) {
        const Entry *entry = heap_pop(overdue, warp_width(spec));
        lane->held_less_sequence--;
        if (!(entry_tag(entry) & TAG_CANCELLED))
            warp_list(lane, spec, entry, turn, batch);
    }
}

static void list_steps(WarpLane *lane, uint32_t machine, int64_t turn)
{
    const Specialization *spec = &lane->part->spec;
    const Stretch *own = &lane->stretches[machine];
    if (!spec->machines[machine].step || !warp_reserve_events(lane, own->count))
        return;
    for (uint64_t row = own->first; row < own->first + own->count; row++) {
        own->clocks[row].listed = lane->stamp + (uint32_t)lane->events.count;
        WarpEvent *event = warp_event(lane, spec, lane->events.count++);
        event->turn = turn;
        event->phase = WARP_PHASE_STEP + machine;
        event->status = EVENT_LISTED;
        event->follows_rival = event->precedes_rival = false;
        *event_entry(event) =
            (Entry){entry_head(TAG_EVERY_TURN | TAG_WAKE | machine, turn), (Handle)row};
    }
}

void warp_list_every_step(WarpLane *lane, int64_t turn)
{
    for (size_t i = 0; i < lane->part->machines.count; i++)
        list_steps(lane, lane->part->machines.items[i], turn);
}
