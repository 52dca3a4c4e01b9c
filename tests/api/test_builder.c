/* Types and agents through the builder: what reaches the log, and each mistake's message. */
#include <math.h>

#include "base/buffer.h"
#include "support/sim.h"
#include "support/suite.h"

typedef struct Cell {
    int64_t count;
    double level;
    bool odd;
    int64_t secret;
} Cell;

static const orr_field FIELDS[] = {{"count", ORR_INT64, offsetof(Cell, count)},
                                   {"level", ORR_DOUBLE, offsetof(Cell, level)},
                                   {"odd", ORR_BOOL, offsetof(Cell, odd)}};

static orr_next count_up(orr_context *context, void *state, int64_t id)
{
    (void)id;
    Cell *cell = state;
    cell->odd = ++cell->count % 2;
    cell->level = 0.5;
    cell->secret = orr_now(context);
    return cell->count == 3 ? orr_done() : orr_sleep(300);
}

static const orr_agent_type CELL = {.version = ORR_AGENT_VERSION,
                                    .name = "Cell",
                                    .state_size = sizeof(Cell),
                                    .fields = FIELDS,
                                    .field_count = LENGTH_OF(FIELDS),
                                    .message_size = sizeof(int64_t),
                                    .mailbox_capacity = 4,
                                    .step = count_up};

static orr_builder *builder_of(const orr_agent_type *type, size_t count)
{
    orr_builder *builder;
    orr_error error;
    assert_ok(orr_builder_new(10, 1, &builder, &error), &error);
    assert_ok(orr_builder_add_type(builder, type, NULL, &error), &error);
    assert_ok(orr_builder_add_agents(builder, type, count, NULL, &error), &error);
    return builder;
}

START_TEST(only_changes_to_declared_fields_reach_the_log)
{
    Buffer log = {0};
    orr_error error;
    orr_sim *sim =
        sim_of_type(&CELL, 1, 1000,
                    &(orr_options){.metrics = true, .log = sim_log_to_buffer, .log_context = &log});
    assert_ok(orr_sim_run(sim, &error), &error);
    ck_assert_str_eq(log.bytes, "0 Cell 0 create Active 0\n0 Cell 0 wake  1\n"
                                "1 Cell 0 field count 1\n1 Cell 0 field level 0.5\n"
                                "1 Cell 0 field odd 1\n1 Cell 0 wake  301\n"
                                "301 Cell 0 field count 2\n301 Cell 0 field odd 0\n"
                                "301 Cell 0 wake  601\n"
                                "601 Cell 0 field count 3\n601 Cell 0 field odd 1\n"
                                "601 Cell 0 state Done 0\n601 Cell 0 wake  9.22337e+18\n");
    orr_entity entity = sim_entity(sim, "Cell", 0);
    ck_assert_str_eq(entity.state, "Done");
    ck_assert_int_eq(entity.next_wake, ORR_NEVER);
    ck_assert_int_eq(((const Cell *)entity.agent)->secret, 601);
    ck_assert(orr_sim_ended(sim) && orr_sim_time(sim) == 1000);

    int64_t wheel[ORR_WHEEL_TIERS][ORR_WHEEL_SLOTS],
        expected[ORR_WHEEL_TIERS][ORR_WHEEL_SLOTS] = {0};
    expected[0][1] = expected[1][301 / 256] = expected[1][601 / 256] = 1;
    assert_ok(orr_sim_wheel(sim, wheel, &error), &error);
    ck_assert_mem_eq(wheel, expected, sizeof wheel);
    orr_sim_free(sim);
    buffer_free(&log);
}
END_TEST

