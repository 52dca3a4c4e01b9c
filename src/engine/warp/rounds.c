/* The lanes' common course through a round: they open it, settle it (settle.c), commit it
 * (commit.c), and lane 0 plans the next (plan.c). */
#include <string.h>

#include "engine/parallel/view.h"
#include "engine/warp/queue.h"
#include "engine/warp/state.h"

/* Each lane may use up its share of what a limit has left. An event that passes that fails, and the
 * serial engine then finds out whether the limit itself is passed. */
static void share_limits(const Warp *warp, Partition *view)
{
    Limits *limits = &view->limits;
    int64_t lanes = warp->lane_count, elements = view->world.elements;
    limits->messages =
        view->envelopes + least((limits->messages - view->envelopes) / lanes, INT32_MAX);
    limits->elements = elements + (limits->elements - elements) / lanes;
    limits->iterations = least(limits->iterations, warp->iterations);
}

/* Lane 0 has done with the backlog of the round before the last, so its memory is used again. */
static void set_backlog_aside(WarpLane *lane)
{
    array_swap(&lane->committing, &lane->backlog.notes);
    array_swap(&lane->view->journals.rows, &lane->backlog.rows);
}

static void open_round(const Warp *warp, WarpLane *lane)
{
    set_backlog_aside(lane);
    view_open(lane->view, warp->part);
    lane->part->warp_lane = lane;
    lane->part->agents = lane->agents;
    share_limits(warp, lane->part);
    lane->round = warp->round;
    lane->horizon = lane->pass_end = lane->list_limit = lane->round.end;
    lane->iterations = warp->iterations;
    lane->totals = (EventTotals){0};
    lane->undone = lane->made_pending = lane->passes = lane->queued_rise = 0;
    lane->cancelled_envelopes = 0;
    lane->seconds = 0;
    lane->is_halted = false;
    memset(lane->noted, 0, sizeof lane->noted);
    warp_collect_mail(lane);
    if (warp->border_move != BORDERS_STAY)
        warp_follow_borders(warp, lane);
}

static bool may_pass_work_limit(const Partition *part, const PassReport *all)
{
    return all->executions > part->limits.work - counters_work(&part->lane.counters);
}

/* The serial engine executes the window again, and so fails just as one thread does. If it does not
 * fail, it goes on for long enough to pay for moving the agenda twice. */
static void give_up_round(Warp *warp, int64_t horizon)
{
    const Partition *part = warp->part;
    warp->serial_turn = horizon;
    warp->serial_work = counters_work(&part->lane.counters) + part->queued;
    warp->iterations = least(warp->iterations, INT64_MAX / 2) * 2;
}

static bool needs_turn_sums(const Warp *warp, const PassReport *all)
{
    const Partition *part = warp->part;
    return part->queued + all->queued_rise > part->outcome.queue.peak_queued ||
           warp->round.needs_every_turn;
}

/* The run has ended within the window, so all that lies beyond that turn is undone. */
static void cut_round(Warp *warp, WarpLane *lane)
{
    if (!warp_settle_at(warp, lane, warp->committed))
        return;
    warp_prepare_commit(warp, lane, false);
    warp_wait_for_all(warp);
    if (lane->number == 0)
        warp_close_round(warp);
}

/* Says whether another round follows. */
static bool run_round(Warp *warp, WarpLane *lane)
{
    open_round(warp, lane);
    PassReport all = warp_settle(warp, lane);
    lane->sent_envelopes = lane->part->envelopes - warp->part->envelopes;
    bool gives_up = all.has_failure || may_pass_work_limit(warp->part, &all);
    if (all.is_broken || (gives_up && !warp_settle_at(warp, lane, lane->round.gvt)))
        return false;
    /* A lane that runs out of memory from here on lowers its own horizon, but all must go on to the
     * same barriers. */
    int64_t horizon = gives_up ? lane->round.gvt : all.horizon;
    warp_prepare_commit(warp, lane, needs_turn_sums(warp, &all));
    warp_wait_for_all(warp);
    if (lane->number == 0) {
        if (gives_up)
            give_up_round(warp, all.horizon > lane->round.gvt ? all.horizon : lane->round.gvt + 1);
        warp_commit_turns(warp, horizon);
        if (warp->committed == horizon) {
            warp_close_round(warp);
            warp_go_on(warp, horizon);
        }
    }
    warp_wait_for_all(warp);
    bool is_cut = warp->committed < horizon;
    if (is_cut)
        cut_round(warp, lane);
    warp_collect_fossils(lane);
    return !is_cut && !warp->round.is_void;
}

void warp_run_rounds(void *warp, uint32_t lane)
{
    while (run_round(warp, ((Warp *)warp)->lanes.items[lane]))
        continue;
}
