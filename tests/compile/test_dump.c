/* The dump checks for failure only at its top, so each of jansson's allocations fails in turn. */
#include <jansson.h>
#include <stdlib.h>

#include "compile/dump.h"
#include "engine/engine.h"
#include "support/scenario.h"
#include "support/suite.h"

static const char SCENARIO[] =
    "turns: 1\n"
    "params: {p: .inf}\n"
    "messages: {m: }\n"
    "machines:\n"
    "  Ring: {count: 5, topology: {ring: {degree: 2}}, events: [name: e]}\n"
    "  A:\n"
    "    max_count: 2\n"
    "    lists: {l: A}\n"
    "    messages_accepted:\n"
    "      m: [actions: [spawn: {machine: A}, emit_message: {message: m, target: self}]]\n"
    "observe: {series: {s: 1}, results: {r: p}}";

static long allocations_left, live;

static void *allocate(size_t size)
{
    void *block = allocations_left-- == 0 ? NULL : malloc(size);
    live += block != NULL;
    return block;
}

static void release(void *block)
{
    live -= block != NULL;
    free(block);
}

START_TEST(a_dump_is_whole_or_fails_and_leaks_nothing)
{
    Scenario scenario = {0};
    const Model *model = scenario_compile(&scenario, SCENARIO, NULL);
    Value settings[4];
    Buffer whole = {0};
    Error error;
    ck_assert_uint_eq(model->setting_count, LENGTH_OF(settings));
    assert_ok(engine_settings(model, &model->params[0].value, settings, &error), &error);
    assert_ok(model_dump(model, 1, &model->params[0].value, settings, &whole, &error), &error);
    assert_contains(whole.bytes, "\"p\": null");

    json_set_alloc_funcs(allocate, release);
    long failing = 0;
    do {
        Buffer json = {0};
        allocations_left = failing++;
        orr_status status = model_dump(model, 1, &model->params[0].value, settings, &json, &error);
        ck_assert(status == ORR_NO_MEMORY || strcmp(json.bytes, whole.bytes) == 0);
        ck_assert_int_eq(live, 0);
        buffer_free(&json);
    } while (allocations_left < 0);
    ck_assert_int_gt(failing, 100);
    buffer_free(&whole);
    scenario_free(&scenario);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_dump_is_whole_or_fails_and_leaks_nothing);
}
