/* The summary of each routine, against what its scenario's text plainly says. */
#include "base/buffer.h"
#include "model/program.h"
#include "support/scenario.h"
#include "support/suite.h"

/* A is on a ring, and a B can be dropped. The actions are those of A's only event. */
static const Model *compile_step(Scenario *scenario, const char *update, const char *actions)
{
    Buffer text = {0};
    buffer_format(&text,
                  "turns: 1\n"
                  "params: {lag: 3}\n"
                  "scheduling: {update: %s}\n"
                  "messages: {m: {}, k: {v: int}}\n"
                  "machines:\n"
                  "  B:\n"
                  "    fields: {size: 0}\n"
                  "    references: {owner: {machine: A, inverse: owned}}\n"
                  "    states:\n"
                  "      Young: {events: [{to: Old}]}\n"
                  "      Old: {events: [{actions: drop}]}\n"
                  "  A:\n"
                  "    count: 5\n"
                  "    topology: {ring: {degree: 2}}\n"
                  "    fields: {n: 0, on: false}\n"
                  "    references: {pet: B, friend: {machine: A, inverse: fans}}\n"
                  "    lists: {l: int, pets: B}\n"
                  "    events: [{actions: [%s]}]\n",
                  update, actions);
    const Model *model = scenario_compile(scenario, text.bytes, NULL);
    buffer_free(&text);
    return model;
}

enum { MACHINE_B, MACHINE_A };

static const RoutineEffects *step_effects(const Model *model, uint32_t machine)
{
    return &model->program->effects[model->program->machines[machine].step];
}

static void describe_effect(const Schema *schema, Effect effect, Buffer *text)
{
    static const struct {
        const char *verb;
        enum { FIELD, MACHINE, STATE, ROUTE, TALLY } subject;
    } KINDS[EFFECT_KIND_COUNT] = {
        [EFFECT_READ_FIELD] = {"read", FIELD},
        [EFFECT_READ_STATE] = {"state", MACHINE},
        [EFFECT_READ_LIVENESS] = {"alive", MACHINE},
        [EFFECT_READ_INVERSE] = {"inverse", FIELD},
        [EFFECT_COUNT_MACHINE] = {"count", MACHINE},
        [EFFECT_SEARCH_MACHINE] = {"search", MACHINE},
        [EFFECT_PICK_MACHINE] = {"pick", MACHINE},
        [EFFECT_COUNT_STATE] = {"count", STATE},
        [EFFECT_SEARCH_STATE] = {"search", STATE},
        [EFFECT_PICK_STATE] = {"pick", STATE},
        [EFFECT_WRITE_FIELD] = {"write", FIELD},
        [EFFECT_WRITE_STATE] = {"move", MACHINE},
        [EFFECT_WRITE_INVERSE] = {"link", FIELD},
        [EFFECT_SPAWN] = {"spawn", MACHINE},
        [EFFECT_DROP] = {"drop", MACHINE},
        [EFFECT_RECORD] = {"record", TALLY},
        [EFFECT_SEND] = {"send", ROUTE},
    };
    buffer_format(text, "%s%s ", text->size ? ", " : "", KINDS[effect.kind].verb);
    switch (KINDS[effect.kind].subject) {
    case FIELD: buffer_format(text, "%s", schema->fields[effect.subject].name); break;
    case MACHINE: buffer_format(text, "%s", schema->machines[effect.subject].name); break;
    case STATE: buffer_format(text, "%s", schema->states[effect.subject].name); break;
    case ROUTE: buffer_format(text, "%s", schema->routes[effect.subject].name); break;
    case TALLY: buffer_format(text, "%u", effect.subject); break;
    }
}

static void assert_effects(const Model *model, uint32_t machine, const char *expected)
{
    const RoutineEffects *effects = step_effects(model, machine);
    Buffer text = {0};
    buffer_put(&text, "", 0);
    for (uint32_t i = 0; i < effects->count; i++)
        describe_effect(&model->schema, effects->items[i], &text);
    ck_assert_str_eq(text.bytes, expected);
    buffer_free(&text);
}