START_TEST(agents_start_with_the_states_given_and_a_builder_builds_again)
{
    orr_builder *builder = builder_of(&CELL, 1);
    orr_sim *first, *second;
    orr_error error;
    const Cell cells[] = {{.count = 7, .secret = 9}, {.level = NAN, .odd = true}};
    assert_ok(orr_builder_add_agents(builder, &CELL, 2, cells, &error), &error);
    assert_ok(orr_builder_build(builder, NULL, &first, &error), &error);
    assert_ok(orr_builder_add_agents(builder, &CELL, 1, NULL, &error), &error);
    assert_ok(orr_builder_build(builder, NULL, &second, &error), &error);
    orr_builder_free(builder);
    ck_assert_int_eq(sim_field(first, "Cell", 0, "count").integer, 0);
    ck_assert_int_eq(((const Cell *)sim_entity(first, "Cell", 1).agent)->secret, 9);
    ck_assert(isnan(sim_field(first, "Cell", 2, "level").real));
    ck_assert_int_eq(sim_field(first, "Cell", 2, "odd").type, ORR_BOOL);
    assert_ok(orr_sim_run(second, &error), &error);
    ck_assert_int_eq(sim_field(first, "Cell", 1, "count").integer, 7);
    ck_assert_int_eq(sim_field(second, "Cell", 1, "count").integer, 8);
    ck_assert_int_eq(sim_field(second, "Cell", 3, "count").integer, 1);
    orr_sim_free(first);
    orr_sim_free(second);
}
END_TEST

static orr_next tell_last_peer(orr_context *context, void *state, int64_t id)
{
    (void)state;
    orr_send_to_peer(context, 0, orr_peer_count(context, 0) - 1, &(int64_t){10 + id}, 2);
    return orr_done();
}

static orr_next take_digits(orr_context *context, void *state, int64_t id)
{
    (void)id;
    Cell *cell = state;
    for (int64_t number; orr_receive(context, &number);)
        cell->count = 100 * cell->count + number;
    return orr_wait();
}

START_TEST(a_type_sends_to_its_peers)
{
    orr_agent_type teller = CELL, taker = CELL;
    teller.name = "Teller";
    teller.step = tell_last_peer;
    teller.peers = (const char *const[]){"Cell"};
    teller.peer_count = 1;
    taker.step = take_digits;
    orr_builder *builder = builder_of(&teller, 3);
    orr_sim *sim;
    orr_error error;
    ck_assert_int_eq(orr_builder_build(builder, NULL, &sim, &error), ORR_BAD_INPUT);
    assert_contains(error.text, "Teller has the peer Cell, but no type of that name");
    assert_ok(orr_builder_add_type(builder, &taker, NULL, &error), &error);
    assert_ok(orr_builder_add_agents(builder, &taker, 5, NULL, &error), &error);
    assert_ok(orr_builder_build(builder, NULL, &sim, &error), &error);
    assert_ok(orr_sim_run(sim, &error), &error);
    ck_assert_int_eq(sim_field(sim, "Cell", 4, "count").integer, 101112);
    orr_sim_free(sim);
    taker.message_size = 4;
    ck_assert_int_eq(orr_builder_build(builder, NULL, &sim, &error), ORR_BAD_INPUT);
    ck_assert_str_eq(error.text, "Teller sends messages of 8 bytes, but its peer Cell takes 4");
    orr_builder_free(builder);
}
END_TEST

static void assert_refused(orr_agent_type type, const char *reason)
{
    orr_builder *builder;
    orr_error error;
    assert_ok(orr_builder_new(10, 1, &builder, &error), &error);
    ck_assert_int_eq(orr_builder_add_type(builder, &type, NULL, &error), ORR_BAD_INPUT);
    assert_contains(error.text, reason);
    orr_builder_free(builder);
}

#define ASSERT_REFUSED(member, value, reason)                                                      \
    do {                                                                                           \
        orr_agent_type changed = CELL;                                                             \
        changed.member = value;                                                                    \
        assert_refused(changed, reason);                                                           \
    } while (0)

static void assert_field_refused(orr_field last, const char *reason)
{
    const orr_field fields[] = {FIELDS[0], FIELDS[1], last};
    ASSERT_REFUSED(fields, fields, reason);
}

