/* Verdicts arrive in a random order; each point must still stop where a plain loop stops it. */
#include "base/hash.h"
#include "cluster/replicates.h"
#include "job/stopping.h"
#include "support/suite.h"

enum { POINTS = 40, MOST = 60, PARTITIONS = 3, TASKS = POINTS * MOST * PARTITIONS, WATCHED = 1 };

static const Result RESULT = {.type = TYPE_FLOAT, .partition = WATCHED};

/* Later points are noisier, and one task in 50 fails. */
static TaskResult verdict_of(uint64_t task)
{
    uint64_t hash = hash_u64(0, task), point = task / PARTITIONS / MOST;
    double noise = (double)(hash % 1000) / 1000 * (double)point;
    return (TaskResult){task, {.f = task % PARTITIONS == WATCHED ? noise : 1e9}, hash % 50 == 7};
}

static uint64_t tasks_needed(const Experiment *experiment, uint64_t point)
{
    StoppingState stopping = {0};
    for (uint64_t task = point * MOST * PARTITIONS; !stopping.done; task += PARTITIONS) {
        bool failed = false;
        for (uint64_t i = 0; i < PARTITIONS; i++)
            failed |= verdict_of(task + i).failed;
        Value result = verdict_of(task + WATCHED).result;
        stopping_add(&stopping, experiment, failed ? NULL : &result);
    }
    return stopping.seen * PARTITIONS;
}

static void run_in_random_order(Replicates *replicates, uint64_t threads, bool *heard)
{
    static uint64_t running[TASKS];
    uint64_t count = 0, dice = threads;
    Error error;
    while (!replicates_settled(replicates)) {
        TaskRange tasks = {0};
        if (count < threads)
            assert_ok(replicates_next(replicates, threads - count, &tasks, &error), &error);
        for (uint64_t task = tasks.first; task < tasks.end; task++)
            running[count++] = task;
        ck_assert(count > 0 && count <= threads);
        dice = hash_u64(dice, 0);
        uint64_t *finished = &running[dice % count];
        ck_assert(!heard[*finished]);
        heard[*finished] = true;
        TaskResult task_result = verdict_of(*finished);
        assert_ok(replicates_add_result(replicates, &task_result, &error), &error);
        *finished = running[--count];
    }
}

START_TEST(every_task_that_counts_is_run_once)
{
    Model model = {.partition_count = PARTITIONS,
                   .observers = {.results = &RESULT, .result_count = 1}};
    Experiment experiment = {.model = &model,
                             .replicates = MOST,
                             .adaptive = true,
                             .until = {.min = 3, .half_width = 2, .confidence = 0.95}};
    uint64_t threads = UINT64_C(1) << _i;
    Replicates *replicates;
    Error error;
    assert_ok(replicates_new(&experiment, (RunRange){MOST, (uint64_t)POINTS * MOST}, threads,
                             &replicates, &error),
              &error);
    bool heard[TASKS] = {false};
    run_in_random_order(replicates, threads, heard);
    ck_assert_double_eq(replicates_left(replicates), 0);
    replicates_free(replicates);

    for (uint64_t point = 0; point < POINTS; point++) {
        uint64_t needed = point == 0 ? 0 : tasks_needed(&experiment, point);
        for (uint64_t i = 0; i < (uint64_t)MOST * PARTITIONS; i++)
            if (i < needed || point == 0 || threads == 1)
                ck_assert(heard[point * MOST * PARTITIONS + i] == (i < needed));
    }
}

void add_tests(TCase *tests)
{
    add_sampled_loop_test(tests, every_task_that_counts_is_run_once, 10);
}
