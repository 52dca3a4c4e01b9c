/* A pipelined phase leaves what one thread leaves, and so does an outbox that is filled early. */
#include <stdio.h>

#include "engine/parallel/pipeline.h"
#include "engine/parallel/repeats.h"
#include "engine/scan.h"
#include "engine/wake.h"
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

static const char RECORD[] = "record(all, digest)";

static const struct {
    int nodes;
    uint32_t lanes;
    const char *action;
} RELAYS[] = {
    {5, 2, RECORD},    /* Every chunk waits for the one before. */
    {6000, 3, RECORD}, /* A few wait. */
    {600, 7, RECORD},
    {600, 2, "set_next_wake: {at: turn + 50 + digest % 50}"}, /* Stale wakes have to be purged. */
    {600, 2, "{if: digest % 99 == 0, then: [set_next_wake: {at: turn + 1}]}"},
};

static bool has_filled_next_outbox(const WarpRun *run)
{
    return run->part->parallel.next_outbox.envelopes.count > 0;
}

/* With one lane slowed, the others come to chunks that must wait for its own. */
START_TEST(a_relay_gives_what_one_thread_gives)
{
    WarpRun run;
    warp_run_start_phases(&run, compile_relay(RELAYS[_i].nodes, "random", RELAYS[_i].action),
                          RELAYS[_i].lanes, LOG_FULL);
    warp_run_slow_one_lane(&run);
    int filled = 0;
    for (int64_t turn = 0; turn < 13; turn++) {
        warp_run_advance(&run, turn, INT64_MAX);
        filled += has_filled_next_outbox(&run);
    }
    ck_assert_int_gt(filled, 0);
    ck_assert(!warp_run_check(&run).failed);
}
END_TEST

/* So many are ill that they are found by a scan, and most contacts are screened out. */
static const char EPIDEMIC[] =
    "turns: 40\n"
    "scheduling: {clock: event, work: event}\n"
    "messages: {contact: {}, wave: {}}\n"
    "machines:\n"
    "  Clock:\n"
    "    dwell: 1\n"
    "    events: [{when: turn % 20 == 1, actions: [emit_message: {message: wave, target: "
    "Person}]}]\n"
    "  Person:\n"
    "    count: 600\n"
    "    fields: {odd: id % 2 == 1, cases: 0}\n"
    "    states:\n"
    "      Well:\n"
    "        dwell: forever\n"
    "        messages_accepted:\n"
    "          wave: [{when: chance(0.7), to: Ill}]\n"
    "          contact: [{when: turn % 20 < 10, actions: [cases += 1], to: Ill}]\n"
    "      Ill:\n"
    "        dwell: 1\n"
    "        events:\n"
    "          - actions:\n"
    "              - for: wait in range(3)\n"
    "                do: [emit_message: {message: contact, target: pick(Person), delay: wait}]\n"
    "            to: Well if turn % 20 > 10 or chance(0.2) else Ill\n"
    "observe: {series: {ill: {value: count(Person.Ill), by: Person.odd}}}\n";

START_TEST(scans_screens_and_censuses_work_on_a_team_whose_size_changes)
{
    static const uint32_t SIZES[] = {2, 3, 0, 7, 1};
    WarpRun run;
    warp_run_start_phases(&run, scenario_compile(&scenario, EPIDEMIC, NULL), 2, LOG_NONE);
    ck_assert(run.part->spec.screens_messages && run.part->world.census_backlog);
    int scanned = 0, filled = 0;
    for (int64_t turn = 0; turn < 39; turn++) {
        warp_run_advance(&run, turn, INT64_MAX);
        scanned += scan_is_planned(run.part);
        filled += has_filled_next_outbox(&run);
        (turn % 7 == 6 ? warp_run_resume : warp_run_set_lanes)(&run,
                                                               SIZES[turn % LENGTH_OF(SIZES)]);
    }
    ck_assert(scanned > 10 && filled > 0);
    ck_assert(!warp_run_check(&run).failed);
}
END_TEST

/* Births take the rows of the dead, so the order of ids is not that of rows. */
static const char TURNOVER[] =
    "turns: 30\n"
    "scheduling: {clock: event, work: event}\n"
    "machines:\n"
    "  Cell:\n"
    "    count: 300\n"
    "    dwell: uniform_int(1, 2)\n"
    "    events: [{when: chance(0.03) or id < 15 * turn, actions: [drop]}, "
    "{actions: ['record(seen, id)']}]\n"
    "  Nest:\n"
    "    count: 20\n"
    "    dwell: 1\n"
    "    events: [{actions: [spawn: {machine: Cell}]}]\n";

START_TEST(lanes_scan_a_machine_that_has_tombstones)
{
    static const uint32_t SIZES[] = {2, 7, 19};
    WarpRun run;
    warp_run_start_phases(&run, scenario_compile(&scenario, TURNOVER, NULL), SIZES[_i], LOG_FULL);
    warp_run_advance(&run, 20, INT64_MAX);
    const World *world = &run.part->world;
    ck_assert(scan_is_planned(run.part) && world->tables[0].id_index.start > 0);
    ck_assert_uint_gt(world_id_places(world, &world->layout, 0), world->tables[0].count);
    for (int64_t at = 0, who;
         (who = world_next_entity(world, &world->layout, 0, &at)) != HANDLE_NONE;)
        ck_assert_int_gt(world->tables[0].wake[handle_row(who)], 20); /* None was passed over. */
    ck_assert(!warp_run_check(&run).failed);
}
END_TEST