START_TEST(a_wrong_type_is_refused_with_the_reason)
{
    ASSERT_REFUSED(version, 0, "set `version` to ORR_AGENT_VERSION");
    ASSERT_REFUSED(name, NULL, "an agent type has no name");
    ASSERT_REFUSED(name, "a: b", "'a: b' cannot be the name");
    ASSERT_REFUSED(name, "", "'' cannot be the name");
    ASSERT_REFUSED(step, NULL, "Cell, it has no step function");
    ASSERT_REFUSED(mailbox_capacity, 0, "mailbox_capacity is 0");
    ASSERT_REFUSED(message_size, ORR_MAX_MESSAGE_SIZE + 1, "message_size is 1025");
    ASSERT_REFUSED(state_size, 12, "'level' ends past its struct");
    ASSERT_REFUSED(fields, NULL, "field_count is 3, but fields is NULL");
    ASSERT_REFUSED(peer_count, 1, "peers is NULL");
    assert_field_refused((orr_field){"count", ORR_BOOL, 16}, "two fields are called 'count'");
    assert_field_refused((orr_field){"half", ORR_INT64, 12}, "'level' and 'half' overlap");
    assert_field_refused((orr_field){"far", ORR_INT64, SIZE_MAX - 2}, "'far' ends past");
    assert_field_refused((orr_field){"odd", (orr_type)7, 16}, "must be ORR_INT64");
    assert_field_refused((orr_field){"if", ORR_BOOL, 16}, "'if' cannot be the name of a field");
}
END_TEST

START_TEST(a_wrong_call_is_refused_with_the_reason)
{
    orr_builder *builder;
    orr_sim *sim;
    orr_error error;
    ck_assert_int_eq(orr_builder_new(-1, 1, &builder, &error), ORR_BAD_INPUT);
    ck_assert_int_eq(orr_builder_new(1, UINT64_C(1) << 53, &builder, &error), ORR_BAD_INPUT);
    ck_assert_ptr_null(builder);
    assert_ok(orr_builder_new(0, 0, &builder, &error), &error);
    ck_assert_int_eq(orr_builder_build(builder, NULL, &sim, &error), ORR_BAD_INPUT);
    ck_assert_int_eq(orr_builder_add_agents(builder, &CELL, 1, NULL, &error), ORR_BAD_INPUT);
    assert_ok(orr_builder_add_type(builder, &CELL, NULL, &error), &error);
    ck_assert_int_eq(orr_builder_add_type(builder, &CELL, NULL, &error), ORR_BAD_INPUT);
    ck_assert_int_eq(orr_builder_add_agents(builder, &CELL, SIZE_MAX, NULL, &error), ORR_BAD_INPUT);
    assert_ok(orr_builder_build(builder, NULL, &sim, &error), &error);
    ck_assert(orr_sim_ended(sim));
    int64_t wheel[ORR_WHEEL_TIERS][ORR_WHEEL_SLOTS];
    ck_assert_int_eq(orr_sim_wheel(sim, wheel, &error), ORR_BAD_INPUT);
    ck_assert_int_eq(orr_sim_advance(sim, -1, &error), ORR_BAD_INPUT);
    orr_sim_free(sim);
    orr_builder_free(builder);
}
END_TEST

static const char *const FAILURES[] = {
    "turn 1, Cell 1: mail to Cell 2, but there are 2, with ids from 0",
    "turn 1, Cell 1: mail to Cell -1, but there are 2, with ids from 0",
    "turn 1, Cell 1: a negative delay, of -3",
    "turn 1, Cell 1: there is no peer 0: its type lists 0",
    "turn 1, Cell 1: uniform_int(2, 1): the ends must be in order",
    "turn 1, Cell 1: 100% ?wrong",
    "turn 1, Cell 1: there is no neighbour 0: it has 0",
    "turn 1, Cell 1: a message of 8 bytes is NULL",
    "turn 1, Cell 1: the step called orr_fail",
    "turn 1, Cell 1: a step must return orr_sleep(), orr_wait() or orr_done()"};

static orr_next misbehave(orr_context *context, void *state, int64_t id)
{
    const Cell *cell = state;
    if (id == 0)
        return orr_sleep(1);
    switch (cell->count) {
    case 0: orr_send(context, 2, &id, 1); break;
    case 1: orr_send(context, -1, &id, 1); break;
    case 2: orr_send(context, 0, &id, -3); break;
    case 3: orr_send_to_peer(context, 0, 0, &id, 1); break;
    case 4: ck_assert_int_eq(orr_uniform_int(context, 2, 1), 0); break;
    case 5: orr_fail(context, "100% \xffwrong\nand more"); break;
    case 6: orr_neighbor(context, 0); break;
    case 7: orr_send(context, 0, NULL, 1); break;
    case 8: orr_fail(context, NULL); break;
    default: return (orr_next){(orr_next_kind)9, 0};
    }
    orr_fail(context, "a later reason");
    return orr_sleep(1);
}

