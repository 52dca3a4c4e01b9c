/* Agents in C under Time Warp. */
#include "compile/plugin/agent_type.h"
#include "model/agent.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"
#include "threads/thread_team.h"

static Scenario scenario;
static orr_agent_type type;

typedef struct Trader {
    int64_t digest;
    int64_t unseen; /* no field shows it */
} Trader;

static void send_on(orr_context *context, const Trader *trader)
{
    orr_send(context, trader->digest % orr_agent_count(context), &trader->digest,
             orr_uniform_int(context, 0, 20));
}

/* It reads one message a step, so its inbox holds mail across steps, and sometimes overflows. */
static orr_next trade(orr_context *context, void *state, int64_t id)
{
    Trader *trader = state;
    int64_t token = id;
    bool has_mail = orr_receive(context, &token);
    trader->unseen += token % 3;
    trader->digest = (trader->digest * 31 + token + trader->unseen) % 1000003;
    orr_record(context, 0, (double)trader->digest / 7);
    send_on(context, trader);
    if (!has_mail)
        send_on(context, trader);
    if (trader->digest % 700 == 0 && orr_now(context) > 0)
        return orr_done();
    return trader->digest % 3 == 0 ? orr_wait() : orr_sleep(1 + trader->digest % 40);
}

static void set_up(void)
{
    static const orr_field FIELDS[] = {{"digest", ORR_INT64, offsetof(Trader, digest)}};
    static const char *const TALLIES[] = {"digests"};
    type = (orr_agent_type){.version = ORR_AGENT_VERSION,
                            .name = "Trader",
                            .state_size = sizeof(Trader),
                            .fields = FIELDS,
                            .field_count = 1,
                            .message_size = sizeof(int64_t),
                            .mailbox_capacity = 3,
                            .step = trade,
                            .init = trade,
                            .tallies = TALLIES,
                            .tally_count = 1,
                            .safe_on_threads = true};
}

static void clean_up(void)
{
    scenario_free(&scenario);
}

static const Model *compile(void)
{
    Buffer description = {0};
    orr_agent_type upgraded = agent_type_upgrade(&type);
    agent_type_describe(&upgraded, &description);
    scenario_add_file(&scenario, "Trader", description.bytes);
    buffer_free(&description);
    return scenario_compile(&scenario,
                            "turns: 600\n"
                            "scheduling: {clock: event, work: event, order: keyed}\n"
                            "machines: {Trader: {count: 30, plugin: {}}}\n"
                            "observe: {time_averages: {done: count(Trader.Done)}}\n",
                            &(CompileOptions){.supplies = &(AgentSupply){.type = &type}});
}

START_TEST(structs_and_inboxes_are_rolled_back)
{
    Outcome outcome = warp_check(compile(), (uint32_t)_i);
    ck_assert(!outcome.failed);
    ck_assert_int_gt(outcome.time_warp.cascaded_rollbacks, 0);
    ck_assert_int_gt(outcome.counters.mailbox_drops, 0);
    ck_assert_int_gt(outcome.counters.messages_dropped, 0);
}
END_TEST

START_TEST(a_full_inbox_fails_the_run_as_on_one_thread)
{
    type.fail_on_full_inbox = true;
    ck_assert(warp_check(compile(), 2).failed);
}
END_TEST

START_TEST(agents_resume_on_another_number_of_lanes)
{
    WarpRun run;
    warp_run_start(&run, compile(), 3);
    warp_run_advance(&run, 200, INT64_MAX);
    warp_run_resume(&run, 2);
    warp_run_check(&run);
}
END_TEST

/* An earlier version's struct has padding, or nothing, where the flag is. */
START_TEST(a_type_must_say_that_it_is_safe)
{
    type.version = (uint32_t)_i;
    type.safe_on_threads = _i < ORR_AGENT_VERSION;
    ck_assert_int_eq(compile()->program->warp_plans[0].obstacle.kind, OBSTACLE_WARP_AGENT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, set_up, clean_up);
    tcase_add_loop_test(tests, structs_and_inboxes_are_rolled_back, 2, 5);
    tcase_add_test(tests, a_full_inbox_fails_the_run_as_on_one_thread);
    tcase_add_test(tests, agents_resume_on_another_number_of_lanes);
    tcase_add_loop_test(tests, a_type_must_say_that_it_is_safe, 1, ORR_AGENT_VERSION + 1);
}
