/* The borders between lanes go to where the load is even, and moving them changes no result. */
#include <math.h>
#include <stdio.h>

#include "engine/warp/state.h"
#include "support/scenario.h"
#include "support/suite.h"
#include "support/warp.h"
#include "threads/thread_team.h"

enum { LANES = 8, EVENTS = 16000, WORTH_A_MOVE = 2000 };

static Scenario scenario;
static Balance balance;

static void clean_up(void)
{
    scenario_free(&scenario);
    balance_free(&balance);
}

/* What a made-up round costs the lane that has these rows. */
typedef double Load(uint32_t lane, double from, double to);

static double uniform(uint32_t lane, double from, double to)
{
    (void)lane;
    return to - from;
}

static double lane_2_at_half_speed(uint32_t lane, double from, double to)
{
    return (to - from) * (lane == 2 ? 2 : 1);
}

static double rising_with_the_row(uint32_t lane, double from, double to)
{
    (void)lane;
    return to * to - from * from;
}

static double all_in_one_row(uint32_t lane, double from, double to)
{
    (void)lane;
    return from <= 0.3 && 0.3 < to;
}

static BorderMove pretend_round(Load *load, int64_t overhead)
{
    for (uint32_t i = 0; i < LANES; i++)
        balance.loads[i] += load(i, balance.borders[i], balance.borders[i + 1]);
    balance_count_round(&balance, EVENTS, overhead);
    BorderMove move = balance_revise(&balance, WORTH_A_MOVE);
    for (uint32_t i = 0; i < LANES; i++)
        ck_assert_double_le(balance.borders[i], balance.borders[i + 1]);
    return move;
}

static int count_moves(Load *load, int rounds)
{
    ck_assert(balance_init(&balance, LANES));
    int moves = 0;
    for (int i = 0; i < rounds; i++)
        moves += pretend_round(load, 0) != BORDERS_STAY;
    return moves;
}

START_TEST(an_even_load_moves_nothing)
{
    ck_assert_int_eq(count_moves(uniform, 1000), 0);
}
END_TEST

START_TEST(a_lane_at_half_speed_gets_half_the_rows)
{
    ck_assert_int_le(count_moves(lane_2_at_half_speed, 1000), 12);
    for (uint32_t i = 0; i < LANES; i++)
        ck_assert_double_eq_tol(balance.borders[i + 1] - balance.borders[i],
                                (i == 2 ? 0.5 : 1) / (LANES - 0.5), 1e-3);
}
END_TEST

START_TEST(the_borders_go_to_the_quantiles_of_the_load)
{
    ck_assert_int_le(count_moves(rising_with_the_row, 1000), 12);
    for (uint32_t i = 0; i <= LANES; i++)
        ck_assert_double_eq_tol(balance.borders[i], sqrt((double)i / LANES), 1e-3);
}
END_TEST

START_TEST(moves_that_cannot_help_take_little_of_the_run)
{
    int moves = count_moves(all_in_one_row, 1000);
    ck_assert_int_gt(moves, 0);
    ck_assert_double_lt((double)moves * WORTH_A_MOVE, 0.04 * 1000 * EVENTS / LANES);
}
END_TEST

/* Any border but the even ones makes an event cost five times as much. */
START_TEST(borders_that_part_close_entities_go_back_for_ever_longer)
{
    ck_assert(balance_init(&balance, LANES));
    int uneven_rounds = 0, returns = 0;
    for (int i = 0; i < 10000; i++) {
        uneven_rounds += !balance.is_even;
        returns +=
            pretend_round(rising_with_the_row, balance.is_even ? 0 : 4 * EVENTS) == BORDERS_GO_BACK;
    }
    ck_assert_int_ge(returns, 3);
    ck_assert_int_le(returns, 7); /* 4 to the 7th is more than the rounds. */
    ck_assert_int_le(uneven_rounds, 2 * returns);
}
END_TEST

