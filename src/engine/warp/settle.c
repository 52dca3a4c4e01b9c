/* Settling a round: the lanes make passes over their events, and meet after each, until all have
 * executed the true events up to one horizon, and no others. GVT is then that horizon. */
#include "engine/wake.h"
#include "engine/warp/mail.h"
#include "engine/warp/marks.h"
#include "engine/warp/queue.h"
#include "engine/warp/rollback.h"
#include "engine/warp/state.h"

static void execute_events(const Warp *warp, WarpLane *lane, bool is_first)
{
    const Team *team = warp->part->parallel.team;
    double started = team->seconds();
    if (round_is_conservative(&lane->round))
        warp->part->backend->conservative_pass(lane);
    else
        warp->part->backend->warp_pass(lane, is_first);
    lane->seconds += team->seconds() - started;
    lane->passes++;
}

/* A conservative round ends before a failure, and leaves it for an optimistic one to judge. */
static PassReport report_pass(const WarpLane *lane)
{
    bool has_failed =
        lane->totals.by_status[EVENT_FAILED] > 0 && !round_is_conservative(&lane->round);
    return (PassReport){
        .horizon = lane->horizon,
        .highest_horizon = lane->horizon,
        .next_turn = warp_next_turn(lane),
        .lookahead = lane->least_remote,
        .executions = warp_count_executions(lane),
        .queued_rise = lane->queued_rise,
        .has_mail = warp_has_mail_for_others(lane),
        .has_failure = has_failed || lane->is_halted,
        .is_broken = lane->is_broken,
    };
}

static void add_report(PassReport *all, const PassReport *report)
{
    all->horizon = least(all->horizon, report->horizon);
    all->highest_horizon = greatest(all->highest_horizon, report->highest_horizon);
    all->next_turn = least(all->next_turn, report->next_turn);
    all->lookahead = least(all->lookahead, report->lookahead);
    all->executions += report->executions;
    all->queued_rise += report->queued_rise;
    all->has_mail |= report->has_mail;
    all->has_failure |= report->has_failure;
    all->is_broken |= report->is_broken;
}

/* Reports, waits, and sums up all the lanes' reports. */
static PassReport end_pass(Warp *warp, WarpLane *lane)
{
    size_t twin = lane->pass & 1;
    lane->reports[twin] = report_pass(lane);
    if (lane->number == 0)
        warp_commit_while_early(warp);
    warp_wait_for_all(warp);
    PassReport all = lane->lanes[0]->reports[twin];
    for (uint32_t i = 1; i < lane->lane_count; i++)
        add_report(&all, &lane->lanes[i]->reports[twin]);
    return all;
}

/* Each pass goes to the window's end, and the lanes then exchange the messages and anti-messages
 * that are due within it. After a pass with no such mail, nothing can be rolled back any more. */
static PassReport settle_optimistically(Warp *warp, WarpLane *lane, bool is_first)
{
    for (int64_t rolled_back_to = lane->round.end;; is_first = false) {
        execute_events(warp, lane, is_first);
        if (lane->horizon < rolled_back_to && !lane->is_broken)
            warp_roll_back_to_horizon(lane, 0);
        rolled_back_to = lane->horizon;
        PassReport all = end_pass(warp, lane);
        if (all.is_broken)
            return all;
        warp_lower_horizon(lane, all.horizon);
        warp_exchange_mail(lane);
        if (all.horizon == all.highest_horizon && !all.has_mail)
            return all;
    }
}

/* Each pass goes only as far as the lookahead, so what one lane sends another should be due after
 * it. A lane that sends anything sooner lowers its horizon, and so ends the round. */
static PassReport settle_conservatively(Warp *warp, WarpLane *lane)
{
    warp_mark_turn(lane, lane->round.gvt, 0);
    warp_open_agenda(lane);
    int64_t lookahead = lane->round.lookahead;
    for (int64_t first_turn = warp->first_turn;;) {
        assert(lookahead > 0); /* A message with no delay would have ended the round. */
        lane->pass_end = least(lane->round.end, turn_after(first_turn - 1, lookahead));
        execute_events(warp, lane, false);
        PassReport all = end_pass(warp, lane);
        lane->pass++;
        if (all.is_broken || all.has_failure)
            return all;
        if (all.horizon < lane->round.end || all.next_turn > lane->round.end) {
            warp_lower_horizon(lane, all.horizon);
            warp_roll_back_to_mark(lane);
            return all;
        }
        warp_collect_mail(lane);
        first_turn = all.next_turn;
        lookahead = least(lookahead, all.lookahead);
    }
}

PassReport warp_settle(Warp *warp, WarpLane *lane)
{
    return round_is_conservative(&lane->round) ? settle_conservatively(warp, lane)
                                               : settle_optimistically(warp, lane, true);
}

bool warp_settle_at(Warp *warp, WarpLane *lane, int64_t horizon)
{
    warp_lower_horizon(lane, horizon);
    if (!round_is_conservative(&lane->round))
        return !settle_optimistically(warp, lane, false).is_broken;
    warp_roll_back_to_mark(lane);
    return true;
}
