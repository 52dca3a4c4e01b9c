/* Sims on several threads, which must give what they give on one. */
#include <stdatomic.h>

#include "base/buffer.h"
#include "support/sim.h"
#include "support/suite.h"
#include "threads/thread_team.h"

/* All that a sim shows of its run. */
typedef struct Record {
    Buffer log;
    pthread_t thread;
    orr_status status;
    orr_error error;
    orr_counters counters;
    int64_t time;
    uint64_t fingerprint;
} Record;

static void note_row(void *context, const orr_row *row)
{
    Record *record = context;
    if (!pthread_equal(record->thread, pthread_self()))
        ck_abort_msg("a row came on another thread");
    sim_log_to_buffer(&record->log, row);
}

static orr_options logging_to(Record *record)
{
    record->thread = pthread_self();
    return (orr_options){.log = note_row, .log_context = record};
}

static void set_threads(orr_sim *sim, int64_t threads, orr_parallel method)
{
    orr_error error;
    assert_ok(orr_sim_set_threads(sim, threads, method, &error), &error);
}

static void finish(orr_sim *sim, Record *record)
{
    record->status = orr_sim_run(sim, &record->error);
    record->counters = orr_sim_counters(sim);
    record->time = orr_sim_time(sim);
    if (record->status == ORR_OK)
        ck_assert_int_eq(orr_sim_fingerprint(sim, &record->fingerprint, NULL), ORR_OK);
}

static void assert_same_and_free(Record *records)
{
    ck_assert_int_eq(records[1].status, records[0].status);
    if (records[0].status != ORR_OK)
        ck_assert_str_eq(records[1].error.text, records[0].error.text);
    ck_assert_int_eq(records[1].time, records[0].time);
    ck_assert_mem_eq(&records[1].counters, &records[0].counters, sizeof(orr_counters));
    ck_assert_uint_eq(records[1].fingerprint, records[0].fingerprint);
    ck_assert(strcmp(records[1].log.bytes, records[0].log.bytes) == 0);
    buffer_free(&records[0].log);
    buffer_free(&records[1].log);
}

/* Two partitions. */
static const char RELAY[] =
    "params: {doom: -1}\n"
    "turns: 30\n"
    "scheduling: {order: keyed}\n"
    "messages: {baton: {size: int}}\n"
    "machines:\n"
    "  Clock: {fields: {ticks: 0}, events: [{actions: ticks += 1}]}\n"
    "  Node:\n"
    "    count: 20\n"
    "    fields: {trace: id}\n"
    "    events:\n"
    "      - actions:\n"
    "          - trace += 1 // (0 if turn == doom and id % 3 == 0 else 1)\n"
    "          - emit_message: {message: baton, target: pick(Node), payload: [trace]}\n"
    "    messages_accepted:\n"
    "      baton: [{actions: trace = (31 * trace + payload.size) % 1000003}]\n";

/* The loop's index gives the method, whether the run fails, and whether an entity is stepped. */
START_TEST(a_scenario_gives_the_same_run)
{
    orr_scenario *scenario = sim_scenario_of(RELAY);
    bool fails = _i / 3 % 2;
    ck_assert_int_eq(orr_scenario_set_int(scenario, "doom", fails ? 20 : -1, NULL), ORR_OK);
    Record records[2] = {0};
    for (int threaded = 0; threaded < 2; threaded++) {
        orr_sim *sim;
        orr_options options = logging_to(&records[threaded]);
        ck_assert_int_eq(orr_scenario_start(scenario, &options, &sim, NULL), ORR_OK);
        for (int64_t threads = 2; threads <= 3; threads++) {
            if (threaded)
                set_threads(sim, threads, (orr_parallel)(_i % 3));
            ck_assert_int_eq(orr_sim_advance(sim, 5, NULL), ORR_OK);
        }
        if (_i >= 6)
            ck_assert_int_eq(orr_sim_step_entity(sim, "Node", 4, NULL, NULL), ORR_OK);
        finish(sim, &records[threaded]);
        orr_sim_free(sim);
    }
    ck_assert_int_eq(records[0].status, fails ? ORR_RUN_FAILED : ORR_OK);
    assert_same_and_free(records);
    orr_scenario_free(scenario);
}
END_TEST

static atomic_int steps_ahead, steps_behind; /* of the commit time */