START_TEST(a_step_that_goes_wrong_fails_the_run)
{
    orr_agent_type type = CELL;
    type.step = misbehave;
    orr_builder *builder = builder_of(&type, 1);
    orr_sim *sim;
    orr_error error;
    assert_ok(orr_builder_add_agents(builder, &type, 1, &(Cell){.count = _i}, &error), &error);
    assert_ok(orr_builder_build(builder, NULL, &sim, &error), &error);
    for (int again = 0; again < 2; again++) {
        ck_assert_int_eq(orr_sim_run(sim, &error), ORR_RUN_FAILED);
        ck_assert_str_eq(error.text, FAILURES[_i]);
        ck_assert(orr_sim_ended(sim) && orr_sim_time(sim) == 1);
    }
    ck_assert_int_eq(orr_sim_fingerprint(sim, &(uint64_t){0}, &error), ORR_BAD_INPUT);
    orr_sim_free(sim);
    type.init = misbehave;
    ck_assert_int_eq(orr_builder_build(builder, NULL, &sim, &error), ORR_RUN_FAILED);
    ck_assert_ptr_null(sim);
    orr_builder_free(builder);
}
END_TEST

static orr_next reach_far(orr_context *context, void *state, int64_t id)
{
    (void)state;
    if (orr_receive(context, NULL))
        return orr_done();
    orr_send(context, id, NULL, INT64_MAX);
    orr_send(context, id, NULL, INT64_C(1) << 40);
    return orr_sleep(INT64_MAX);
}

START_TEST(empty_structs_and_the_longest_delays_work)
{
    const orr_agent_type type = {
        .version = ORR_AGENT_VERSION, .name = "Far", .mailbox_capacity = 1, .step = reach_far};
    orr_sim *sim = sim_of_type(&type, 2, INT64_MAX / 2, NULL);
    orr_error error;
    assert_ok(orr_sim_advance(sim, INT64_MAX, &error), &error);
    orr_counters counters = orr_sim_counters(sim);
    ck_assert_int_eq(counters.steps, 4);
    ck_assert_int_eq(counters.messages_delivered, 2);
    ck_assert_int_eq(counters.overflowed, 6);
    ck_assert_int_eq(orr_sim_time(sim), INT64_MAX / 2);
    orr_sim_free(sim);
}
END_TEST

START_TEST(an_agent_steps_when_asked_unless_it_sleeps)
{
    orr_sim *sim = sim_of_type(&CELL, 2, 1000, NULL);
    orr_error error;
    int64_t wake;
    assert_ok(orr_sim_step_entity(sim, "Cell", 1, &wake, &error), &error);
    ck_assert_int_eq(wake, 300);
    ck_assert_int_eq(orr_sim_step_entity(sim, "Cell", 1, &wake, &error), ORR_WAKE_DEFERRED);
    ck_assert_int_eq(wake, 300);
    assert_ok(orr_sim_advance(sim, 300, &error), &error);
    ck_assert_int_eq(sim_field(sim, "Cell", 0, "count").integer, 1);
    ck_assert_int_eq(sim_field(sim, "Cell", 1, "count").integer, 2);
    ck_assert_int_eq(orr_sim_counters(sim).steps, 3);
    orr_sim_free(sim);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_changes_to_declared_fields_reach_the_log);
    tcase_add_test(tests, agents_start_with_the_states_given_and_a_builder_builds_again);
    tcase_add_test(tests, a_type_sends_to_its_peers);
    tcase_add_test(tests, a_wrong_type_is_refused_with_the_reason);
    tcase_add_test(tests, a_wrong_call_is_refused_with_the_reason);
    tcase_add_loop_test(tests, a_step_that_goes_wrong_fails_the_run, 0, LENGTH_OF(FAILURES));
    tcase_add_test(tests, empty_structs_and_the_longest_delays_work);
    tcase_add_test(tests, an_agent_steps_when_asked_unless_it_sleeps);
}
