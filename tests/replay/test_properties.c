/* Two promises, held against whole scenarios: the log rebuilds the live state at any turn, and a
 * run that is saved and loaded is the run that never stopped.
 *
 * It takes the examples and the cases, or the files that the pattern $ORRERY_SCENARIOS matches:
 * tests/e2e/test_replay.py gives it random scenarios so. */
#include <glob.h>
#include <inttypes.h>

#include "base/hash.h"
#include "job/experiment.h"
#include "support/suite.h"

enum { EFFORT = 40000, STOPS = 12 };

static glob_t scenarios;

/* One partition's run, with its whole log. */
typedef struct Trial {
    const Experiment *experiment;
    uint32_t index;
    LogLevel log;
    Partition *partition;
    LogBlock *block;
    ARRAY(LogBlock *) blocks;
} Trial;

static orr_status keep_block(void *context, const LogBlock *block, Error *error)
{
    (void)error;
    Trial *trial = context;
    LogBlock *copy = malloc(sizeof *copy);
    ck_assert(copy && array_push(&trial->blocks, memcpy(copy, block, sizeof *copy)));
    return ORR_OK;
}

static void trial_renew(Trial *trial, const Experiment *experiment)
{
    Error error;
    RunOptions options = {.seed = experiment->seed,
                          .params = experiment->base,
                          .log = trial->log,
                          .sink = {trial->block, keep_block, trial},
                          .metrics = true};
    partition_free(trial->partition);
    trial->experiment = experiment;
    assert_ok(partition_new(experiment->model, trial->index, &options, &trial->partition, &error),
              &error);
}

static void trial_start(Trial *trial, const Experiment *experiment, uint32_t index, LogLevel log)
{
    *trial = (Trial){.index = index, .log = log, .block = calloc(1, sizeof(LogBlock))};
    ck_assert_ptr_nonnull(trial->block);
    trial_renew(trial, experiment);
}

static void trial_advance(Trial *trial, int64_t until, int64_t effort)
{
    Error error;
    assert_ok(partition_advance(trial->partition, until, effort, &error), &error);
}

static void trial_finish(Trial *trial)
{
    trial_advance(trial, INT64_MAX, INT64_MAX);
    ck_assert(partition_ended(trial->partition));
    keep_block(trial, trial->block, NULL);
}

static void trial_free(Trial *trial)
{
    for (size_t i = 0; i < trial->blocks.count; i++)
        free(trial->blocks.items[i]);
    array_free(&trial->blocks);
    partition_free(trial->partition);
    free(trial->block);
}

static Experiment *load(const char *path, CompileOptions options)
{
    Error error;
    Experiment *experiment = NULL;
    assert_ok(experiment_from_scenario(path, &(ExperimentOptions){.compile = options}, &experiment,
                                       &error),
              &error);
    return experiment;
}

static int64_t last_turn(const Experiment *experiment)
{
    Trial trial;
    trial_start(&trial, experiment, 0, LOG_NONE);
    int64_t turn = partition_last_turn(trial.partition);
    trial_free(&trial);
    return turn;
}

/* Options that cut a long scenario short, a few turns after it has spent its effort. */
static CompileOptions shorten(const char *path)
{
    Experiment *experiment = load(path, (CompileOptions){0});
    CompileOptions options = {.has_turns = true, .turns = last_turn(experiment)};
    for (uint32_t i = 0; i < experiment->model->partition_count; i++) {
        Trial trial;
        trial_start(&trial, experiment, i, LOG_NONE);
        trial_advance(&trial, INT64_MAX, EFFORT);
        int64_t turns = partition_turn(trial.partition) + 3;
        if (!partition_ended(trial.partition) && turns < options.turns)
            options.turns = turns;
        trial_free(&trial);
    }
    experiment_free(experiment);
    return options;
}

/* Seeded by the file's name. About STOPS of them fall within the run. */
static int64_t next_stop(uint64_t *seed, int64_t turn, int64_t last)
{
    *seed = hash_u64(*seed, 0);
    return turn + 1 + (int64_t)(*seed % (uint64_t)(2 * (last / STOPS) + 2));
}

static bool same_field(const Schema *schema, const World *a, const World *b, uint32_t field,
                       int64_t id)
{
    if (schema->fields[field].kind != FIELD_LIST)
        return world_field_of(a, field, id).i == world_field_of(b, field, id).i;
    bool same = world_length_of(a, field, id) == world_length_of(b, field, id);
    for (uint32_t at = 0; same && at < world_length_of(a, field, id); at++)
        same = world_element_of(a, field, id, at).i == world_element_of(b, field, id, at).i;
    return same;
}

