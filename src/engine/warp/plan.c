/* Lane 0's work between two rounds: it learns from the last, and decides the next one's kind,
 * window and borders. */
#include "engine/warp/conservative.h"
#include "engine/warp/state.h"

/* The widest window in which measures may have to be taken at every turn. */
enum { MOST_TICKS = 1 << 16 };
/* A batch of a lane's list spans at most one in so many of the window's turns. */
enum { LEAST_BATCHES = 8 };
/* A move waits for so many lost events more, which repay its barrier and the cache's misses. */
enum { EVENTS_WORTH_A_MOVE = 1024 };
/* Meeting the others after a pass costs a lane about as much as so many events. */
enum { EVENTS_A_MEETING = 64 };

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

/* The last turn of a window of so many. */
static int64_t end_after(const Warp *warp, int64_t turns)
{
    int64_t last = least(warp->until, warp->part->last_turn);
    return end_for_measures(warp, least(warp->first_turn + turns - 1, last));
}

/* The lanes must be able to take all of such a round's entries from their wheels. Until
 * `optimistic_turn`, a rollback may have left some in `overdue`. */
static bool can_be_conservative(const Warp *warp)
{
    const Partition *part = warp->part;
    return spec_can_be_conservative(&part->spec) && window_suits_lookahead(&warp->window) &&
           part->world.turn >= warp->optimistic_turn &&
           wheel_reaches(warp->first_turn,
                         warp->first_turn + window_conservative_turns(&warp->window) - 1);
}

static bool is_forced(const Warp *warp)
{
    return warp->part->parallel.method == PARALLEL_WARP;
}

/* Under `--parallel warp` every third round is conservative however sparse the turns are, so that
 * tests reach both kinds. */
static bool may_pay_to_be_conservative(const Warp *warp)
{
    const Partition *part = warp->part;
    bool is_its_turn = is_forced(warp) && part->outcome.time_warp.gvt_rounds % 3 == 1;
    return (is_its_turn || window_is_dense(&warp->window)) &&
           counters_work(&part->lane.counters) >= warp->optimistic_work;
}

/* A move goes through each lane's queue, at up to an event's cost for each entry. Under
 * `--parallel warp` it comes sooner, so that small tests have some. */
static BorderMove move_borders(Warp *warp)
{
    if (warp->window.is_growing) /* The lanes' costs would be no guide to what comes. */
        return BORDERS_STAY;
    double entries = (double)warp->part->queued / warp->lane_count;
    BorderMove move = balance_revise(&warp->balance,
                                     is_forced(warp) ? entries / 4 : entries + EVENTS_WORTH_A_MOVE);
    if (move != BORDERS_STAY) {
        warp_place_borders(warp);
        warp->border_moves++;
    }
    return move;
}

void warp_plan_round(Warp *warp)
{
    const Partition *part = warp->part;
    int64_t gvt = part->world.turn, last = least(warp->until, part->last_turn);
    bool skips = part->spec.regime.clock == CLOCK_EVENT && warp->next_turn > gvt;
    warp->first_turn = skips ? least(warp->next_turn, last) : gvt + 1;
    bool is_conservative = can_be_conservative(warp) && may_pay_to_be_conservative(warp);
    int64_t end = end_after(warp, is_conservative ? window_conservative_turns(&warp->window)
                                                  : window_optimistic_turns(&warp->window));
    warp->conservative_rounds += is_conservative;
    warp->border_move = move_borders(warp);
    warp->round = (Round){
        .gvt = gvt,
        .end = end,
        .lookahead = is_conservative ? warp->window.lookahead : 0,
        .most_events = (size_t)2 * (is_conservative ? CONSERVATIVE_EVENTS : WINDOW_EVENTS),
        .widest_batch = (end - warp->first_turn) / LEAST_BATCHES,
        .orders_states = warp->plan->has_turn_measures || part->next_sample < end,
        .needs_every_turn = warp->plan->turn_measures_read_time || warp->plan->turn_measures_scan,
    };
}

static RoundSummary summarize_round(Warp *warp, int64_t horizon)
{
    RoundSummary summary = {.turns = horizon - warp->first_turn + 1,
                            .was_cut = horizon < warp->round.end,
                            .lookahead = TURN_FOREVER};
    warp->next_turn = TURN_FOREVER;
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        const LaneSummary *lane = &warp->lanes.items[i]->summary;
        summary.most_events = greatest(summary.most_events, lane->events);
        summary.committed += lane->executions - lane->undone;
        summary.undone += lane->undone;
        warp->useful_seconds += lane->useful_seconds;
        summary.lookahead = least(summary.lookahead, lane->lookahead);
        warp->next_turn = least(warp->next_turn, lane->next_turn);
    }
    return summary;
}

/* Under `--parallel warp` a load is a count, so that a test takes the same course every time. */
static void weigh_lanes(Warp *warp, const RoundSummary *round)
{
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        const LaneSummary *lane = &warp->lanes.items[i]->summary;
        warp->balance.loads[i] += is_forced(warp) ? (double)lane->executions : lane->seconds;
    }
    warp->balance.loads[0] += is_forced(warp) ? 0 : warp->cursors->seconds;
    warp->cursors->seconds = 0;
    int64_t meetings = warp->lanes.items[0]->summary.passes * warp->lane_count;
    balance_count_round(&warp->balance, round->committed,
                        round->undone + EVENTS_A_MEETING * meetings);
}

/* After a rollback to the horizon, the wheels' clocks may be ahead of GVT. Rolling a conservative
 * round back also goes through all the queues, so the next waits for work enough to repay that. */
static void stay_optimistic(Warp *warp, int64_t pass_end)
{
    const Partition *part = warp->part;
    warp->optimistic_turn = greatest(warp->optimistic_turn, pass_end);
    if (round_is_conservative(&warp->round))
        warp->optimistic_work =
            counters_work(&part->lane.counters) + part->queued + part->world.live;
}

void warp_go_on(Warp *warp, int64_t horizon)
{
    Partition *part = warp->part;
    RoundSummary summary = summarize_round(warp, horizon);
    window_adapt(&warp->window, &summary);
    weigh_lanes(warp, &summary);
    if (horizon < warp->lanes.items[0]->pass_end)
        stay_optimistic(warp, warp->lanes.items[0]->pass_end);
    warp->effort -= summary.committed + 1;
    if (warp->failed || warp->effort <= 0 || warp->serial_turn > horizon ||
        horizon >= least(warp->until, part->last_turn) || flag_is_set(&part->lane.pause_requested))
        warp->round.is_void = true;
    else
        warp_plan_round(warp);
}
