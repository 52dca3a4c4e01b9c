#include "engine/parallel/parallel.h"

#include <math.h>

#include "engine/parallel/phase_lanes.h"
#include "engine/warp/warp.h"

/* A phase that one lane would finish sooner than this is not worth sharing out. */
#define LEAST_PHASE_SECONDS 2e-5
/* The least items for that, until the run has been timed. */
enum { LEAST_UNTIMED_ITEMS = 4096 };

void partition_set_team(Partition *part, Team *team, ParallelMethod method)
{
    bool is_useful = team && method != PARALLEL_OFF && (team->size > 1 || method != PARALLEL_AUTO);
    part->parallel.team = is_useful ? team : NULL;
    part->parallel.method = method;
}

bool parallel_ask_for_redo(Partition *part)
{
    lane_fail(&part->lane, "the run must be executed again, with this turn on one lane");
    part->lane.failure.kind = FAILURE_OF_LANES;
    return false;
}

PrintMark partition_printed(const Partition *part)
{
    PrintMark earlier = part->parallel.redo.printed;
    return print_mark_is_before(part->printed, earlier) ? earlier : part->printed;
}

bool partition_needs_redo(const Partition *part, Redo *redo)
{
    if (part->lane.failure.kind != FAILURE_OF_LANES)
        return false;
    *redo = (Redo){.is_on = true, .turn = part->world.turn, .printed = partition_printed(part)};
    return true;
}

void parallel_free(Partition *part)
{
    phase_lanes_free(part->parallel.phases);
    array_free(&part->parallel.next_outbox.envelopes);
    warp_free(part);
    views_free(part);
}

/* Phases of at least `least_items` go to the lanes. */
static bool run_phases(Partition *part, int64_t until, int64_t effort, size_t least_items)
{
    if (!warp_leave(part))
        return false;
    part->parallel_from = least_items;
    bool succeeded = part->backend->run_turns(part, until, effort);
    part->parallel_from = SIZE_MAX;
    return succeeded;
}

static size_t least_items(const Tuner *tuner)
{
    if (!tuner_wants_lanes(tuner))
        return SIZE_MAX;
    return tuner->rate > 0 ? (size_t)fmax(tuner->rate * LEAST_PHASE_SECONDS, 2)
                           : LEAST_UNTIMED_ITEMS;
}

static bool run_as_tuned(Partition *part, int64_t until, int64_t effort)
{
    Parallel *parallel = &part->parallel;
    if (!model_prefers_warp(part->model, part->world.partition) ||
        !tuner_wants_lanes(&parallel->tuner))
        return run_phases(part, until, effort, least_items(&parallel->tuner));
    bool succeeded = warp_run_turns(part, until, effort);
    parallel->doubt = warp_may_not_pay(part) ? DOUBT_STRONG : DOUBT_NONE;
    return succeeded;
}

/* Turn 0 is unlike the rest, so it is not timed. */
static bool run_timed(Partition *part, int64_t until, int64_t effort)
{
    Parallel *parallel = &part->parallel;
    if (part->world.turn < 0)
        return run_phases(part, 0, 1, LEAST_UNTIMED_ITEMS);
    int64_t period = tuner_period(&parallel->tuner, parallel->team->size);
    int64_t before = counters_work(&part->lane.counters);
    double started = parallel->team->seconds();
    parallel->doubt = DOUBT_NONE;
    parallel->row_seconds = 0;
    if (!run_as_tuned(part, until, period < effort ? period : effort))
        return false;
    double seconds = parallel->team->seconds() - started;
    if (tuner_doubts_log(seconds, parallel->row_seconds, parallel->team->size))
        parallel->doubt = DOUBT_STRONG;
    parallel->tuner.most_moving_seconds = warp_seconds_of_trial(part);
    tuner_record(&parallel->tuner, (double)(counters_work(&part->lane.counters) - before), seconds,
                 parallel->team->size, parallel->doubt);
    return true;
}

static bool run_period(Partition *part, int64_t until, int64_t effort)
{
    const Redo *redo = &part->parallel.redo;
    if (redo->is_on && part->world.turn >= redo->turn - 1)
        return run_phases(part, until, effort, SIZE_MAX);
    if (redo->is_on && until >= redo->turn)
        until = redo->turn - 1;
    if (part->parallel.method == PARALLEL_WARP)
        return warp_obstacle(part).kind == OBSTACLE_NONE
                   ? warp_run_turns(part, until, effort)
                   : run_phases(part, until, effort, SIZE_MAX);
    return part->parallel.method == PARALLEL_AUTO ? run_timed(part, until, effort)
                                                  : run_phases(part, until, effort, 1);
}

bool parallel_run_turns(Partition *part, int64_t until, int64_t effort)
{
    do {
        int64_t before = counters_work(&part->lane.counters);
        if (!run_period(part, until, effort))
            return false;
        int64_t done = counters_work(&part->lane.counters) - before;
        effort -= done > 0 ? done : 1;
    } while (effort > 0 && part->world.turn < until && part->world.turn < part->last_turn &&
             !flag_is_set(&part->lane.pause_requested));
    return true;
}
