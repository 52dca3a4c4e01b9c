/* The tables that a valid scenario gives, its warnings, and the limits on its size. */
#include "base/buffer.h"
#include "compile/checker.h"
#include "support/scenario.h"
#include "support/suite.h"

static const struct {
    const char *expression;
    TypeKind type;
} TYPES[] = {
    {"1_000", TYPE_INT},
    {"1e3", TYPE_FLOAT},
    {"-.inf", TYPE_FLOAT},
    {"TRUE", TYPE_BOOL},
    {"4 / 2", TYPE_FLOAT},
    {"4 // 2", TYPE_INT},
    {"4.0 // 2", TYPE_FLOAT},
    {"2 ** 3", TYPE_INT},
    {"true + true", TYPE_INT},
    {"+true", TYPE_INT},
    {"int(true)", TYPE_INT},
    {"abs(-1.5)", TYPE_FLOAT},
    {"round(1.5)", TYPE_INT},
    {"min(1, 2, 0.5)", TYPE_FLOAT},
    {"1 < 2 < 3.0", TYPE_BOOL},
    {"1 if true else 0.5", TYPE_FLOAT},
    {"true if true else 2", TYPE_INT},
    {"true if true else false", TYPE_BOOL},
    {"chance(1)", TYPE_BOOL},
    {"poisson(1)", TYPE_INT},
    {"sum(i > 1 for i in range(3))", TYPE_INT},
    {"mean(range(3))", TYPE_FLOAT},
    {"argmax(i / 2 for i in range(3))", TYPE_INT},
};

START_TEST(a_field_has_the_type_of_its_initial_value)
{
    Scenario scenario = {0};
    Phrase text = phrase_of("turns: 1\nmachines: {A: {fields: {f: '%s'}}}", TYPES[_i].expression);
    const Model *model = scenario_compile(&scenario, text.text, NULL);
    ck_assert_int_eq(model->schema.fields[0].type.kind, TYPES[_i].type);
    scenario_free(&scenario);
}
END_TEST

START_TEST(what_is_left_out_has_its_default)
{
    Scenario scenario = {0};
    const Model *model = scenario_compile(&scenario, "turns: 1e3\nmachines: {A: }", NULL);
    const Regime *regime = &model->regime;
    ck_assert_str_eq(model->name, "test");
    ck_assert_str_eq(model->schema.states[0].name, "Active");
    ck_assert_uint_eq(model->seed, 1);
    ck_assert(regime->clock == CLOCK_TICK && regime->work == WORK_TURN && regime->batching);
    ck_assert(regime->update == UPDATE_ASYNC && regime->order == ORDER_RANDOM);
    ck_assert(regime->message_cascade_depth == 10 && regime->max_cascade_depth == 1000);
    ck_assert_int_eq(model->limits.iterations, 100000000);
    ck_assert_uint_eq(model->warning_count, 0);
    scenario_free(&scenario);
}
END_TEST

START_TEST(the_clock_decides_what_a_state_with_no_dwell_is)
{
    Scenario scenario = {0};
    CompileOptions options = {.has_clock = true, .clock = (Clock)_i};
    const Model *model = scenario_compile(
        &scenario,
        "turns: 1\nscheduling: {work: frame}\n"
        "machines: {A: {states: {On: {dwell: forever}, No: , Null: {events: [to: Null]}}}}",
        &options);
    const State *states = model->schema.states;
    bool event = options.clock == CLOCK_EVENT;
    ck_assert(!states[0].passive && states[1].passive == event && states[2].passive == event);
    ck_assert_uint_eq(model->warning_count, event);
    if (event)
        assert_contains(model->warnings[0], "A.Null has no dwell");
    scenario_free(&scenario);
}
END_TEST

START_TEST(an_average_that_reads_turn_is_warned_of_where_turns_are_skipped)
{
    Scenario scenario = {0};
    CompileOptions options = {.has_clock = true, .clock = (Clock)_i};
    const Model *model = scenario_compile(&scenario,
                                          "turns: 1\nscheduling: {work: event}\nmachines: {A: }\n"
                                          "observe: {series: {s: turn}, results: {r: turn},\n"
                                          "          time_averages: {age: turn, n: count(A)}}",
                                          &options);
    bool event = options.clock == CLOCK_EVENT;
    ck_assert_uint_eq(model->warning_count, event);
    if (event)
        assert_contains(model->warnings[0], "test.yaml:5:32: warning: under 'clock: event'");
    scenario_free(&scenario);
}
END_TEST

