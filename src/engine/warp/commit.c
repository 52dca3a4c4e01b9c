/* Committing a round. Each lane sorts its own notes and adds up what needs no order. Then lane 0
 * merges the notes, applies them to the partition, and takes the measures as their turns go by. */
#include <string.h>

#include "engine/observe.h"
#include "engine/ops/text.h"
#include "engine/parallel/view.h"
#include "engine/warp/queue.h"
#include "engine/warp/state.h"

/* A way through a lane's heap may take as long as so many plain events, and saving so many words as
 * one. */
enum { EVENTS_A_PENDING = 2, SAVED_WORDS_AN_EVENT = 64 };

/* A stable merge sort. Notes are nearly in order, and then most merges are skipped. */
static void sort_notes(TimedNote *notes, size_t count, TimedNote *scratch)
{
    size_t half = count / 2, sorted = 1;
    while (sorted < count && !time_is_before(&notes[sorted].time, &notes[sorted - 1].time))
        sorted++;
    if (sorted >= count)
        return;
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
    default: keep_timed(lane, event_time(view, event), *note);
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

void warp_prepare_commit(const Warp *warp, WarpLane *lane, bool sums_turns)
{
    store_totals(lane);
    store_state_counts(lane, warp->part);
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
    lane->summary = (LaneSummary){.events = (int64_t)(lane->events.count + lane->chunk_entries),
                                  .executions = warp_count_executions(lane),
                                  .undone = lane->undone,
                                  .passes = lane->passes,
                                  .seconds = lane->seconds,
                                  .useful_seconds = estimate_useful_seconds(lane),
                                  .lookahead = lane->least_remote,
                                  .next_turn = warp_next_turn(lane)};
}

static bool apply_journal(Partition *part, const WarpLane *lane, const Note *note)
{
    JournalPlace place = journal_place(&lane->part->lane, lane->part->journals, note->subject);
    Span span = {place.words + (size_t)note->a.i * place.item_words,
                 (size_t)(note->b.i - note->a.i) * place.item_words};
    journal_prefetch_read(span.words);
    return journal_apply(part, note->subject, span);
}

static void apply_guard(CascadeGuard *guard, RowKind kind)
{
    guard->looped |= kind == ROW_CASCADE_LOOP;
    guard->too_deep |= kind == ROW_CASCADE_DEPTH_EXCEEDED;
    guard->overflowed |= kind == ROW_MAILBOX_DROP;
}

/* `queued` follows the partition's count, which is itself changed only when the round closes. */
static bool apply_note(Partition *part, const WarpLane *lane, const Note *note, int64_t *queued)
{
    switch (note->kind) {
    case NOTE_JOURNAL: return apply_journal(part, lane, note);
    case NOTE_LINE: line_show(part, lane->lines.bytes + note->a.i); break;
    case NOTE_NEGATIVE_DWELL:
        durations_note_negative(&part->lane.durations, part->program, note->subject);
        break;
    case NOTE_GUARD: apply_guard(&part->guards[note->subject], (RowKind)note->a.i); break;
    default: *queued += note->a.i;
    }
    return true;
}

/* The earliest note that has not been committed, and its lane. NULL if there is none. */
static const TimedNote *next_note(const Warp *warp, uint32_t *owner)
{
    const TimedNote *earliest = NULL;
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        const NoteCursor *cursor = &warp->cursors[i];
        if (cursor->next != cursor->end &&
            (!earliest || time_is_before(&cursor->next->time, &earliest->time))) {
            earliest = cursor->next;
            *owner = i;
        }
    }
    return earliest;
}

static bool run_has_ended(const Warp *warp)
{
    return warp->failed || warp->stops;
}

static void close_turn(Warp *warp)
{
    Partition *part = warp->part;
    if (warp->plan->has_turn_measures)
        warp->failed |= !observe_turn_but_last_sample(part, &warp->stops);
    if (part->spec.layout.log != LOG_NONE)
        warp->failed |= part->lane.log.status != ORR_OK;
}

/* Takes the measures of the turns up to `turn`, in which no count changes. */
static void pass_quiet_turns(Warp *warp, int64_t turn)
{
    Partition *part = warp->part;
    if (warp->round.needs_every_turn && part->spec.regime.clock == CLOCK_TICK)
        while (part->world.turn < turn && !run_has_ended(warp)) {
            part->world.turn++;
            close_turn(warp);
        }
    else if (observe_is_due(part, turn))
        warp->failed |= !observe_skipped_turns(part, turn);
}

/* Commits the turn of the note `next`, and gives the first note after that turn. */
static const TimedNote *commit_turn(Warp *warp, const TimedNote *next, uint32_t *owner,
                                    int64_t *queued)
{
    Partition *part = warp->part;
    part->world.turn = next->time.turn;
    for (; next && next->time.turn == part->world.turn; next = next_note(warp, owner)) {
        journal_prefetch_read(warp->cursors[*owner].next++);
        warp->failed |= !apply_note(part, warp->lanes.items[*owner], &next->note, queued);
    }
    if (!warp->failed)
        close_turn(warp);
    QueueMetrics *metrics = &part->outcome.queue;
    if (!warp->failed && *queued > metrics->peak_queued)
        metrics->peak_queued = *queued;
    return next;
}

void warp_commit_turns(Warp *warp, int64_t horizon)
{
    Partition *part = warp->part;
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        const WarpLane *lane = warp->lanes.items[i];
        const TimedNote *notes = lane->committing.items;
        warp->cursors[i] = (NoteCursor){notes, notes ? notes + lane->committing.count : NULL};
        if (lane->is_broken)
            warp->failed = !lane_out_of_memory(&part->lane);
    }
    uint32_t owner = 0;
    int64_t queued = part->queued;
    for (const TimedNote *next = next_note(warp, &owner); next && !run_has_ended(warp);) {
        pass_quiet_turns(warp, next->time.turn - 1);
        if (!run_has_ended(warp))
            next = commit_turn(warp, next, &owner, &queued);
    }
    if (warp->round.orders_states && !run_has_ended(warp))
        pass_quiet_turns(warp, horizon);
    warp->committed = run_has_ended(warp) ? part->world.turn : horizon;
}

static void fold_lane(Partition *part, WarpLane *lane)
{
    TimeWarpMetrics *total = &part->outcome.time_warp, *own = &lane->metrics;
    int64_t work = counters_work(&lane->part->lane.counters);
    total->executed += own->executed + work;
    total->committed += work;
    total->rollbacks += own->rollbacks;
    total->cascaded_rollbacks += own->cascaded_rollbacks;
    total->anti_messages += own->anti_messages;
    *own = (TimeWarpMetrics){0};
    part->outcome.queue.processed += lane->part->outcome.queue.processed;
    view_fold(lane->view, part);
}

void warp_close_round(Warp *warp)
{
    Partition *part = warp->part;
    for (uint32_t i = 0; i < warp->lane_count; i++)
        fold_lane(part, warp->lanes.items[i]);
    part->outcome.time_warp.gvt_rounds++;
    if (!run_has_ended(warp))
        pass_quiet_turns(warp, warp->committed);
    else if (!warp->failed)
        warp->failed = !observe_last_sample(part);
    if (!warp->failed)
        part->world.turn = warp->committed;
}
