#include "engine/warp/conservative.h"

#include "engine/warp/list.h"
#include "engine/warp/mail.h"
#include "engine/warp/rollback.h"

/* Gives the next number to an entry of the present turn, which is a batch: see list.h. */
static void list_entry(WarpLane *lane, const Entry *entry)
{
    if (warp_reserve_events(lane, 1))
        warp_list(lane, &lane->part->spec, entry, lane->part->world.turn,
                  (uint32_t)conservative_last_mark(lane)->events);
}

void conservative_defer(WarpLane *lane, Entry *entry)
{
    list_entry(lane, entry);
    entry_add_flag(entry, TAG_RECORDED);
}

static bool is_direct_for(const WarpLane *lane, const Entry *entry, const uint32_t *stamp)
{
    return entry_is_direct(entry) && conservative_stamp(lane, &lane->part->spec, entry) == stamp;
}

static bool goes_first(const Partition *view, const Entry *a, const Entry *b)
{
    if ((entry_tag(a) ^ entry_tag(b)) & TAG_WAKE)
        return entry_tag(a) & TAG_WAKE;
    return entry_is_before(view, a, b, view->world.turn);
}

void conservative_order_rivals(WarpLane *lane, uint32_t rival, Entry *entry)
{
    const Specialization *spec = &lane->part->spec;
    uint32_t *stamp = conservative_stamp(lane, spec, entry);
    Entry *direct = conservative_entry(lane, spec, rival);
    if (!is_direct_for(lane, direct, stamp))
        return;
    bool is_first = goes_first(lane->part, entry, direct);
    *stamp = is_first ? *stamp : lane->stamp + rival;
    conservative_defer(lane, is_first ? direct : entry);
}

void conservative_record_direct(WarpLane *lane, const Entry *direct)
{
    const Specialization *spec = &lane->part->spec;
    if (!warp_reserve_events(lane, 1))
        return;
    assert(lane->executing == lane->events.count);
    WarpEvent *event = warp_event(lane, spec, lane->events.count++);
    *event = (WarpEvent){lane->part->world.turn, lane->phase, .status = EVENT_DIRECT};
    entry_copy(event_entry(event), direct, warp_width(spec));
    lane->executing++;
    lane->dated_notes = lane->notes.count;
}

/* What a step sends with no delay is of the same depth as the wheel's messages. */
void conservative_list_own_mail(WarpLane *lane)
{
    size_t words = mail_words(&lane->part->spec);
    for (size_t at = 0; at < lane->own_mail->count; at += words) {
        const Mail *mail = (const Mail *)(lane->own_mail->items + at);
        if (mail->phase == WARP_PHASE_DELIVERY)
            list_entry(lane, (const Entry *)mail->entry);
        else
            warp_receive_message(lane, lane->number, mail);
    }
    lane->own_mail->count = 0;
}

const Entry *conservative_find_direct(const WarpLane *lane, const Entry *entry)
{
    if (!round_is_conservative(&lane->round))
        return NULL;
    const Specialization *spec = &lane->part->spec;
    const uint32_t *stamp = conservative_stamp(lane, spec, entry);
    uint32_t number = *stamp - lane->stamp;
    size_t chunk = number / WHEEL_CHUNK_ENTRIES;
    if (chunk < conservative_last_mark(lane)->chunks || chunk >= lane->chunks.count)
        return NULL;
    const Entry *found = conservative_entry(lane, spec, number);
    return found < lane->chunks.items[chunk].end && is_direct_for(lane, found, stamp) ? found
                                                                                      : NULL;
}

void conservative_mark(WarpLane *lane, int64_t turn, size_t undo_of_direct)
{
    TurnMark mark = {.turn = turn,
                     .chunks = lane->chunks.count,
                     .events = lane->events.count,
                     .notes = lane->notes.count,
                     .undo = lane->undo.count,
                     .undo_of_direct = undo_of_direct,
                     .envelopes = lane->part->envelopes,
                     .totals = lane->totals};
    if (!array_push(&lane->marks, mark))
        warp_break(lane);
}

/* Restores the entities of a chunk's direct events, and gives the words that are left. No two of a
 * turn's direct events share an entity, so their order does not matter. A failure leaves the rest
 * unexecuted. */
static const Value *restore_direct(Partition *view, EntrySpan chunk, const Value *saved,
                                   const Value *end)
{
    for (const Entry *entry = chunk.first; entry != chunk.end && saved != end;
         entry = entry_after(entry, 1, warp_width(&view->spec)))
        if (entry_is_direct(entry))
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

static void count_undone_direct(WarpLane *lane, const EventTotals *before)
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
    size_t words = after->undo_of_direct - before->undo;
    const Value *saved = words > 0 ? lane->undo.items + before->undo : NULL;
    const Value *end = words > 0 ? saved + words : NULL;
    for (size_t i = before->chunks; i < after->chunks; i++) {
        saved = restore_direct(lane->part, lane->chunks.items[i], saved, end);
        queue_again(lane, lane->chunks.items[i], after->turn);
    }
    count_undone_direct(lane, &before->totals);
    lane->cancelled_envelopes += after->envelopes - before->envelopes;
    lane->events.count = before->events;
    lane->notes.count = before->notes;
}

void conservative_roll_back(WarpLane *lane)
{
    if (lane->horizon >= lane->pass_end || lane->is_broken)
        return;
    lane->own_mail->count = 0;
    const TurnMark *marks = lane->marks.items;
    for (size_t last; marks[last = lane->marks.count - 1].turn > lane->horizon; lane->marks.count--)
        undo_turn(lane, &marks[last - 1], &marks[last]);
    warp_cancel_beyond_horizon(lane);
}