/* What differs in an entity that is live in `a`, or NULL. */
static const char *compare_entity(const Schema *schema, const World *a, const World *b,
                                  uint32_t machine, int64_t id)
{
    const Machine *about = &schema->machines[machine];
    if (world_next_id(b, machine, id) != id)
        return "existence";
    if (world_state_of(a, machine, id) != world_state_of(b, machine, id))
        return "state";
    if (world_wake_of(a, machine, id) != world_wake_of(b, machine, id))
        return "wake";
    for (uint32_t i = about->first_field; i < about->first_field + about->field_count; i++)
        if (!same_field(schema, a, b, i, id))
            return schema->fields[i].name;
    return NULL;
}

/* Value by value, so that the comparison does not rest on the state hash alone. */
static void assert_same_world(const char *path, int64_t turn, const Trial *live, const World *world)
{
    const Schema *schema = &live->experiment->model->schema;
    const World *expected = partition_world(live->partition);
    for (uint32_t machine = 0; machine < schema->machine_count; machine++) {
        for (int64_t id = -1; (id = world_next_id(expected, machine, id + 1)) >= 0;) {
            const char *part = compare_entity(schema, expected, world, machine, id);
            if (part)
                ck_abort_msg("%s, turn %" PRId64 ": the %s of %s %" PRId64 " differs", path, turn,
                             part, schema->machines[machine].name, id);
        }
    }
    ck_assert_msg(world_state_hash(expected) == world_state_hash(world),
                  "%s, turn %" PRId64 ": state hashes differ", path, turn);
}

/* Applies the rows from `*next` on, up to the close of `turn`. */
static void replay_until(const char *path, const Trial *logged, World *world, size_t *next,
                         int64_t turn)
{
    for (; *next / LOG_BLOCK_ROWS < logged->blocks.count; ++*next) {
        const LogBlock *block = logged->blocks.items[*next / LOG_BLOCK_ROWS];
        uint32_t at = *next % LOG_BLOCK_ROWS;
        if (at == block->count || block->turn[at] > turn)
            return;
        Error error;
        if (world_apply(world, block, at, at + 1, &at, &error) != ORR_OK)
            ck_abort_msg("%s, row %zu: %s", path, *next, error.text);
    }
}

static void check_replay(const char *path, const Experiment *experiment, uint32_t index,
                         LogLevel log)
{
    Trial logged;
    Trial live;
    trial_start(&logged, experiment, index, log);
    trial_start(&live, experiment, index, LOG_NONE);
    trial_finish(&logged);
    World *world = world_new(&experiment->model->schema, index);
    ck_assert_ptr_nonnull(world);
    uint64_t seed = hash_text(log, strrchr(path, '/'));
    size_t next = 0;
    for (int64_t turn = 0; !partition_ended(live.partition);
         turn = next_stop(&seed, turn, last_turn(experiment))) {
        trial_advance(&live, turn, INT64_MAX);
        replay_until(path, &logged, world, &next, turn);
        if (!partition_outcome(live.partition)->failed)
            assert_same_world(path, turn, &live, world);
    }
    const Outcome *outcome = partition_outcome(logged.partition);
    ck_assert(outcome->failed || outcome->state_hash == world_state_hash(world));
    world_free(world);
    trial_free(&live);
    trial_free(&logged);
}

START_TEST(replay_to_a_turn_equals_the_live_state)
{
    const char *path = scenarios.gl_pathv[_i];
    Experiment *experiment = load(path, shorten(path));
    for (uint32_t i = 0; i < experiment->model->partition_count; i++) {
        check_replay(path, experiment, i, LOG_CHANGES);
        check_replay(path, experiment, i, LOG_FULL);
    }
    experiment_free(experiment);
}
END_TEST

#define assert_same_bytes(path, what, first, second, size)                                         \
    ck_assert_msg((size) == 0 || memcmp(first, second, size) == 0, "%s: %s differ", path, what)

/* The partition is thrown away, and a new one is made from its bytes alone. */
static void stop_and_resume(const char *path, Trial *trial, const Experiment *experiment)
{
    Error error;
    Buffer saved = {0};
    assert_ok(partition_save(trial->partition, &saved, &error), &error);
    trial_renew(trial, experiment);
    Reader reader = {.next = saved.bytes, .left = saved.size};
    orr_status status = partition_load(trial->partition, &reader, &error);
    ck_assert_msg(status == ORR_OK, "%s: %s", path, error.text);
    ck_assert_uint_eq(reader.left, 0);
    buffer_free(&saved);
}

