/* A pipelined phase leaves what one thread leaves, and so does taking the next turn ahead. */
#include <stdio.h>

#include "engine/parallel/repeats.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"

static Scenario scenario;

static void clean_up(void)
{
    scenario_free(&scenario);
}

/* Any two messages to one node show their order in its digest. Some are sent joined. */
static const Model *compile_relay(int nodes, const char *order, const char *action)
{
    char text[2048];
    (void)snprintf(
        text, sizeof text,
        "turns: 14\n"
        "scheduling: {clock: event, work: event, order: %s}\n"
        "messages: {ping: {token: int}, note: {}}\n"
        "machines:\n"
        "  Node:\n"
        "    count: %d\n"
        "    fields: {digest: id}\n"
        "    dwell: forever\n"
        "    events: [{actions: [digest += 1]}]\n"
        "    on_create:\n"
        "      - for: i in range(1500 // count(Node) + (1 if id < 500 else 0))\n"
        "        do:\n"
        "          - emit_message: {message: ping, target: self, payload: [i], delay: 1}\n"
        "    messages_accepted:\n"
        "      note: [{actions: [digest = digest * 7 %% 1000003]}]\n"
        "      ping:\n"
        "        - actions:\n"
        "            - digest = (digest * 31 + payload.token) %% 1000003\n"
        "            - let next = pick(Node)\n"
        "            - let wait = 1 + digest %% 2\n"
        "            - emit_message:\n"
        "                {message: ping, target: next, payload: [digest], delay: wait}\n"
        "            - if: digest %% 5 == 0\n"
        "              then: [emit_message: {message: note, target: next, delay: wait}]\n"
        "            - %s\n",
        order, nodes, action);
    return scenario_compile(&scenario, text, NULL);
}

static const struct {
    int nodes;
    uint32_t lanes;
    const char *action;
} RELAYS[] = {
    {5, 2, "record(all, digest)"},    /* Every chunk waits for the one before. */
    {6000, 3, "record(all, digest)"}, /* A few wait. */
    {600, 7, "record(all, digest)"},
    {600, 2, "set_next_wake: {at: turn + 50 + digest % 50}"}, /* Stale wakes have to be purged. */
    {600, 2, "{if: digest % 99 == 0, then: [set_next_wake: {at: turn + 1}]}"},
};

static bool has_taken_ahead(const WarpRun *run)
{
    return run->part->parallel.ahead.envelopes.count > 0;
}

START_TEST(a_relay_gives_what_one_thread_gives)
{
    WarpRun run;
    warp_run_start_phases(&run, compile_relay(RELAYS[_i].nodes, "random", RELAYS[_i].action),
                          RELAYS[_i].lanes);
    int taken_ahead = 0;
    for (int64_t turn = 0; turn < 13; turn++) {
        warp_run_advance(&run, turn, INT64_MAX);
        taken_ahead += has_taken_ahead(&run);
    }
    ck_assert_int_gt(taken_ahead, 0);
    ck_assert(!warp_run_check(&run).failed);
}
END_TEST

static void advance_until_taken_ahead(WarpRun *run)
{
    do {
        ck_assert(!partition_ended(run->part));
        warp_run_advance(run, partition_turn(run->part) + 1, INT64_MAX);
    } while (!has_taken_ahead(run));
}

static Buffer save(const WarpRun *run)
{
    Buffer checkpoint = {0};
    Error error;
    assert_ok(partition_save(run->part, &checkpoint, &error), &error);
    return checkpoint;
}

START_TEST(a_checkpoint_has_what_was_taken_ahead)
{
    const Model *model = compile_relay(600, "random", "record(all, digest)");
    WarpRun run, serial;
    warp_run_start_phases(&run, model, 2);
    warp_run_start_phases(&serial, model, 0);
    advance_until_taken_ahead(&run);
    warp_run_advance(&serial, partition_turn(run.part), INT64_MAX);
    Buffer many = save(&run), one = save(&serial);
    ck_assert_uint_eq(many.size, one.size);
    ck_assert_mem_eq(many.bytes, one.bytes, one.size);
    buffer_free(&many);
    buffer_free(&one);
    warp_run_free(&serial);
    warp_run_check(&run);
}
END_TEST

START_TEST(what_was_taken_ahead_goes_to_one_thread_or_to_time_warp)
{
    WarpRun run;
    warp_run_start_phases(&run, compile_relay(600, "keyed", "record(all, digest)"), 2);
    advance_until_taken_ahead(&run);
    run.method = PARALLEL_WARP;
    warp_run_set_lanes(&run, _i ? 3 : 0);
    ck_assert_int_eq(warp_run_check(&run).time_warp.committed > 0, _i);
}
END_TEST

/* The list is long enough for the table's count to go round. */
START_TEST(every_repeat_within_reach_is_found)
{
    enum { COUNT = 150000, CHUNK = 500, ROWS = 100000 };
    static Value words[COUNT * ENTRY_MIN_WIDTH];
    static size_t seen_before[ROWS]; /* 1 more than the row's latest place */
    static Repeats repeats;
    Entry *envelopes = (Entry *)words;
    Stream stream = stream_for(1, 0);
    for (size_t i = 0; i < COUNT; i++)
        envelopes[i].target = (int64_t)stream_below(&stream, ROWS);
    size_t found = 0;
    for (size_t first = 0; first < COUNT; first += CHUNK) {
        size_t end = first + CHUNK, oldest = end > REPEATS_REACH ? end - REPEATS_REACH : 0;
        RepeatSearch search = {envelopes, ENTRY_MIN_WIDTH, oldest, first, end};
        Repeat repeat;
        for (size_t i = first; i < end; i++) {
            size_t *seen = &seen_before[envelopes[i].target];
            if (*seen > oldest) {
                ck_assert(repeats_find(&repeats, &search, &repeat));
                ck_assert(repeat.place == i && repeat.earlier == *seen - 1);
                found++;
            }
            *seen = i + 1;
        }
        ck_assert(!repeats_find(&repeats, &search, &repeat));
    }
    ck_assert_uint_gt(found, 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_loop_test(tests, a_relay_gives_what_one_thread_gives, 0, LENGTH_OF(RELAYS));
    tcase_add_test(tests, a_checkpoint_has_what_was_taken_ahead);
    tcase_add_loop_test(tests, what_was_taken_ahead_goes_to_one_thread_or_to_time_warp, 0, 2);
    tcase_add_test(tests, every_repeat_within_reach_is_found);
}