/* A lane that fails must still finish its chunks, or those that wait for them would hang. */
START_TEST(a_failure_in_a_pipeline_asks_for_a_redo)
{
    char action[64];
    (void)snprintf(action, sizeof action, "assert(turn != %d or digest %% 50 > 0)", 1 + _i);
    WarpRun run;
    warp_run_start_phases(&run, compile_relay(5, "random", action), 3, LOG_FULL);
    warp_run_slow_one_lane(&run);
    warp_run_advance(&run, INT64_MAX, INT64_MAX);
    Redo redo;
    ck_assert(partition_needs_redo(run.part, &redo));
    ck_assert_int_eq(redo.turn, 1 + _i);
    warp_run_redo(&run, redo);
    ck_assert(warp_run_check(&run).failed);
}
END_TEST

static void start_with_next_outbox_filled(WarpRun *run, const char *order)
{
    warp_run_start_phases(run, compile_relay(600, order, RECORD), 2, LOG_FULL);
    do {
        ck_assert(!partition_ended(run->part));
        warp_run_advance(run, partition_turn(run->part) + 1, INT64_MAX);
    } while (!has_filled_next_outbox(run));
}

static Buffer save(const WarpRun *run)
{
    Buffer checkpoint = {0};
    Error error;
    assert_ok(partition_save(run->part, &checkpoint, &error), &error);
    return checkpoint;
}

START_TEST(a_checkpoint_has_the_next_outbox)
{
    WarpRun run, serial;
    start_with_next_outbox_filled(&run, "random");
    warp_run_start_phases(&serial, run.part->model, 0, LOG_FULL);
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

/* If all that had stayed on the agenda were stale wakes, a rebuild would otherwise lose the turn.
 */
START_TEST(a_rebuild_of_the_wakes_puts_the_next_outbox_back)
{
    WarpRun run;
    start_with_next_outbox_filled(&run, "random");
    ck_assert(wake_rebuild(run.part) && !has_filled_next_outbox(&run));
    warp_run_check(&run);
}
END_TEST

START_TEST(the_next_outbox_goes_to_one_thread_or_to_time_warp)
{
    WarpRun run;
    start_with_next_outbox_filled(&run, "keyed");
    run.method = PARALLEL_WARP;
    warp_run_set_lanes(&run, _i ? 3 : 0);
    ck_assert_int_eq(warp_run_check(&run).time_warp.committed > 0, _i);
}
END_TEST

static void address_at_random(Entry *envelopes, size_t count, uint64_t rows)
{
    Stream stream = stream_for(1, 0);
    for (size_t i = 0; i < count; i++)
        envelopes[i].target = (int64_t)stream_below(&stream, rows);
}

/* How many of the first chunks hold all the envelopes, before `slot`, for the recipients of those
 * from its first up to `end`. */
static size_t chunks_needed(const Entry *envelopes, const PipelineSlot *slot, size_t end)
{
    for (size_t earlier = slot->first; earlier-- > 0;)
        for (size_t i = slot->first; i < end; i++)
            if (envelopes[i].target == envelopes[earlier].target)
                return earlier / (slot->end - slot->first) + 1;
    return 0;
}

/* Lane 0 takes every chunk here, and finishes none. A team of 7 has room for them all. */
START_TEST(a_chunk_waits_for_just_the_chunks_that_it_needs)
{
    enum { CHUNKS = 20, COUNT = CHUNKS * 20 };
    static Value words[COUNT * ENTRY_MIN_WIDTH];
    static Partition part = {.spec.width = ENTRY_MIN_WIDTH, .delivering.items = words};
    address_at_random((Entry *)words, COUNT, 1000);
    ThreadTeam threads = {0};
    thread_team_resize(&threads, 7);
    part.parallel.team = &threads.team;
    Pipeline *pipeline = pipeline_new();
    ck_assert(pipeline_start(pipeline, &part, COUNT, CHUNKS, true));
    int waiting_twice = 0;
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        const PipelineSlot *slot = pipeline_take(pipeline, 0);
        ck_assert_uint_eq(slot->chunk, chunk);
        ck_assert_uint_eq(slot->needed_at_first, chunks_needed((Entry *)words, slot, slot->cut));
        ck_assert_uint_eq(slot->needed_at_cut, chunks_needed((Entry *)words, slot, slot->end));
        ck_assert(pipeline_has_finished(pipeline, slot, slot->needed_at_cut) ==
                  (slot->needed_at_cut == 0));
        waiting_twice += slot->needed_at_first > 0;
    }
    ck_assert_int_gt(waiting_twice, 3);
    pipeline_free(pipeline);
    thread_team_resize(&threads, 0);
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
    address_at_random(envelopes, COUNT, ROWS);
    size_t found = 0;
    for (size_t first = 0; first < COUNT; first += CHUNK) {
        size_t end = first + CHUNK, oldest = end > REPEATS_REACH ? end - REPEATS_REACH : 0;
        RepeatSearch search = {envelopes, ENTRY_MIN_WIDTH, oldest, first, end, 0};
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
    tcase_add_test(tests, scans_screens_and_censuses_work_on_a_team_whose_size_changes);
    tcase_add_loop_test(tests, lanes_scan_a_machine_that_has_tombstones, 0, 3);
    /* Under a forced method, one of any three depths goes through the pipeline. */
    tcase_add_loop_test(tests, a_failure_in_a_pipeline_asks_for_a_redo, 0, 3);
    tcase_add_test(tests, a_checkpoint_has_the_next_outbox);
    tcase_add_test(tests, a_rebuild_of_the_wakes_puts_the_next_outbox_back);
    tcase_add_loop_test(tests, the_next_outbox_goes_to_one_thread_or_to_time_warp, 0, 2);
    tcase_add_test(tests, a_chunk_waits_for_just_the_chunks_that_it_needs);
    tcase_add_test(tests, every_repeat_within_reach_is_found);
}
