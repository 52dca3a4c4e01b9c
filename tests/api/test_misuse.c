/* What a caller gets for a NULL or a struct that was never zeroed, and what a log row says. */
#include "base/buffer.h"
#include "support/sim.h"
#include "support/suite.h"

static const orr_field FIELDS[] = {{"level", ORR_DOUBLE, 0}};

/* Each turn it discards its mail, counts that in halves, and sends itself more. */
static orr_next discard_mail(orr_context *context, void *state, int64_t id)
{
    while (orr_receive(context, NULL))
        *(double *)state += 0.5;
    orr_send(context, id, &id, 0);
    return orr_sleep(1);
}

static const orr_agent_type BIN = {.version = ORR_AGENT_VERSION,
                                   .name = "Bin",
                                   .state_size = sizeof(double),
                                   .fields = FIELDS,
                                   .field_count = 1,
                                   .message_size = sizeof(int64_t),
                                   .mailbox_capacity = 2,
                                   .step = discard_mail};

static void assert_null_refused(orr_status status, const orr_error *error, const char *expected)
{
    ck_assert_int_eq(status, ORR_BAD_INPUT);
    assert_contains(error->text, expected);
}

#define REFUSED(name, function, ...)                                                               \
    assert_null_refused(function(__VA_ARGS__, &error), &error, #function ": `" name "` is NULL")

START_TEST(a_null_is_named_in_building)
{
    orr_error error;
    orr_builder *builder;
    orr_sim *sim = (orr_sim *)&error;
    orr_scenario *scenario = (orr_scenario *)&error;
    assert_ok(orr_builder_new(1, 1, &builder, &error), &error);
    REFUSED("builder", orr_builder_new, 1, 1, NULL);
    REFUSED("builder", orr_builder_add_type, NULL, &BIN, NULL);
    REFUSED("type", orr_builder_add_type, builder, NULL, NULL);
    REFUSED("type", orr_builder_add_agents, builder, NULL, 1, NULL);
    REFUSED("sim", orr_builder_build, builder, NULL, NULL);
    REFUSED("builder", orr_builder_build, NULL, NULL, &sim);
    REFUSED("path", orr_scenario_load, NULL, &scenario);
    ck_assert(!sim && !scenario);
    REFUSED("scenario", orr_scenario_set_int, NULL, "n", 1);
    REFUSED("scenario", orr_scenario_set_double, NULL, "n", 1);
    REFUSED("scenario", orr_scenario_set_bool, NULL, "n", true);
    REFUSED("scenario", orr_scenario_set_text, NULL, "n", "1");
    REFUSED("scenario", orr_scenario_set_seed, NULL, 1);
    REFUSED("scenario", orr_scenario_start, NULL, NULL, &sim);
    orr_builder_free(builder);
}
END_TEST

START_TEST(a_null_is_named_in_reading)
{
    orr_error error;
    orr_value value;
    orr_sim *sim = sim_of_type(&BIN, 1, 5, NULL);
    REFUSED("sim", orr_sim_run, NULL);
    REFUSED("sim", orr_sim_advance, NULL, 1);
    REFUSED("machine", orr_sim_step_entity, sim, NULL, 0, NULL);
    REFUSED("counts", orr_sim_wheel, sim, NULL);
    REFUSED("id", orr_sim_next_id, sim, "Bin", 0, NULL);
    REFUSED("entity", orr_sim_entity, sim, "Bin", 0, NULL);
    REFUSED("field", orr_sim_field, sim, "Bin", 0, NULL, &value);
    REFUSED("value", orr_sim_field, sim, "Bin", 0, "level", NULL);
    REFUSED("name", orr_sim_result, sim, NULL, &value);
    REFUSED("fingerprint", orr_sim_fingerprint, sim, NULL);
    orr_sim_free(sim);
}
END_TEST

START_TEST(the_error_and_what_is_not_wanted_may_be_null)
{
    orr_scenario *scenario;
    ck_assert_int_eq(orr_scenario_load("absent.yaml", &scenario, NULL), ORR_BAD_INPUT);
    orr_sim *sim = sim_of_type(&BIN, 1, 5, NULL);
    ck_assert_int_eq(orr_sim_advance(sim, -1, NULL), ORR_BAD_INPUT);
    ck_assert_int_eq(orr_sim_step_entity(sim, "Bin", 0, NULL, NULL), ORR_OK);
    ck_assert_int_eq(orr_sim_run(sim, NULL), ORR_OK);
    ck_assert_double_eq(sim_field(sim, "Bin", 0, "level").real, 2.5);
    orr_sim_free(sim);
}
END_TEST

START_TEST(reserved_options_must_be_zero)
{
    orr_builder *builder;
    orr_sim *sim;
    orr_error error;
    assert_ok(orr_builder_new(1, 1, &builder, &error), &error);
    assert_ok(orr_builder_add_type(builder, &BIN, NULL, &error), &error);
    orr_options options = {.reserved[7] = 1};
    ck_assert_int_eq(orr_builder_build(builder, &options, &sim, &error), ORR_BAD_INPUT);
    assert_contains(error.text, "zero the struct");
    orr_builder_free(builder);
}
END_TEST

static void note_values(void *text, const orr_row *row)
{
    if (row->is_real)
        buffer_format(text, "%s = %g\n", row->name, row->real);
    if (row->value_machine)
        buffer_format(text, "%s from %s %d\n", row->kind, row->value_machine, (int)row->value);
}

START_TEST(a_row_says_what_its_value_is)
{
    Buffer text = {0};
    orr_sim *sim =
        sim_of_type(&BIN, 1, 2, &(orr_options){.log = note_values, .log_context = &text});
    ck_assert_int_eq(orr_sim_run(sim, NULL), ORR_OK);
    ck_assert_str_eq(text.bytes, "message_delivered from Bin 0\nlevel = 0.5\n");
    orr_sim_free(sim);
    buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_null_is_named_in_building);
    tcase_add_test(tests, a_null_is_named_in_reading);
    tcase_add_test(tests, the_error_and_what_is_not_wanted_may_be_null);
    tcase_add_test(tests, reserved_options_must_be_zero);
    tcase_add_test(tests, a_row_says_what_its_value_is);
}
