/* A lane's own part in committing a round: it sorts its notes, and adds up what needs no order. */
#include <string.h>

#include "engine/warp/queue.h"
#include "engine/warp/state.h"

/* A way through a lane's heap may take as long as so many plain events, and saving so many words as
 * one. */
enum { EVENTS_A_PENDING = 2, SAVED_WORDS_AN_EVENT = 64 };

/* So few notes are sorted by insertion. */
enum { MOST_INSERTED = 32 };

static void insert_notes(TimedNote *notes, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (!time_is_before(&notes[i].time, &notes[i - 1].time))
            continue;
        TimedNote note = notes[i];
        size_t to = i;
        do
            notes[to] = notes[to - 1];
        while (--to > 0 && time_is_before(&note.time, &notes[to - 1].time));
        notes[to] = note;
    }
}

/* A stable merge sort. Notes are nearly in order, so a merge moves only those where the halves
 * overlap. */
static void sort_notes(TimedNote *notes, size_t count, TimedNote *scratch)
{
    if (count <= MOST_INSERTED) {
        insert_notes(notes, count);
        return;
    }
    size_t half = count / 2;
    sort_notes(notes, half, scratch);
    sort_notes(notes + half, count - half, scratch);
    size_t to = half;
    while (to > 0 && time_is_before(&notes[half].time, &notes[to - 1].time))
        to--;
    const TimedNote *left = scratch, *left_end = scratch + (half - to);
    memcpy(scratch, notes + to, (half - to) * sizeof *notes);
    for (size_t right = half; left < left_end; to++)
        notes[to] = right < count && time_is_before(&notes[right].time, &left->time)
                        ? notes[right++]
                        : *left++;
}

static void keep_timed(WarpLane *lane, VirtualTime time, Note note)
{
    if (!array_push(&lane->committing, (TimedNote){time, note}))
        warp_break(lane);
    else
        journal_prefetch_write(lane->committing.items + lane->committing.count);
}

static void keep_note(WarpLane *lane, const Note *note, const WarpEvent *event)
{
    Partition *view = lane->part;
    switch (note->kind) {
    case NOTE_PLACEMENT:
        ++*(note->subject < WHEEL_SLOTS ? &view->slot_counts[note->subject]
                                        : &view->outcome.queue.overflowed);
        break;
    case NOTE_ROUNDING:
        view->lane.durations.rounding[note->subject].wanted += note->a.f;
        view->lane.durations.rounding[note->subject].given += note->b.f;
        break;
    case NOTE_ELEMENTS: view->world.elements += note->a.i; break;
    default:
        lane->summary.notes_can_wait &=
            note->kind == NOTE_RECORD ||
            (note->kind == NOTE_JOURNAL && note->subject == JOURNAL_ROWS);
        keep_timed(lane, event_time(view, event), *note);
    }
}

/* Adds to a turn's NOTE_TURN, of which it may have several. They sort last in their turn. */
static void add_to_turn(WarpLane *lane, int64_t turn, int64_t queued)
{
    if (queued == 0 && !lane->round.needs_every_turn)
        return;
    TimedNotes *notes = &lane->committing;
    size_t last = notes->count - 1;
    if (notes->count > 0 && notes->items[last].note.kind == NOTE_TURN &&
        notes->items[last].time.turn == turn)
        notes->items[last].note.a.i += queued;
    else
        keep_timed(lane, (VirtualTime){.turn = turn, .phase = INT64_MAX},
                   (Note){.kind = NOTE_TURN, .a.i = queued});
}

static void sum_events(WarpLane *lane)
{
    for (size_t i = 0; i < lane->events.count; i++) {
        const WarpEvent *event = warp_event(lane, &lane->part->spec, i);
        if (event->status > EVENT_STALE)
            add_to_turn(lane, event->turn, event->queued);
    }
}

static void sum_marks(WarpLane *lane)
{
    for (size_t i = 1; i < lane->marks.count; i++) {
        const EventTotals *before = &lane->marks.items[i - 1].totals;
        const TurnMark *mark = &lane->marks.items[i];
        if (totals_sum_unless_stale(&mark->totals) > totals_sum_unless_stale(before))
            add_to_turn(lane, mark->turn, mark->totals.queued - before->queued);
    }
}

