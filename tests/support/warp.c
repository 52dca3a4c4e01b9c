#include "support/warp.h"

#include <unistd.h>

#include "base/hash.h"
#include "support/suite.h"

static Error error;
static WarpRun *advancing;
static _Thread_local uint32_t own_lane;

/* The slowed team passes its functions and waits on to these. */
static Team plain_team;
static LaneFunction *plain_function;

static orr_status hash_block(void *run, const LogBlock *block, Error *unused)
{
    (void)unused;
    ((WarpRun *)run)->log_hash = log_hash(((WarpRun *)run)->log_hash, block);
    return ORR_OK;
}

static void hash_line(const char *line)
{
    advancing->print_hash = hash_text(advancing->print_hash, line);
}

static void make_partition(WarpRun *run, const Model *model, Redo redo)
{
    RunOptions options = {.seed = 1,
                          .log = run->log,
                          .sink = {run->block, hash_block, run},
                          .metrics = true,
                          .print = hash_line,
                          .redo = redo};
    assert_ok(partition_new(model, 0, &options, &run->part, &error), &error);
}

static void start(WarpRun *run, const Model *model, uint32_t lanes, ParallelMethod method,
                  LogLevel log)
{
    *run = (WarpRun){.method = method, .log = log, .block = calloc(1, sizeof(LogBlock))};
    ck_assert_int_eq(model->partition_count, 1);
    make_partition(run, model, (Redo){0});
    warp_run_set_lanes(run, lanes);
}

void warp_run_start(WarpRun *run, const Model *model, uint32_t lanes)
{
    ck_assert_int_eq(model->program->warp_plans[0].obstacle.kind, OBSTACLE_NONE);
    start(run, model, lanes, PARALLEL_WARP, LOG_FULL);
}

void warp_run_start_phases(WarpRun *run, const Model *model, uint32_t lanes, LogLevel log)
{
    start(run, model, lanes, PARALLEL_PHASES, log);
}

void warp_run_set_lanes(WarpRun *run, uint32_t lanes)
{
    thread_team_resize(&run->threads, lanes);
    partition_set_team(run->part, lanes > 0 ? &run->threads.team : NULL, run->method);
}

static void note_lane_and_work(void *context, uint32_t lane)
{
    own_lane = lane;
    plain_function(context, lane);
}

static void run_noting_lanes(Team *team, LaneFunction *function, void *context)
{
    plain_function = function;
    plain_team.run(team, note_lane_and_work, context);
}

void warp_run_note_lanes(WarpRun *run)
{
    plain_team = run->threads.team;
    run->threads.team.run = run_noting_lanes;
}

uint32_t warp_own_lane(void)
{
    return own_lane;
}

static void sleep_if_slowed(void)
{
    if (own_lane == 1)
        usleep(50);
}

static void pass_barrier_and_sleep(Team *team)
{
    plain_team.barrier(team);
    sleep_if_slowed();
}

static void await_and_sleep(Team *team, const atomic_size_t *count, size_t least)
{
    plain_team.await(team, count, least);
    sleep_if_slowed();
}

void warp_run_slow_one_lane(WarpRun *run)
{
    warp_run_note_lanes(run);
    run->threads.team.barrier = pass_barrier_and_sleep;
    run->threads.team.await = await_and_sleep;
}

void warp_run_advance(WarpRun *run, int64_t until, int64_t effort)
{
    advancing = run;
    assert_ok(partition_advance(run->part, until, effort, &error), &error);
}

void warp_run_resume(WarpRun *run, uint32_t lanes)
{
    const Model *model = run->part->model;
    Buffer checkpoint = {0};
    assert_ok(partition_save(run->part, &checkpoint, &error), &error);
    partition_free(run->part);
    make_partition(run, model, (Redo){0});
    Reader reader = {.next = checkpoint.bytes, .left = checkpoint.size};
    assert_ok(partition_load(run->part, &reader, &error), &error);
    buffer_free(&checkpoint);
    warp_run_set_lanes(run, lanes);
}

void warp_run_redo(WarpRun *run, Redo redo)
{
    const Model *model = run->part->model;
    partition_free(run->part);
    run->log_hash = run->block->count = 0;
    make_partition(run, model, redo);
}

void warp_run_free(WarpRun *run)
{
    partition_free(run->part);
    thread_team_resize(&run->threads, 0);
    free(run->block);
}

static void assert_same_counts(const Outcome *one, const Outcome *many)
{
    ck_assert_int_eq(one->turn, many->turn);
    ck_assert_mem_eq(&one->counters, &many->counters, sizeof one->counters);
    ck_assert_int_eq(one->messages_ignored, many->messages_ignored);
    ck_assert_int_eq(one->queue.peak_queued, many->queue.peak_queued);
    ck_assert_int_eq(one->queue.processed, many->queue.processed);
    ck_assert_int_eq(one->queue.overflowed, many->queue.overflowed);
    ck_assert_mem_eq(one->queue.slots, many->queue.slots, WHEEL_SLOTS * sizeof(int64_t));
}

static void assert_same_measures(const Observers *observers, const Outcome *one,
                                 const Outcome *many)
{
    for (uint32_t i = 0; !one->failed && i < observers->result_count; i++)
        ck_assert_int_eq(one->results[i].i, many->results[i].i);
    for (uint32_t i = 0; i < observers->series_count; i++) {
        ck_assert_uint_eq(one->series[i].count, many->series[i].count);
        ck_assert_mem_eq(one->series[i].items, many->series[i].items,
                         one->series[i].count * sizeof(double));
    }
}

static void assert_same_texts(const Outcome *one, const Outcome *many)
{
    ck_assert_pstr_eq(one->failure, many->failure);
    ck_assert_uint_eq(one->warning_count, many->warning_count);
    for (size_t i = 0; i < one->warning_count; i++)
        ck_assert_str_eq(one->warnings[i], many->warnings[i]);
}

Outcome warp_run_check(WarpRun *run)
{
    WarpRun serial;
    start(&serial, run->part->model, 0, PARALLEL_OFF, run->log);
    warp_run_advance(&serial, INT64_MAX, INT64_MAX);
    warp_run_advance(run, INT64_MAX, INT64_MAX);
    ck_assert(partition_ended(serial.part) && partition_ended(run->part));
    Outcome one = *partition_outcome(serial.part), many = *partition_outcome(run->part);
    assert_same_texts(&one, &many);
    assert_same_counts(&one, &many);
    assert_same_measures(&run->part->model->observers, &one, &many);
    ck_assert_uint_eq(world_state_hash(partition_world(serial.part)),
                      world_state_hash(partition_world(run->part)));
    ck_assert_uint_eq(log_hash(serial.log_hash, serial.block), log_hash(run->log_hash, run->block));
    ck_assert_uint_eq(serial.print_hash, run->print_hash);
    warp_run_free(&serial);
    warp_run_free(run);
    return many;
}

Outcome warp_check(const Model *model, uint32_t lanes)
{
    WarpRun run;
    warp_run_start(&run, model, lanes);
    return warp_run_check(&run);
}
