/* Moving a partition to the lanes and back. */
#include "engine/warp/warp.h"

#include <math.h>
#include <string.h>

#include "engine/agent/agent.h"
#include "engine/parallel/phase_lanes.h"
#include "engine/scan.h"
#include "engine/wake.h"
#include "engine/warp/queue.h"
#include "engine/warp/state.h"

/* At first, an event may spend a few milliseconds on its loops. */
enum { FIRST_ITERATIONS = 1 << 20 };

/* An event seldom takes a lane more than this many times what it takes the serial engine. */
#define MOST_OVERHEAD 1.5
/* Yet it can, so a run that has lasted as long as so many trials of one lane is given one. */
#define TRIALS_BEFORE_FIRST 100
/* A trial costs about so long, and so many entries too, since leaving must sort the agenda. */
#define SECONDS_A_TRIAL 4e-3
#define ENTRIES_A_TRIAL 8

static bool add_lane(Warp *warp)
{
    WarpLane *lane = allocate_apart(1, sizeof *lane);
    if (!lane || !array_push(&warp->lanes, lane)) {
        free(lane);
        return false;
    }
    lane->number = (uint32_t)warp->lanes.count - 1;
    lane->view = view_new(warp->part);
    if (!lane->view)
        return false;
    lane->part = &lane->view->part;
    lane->stretches = allocate_apart(warp->part->model->schema.machine_count, sizeof(Stretch));
    return lane->stretches != NULL;
}

/* Frees what depends on the team's size, or holds the agenda. */
static void release_lane(WarpLane *lane)
{
    for (uint32_t i = 0; lane->channels && lane->received && i < lane->lane_count; i++) {
        for (size_t twin = 0; twin < 2; twin++) {
            array_free(&lane->channels[i].urgent[twin]);
            array_free(&lane->channels[i].later[twin]);
        }
        array_free(&lane->received[i]);
    }
    free(lane->channels);
    free(lane->received);
    lane->channels = NULL;
    lane->received = NULL;
    agents_free_copy(lane->agents, lane->part);
    lane->agents = NULL;
    if (lane->part)
        warp_free_queue(lane);
}

static void release_lanes(Warp *warp)
{
    for (size_t i = 0; i < warp->lanes.count; i++)
        release_lane(warp->lanes.items[i]);
    warp_free_stretches(warp);
    free(warp->cursors);
    warp->cursors = NULL;
    warp->lane_count = 0;
}

static bool equip_lane(Warp *warp, WarpLane *lane)
{
    Partition *part = warp->part;
    view_open(lane->view, part);
    lane->lanes = warp->lanes.items;
    lane->lane_count = warp->lane_count;
    lane->least_remote = TURN_FOREVER;
    lane->pass = lane->collection = 0;
    lane->round = (Round){.gvt = part->world.turn};
    lane->channels = allocate_apart(lane->lane_count, sizeof *lane->channels);
    lane->received = allocate_apart(lane->lane_count, sizeof *lane->received);
    lane->agents = part->agents ? agents_copy(part) : NULL;
    if (!lane->channels || !lane->received || (part->agents && !lane->agents))
        return false;
    lane->own_mail = &lane->channels[lane->number].urgent[0];
    return true;
}

static bool prepare_searches(Partition *part)
{
    bool prepared = true;
    for (size_t i = 0; prepared && i < part->machines.count; i++)
        prepared = phase_prepare_routine(part, part->spec.machines[part->machines.items[i]].step);
    return prepared && phase_prepare_handlers(part);
}

static bool enter(Warp *warp, uint32_t lane_count)
{
    if (scan_is_planned(warp->part) && !wake_rebuild(warp->part))
        return false;
    while (warp->lanes.count < lane_count)
        if (!add_lane(warp))
            return false;
    warp->lane_count = lane_count;
    warp->next_turn = 0;
    warp->cursors = allocate_apart(1, sizeof(Cursors) + lane_count * sizeof(NoteCursor));
    for (uint32_t i = 0; i < lane_count; i++)
        if (!equip_lane(warp, warp->lanes.items[i]))
            return false;
    return warp->cursors && warp_share_entities(warp) && prepare_searches(warp->part) &&
           next_outbox_put_back(warp->part) && warp_deal_agenda(warp->part, warp->lanes.items);
}

static bool enter_timed(Warp *warp, const Team *team)
{
    double started = team->seconds();
    bool entered = enter(warp, team->size);
    warp->entry_seconds = team->seconds() - started;
    warp->seconds_since_entry = warp->seconds_maybe_lost = 0;
    return entered;
}

static double seconds_of_trial(const Warp *warp)
{
    return SECONDS_A_TRIAL + ENTRIES_A_TRIAL * warp->entry_seconds;
}

double warp_seconds_of_trial(const Partition *part)
{
    return part->parallel.warp ? seconds_of_trial(part->parallel.warp) : 0;
}

/* A trial waits until the lanes may have lost as much as it costs. */
bool warp_may_not_pay(const Partition *part)
{
    const Warp *warp = part->parallel.warp;
    if (!warp || warp->lane_count == 0)
        return true;
    return warp->seconds_maybe_lost > seconds_of_trial(warp) ||
           (!part->parallel.tuner.has_made_trial &&
            warp->seconds_since_entry > TRIALS_BEFORE_FIRST * seconds_of_trial(warp));
}