static void assert_same_log(const char *path, const Trial *first, const Trial *second)
{
    ck_assert_msg(first->blocks.count == second->blocks.count, "%s: log lengths differ", path);
    for (size_t i = 0; i < first->blocks.count; i++)
        ck_assert_msg(log_hash(0, first->blocks.items[i]) == log_hash(0, second->blocks.items[i]),
                      "%s: block %zu of the logs differs", path, i);
}

static void assert_same_observations(const char *path, const Trial *trial, const Outcome *first,
                                     const Outcome *second)
{
    const Observers *observers = &trial->experiment->model->observers;
    for (uint32_t i = 0; i < observers->result_count && !first->failed; i++)
        if (observers->results[i].partition == trial->index)
            assert_same_bytes(path, "results", &first->results[i].i, &second->results[i].i,
                              sizeof(Value));
    for (uint32_t i = 0; i < observers->series_count; i++) {
        const Samples *samples = &first->series[i];
        ck_assert_uint_eq(samples->count, second->series[i].count);
        assert_same_bytes(path, "series", (const void *)samples->items,
                          (const void *)second->series[i].items, samples->count * sizeof(double));
    }
}

static void assert_same_outcome(const char *path, const Outcome *first, const Outcome *second)
{
    ck_assert_str_eq(first->failed ? first->failure : "", second->failed ? second->failure : "");
    ck_assert_int_eq(first->turn, second->turn);
    ck_assert_msg(first->state_hash == second->state_hash, "%s: state hashes differ", path);
    assert_same_bytes(path, "counters", &first->counters, &second->counters, sizeof(Counters));
    ck_assert_msg(first->queue.peak_queued == second->queue.peak_queued &&
                      first->queue.processed == second->queue.processed &&
                      first->queue.overflowed == second->queue.overflowed,
                  "%s: queue metrics differ", path);
    assert_same_bytes(path, "the wheel's slots", first->queue.slots, second->queue.slots,
                      sizeof(int64_t[METRIC_TIERS][METRIC_SLOTS]));
}

/* Each resume changes the wake queue, since a checkpoint must serve either. */
static void check_resume(const char *path, Experiment *const queues[2], uint32_t index)
{
    Trial straight;
    Trial stopped;
    trial_start(&straight, queues[0], index, LOG_FULL);
    trial_start(&stopped, queues[0], index, LOG_FULL);
    trial_finish(&straight);
    uint64_t seed = hash_text(index, strrchr(path, '/'));
    int64_t turn = 0;
    for (int stop = 1;
         trial_advance(&stopped, turn, INT64_MAX), !partition_ended(stopped.partition); stop++) {
        stop_and_resume(path, &stopped, queues[stop % 2]);
        turn = next_stop(&seed, turn, last_turn(queues[0]));
    }
    trial_finish(&stopped);
    const Outcome *expected = partition_outcome(straight.partition);
    const Outcome *found = partition_outcome(stopped.partition);
    assert_same_log(path, &straight, &stopped);
    assert_same_outcome(path, expected, found);
    assert_same_observations(path, &straight, expected, found);
    trial_free(&straight);
    trial_free(&stopped);
}

START_TEST(a_resumed_run_equals_one_never_stopped)
{
    const char *path = scenarios.gl_pathv[_i];
    CompileOptions options = shorten(path);
    Experiment *queues[2];
    options.has_wake_queue = true;
    for (int i = 0; i < 2; i++) {
        options.wake_queue = i == 0 ? WAKE_QUEUE_WHEEL : WAKE_QUEUE_HEAP;
        queues[i] = load(path, options);
    }
    for (uint32_t i = 0; i < queues[0]->model->partition_count; i++)
        check_resume(path, queues, i);
    experiment_free(queues[0]);
    experiment_free(queues[1]);
}
END_TEST

START_TEST(there_are_scenarios_to_try)
{
    ck_assert_uint_gt(scenarios.gl_pathc, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    const char *pattern = getenv("ORRERY_SCENARIOS");
    /* The cases whose names start with "refuse" do not load. */
    const char *ours = ORRERY_SOURCE_DIR "/{scenarios/*,tests/cases/[!r]*,tests/cases/r[!e]*}.yaml";
    glob(pattern ? pattern : ours, GLOB_BRACE, NULL, &scenarios);
    tcase_add_test(tests, there_are_scenarios_to_try);
    add_sampled_loop_test(tests, replay_to_a_turn_equals_the_live_state, (int)scenarios.gl_pathc);
    add_sampled_loop_test(tests, a_resumed_run_equals_one_never_stopped, (int)scenarios.gl_pathc);
}
