/* The lanes' common course through a round.
 *
 * Each lane executes its events up to the window's end, and then the lanes exchange the messages
 * and anti-messages that are due within it. That is a pass. After a pass with no such mail, nothing
 * can be rolled back any more: GVT is the window's end, and the round is committed. */
#include <string.h>

#include "engine/parallel/view.h"
#include "engine/wake.h"
#include "engine/warp/conservative.h"
#include "engine/warp/mail.h"
#include "engine/warp/queue.h"
#include "engine/warp/rollback.h"
#include "engine/warp/state.h"

/* The widest window in which measures may have to be taken at every turn. */
enum { MOST_TICKS = 1 << 16 };
/* A batch of a lane's list spans at most one in so many of the window's turns. */
enum { LEAST_BATCHES = 8 };

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void wait_for_all(const Warp *warp)
{
    Team *team = warp->part->parallel.team;
    team->barrier(team);
}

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

static void open_round(const Warp *warp, WarpLane *lane)
{
    view_open(lane->view, warp->part);
    lane->part->warp_lane = lane;
    lane->part->agents = lane->agents;
    share_limits(warp, lane->part);
    lane->round = warp->round;
    lane->horizon = lane->pass_end = lane->list_limit = lane->round.end;
    lane->iterations = warp->iterations;
    lane->totals = (EventTotals){0};
    lane->undone = lane->queued_rise = 0;
    lane->cancelled_envelopes = 0;
    lane->seconds = 0;
    lane->is_halted = false;
    memset(lane->noted, 0, sizeof lane->noted);
    warp_collect_mail(lane);
}

/* Reports, waits, and sums up all the lanes' reports. The horizon is the lowest. */
static PassReport end_pass(const Warp *warp, WarpLane *lane, bool *horizons_agree)
{
    lane->reports[lane->pass & 1] = (PassReport){
        .horizon = lane->horizon,
        .next_turn = warp_next_turn(lane),
        .lookahead = lane->least_remote,
        .executions = warp_count_executions(lane),
        .queued_rise = lane->queued_rise,
        .has_mail = warp_has_mail_for_others(lane),
        .has_failure = lane->totals.by_status[EVENT_FAILED] > 0 || lane->is_halted,
        .is_broken = lane->is_broken,
    };
    wait_for_all(warp);
    PassReport all = {
        .horizon = lane->horizon, .next_turn = TURN_FOREVER, .lookahead = TURN_FOREVER};
    *horizons_agree = true;
    for (uint32_t i = 0; i < lane->lane_count; i++) {
        const PassReport *report = &lane->lanes[i]->reports[lane->pass & 1];
        *horizons_agree &= report->horizon == lane->horizon;
        all.horizon = least(all.horizon, report->horizon);
        all.next_turn = least(all.next_turn, report->next_turn);
        all.lookahead = least(all.lookahead, report->lookahead);
        all.executions += report->executions;
        all.queued_rise += report->queued_rise;
        all.has_mail |= report->has_mail;
        all.has_failure |= report->has_failure;
        all.is_broken |= report->is_broken;
    }
    return all;
}

static void execute_events(const Warp *warp, WarpLane *lane, bool is_first)
{
    const Team *team = warp->part->parallel.team;
    double started = team->seconds();
    if (round_is_conservative(&lane->round))
        warp->part->backend->conservative_pass(lane);
    else
        warp->part->backend->warp_pass(lane, is_first);
    lane->seconds += team->seconds() - started;
}

/* Makes passes until every lane has executed the true events up to one horizon, and no others. */
static PassReport settle(const Warp *warp, WarpLane *lane, bool is_first)
{
    for (int64_t rolled_back_to = lane->round.end;; is_first = false) {
        execute_events(warp, lane, is_first);
        if (lane->horizon < rolled_back_to && !lane->is_broken)
            warp_roll_back_to_horizon(lane, 0);
        rolled_back_to = lane->horizon;
        bool horizons_agree;
        PassReport all = end_pass(warp, lane, &horizons_agree);
        if (all.is_broken)
            return all;
        warp_lower_horizon(lane, all.horizon);
        warp_exchange_mail(lane);
        if (horizons_agree && !all.has_mail)
            return all;
    }
}