/* Gains and losses count only up to a bound, so that a run that changes is soon judged afresh. */
static void run_rounds_timed(Warp *warp, Team *team)
{
    double started = team->seconds();
    warp->useful_seconds = 0;
    censuses_catch_up(&warp->part->world);
    team->run(team, warp_run_rounds, warp);
    warp_commit_backlog(warp);
    double seconds = team->seconds() - started, bound = 2 * seconds_of_trial(warp);
    double lost = warp->seconds_maybe_lost + seconds - warp->useful_seconds / MOST_OVERHEAD;
    warp->seconds_maybe_lost = fmax(fmin(lost, bound), -bound);
    warp->seconds_since_entry += seconds;
}

bool warp_leave(Partition *part)
{
    Warp *warp = part->parallel.warp;
    if (!warp || warp->lane_count == 0)
        return true;
    bool gathered = part->ended || warp_gather_agenda(part, warp->lanes.items);
    release_lanes(warp);
    return gathered || lane_out_of_memory(&part->lane);
}

static Warp *find_warp(Partition *part)
{
    if (part->parallel.warp)
        return part->parallel.warp;
    Warp *warp = part->parallel.warp = allocate_apart(1, sizeof *warp);
    if (warp)
        *warp = (Warp){.part = part,
                       .plan = &part->program->warp_plans[part->world.partition],
                       .window = {.turns = 1},
                       .iterations = FIRST_ITERATIONS};
    return warp;
}

/* A turn's opening may have more to do than the lanes know of: at the start, after spawns in
 * turn 0, and at a branch. */
static bool opens_specially(const Partition *part)
{
    return part->world.turn < 0 || part->activations.count > 0 || part->branch.opens_turn;
}

static bool run_serially(Warp *warp, int64_t until, int64_t effort)
{
    Partition *part = warp->part;
    int64_t work_left = warp->serial_work - counters_work(&part->lane.counters);
    if (opens_specially(part))
        until = part->world.turn + 1;
    else if (part->world.turn < warp->serial_turn)
        until = until < warp->serial_turn ? until : warp->serial_turn;
    else
        effort = effort < work_left ? effort : work_left;
    return warp_leave(part) && part->backend->run_turns(part, until, effort);
}

/* A timeout voids the round, so the run ends in the turn after GVT. Its message is that of the
 * earliest event that the timeout caught, if it caught any. */
static bool fail_in_time(Warp *warp)
{
    Partition *part = warp->part;
    const WarpLane *earliest = NULL;
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        const WarpLane *lane = warp->lanes.items[i];
        if (lane->part->outcome.failure && (!earliest || lane->stuck_turn < earliest->stuck_turn))
            earliest = lane;
    }
    if (earliest) {
        part->outcome.failure = earliest->part->outcome.failure;
        part->world.turn++;
    }
    return lane_out_of_time(&part->lane);
}

static bool run_on_lanes(Warp *warp, int64_t until, int64_t effort)
{
    Partition *part = warp->part;
    Team *team = part->parallel.team;
    if (warp->lane_count != team->size && (!warp_leave(part) || !enter_timed(warp, team)))
        return lane_out_of_memory(&part->lane);
    warp->until = until;
    warp->effort = effort;
    warp_plan_round(warp);
    run_rounds_timed(warp, team);
    for (uint32_t i = 0; i < warp->lane_count; i++) {
        WarpLane *lane = warp->lanes.items[i];
        if (lane->is_broken || (lane->agents && !agents_fold_copy(lane->agents, part)))
            return lane_out_of_memory(&part->lane);
    }
    if (warp->failed)
        return false;
    if (flag_is_set(&part->lane.interrupted))
        return fail_in_time(warp);
#ifndef NDEBUG
    partition_check(part);
#endif
    return true;
}

bool warp_run_turns(Partition *part, int64_t until, int64_t effort)
{
    assert(warp_obstacle(part).kind == OBSTACLE_NONE && part->parallel.team);
    Warp *warp = find_warp(part);
    if (!warp)
        return lane_out_of_memory(&part->lane);
    bool is_serial = opens_specially(part) || part->world.turn < warp->serial_turn ||
                     counters_work(&part->lane.counters) < warp->serial_work;
    return is_serial ? run_serially(warp, until, effort) : run_on_lanes(warp, until, effort);
}

static void free_lane(WarpLane *lane)
{
    free(lane->stretches);
    free(lane->events.words);
    array_free(&lane->pending);
    array_free(&lane->chunks);
    array_free(&lane->marks);
    array_free(&lane->undo);
    array_free(&lane->notes);
    array_free(&lane->committing);
    array_free(&lane->sorting);
    array_free(&lane->backlog.notes);
    array_free(&lane->backlog.rows);
    buffer_free(&lane->lines);
    free(lane);
}

void warp_free(Partition *part)
{
    Warp *warp = part->parallel.warp;
    if (!warp)
        return;
    release_lanes(warp);
    for (size_t i = 0; i < warp->lanes.count; i++)
        free_lane(warp->lanes.items[i]);
    array_free(&warp->lanes);
    free(warp);
}
