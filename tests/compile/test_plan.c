/* What ties machines into one partition, and which cycles are refused, warned of or watched. */
#include "base/buffer.h"
#include "base/hash.h"
#include "compile/graph.h"
#include "support/scenario.h"
#include "support/suite.h"

static const Model *compile_parts(Scenario *scenario, const char *before, const char *middle,
                                  const char *after)
{
    Buffer text = {0};
    buffer_format(&text, "turns: 1\nparams: {lag: 1}\nmessages: {m: {}, k: {}}\n%s%s%s", before,
                  middle, after);
    const Model *model = scenario_compile(scenario, text.bytes, NULL);
    buffer_free(&text);
    return model;
}

/* The rest of machine C, and then of the file; and the partitions of A, B and C. */
static const struct {
    const char *text, *partitions;
} TIES[] = {
    {"{}", "012"},
    {"{references: {r: C}, on_create: let v = count(C)}", "012"},
    {"{references: {r: A}}", "010"},
    {"{lists: {l: B}}", "011"},
    {"{on_create: let v = count(B)}", "011"},
    {"{on_create: let v = count(A) + count(B)}", "000"},
    {"{on_create: {spawn: {machine: A}}}", "010"},
    {"{on_create: {emit_message: {message: m, target: B}}}", "011"},
    {"{on_create: {update_reference: {target: A, field: f, add: 1}}}", "010"},
    {"{on_create: 'record(t, 1)'}", "011"},
    {"{on_create: 'record(u, 1)'}", "012"},
    {"{}\nobserve: {results: {a: count(A), c: count(C)}}", "012"},
    {"{}\nobserve: {series: {both: count(A) + count(B.Active)}}", "001"},
    {"{}\nstop_when: turn > 3", "000"},
};

START_TEST(machines_are_tied_by_what_they_share)
{
    Scenario scenario = {0};
    const Model *model = compile_parts(
        &scenario,
        "machines:\n  A: {fields: {f: 0}}\n  B: {on_create: 'record(t, 1)'}\n  C: ", TIES[_i].text,
        "");
    uint32_t last = 0;
    for (size_t i = 0; i < 3; i++) {
        uint32_t expected = (uint32_t)(TIES[_i].partitions[i] - '0');
        ck_assert_uint_eq(model->schema.machines[i].partition, expected);
        last = expected > last ? expected : last;
    }
    ck_assert_uint_eq(model->partition_count, last + 1);
    scenario_free(&scenario);
}
END_TEST

START_TEST(a_measure_lies_with_the_machine_that_it_reads)
{
    Scenario scenario = {0};
    const Model *model =
        compile_parts(&scenario, "machines: {A: {}, B: {}, C: {on_create: 'record(t, 1)'}}\n",
                      "observe: {series: {s: count(B)}, time_averages: {v: count(B)},",
                      " results: {plain: turn, c: count(C)}}");
    const Observers *observers = &model->observers;
    ck_assert_uint_eq(observers->series[0].partition, 1);
    ck_assert_uint_eq(observers->result_count, 3 + RESULTS_PER_TALLY);
    for (uint32_t i = 0; i < observers->result_count; i++)
        ck_assert_uint_eq(observers->results[i].partition, i == 0 ? 0 : i == 2 ? 1 : 2);
    scenario_free(&scenario);
}
END_TEST

static const struct {
    const char *delay;
    bool watched, warned;
} DELAYS[] = {
    {"0", true, true},
    {"0.4", true, true},
    {"0.5", false, false},
    {"1", false, false},
    {"lag", true, false},
    {"lag + 1", true, false},
    {"max(lag, 1)", false, false},
    {"min(lag, 1)", true, false},
    {"geometric(lag)", false, false},
    {"poisson(lag)", true, false},
    {"1 + 2 * poisson(lag)", false, false},
    {"uniform_int(0, 5)", true, false},
    {"uniform_int(1, 5)", false, false},
    {"int(uniform(0.6, 2))", true, false},
    {"2 if id == 0 else 0", true, false},
};

