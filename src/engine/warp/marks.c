#include "engine/warp/marks.h"

#include "engine/warp/conservative.h"
#include "engine/warp/queue.h"
#include "engine/warp/rollback.h"

/* Only the close of a turn can be a peak of `queued`, so the marks bound its rise more tightly than
 * the events do. */
void warp_mark_turn(WarpLane *lane, int64_t turn, size_t undo_of_direct)
{
    int64_t rise = lane->marks.count > 0 ? warp_last_mark(lane)->queued_rise : 0;
    lane->queued_rise = lane->totals.queued > rise ? lane->totals.queued : rise;
    if (!array_reserve(&lane->marks, lane->marks.count + 1)) {
        warp_break(lane);
        return;
    }
    TurnMark *mark = &lane->marks.items[lane->marks.count++];
    mark->turn = turn;
    mark->chunks = lane->chunks.count;
    mark->events = lane->events.count;
    mark->notes = lane->notes.count;
    mark->undo = lane->undo.count;
    mark->undo_of_direct = undo_of_direct;
    mark->envelopes = lane->part->envelopes;
    mark->queued_rise = lane->queued_rise;
    mark->totals = lane->totals;
}

/* Restores the entities of a chunk's direct events from the undo log at `from`, and gives the place
 * after them. No two of a turn's direct events share an entity, so their order does not matter.
 * Those after `end` were never executed. */
static size_t restore_direct(WarpLane *lane, EntrySpan chunk, size_t from, size_t end)
{
    const Value *undo = lane->undo.items;
    for (const Entry *entry = chunk.first; entry != chunk.end && from < end;
         entry = entry_after(entry, 1, warp_width(&lane->part->spec)))
        if (entry_is_direct(entry))
            from = (size_t)(warp_restore(lane->part, entry, undo + from) - undo);
    return from;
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

/* The events with a record came last, so they are undone first. */
static void undo_turn(WarpLane *lane, const TurnMark *before, const TurnMark *after)
{
    warp_roll_back_to_horizon(lane, before->events);
    for (size_t i = before->chunks, saved = before->undo; i < after->chunks; i++) {
        saved = restore_direct(lane, lane->chunks.items[i], saved, after->undo_of_direct);
        queue_again(lane, lane->chunks.items[i], after->turn);
    }
    count_undone_direct(lane, &before->totals);
    lane->cancelled_envelopes += after->envelopes - before->envelopes;
    lane->events.count = before->events;
    lane->notes.count = before->notes;
}

void warp_roll_back_to_mark(WarpLane *lane)
{
    if (lane->horizon >= lane->pass_end || lane->is_broken)
        return;
    lane->own_mail->count = 0;
    for (; warp_last_mark(lane)->turn > lane->horizon; lane->marks.count--)
        undo_turn(lane, warp_last_mark(lane) - 1, warp_last_mark(lane));
    warp_cancel_beyond_horizon(lane);
}
