#include "engine/warp/conservative.h"

#include "engine/warp/queue.h"
#include "engine/warp/rare.h"
#include "engine/warp/rollback.h"

/* For an entry of the present turn. NULL when memory runs out. */
static WarpEvent *add_record(WarpLane *lane, const Entry *entry)
{
    const Specialization *spec = &lane->part->spec;
    if (!warp_reserve_events(lane, 1))
        return NULL;
    WarpEvent *event = warp_event(lane, spec, lane->events.count++);
    *event = (WarpEvent){.turn = lane->part->world.turn,
                         .phase = tag_phase(spec, entry_tag(entry)),
                         .status = EVENT_SOLO};
    entry_copy(event_entry(event), entry, warp_width(spec));
    return event;
}

void conservative_make_pending(WarpLane *lane, Entry *entry)
{
    if (entry_is_solo(entry) && add_record(lane, entry))
        warp_make_pending(lane, (uint32_t)lane->events.count - 1);
    entry_add_flag(entry, TAG_RECORDED);
}

static bool have_one_entity(const WarpLane *lane, const Entry *a, const Entry *b)
{
    return warp_clock(lane, &lane->part->spec, a) == warp_clock(lane, &lane->part->spec, b);
}

/* A stamp is never cleared, so it may point at another entity's entry. */
void conservative_order_rivals(WarpLane *lane, Entry *earlier, Entry *later)
{
    if (!have_one_entity(lane, earlier, later))
        return;
    conservative_make_pending(lane, earlier);
    conservative_make_pending(lane, later);
}

void conservative_record_solo(WarpLane *lane, const Entry *solo, EventStatus status)
{
    assert(lane->executing == lane->events.count || lane->is_broken);
    WarpEvent *event = add_record(lane, solo);
    lane->dated_notes = lane->notes.count;
    if (event && status == EVENT_FAILED)
        warp_contain_failure(lane, event);
}

const Entry *conservative_find_solo(const WarpLane *lane, const Entry *entry)
{
    if (!round_is_conservative(&lane->round))
        return NULL;
    const Specialization *spec = &lane->part->spec;
    uint32_t number = warp_clock(lane, spec, entry)->listed - lane->stamp;
    size_t chunk = number / WHEEL_CHUNK_ENTRIES;
    if (chunk < lane->marks.items[lane->marks.count - 1].chunks || chunk >= lane->chunks.count)
        return NULL;
    const Entry *found = conservative_entry(lane, spec, number);
    return found < lane->chunks.items[chunk].end && entry_is_solo(found) &&
                   have_one_entity(lane, found, entry)
               ? found
               : NULL;
}

void conservative_mark(WarpLane *lane, int64_t turn, size_t undo_of_solos)
{
    TurnMark mark = {.turn = turn,
                     .chunks = lane->chunks.count,
                     .events = lane->events.count,
                     .notes = lane->notes.count,
                     .undo = lane->undo.count,
                     .undo_of_solos = undo_of_solos,
                     .envelopes = lane->part->envelopes,
                     .totals = lane->totals};
    if (!array_push(&lane->marks, mark))
        warp_break(lane);
}

/* Restores the entities of a chunk's solos, and gives the words that are left. No two of a turn's
 * solos share an entity, so their order does not matter. A failure leaves the rest unexecuted. */
static const Value *restore_solos(Partition *view, EntrySpan chunk, const Value *saved,
                                  const Value *end)
{
    for (const Entry *entry = chunk.first; entry != chunk.end && saved != end;
         entry = entry_after(entry, 1, warp_width(&view->spec)))
        if (entry_is_solo(entry))
            saved = warp_restore(view, entry, saved);
    return saved;
}

static void queue_again(WarpLane *lane, EntrySpan chunk, int64_t turn)
{
    for (Entry *entry = chunk.first; entry != chunk.end;
         entry = entry_after(entry, 1, warp_width(&lane->part->spec))) {
        entry->head &= ~entry_head(TAG_RECORDED, 0);
        warp_enqueue_copy(lane, turn, entry);
    }
}

static void count_undone_solos(WarpLane *lane, const EventTotals *before)
{
    for (size_t status = 0; status < EVENT_STATUS_COUNT; status++) {
        int64_t undone = lane->totals.by_status[status] - before->by_status[status];
        lane->undone += undone;
        if (status == EVENT_STEPPED || status == EVENT_DELIVERED) {
            lane->metrics.executed += undone;
            lane->metrics.rollbacks += undone;
        }
    }
    lane->totals = *before;
}

static void undo_turn(WarpLane *lane, const TurnMark *before, const TurnMark *after)
{
    warp_roll_back_to_horizon(lane, before->events);
    size_t words = after->undo_of_solos - before->undo;
    const Value *saved = words > 0 ? lane->undo.items + before->undo : NULL;
    const Value *end = words > 0 ? saved + words : NULL;
    for (size_t i = before->chunks; i < after->chunks; i++) {
        saved = restore_solos(lane->part, lane->chunks.items[i], saved, end);
        queue_again(lane, lane->chunks.items[i], after->turn);
    }
    count_undone_solos(lane, &before->totals);
    lane->cancelled_envelopes += after->envelopes - before->envelopes;
    lane->events.count = before->events;
    lane->notes.count = before->notes;
    lane->pending.count = 0;
}

void conservative_roll_back(WarpLane *lane)
{
    if (lane->horizon >= lane->pass_end || lane->is_broken)
        return;
    const TurnMark *marks = lane->marks.items;
    for (size_t last; marks[last = lane->marks.count - 1].turn > lane->horizon; lane->marks.count--)
        undo_turn(lane, &marks[last - 1], &marks[last]);
    warp_cancel_beyond_horizon(lane);
}