/* The most that the lane has added to `queued` by the close of any turn. */
static int64_t find_queued_rise(const WarpLane *lane)
{
    int64_t rise = 0;
    for (size_t i = 0; i < lane->marks.count; i++)
        rise =
            lane->marks.items[i].totals.queued > rise ? lane->marks.items[i].totals.queued : rise;
    return rise;
}

/* The same for a conservative round. No pass is longer than the lookahead, so all that one lane
 * sends another should be due after it. */
static PassReport settle_conservatively(const Warp *warp, WarpLane *lane)
{
    PassReport all = {.next_turn = warp->first_turn, .lookahead = lane->round.lookahead};
    conservative_mark(lane, lane->round.gvt, 0);
    warp_open_agenda(lane);
    for (;;) {
        lane->pass_end = least(lane->round.end, turn_after(all.next_turn - 1, all.lookahead));
        execute_events(warp, lane, false);
        lane->queued_rise = find_queued_rise(lane);
        bool horizons_agree;
        all = end_pass(warp, lane, &horizons_agree);
        lane->pass++;
        if (all.is_broken || all.has_failure)
            return all;
        if (all.horizon < lane->round.end || all.next_turn > lane->round.end)
            break;
        warp_collect_mail(lane);
    }
    warp_lower_horizon(lane, all.horizon);
    conservative_roll_back(lane);
    return all;
}

static bool settle_at(const Warp *warp, WarpLane *lane, int64_t horizon)
{
    warp_lower_horizon(lane, horizon);
    if (!round_is_conservative(&lane->round))
        return !settle(warp, lane, false).is_broken;
    conservative_roll_back(lane);
    return true;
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

/* A sample that scans needs every entity at its turn. Any other is taken from the history of the
 * counts, but keeping that costs more than ending a window that is half done. */
static int64_t end_for_measures(const Warp *warp, int64_t end)
{
    const Partition *part = warp->part;
    const WarpPlan *plan = warp->plan;
    int64_t first = warp->first_turn;
    if (plan->turn_measures_scan)
        end = least(end, first);
    if (plan->turn_measures_read_time && part->spec.regime.clock == CLOCK_TICK)
        end = least(end, first + MOST_TICKS);
    if (plan->series_scan || part->next_sample - first >= (end - first) / 2)
        end = least(end, part->next_sample);
    return end;
}

/* A conservative round takes all its entries from the wheel, so it must lie within its reach. */
static bool may_be_conservative(const Warp *warp, int64_t last)
{
    const Partition *part = warp->part;
    int64_t end = least(warp->first_turn + window_turns(&warp->window, true) - 1, last);
    return spec_can_be_conservative(&part->spec) && window_suits_lookahead(&warp->window) &&
           wheel_reaches(warp->first_turn, end) && part->world.turn >= warp->optimistic_turn &&
           counters_work(&part->lane.counters) >= warp->optimistic_work;
}

void warp_plan_round(Warp *warp)
{
    const Partition *part = warp->part;
    int64_t gvt = part->world.turn, last = least(warp->until, part->last_turn);
    bool skips = part->spec.regime.clock == CLOCK_EVENT && warp->next_turn > gvt;
    warp->first_turn = skips ? least(warp->next_turn, last) : gvt + 1;
    bool is_conservative = may_be_conservative(warp, last);
    int64_t end = end_for_measures(
        warp, least(warp->first_turn + window_turns(&warp->window, is_conservative) - 1, last));
    warp->round = (Round){
        .gvt = gvt,
        .end = end,
        .lookahead = is_conservative ? warp->window.lookahead : 0,
        .most_events = 2 * (size_t)window_events(is_conservative),
        .widest_batch = (end - warp->first_turn) / LEAST_BATCHES,
        .orders_states = warp->plan->has_turn_measures || part->next_sample < end,
        .needs_every_turn = warp->plan->turn_measures_read_time || warp->plan->turn_measures_scan,
    };
}

static RoundSummary summarize_round(Warp *warp, int64_t horizon)
{
    RoundSummary summary = {.turns = horizon - warp->first_turn + 1,
                            .was_cut = horizon < warp->round.end,
                            .is_conservative = round_is_conservative(&warp->round),
                            .lookahead = TURN_FOREVER};
    warp->next_turn = TURN_FOREVER;
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        const LaneSummary *lane = &warp->lanes.items[i]->summary;
        summary.most_events =
            lane->events > summary.most_events ? lane->events : summary.most_events;
        summary.committed += lane->executions - lane->undone;
        summary.undone += lane->undone;
        if (lane->executions > 0)
            warp->useful_seconds +=
                lane->seconds * (1 - (double)lane->undone / (double)lane->executions);
        summary.lookahead = least(summary.lookahead, lane->lookahead);
        warp->next_turn = least(warp->next_turn, lane->next_turn);
    }
    return summary;
}