START_TEST(an_overhead_that_costs_less_than_the_waiting_is_borne)
{
    ck_assert(balance_init(&balance, LANES));
    for (int i = 0; i < 1000; i++)
        ck_assert_int_ne(pretend_round(rising_with_the_row, balance.is_even ? 0 : EVENTS / 2),
                         BORDERS_GO_BACK);
    ck_assert(!balance.is_even);
}
END_TEST

/* Nodes write only to the first quarter, but for a few messages to none, so the load lies there. */
static const char LOPSIDED[] =
    "turns: 600\n"
    "scheduling: {order: keyed, %s}\n"
    "messages: {ping: {v: int}}\n"
    "machines:\n"
    "  Node:\n"
    "    count: 200\n"
    "    fields: {h: id}\n"
    "    lists: {seen: int}\n"
    "    functions:\n"
    "      send(who):\n"
    "        - emit_message: {message: ping, target: 'Node[who]', payload: [h], delay: '%s'}\n"
    "    on_create: [{for: i in range(4), do: [send(h %% 50)]}]\n"
    "    %s\n"
    "    events: [actions: [h += 1, {if: chance(0.1), then: [send(200)]}]]\n"
    "    messages_accepted:\n"
    "      ping:\n"
    "        - actions:\n"
    "            - h = (h * 31 + payload.v) %% 1000003\n"
    "            - {if: count(seen) < 3, then: ['push(seen, h)'], else: [pop_first(seen)]}\n"
    "            - record(hs, h / 7)\n"
    "            - send(h %% 50)\n";

static const struct {
    const char *work, *delay, *dwell;
    int64_t least, most; /* the rows that lane 0 of two should end with */
} LOPSIDED_KINDS[] = {
    {"clock: event, work: event", "uniform_int(10, 20)", "dwell: 50 + id", 20, 32},
    {"clock: event, work: event", "geometric(20.0)", "dwell: 5000000000", 20, 32},
    /* A turn has 200 steps, and 73 messages that fall to lane 0. Half of the 273 is 64 steps more.
     */
    {"work: turn", "uniform_int(10, 20)", "", 58, 70},
};

static const Model *compile_lopsided(int kind)
{
    char text[2048];
    (void)snprintf(text, sizeof text, LOPSIDED, LOPSIDED_KINDS[kind].work,
                   LOPSIDED_KINDS[kind].delay, LOPSIDED_KINDS[kind].dwell);
    return scenario_compile(&scenario, text, NULL);
}

START_TEST(the_lanes_share_a_lopsided_load)
{
    WarpRun run;
    warp_run_start(&run, compile_lopsided(_i), 2);
    warp_run_advance(&run, 599, INT64_MAX);
    const Stretch *first = &run.part->parallel.warp->lanes.items[0]->stretches[0];
    ck_assert_int_ge((int64_t)first->count, LOPSIDED_KINDS[_i].least);
    ck_assert_int_le((int64_t)first->count, LOPSIDED_KINDS[_i].most);
    ck_assert(!warp_run_check(&run).failed);
}
END_TEST

START_TEST(many_lanes_and_checkpoints_change_nothing)
{
    WarpRun run;
    warp_run_start(&run, compile_lopsided(_i), 7);
    for (uint32_t lanes = 3; lanes <= 5; lanes++) {
        warp_run_advance(&run, partition_turn(run.part) + 150, INT64_MAX);
        ck_assert_int_gt(run.part->parallel.warp->border_moves, 0);
        warp_run_resume(&run, lanes);
    }
    ck_assert(!warp_run_check(&run).failed);
}
END_TEST

/* The two halves never write to each other, and the first has three times the messages. */
static const char TWO_TOWNS[] = "turns: 3000\n"
                                "scheduling: {clock: event, work: event, order: keyed}\n"
                                "messages: {ping: {}}\n"
                                "machines:\n"
                                "  Node:\n"
                                "    count: 100\n"
                                "    dwell: forever\n"
                                "    on_create:\n"
                                "      - for: i in range(3 if id < 50 else 1)\n"
                                "        do:\n"
                                "          - &send\n"
                                "            emit_message: {message: ping, target: 'Node[id // 50 "
                                "* 50 + uniform_int(0, 49)]',\n"
                                "                           delay: geometric(10.0)}\n"
                                "    messages_accepted: {ping: [actions: [*send]]}\n";