static orr_next pass_on(orr_context *context, void *state, int64_t id)
{
    steps_ahead += orr_now(context) > orr_commit_time(context);
    steps_behind += orr_now(context) < orr_commit_time(context);
    int64_t *trace = state, token = id;
    do {
        *trace = (31 * *trace + token) % 1000003;
    } while (orr_receive(context, &token));
    orr_send(context, *trace % orr_agent_count(context), trace, orr_uniform_int(context, 9, 20));
    return orr_sleep(7);
}

static const orr_field TRACE[] = {{"trace", ORR_INT64, 0}};
static const orr_agent_type RUNNER = {.version = ORR_AGENT_VERSION,
                                      .name = "Runner",
                                      .state_size = sizeof(int64_t),
                                      .fields = TRACE,
                                      .field_count = 1,
                                      .message_size = sizeof(int64_t),
                                      .mailbox_capacity = 16,
                                      .step = pass_on,
                                      .safe_on_threads = true};

static orr_sim *build(const orr_agent_type *type, bool keyed, const orr_options *options)
{
    orr_builder *builder;
    orr_sim *sim;
    ck_assert_int_eq(orr_builder_new(200, 1, &builder, NULL), ORR_OK);
    orr_builder_set_keyed_order(builder, keyed);
    ck_assert_int_eq(orr_builder_add_type(builder, type, NULL, NULL), ORR_OK);
    ck_assert_int_eq(orr_builder_add_agents(builder, type, 12, NULL, NULL), ORR_OK);
    ck_assert_int_eq(orr_builder_build(builder, options, &sim, NULL), ORR_OK);
    orr_builder_free(builder);
    return sim;
}

START_TEST(agents_give_the_same_run_and_go_ahead_of_the_commit_time)
{
    Record records[2] = {0};
    for (int threaded = 0; threaded < 2; threaded++) {
        steps_ahead = steps_behind = 0;
        orr_options options = logging_to(&records[threaded]);
        orr_sim *sim = build(&RUNNER, true, &options);
        if (threaded)
            set_threads(sim, 3, ORR_PARALLEL_WARP);
        finish(sim, &records[threaded]);
        orr_time_warp warp = orr_sim_time_warp(sim);
        orr_counters counters = orr_sim_counters(sim);
        ck_assert_int_eq(warp.committed, threaded * (counters.steps + counters.messages_delivered));
        ck_assert_int_ge(warp.executed, warp.committed);
        ck_assert_int_eq(steps_ahead > 0, threaded);
        ck_assert_int_eq(steps_behind, 0);
        orr_sim_free(sim);
    }
    assert_same_and_free(records);
}
END_TEST

static void assert_refused(orr_sim *sim, int64_t threads, orr_parallel method, const char *reason)
{
    orr_error error;
    ck_assert_int_eq(orr_sim_set_threads(sim, threads, method, &error), ORR_BAD_INPUT);
    assert_contains(error.text, reason);
}

START_TEST(what_cannot_be_done_is_refused_with_the_reason)
{
    orr_agent_type unsafe = RUNNER;
    unsafe.safe_on_threads = false;
    orr_sim *sims[] = {build(&RUNNER, false, NULL), build(&unsafe, true, NULL)};
    assert_refused(NULL, 2, ORR_PARALLEL_AUTO, "`sim` is NULL");
    assert_refused(sims[0], 0, ORR_PARALLEL_AUTO, "from 1 to 4096 threads, not 0");
    assert_refused(sims[0], 4097, ORR_PARALLEL_AUTO, "not 4097");
    assert_refused(sims[0], 2, (orr_parallel)3, "3 is not an orr_parallel");
    assert_refused(sims[0], 2, ORR_PARALLEL_WARP, "keyed");
    assert_refused(sims[1], 2, ORR_PARALLEL_WARP, "safe_on_threads");
    for (size_t i = 0; i < 2; i++) {
        set_threads(sims[i], 2, ORR_PARALLEL_AUTO);
        ck_assert_int_eq(orr_sim_run(sims[i], NULL), ORR_OK);
        ck_assert_int_eq(orr_sim_time_warp(sims[i]).executed, 0);
        orr_sim_free(sims[i]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_scenario_gives_the_same_run, 0, 12);
    tcase_add_test(tests, agents_give_the_same_run_and_go_ahead_of_the_commit_time);
    tcase_add_test(tests, what_cannot_be_done_is_refused_with_the_reason);
}