START_TEST(a_cycle_is_watched_if_its_delay_may_be_zero)
{
    Scenario scenario = {0};
    const Model *model =
        compile_parts(&scenario,
                      "machines:\n"
                      "  A:\n"
                      "    on_create: {emit_message: {message: m, target: B}}\n"
                      "    messages_accepted:\n"
                      "      k: [actions: {emit_message: {message: m, target: sender}}]\n"
                      "  Log: {messages_accepted: {m: }}\n"
                      "  B:\n"
                      "    messages_accepted:\n"
                      "      m:\n"
                      "        - actions:\n"
                      "            - emit_message: {message: m, target: Log}\n"
                      "            - emit_message: {message: k, target: sender, delay: '",
                      DELAYS[_i].delay, "'}");
    const Schema *schema = &model->schema;
    ck_assert_uint_eq(schema->route_count, 3);
    for (uint32_t i = 0; i < schema->route_count; i++)
        ck_assert(schema->routes[i].watched ==
                  (DELAYS[_i].watched && schema->routes[i].recipient != 1));
    ck_assert_uint_eq(model->warning_count, DELAYS[_i].warned);
    if (DELAYS[_i].warned)
        assert_contains(model->warnings[0], "('k' to A, 'm' to B)");
    scenario_free(&scenario);
}
END_TEST

#define SPAWNS(machine) "{spawn: {machine: " machine "}}"

START_TEST(every_cycle_of_spawns_needs_a_cap_of_its_own)
{
    const char *start =
        "turns: 1\nmachines:\n"
        "  A: {on_create: [" SPAWNS("B") ", " SPAWNS("C") "]}\n"
                                                          "  B: {max_count: 9, on_create: " SPAWNS(
                                                              "A") "}\n"
                                                                   "  C: {on_create: " SPAWNS("A");
    Buffer text = {0};
    Scenario scenario = {0};
    Error error;
    buffer_format(&text, "%s%s}", start, _i ? ", max_count: 9" : "");
    ck_assert_int_eq(scenario_try(&scenario, text.bytes, NULL, &error),
                     _i ? ORR_OK : ORR_BAD_INPUT);
    if (!_i)
        assert_contains(error.text, "(A, C)");
    scenario_free(&scenario);
    buffer_free(&text);
}
END_TEST

enum { NODES = 12, ARCS = 16 };

/* The second method is Warshall's closure: two nodes share a cycle if each reaches the other. */
START_TEST(cycles_agree_with_reachability)
{
    Arc arcs[ARCS];
    bool reaches[NODES][NODES] = {{false}};
    for (uint64_t i = 0; i < ARCS; i++) {
        uint64_t bits = hash_u64((uint64_t)_i, i);
        arcs[i] = (Arc){(uint32_t)(bits % NODES), .to = (uint32_t)(bits / NODES % NODES)};
        reaches[arcs[i].from][arcs[i].to] = true;
    }
    for (size_t via = 0; via < NODES; via++)
        for (size_t from = 0; from < NODES; from++)
            for (size_t to = 0; to < NODES; to++)
                reaches[from][to] |= reaches[from][via] && reaches[via][to];

    Arena arena = {0};
    Cycles cycles;
    Error error;
    uint32_t cycle_of[NODES] = {0};
    assert_ok(graph_find_cycles(NODES, arcs, ARCS, &arena, &cycles, &error), &error);
    for (uint32_t i = 0; i < cycles.count; i++)
        for (uint32_t k = 0; k < cycles.items[i].node_count; k++)
            cycle_of[cycles.items[i].nodes[k]] = i + 1;
    for (size_t a = 0; a < NODES; a++)
        for (size_t b = 0; b < NODES; b++)
            ck_assert((cycle_of[a] && cycle_of[a] == cycle_of[b]) ==
                      (reaches[a][b] && reaches[b][a]));
    arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, machines_are_tied_by_what_they_share, 0, LENGTH_OF(TIES));
    tcase_add_test(tests, a_measure_lies_with_the_machine_that_it_reads);
    tcase_add_loop_test(tests, a_cycle_is_watched_if_its_delay_may_be_zero, 0, LENGTH_OF(DELAYS));
    tcase_add_loop_test(tests, every_cycle_of_spawns_needs_a_cap_of_its_own, 0, 2);
    tcase_add_loop_test(tests, cycles_agree_with_reachability, 0, 40);
}