static const struct {
    const char *machine, *says;
} WARNINGS[] = {
    {"{dwell: 2}", "'work: turn'"},
    {"{passive_on_entry: true, events: [name: e]}", "never happen"},
    {"{messages_accepted: {m: [when: sender.ok]}}", "sends 'm' to A"},
    {"{on_create: let v = count(a.id > 0 for a in A)}", "counts every member"},
    {"{lists: {l: int}, on_create: let v = argmax(l)}", "not its position"},
};

START_TEST(what_is_likely_a_slip_is_warned_of)
{
    Scenario scenario = {0};
    Phrase text = phrase_of("turns: 1\nmessages: {m: }\nmachines: {A: %s}", WARNINGS[_i].machine);
    const Model *model = scenario_compile(&scenario, text.text, NULL);
    ck_assert_uint_eq(model->warning_count, 1);
    assert_contains(model->warnings[0], "test.yaml:3:");
    assert_contains(model->warnings[0], WARNINGS[_i].says);
    scenario_free(&scenario);
}
END_TEST

START_TEST(updates_of_one_field_share_a_generated_message)
{
    Scenario scenario = {0};
    const Schema *schema =
        &scenario_compile(&scenario,
                          "turns: 1\nmachines:\n"
                          "  A:\n"
                          "    fields: {f: 0.0}\n"
                          "    on_create:\n"
                          "      - &add {update_reference: {target: A, field: f, add: 1}}\n"
                          "      - *add\n"
                          "      - update_reference: {target: self, field: f, set: 1}\n"
                          "  B: {on_create: *add}",
                          NULL)
             ->schema;
    ck_assert_uint_eq(schema->route_count, 3);
    ck_assert_str_eq(schema->routes[0].name, "add A.f");
    ck_assert_str_eq(schema->routes[1].name, "set A.f");
    ck_assert_uint_eq(schema->routes[2].message, schema->routes[0].message);
    ck_assert_uint_eq(schema->routes[2].sender, 1);
    scenario_free(&scenario);
}
END_TEST

static const char FROM_FILES[] = "turns: 1\nmachines:\n"
                                 "  A:\n"
                                 "    from: a.csv\n"
                                 "    topology: {edges: e.csv}\n"
                                 "    fields: {age: 0, size: 1.0}\n"
                                 "    references: {boss: A}\n"
                                 "    states: {Well: , Sick: }";

START_TEST(files_give_a_population_and_its_edges)
{
    Scenario scenario = {0};
    scenario_add_file(&scenario, "a.csv", "ID;State;Size;boss\n0;sick;2,5;none\n\n1;;;0\n");
    scenario_add_file(&scenario, "e.csv", "target,source,weight\n1,0,7\n");
    const Population *population = scenario_compile(&scenario, FROM_FILES, NULL)->populations;
    ck_assert_uint_eq(population->row_count, 2);
    ck_assert_uint_eq(population->column_count, 3);
    const InitialColumn *size = population->columns, *boss = size + 1, *state = size + 2;
    ck_assert(size->field == 1 && size->values[0].f == 2.5 && !size->present[1]);
    ck_assert(boss->field == 2 && boss->values[0].i == -1 && boss->values[1].i == 0);
    ck_assert(state->field == STATE_COLUMN && state->values[0].i == 1 && !state->present[1]);
    ck_assert_uint_eq(population->topology.edge_count, 1);
    ck_assert_uint_eq(population->topology.edges[0].target, 1);
    scenario_free(&scenario);
}
END_TEST

static const struct {
    const char *people, *edges, *place, *says;
} BAD_FILES[] = {
    {"age,sise\n1,2\n", "source,target\n", "a.csv:1:5:", "size"},
    {"age\n1\n2.5\n", "source,target\n", "a.csv:3:1:", "`1.0`"},
    {"age,state\n1,Sik\n", "source,target\n", "a.csv:2:3:", "did you mean 'Sick'"},
    {"id,age\n1,30\n1,40\n", "source,target\n", "a.csv:3:1:", "comes twice"},
    {"age\n1\n", "source,target\n0,-1\n", "e.csv:2:3:", "no entity's id"},
};

START_TEST(a_bad_cell_is_refused_at_its_place)
{
    Scenario scenario = {0};
    Error error;
    scenario_add_file(&scenario, "a.csv", BAD_FILES[_i].people);
    scenario_add_file(&scenario, "e.csv", BAD_FILES[_i].edges);
    ck_assert_int_eq(scenario_try(&scenario, FROM_FILES, NULL, &error), ORR_BAD_INPUT);
    assert_contains(error.text, BAD_FILES[_i].place);
    assert_contains(error.text, BAD_FILES[_i].says);
    scenario_free(&scenario);
}
END_TEST