static const struct {
    const char *actions, *effects;
} STEPS[] = {
    {"let v = n + id + count(neighbors) + random()", ""},
    {"let v = count(l) + first(l) + sum(l) + pick(l)", ""},
    {"'let v = l[0 if on else 1]', let w = state == Active", ""},
    {"let me = self, let v = sum(me.n for i in range(3))", ""},
    {"n += 1, n = n * 2, on = true, clear(l)", "write n, write on, write l"},
    {"let v = friend.n + friend.n", "read n"},
    {"let v = sum(friend.l)", "read l"},
    {"let v = friend.state", "state A"},
    {"let v = pet.size", "alive B, read size"},
    {"let v = sum(e.n for e in neighbors)", "read n"},
    {"let v = count(e for e in neighbors if e.on)", "read on"},
    {"let v = count(e for e in neighbors if e.n == 1)", "read n"},
    {"let v = count(e for e in B if e.state == Old)", "search B, state B"},
    {"let v = count(fans)", "inverse friend"},
    {"let v = count(e for e in owned if e.size == 2)", "inverse owner, read size"},
    {"let v = count(B) + count(B.Old)", "count B, count Old"},
    {"let v = pick(B), let w = pick(B.Young)", "pick B, pick Young"},
    {"'let v = B[3]', let w = first(B.Old)", "search B, search Old"},
    {"friend = self", "write friend, link friend"},
    {"'remove(pets, none)'", "write pets, alive B"},
    {"{spawn: {machine: B, set: {owner: self}}}", "link owner, spawn B"},
    {"'record(s, 1)', 'record(t, 1)', 'record(s, 2)'", "record 0, record 1"},
    {"{emit_message: {message: m, target: neighbors}}", "send m"},
    /* In each of these, the local is `self` on some paths only. */
    {"let e = self if on else friend, let v = e.n", "read n"},
    {"let e = friend if on else self, let v = e.n", "read n"},
    {"let e = friend, {if: on, then: e = self}, let v = e.n", "read n"},
    {"let e = self, {while: on, do: [let v = e.n, e = friend]}", "read n"},
    {"let e = self, {for: i in range(2), do: [let v = e.n, e = friend]}", "read n"},
    {"let e = friend, {for: i in l, do: e = self}, let v = e.n", "read n"},
};

START_TEST(a_summary_lists_what_the_actions_do)
{
    static const char *const UPDATES[] = {"async", "sync"};
    for (size_t i = 0; i < LENGTH_OF(UPDATES); i++) {
        Scenario scenario = {0};
        const Model *model = compile_step(&scenario, UPDATES[i], STEPS[_i].actions);
        assert_effects(model, MACHINE_A, STEPS[_i].effects);
        assert_effects(model, MACHINE_B, "move B, drop B");
        scenario_free(&scenario);
    }
}
END_TEST

#define SEND(target, delay) "{emit_message: {message: m, target: " target ", delay: '" delay "'}}"

static const struct {
    const char *actions;
    int64_t least;
} DELAYS[] = {
    {"n = 1", TURN_FOREVER},
    {"{emit_message: {message: m, target: self}}", 0},
    {SEND("self", "4"), 4},
    {SEND("self", "4") "," SEND("self", "2") "," SEND("self", "3"), 2},
    {SEND("self", "lag"), 0},
    {SEND("self", "n + 5"), 0},
    {SEND("self", "max(2, lag)"), 2},
    {SEND("self", "min(2, lag)"), 0},
    {SEND("self", "1 + uniform_int(2, 9)"), 3},
    {SEND("self", "2.5 + exponential(7)"), 3},
    {SEND("self", "max(normal(9, 1), 1.4)"), 1},
    {SEND("self", "floor(uniform(1.9, 5))"), 1},
    {SEND("self", "0 if on else 6"), 0},
    {SEND("neighbors", "1 + geometric(4)"), 2},
    {"let d = 5, {for: i in range(2), do: [" SEND("self", "d") ", d = 0]}", 0},
};

START_TEST(the_least_delay_holds_for_any_params)
{
    Scenario scenario = {0};
    const Model *model = compile_step(&scenario, "async", DELAYS[_i].actions);
    ck_assert_int_eq(step_effects(model, MACHINE_A)->least_delay, DELAYS[_i].least);
    scenario_free(&scenario);
}
END_TEST

START_TEST(an_effect_points_at_its_first_cause)
{
    Scenario scenario = {0};
    const Model *model = compile_step(
        &scenario, "async", "let u = n,\n      let v = friend.n,\n      let w = friend.n");
    const RoutineEffects *effects = step_effects(model, MACHINE_A);
    ck_assert_uint_eq(effects->count, 1);
    ck_assert_uint_eq(model->program->positions[effects->items[0].site].line, 19);
    scenario_free(&scenario);
}
END_TEST

START_TEST(the_engine_is_told_what_to_prefetch)
{
    Scenario scenario = {0};
    const Model *model = compile_step(&scenario, "async", "on = pick(neighbors).n > 0, n += 1");
    const Footprint *footprint = &model->program->machines[MACHINE_A].footprint;
    ck_assert(footprint->draws && footprint->reads_network);
    ck_assert(!footprint->reads_state && !footprint->arms);
    ck_assert_uint_eq(footprint->field_count, 2);
    ck_assert_str_eq(model->schema.fields[footprint->fields[0]].name, "on");
    ck_assert_str_eq(model->schema.fields[footprint->fields[1]].name, "n");
    ck_assert(model->program->machines[MACHINE_B].footprint.reads_state);
    scenario_free(&scenario);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_summary_lists_what_the_actions_do, 0, LENGTH_OF(STEPS));
    tcase_add_loop_test(tests, the_least_delay_holds_for_any_params, 0, LENGTH_OF(DELAYS));
    tcase_add_test(tests, an_effect_points_at_its_first_cause);
    tcase_add_test(tests, the_engine_is_told_what_to_prefetch);
}
