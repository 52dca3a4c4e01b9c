/* Committing a round: lane 0 merges the lanes' notes, applies them to the partition, and takes the
 * measures as their turns go by.
 *
 * Nothing that the lanes do depends on tallies or the log. So if a round has only those to commit,
 * the next round starts at once. The notes are then a *backlog*, which lane 0 works through
 * whenever it would otherwise wait for the others. They may be opening their views meanwhile, so a
 * backlog must change nothing that a view copies, such as the partition's turn. */
#include "engine/observe.h"
#include "engine/ops/text.h"
#include "engine/parallel/view.h"
#include "engine/warp/state.h"

static bool apply_journal(Partition *part, const NoteCursor *cursor, const Note *note)
{
    const JournalPlace *place = &cursor->journals[note->subject];
    Span span = {place->words + (size_t)note->a.i * place->item_words,
                 (size_t)(note->b.i - note->a.i) * place->item_words};
    journal_prefetch_read(span.words);
    return journal_apply(part, note->subject, span);
}

static void apply_guard(CascadeGuard *guard, RowKind kind)
{
    guard->looped |= kind == ROW_CASCADE_LOOP;
    guard->too_deep |= kind == ROW_CASCADE_DEPTH_EXCEEDED;
    guard->overflowed |= kind == ROW_MAILBOX_DROP;
}

static bool apply_note(Warp *warp, const NoteCursor *cursor, const Note *note)
{
    Partition *part = warp->part;
    switch (note->kind) {
    case NOTE_JOURNAL: return apply_journal(part, cursor, note);
    case NOTE_RECORD:
        return tally_add(&part->tallies[note->subject], note->a.f) ||
               lane_out_of_memory(&part->lane);
    case NOTE_LINE: line_show(part, cursor->lines + note->a.i); break;
    case NOTE_NEGATIVE_DWELL:
        durations_note_negative(&part->lane.durations, part->program, note->subject);
        break;
    case NOTE_GUARD: apply_guard(&part->guards[note->subject], (RowKind)note->a.i); break;
    default: warp->cursors->queued += note->a.i;
    }
    return true;
}

/* The lane's cursor that has the earliest note. NULL if all notes have been committed. */
static NoteCursor *earliest_cursor(const Warp *warp)
{
    NoteCursor *earliest = NULL;
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        NoteCursor *cursor = &warp->cursors->lanes[i];
        if (cursor->next != cursor->end &&
            (!earliest || time_is_before(&cursor->next->time, &earliest->next->time)))
            earliest = cursor;
    }
    return earliest;
}

/* Applies all the notes of the earliest one's turn, and gives the earliest after that. */
static NoteCursor *apply_turn(Warp *warp, NoteCursor *earliest)
{
    int64_t turn = earliest->next->time.turn;
    for (; earliest && earliest->next->time.turn == turn; earliest = earliest_cursor(warp)) {
        if (!apply_note(warp, earliest, &earliest->next->note))
            warp->failed = true;
        journal_discard(earliest->next++);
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
    if (!warp->failed && warp->plan->has_turn_measures)
        warp->failed = !observe_turn_but_last_sample(part, &warp->stops);
    if (part->spec.layout.log != LOG_NONE && part->lane.log.status != ORR_OK)
        warp->failed = true;
    if (!warp->failed && warp->cursors->queued > part->outcome.queue.peak_queued)
        part->outcome.queue.peak_queued = warp->cursors->queued;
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

/* A round with measures in every turn leaves no backlog, so close_turn takes none here. */
static void commit_backlog(Warp *warp, bool only_while_early)
{
    Team *team = warp->part->parallel.team;
    NoteCursor *earliest = run_has_ended(warp) ? NULL : earliest_cursor(warp);
    if (!earliest)
        return;
    double started = team->seconds();
    while (earliest && !run_has_ended(warp) && !(only_while_early && team->others_wait(team))) {
        earliest = apply_turn(warp, earliest);
        close_turn(warp);
    }
    warp->cursors->seconds += team->seconds() - started;
}

void warp_commit_while_early(Warp *warp)
{
    commit_backlog(warp, true);
}

void warp_commit_backlog(Warp *warp)
{
    commit_backlog(warp, false);
}

static void open_cursors(Warp *warp)
{
    warp->cursors->queued = warp->part->queued;
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        const WarpLane *lane = warp->lanes.items[i];
        warp->cursors->lanes[i] = lane->summary.notes;
        if (lane->is_broken)
            warp->failed = !lane_out_of_memory(&warp->part->lane);
    }
}

static bool can_leave_backlog(const Warp *warp, int64_t horizon)
{
    for (uint32_t i = 0; i < warp->lane_count; i++)
        if (!warp->lanes.items[i]->summary.notes_can_wait)
            return false;
    return !warp->round.orders_states && !observe_is_due(warp->part, horizon);
}

static void commit_with_measures(Warp *warp, int64_t horizon)
{
    for (NoteCursor *earliest = earliest_cursor(warp); earliest && !run_has_ended(warp);) {
        pass_quiet_turns(warp, earliest->next->time.turn - 1);
        if (run_has_ended(warp))
            return;
        warp->part->world.turn = earliest->next->time.turn;
        earliest = apply_turn(warp, earliest);
        close_turn(warp);
    }
    if (warp->round.orders_states && !run_has_ended(warp))
        pass_quiet_turns(warp, horizon);
}

void warp_commit_turns(Warp *warp, int64_t horizon)
{
    warp_commit_backlog(warp);
    open_cursors(warp);
    if (!can_leave_backlog(warp, horizon))
        commit_with_measures(warp, horizon);
    warp->committed = run_has_ended(warp) ? warp->part->world.turn : horizon;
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