/* `before` and `after`, each so many times over, stand around a 1. */
static const struct {
    const char *before, *after;
} NESTS[] = {{"(", ")"},
             {"-", ""},
             {"", " + id"},
             {"id ** ", ""},
             {"abs(", ")"},
             {"", " < id + 1"},
             {"1 if id > 0 else ", ""}};

static orr_status try_nest(size_t kind, int depth, Error *error)
{
    Buffer text = {0};
    Scenario scenario = {0};
    buffer_format(&text, "turns: 1\nmachines: {A: {fields: {f: '");
    for (int i = 0; i < depth; i++)
        buffer_format(&text, "%s", NESTS[kind].before);
    buffer_format(&text, "1");
    for (int i = 0; i < depth; i++)
        buffer_format(&text, "%s", NESTS[kind].after);
    buffer_format(&text, "'}}}");
    orr_status status = scenario_try(&scenario, text.bytes, NULL, error);
    scenario_free(&scenario);
    buffer_free(&text);
    return status;
}

START_TEST(depth_has_a_limit_however_it_is_reached)
{
    Error error;
    assert_ok(try_nest((size_t)_i, EXPRESSION_MAX_DEPTH - 5, &error), &error);
    ck_assert_int_eq(try_nest((size_t)_i, EXPRESSION_MAX_DEPTH + 5, &error), ORR_BAD_INPUT);
    assert_contains(error.text, "depth");
    ck_assert_int_eq(try_nest((size_t)_i, 100000, &error), ORR_BAD_INPUT);
    assert_contains(error.text, "depth");
}
END_TEST

START_TEST(states_have_a_limit)
{
    int count = _i ? SCHEMA_MAX_NAMES + 1 : 5000;
    Buffer text = {0};
    Scenario scenario = {0};
    Error error;
    buffer_format(&text, "turns: 1\nmachines:\n  A:\n    states:\n");
    for (int i = 0; i < count; i++)
        buffer_format(&text, "      S%d: {dwell: 1, events: [to: S%d]}\n", i, (i + 1) % count);
    ck_assert_int_eq(scenario_try(&scenario, text.bytes, NULL, &error),
                     _i ? ORR_BAD_INPUT : ORR_OK);
    if (_i)
        assert_contains(error.text, "too many states");
    else
        assert_contains(scenario.model->warnings[scenario.model->warning_count - 1], "left out");
    scenario_free(&scenario);
    buffer_free(&text);
}
END_TEST

START_TEST(aliases_cannot_multiply_code_without_end)
{
    Buffer text = {0};
    Scenario scenario = {0};
    Error error;
    buffer_format(&text, "turns: 1\nx-0: &a0 f = %19000s1\n", "");
    for (int i = 1; i <= 10; i++)
        buffer_format(&text, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    buffer_format(&text, "machines: {A: {fields: {f: 0}, on_create: *a10}}");
    ck_assert_int_eq(scenario_try(&scenario, text.bytes, NULL, &error), ORR_BAD_INPUT);
    assert_contains(error.text, "16 MiB in all");
    scenario_free(&scenario);
    buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_field_has_the_type_of_its_initial_value, 0, LENGTH_OF(TYPES));
    tcase_add_test(tests, what_is_left_out_has_its_default);
    tcase_add_loop_test(tests, the_clock_decides_what_a_state_with_no_dwell_is, 0, 2);
    tcase_add_loop_test(tests, an_average_that_reads_turn_is_warned_of_where_turns_are_skipped, 0,
                        2);
    tcase_add_loop_test(tests, what_is_likely_a_slip_is_warned_of, 0, LENGTH_OF(WARNINGS));
    tcase_add_test(tests, updates_of_one_field_share_a_generated_message);
    tcase_add_test(tests, files_give_a_population_and_its_edges);
    tcase_add_loop_test(tests, a_bad_cell_is_refused_at_its_place, 0, LENGTH_OF(BAD_FILES));
    tcase_add_loop_test(tests, depth_has_a_limit_however_it_is_reached, 0, LENGTH_OF(NESTS));
    tcase_add_loop_test(tests, states_have_a_limit, 0, 2);
    tcase_add_test(tests, aliases_cannot_multiply_code_without_end);
}