START_TEST(a_border_between_two_towns_is_put_back)
{
    WarpRun run;
    warp_run_start(&run, scenario_compile(&scenario, TWO_TOWNS, NULL), 2);
    warp_run_advance(&run, 2999, INT64_MAX);
    const Warp *warp = run.part->parallel.warp;
    ck_assert_int_ge(warp->border_moves, 2);
    ck_assert_uint_eq(warp->lanes.items[0]->stretches[0].count, 50);
    ck_assert_int_eq(warp->window.lookahead, TURN_FOREVER);
    ck_assert_int_gt(warp_run_check(&run).time_warp.rollbacks, 0);
}
END_TEST

/* Each node has a wake far off. Those of a busy spot, which jumps about, also pass messages on. */
static const char WANDERING[] =
    "turns: 2400\n"
    "scheduling: {clock: event, work: event, order: keyed}\n"
    "messages: {ping: {}}\n"
    "machines:\n"
    "  Node:\n"
    "    count: 8000\n"
    "    dwell: 1000000\n"
    "    events: [{}]\n"
    "    on_create:\n"
    "      - if: id < 1000\n"
    "        then:\n"
    "          - &send\n"
    "            emit_message:\n"
    "              {message: ping, delay: 5,\n"
    "               target: 'Node[turn // 200 * 7 % 20 * 400 + uniform_int(0, 399)]'}\n"
    "    messages_accepted: {ping: [actions: [*send]]}\n";

/* The entries for which a lane has memory to spare, in its wheel and its mail. */
static size_t count_spare_entries(const WarpLane *lane)
{
    size_t entries = 0;
    for (const WheelChunk *chunk = lane->part->agenda.wheel.pool; chunk; chunk = chunk->next)
        entries += WHEEL_CHUNK_ENTRIES;
    for (const Channel *to = lane->channels; to < lane->channels + lane->lane_count; to++)
        entries += (to->later[0].capacity + to->later[1].capacity) / mail_words(&lane->part->spec);
    return entries;
}

START_TEST(a_lane_keeps_no_memory_for_entries_that_it_has_given_away)
{
    WarpRun run;
    warp_run_start(&run, scenario_compile(&scenario, WANDERING, NULL), 7);
    warp_run_advance(&run, 2399, INT64_MAX);
    const Warp *warp = run.part->parallel.warp;
    size_t spare = 0;
    for (uint32_t i = 0; i < warp->lane_count; i++)
        spare += count_spare_entries(warp->lanes.items[i]);
    ck_assert_int_ge(warp->border_moves, 10);
    ck_assert_uint_lt(spare, 3 * 9000);
    warp_run_check(&run);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, NULL, clean_up);
    tcase_add_test(tests, an_even_load_moves_nothing);
    tcase_add_test(tests, a_lane_at_half_speed_gets_half_the_rows);
    tcase_add_test(tests, the_borders_go_to_the_quantiles_of_the_load);
    tcase_add_test(tests, moves_that_cannot_help_take_little_of_the_run);
    tcase_add_test(tests, borders_that_part_close_entities_go_back_for_ever_longer);
    tcase_add_test(tests, an_overhead_that_costs_less_than_the_waiting_is_borne);
    add_sampled_loop_test(tests, the_lanes_share_a_lopsided_load, LENGTH_OF(LOPSIDED_KINDS));
    add_sampled_loop_test(tests, many_lanes_and_checkpoints_change_nothing,
                          LENGTH_OF(LOPSIDED_KINDS));
    tcase_add_test(tests, a_border_between_two_towns_is_put_back);
    tcase_add_test(tests, a_lane_keeps_no_memory_for_entries_that_it_has_given_away);
}