/* After a rollback to the horizon, the wheels may be ahead of GVT. And that of a conservative round
 * has gone through all the queues, so the next waits for long enough to pay for another. */
static void stay_optimistic(Warp *warp, int64_t pass_end)
{
    const Partition *part = warp->part;
    warp->optimistic_turn = pass_end > warp->optimistic_turn ? pass_end : warp->optimistic_turn;
    if (round_is_conservative(&warp->round))
        warp->optimistic_work =
            counters_work(&part->lane.counters) + part->queued + part->world.live;
}

/* Lane 0's work between two rounds. */
static void go_on(Warp *warp, int64_t horizon)
{
    Partition *part = warp->part;
    RoundSummary summary = summarize_round(warp, horizon);
    window_adapt(&warp->window, &summary);
    if (horizon < warp->lanes.items[0]->pass_end)
        stay_optimistic(warp, warp->lanes.items[0]->pass_end);
    warp->effort -= summary.committed + 1;
    if (warp->failed || warp->effort <= 0 || warp->serial_turn > horizon ||
        horizon >= least(warp->until, part->last_turn) || flag_is_set(&part->lane.pause_requested))
        warp->round.is_void = true;
    else
        warp_plan_round(warp);
}

/* The run has ended within the window, so all that lies beyond that turn is undone. */
static void cut_round(Warp *warp, WarpLane *lane)
{
    if (!settle_at(warp, lane, warp->committed))
        return;
    warp_prepare_commit(warp, lane, false);
    wait_for_all(warp);
    if (lane->number == 0)
        warp_close_round(warp);
}

/* Says whether another round follows. */
static bool run_round(Warp *warp, WarpLane *lane)
{
    open_round(warp, lane);
    PassReport all = round_is_conservative(&lane->round) ? settle_conservatively(warp, lane)
                                                         : settle(warp, lane, true);
    lane->sent_envelopes = lane->part->envelopes - warp->part->envelopes;
    bool gives_up = all.has_failure || may_pass_work_limit(warp->part, &all);
    if (all.is_broken || (gives_up && !settle_at(warp, lane, lane->round.gvt)))
        return false;
    warp_prepare_commit(warp, lane, needs_turn_sums(warp, &all));
    wait_for_all(warp);
    if (lane->number == 0) {
        if (gives_up)
            give_up_round(warp, all.horizon > lane->round.gvt ? all.horizon : lane->round.gvt + 1);
        warp_commit_turns(warp, lane->horizon);
        if (warp->committed == lane->horizon) {
            warp_close_round(warp);
            go_on(warp, lane->horizon);
        }
    }
    wait_for_all(warp);
    bool is_cut = warp->committed < lane->horizon;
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