/* Leaves the view as view_close would, had it executed only the events that stand. */
static void store_totals(WarpLane *lane)
{
    Partition *view = lane->part;
    const int64_t *count = lane->totals.by_status;
    view->lane.counters =
        (Counters){.steps = count[EVENT_STEPPED],
                   .messages_delivered = count[EVENT_DELIVERED],
                   .messages_dropped = count[EVENT_DROPPED] + count[EVENT_IGNORED],
                   .mailbox_drops = count[EVENT_INBOX_FULL],
                   .cascade_loops_detected = count[EVENT_SKIPPED]};
    view->lane.messages_ignored = count[EVENT_IGNORED];
    view->outcome.queue.processed = lane->totals.taken;
    view->queued = lane->totals.queued;
    view->envelopes = lane->sent_envelopes - lane->cancelled_envelopes;
    for (size_t status = EVENT_DELIVERED; status < EVENT_STATUS_COUNT; status++)
        view->envelopes -= count[status];
    view->stale = view->world.live = view->world.elements = view->outcome.queue.overflowed = 0;
    memset(view->lane.durations.rounding, 0, view->model->rounded_count * sizeof(RoundingTotals));
    memset(view->guards, 0, view->model->schema.route_count * sizeof *view->guards);
    if (view->spec.metrics)
        memset(view->slot_counts, 0, WHEEL_SLOTS * sizeof *view->slot_counts);
}

/* Where changes of state are committed in order, their notes bring the counts up to date. */
static void store_state_counts(WarpLane *lane, const Partition *part)
{
    StateMembers *members = lane->part->world.members;
    for (uint32_t i = 0; i < part->model->schema.state_count; i++)
        members[i].count =
            lane->round.orders_states ? 0 : members[i].count - part->world.members[i].count;
}

/* The lane's time, less the shares of what was undone, of the heap and of long lists. */
static double estimate_useful_seconds(const WarpLane *lane)
{
    int64_t executions = warp_count_executions(lane);
    int64_t cost = executions + EVENTS_A_PENDING * lane->made_pending +
                   (int64_t)lane->undo.count / SAVED_WORDS_AN_EVENT;
    return cost > 0 ? lane->seconds * (double)(executions - lane->undone) / (double)cost : 0;
}

static NoteCursor first_note(WarpLane *lane)
{
    TimedNote *notes = lane->committing.items;
    NoteCursor cursor = {.next = notes,
                         .end = notes ? notes + lane->committing.count : NULL,
                         .lines = lane->lines.bytes};
    for (JournalKind kind = JOURNAL_MOVES; kind < JOURNAL_KINDS; kind++)
        cursor.journals[kind] = journal_place(&lane->part->lane, lane->part->journals, kind);
    return cursor;
}

static void order_notes(WarpLane *lane, bool sums_turns)
{
    lane->committing.count = 0;
    for (size_t i = 0; i < lane->notes.count; i++) {
        const Note *note = &lane->notes.items[i];
        const WarpEvent *event = warp_event(lane, &lane->part->spec, note->event);
        if (i >= event->notes_from)
            keep_note(lane, note, event);
    }
    if (sums_turns)
        (round_is_conservative(&lane->round) ? sum_marks : sum_events)(lane);
    if (array_reserve(&lane->sorting, lane->committing.count))
        sort_notes(lane->committing.items, lane->committing.count, lane->sorting.items);
    else
        warp_break(lane);
}

void warp_prepare_commit(const Warp *warp, WarpLane *lane, bool sums_turns)
{
    store_totals(lane);
    store_state_counts(lane, warp->part);
    lane->summary = (LaneSummary){.events = (int64_t)(lane->events.count + lane->chunk_entries),
                                  .executions = warp_count_executions(lane),
                                  .undone = lane->undone,
                                  .passes = lane->passes,
                                  .seconds = lane->seconds,
                                  .useful_seconds = estimate_useful_seconds(lane),
                                  .lookahead = lane->least_remote,
                                  .next_turn = warp_next_turn(lane),
                                  .notes_can_wait = true};
    order_notes(lane, sums_turns);
    lane->summary.notes = first_note(lane);
}
