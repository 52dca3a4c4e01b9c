/* Each kind of mistake is refused at its place, with words that say what to do.
 * In a case's text, @ marks the character that the error must point at. */
#include <stdio.h>

#include "base/buffer.h"
#include "support/scenario.h"
#include "support/suite.h"

typedef struct Case {
    const char *text, *says;
} Case;

static const char WORLD[] = "turns: 5\n"
                            "params: {n: 3, rate: 0.5}\n"
                            "messages: {ping: {}, bid: {price: int, by: Person}}\n"
                            "machines:\n"
                            "  Cell:\n"
                            "    topology: {grid: {width: 2, height: 2}}\n"
                            "    fields: {grass: 1.0}\n"
                            "  Person:\n"
                            "    fields: {wealth: 1, sick: false, age: id}\n"
                            "    references: {home: {machine: Cell, inverse: occupants}}\n"
                            "    lists: {queue: int}\n"
                            "    states:\n"
                            "      Idle:\n"
                            "      Busy:\n"
                            "    on_create:\n"
                            "      - ";

/* Each is one of Person's actions in WORLD. */
static const Case ACTIONS[] = {
    {"wealth = 1 +@", "expected a value"},
    {"wealth = (1 + 2@", "expected ')'"},
    {"wealth = 1 @2", "expected an operator"},
    {"wealth = @2x", "not a number"},
    {"wealth = @9223372036854775808", "9223372036854775808"},
    {"wealth = 2 @^ 3", "write **"},
    {"sick = sick @&& sick", "write 'and'"},
    {"sick = @!sick", "write 'not'"},
    {"wealth = 2 @\u2212 1", "minus sign"},
    {"sick = state == @'Idle'", "no quotes"},
    {"wealth = 1 if sick@", "'else'"},
    {"sick = 1 in @age", "collection"},
    {"queue.@append(1)", "no methods"},
    {"let @if = 1", "expected a name"},
    {"let \u00e9t\u00e9 = @\u00e9t\u00e9", "unknown name"},
    {"wealth = 1 +\n          2 * @welth", "did you mean 'wealth'"},
    {"\"wealth = 1 + @welth\"", "did you mean 'wealth'"},
    {">\n        wealth =\n        1 + @welth", "did you mean 'wealth'"},
    {"wealth = @grass", "Cell[0].grass"},
    {"wealth = home.@gras", "did you mean 'grass'"},
    {"wealth = @sender.id", "only a handler"},
    {"sick = state == @Idel", "did you mean 'Idle'"},
    {"sick = home.state == @Idle", "each side of '=='"},
    {"wealth = @sqr(2)", "did you mean 'sqrt'"},
    {"wealth = @len(queue)", "did you mean 'count'"},
    {"wealth = @log2(8)", "write log(x) / log(2)"},
    {"wealth = @sign(age)", "write (x > 0) - (x < 0)"},
    {"wealth = @uniform_int(1)", "uniform_int(a, b)"},
    {"wealth = uniform_int(1, @2.5)", "must be an int"},
    {"wealth = 1 + @pop_first(queue)", "let v = pop_first(l)"},
    {"wealth = wealth @/ 2", "write it as `1.0`"},
    {"wealth += @1.0", "write it as `1.0`"},
    {"age = @0.5", "float()"},
    {"sick = @1", "!= 0"},
    {"@sick += 1", "only be set"},
    {"sick = not @wealth", "!= 0"},
    {"sick = @home < home", "must be a number"},
    {"sick = home == @1", "Machine[i]"},
    {"home = @self", "an entity of Cell"},
    {"wealth = 1 if sick else @none", "this is none"},
    {"wealth = @Cell", "is a collection"},
    {"wealth = Person.@wealth", "Person[0].wealth"},
    {"wealth = home.neighbors.@grass", "go through its members"},
    {"wealth = count(home.occupants.@Busy)", "if e.state == Busy"},
    {"wealth = queue.@length", "count(C)"},
    {"wealth = wealth.@id", "only from an entity"},
    {"wealth = Person@[1, 2].id", "on a grid"},
    {"age = Person.Busy@[0].age", "use first(), last() or pick()"},
    {"wealth = count(@Idle)", "Person.Idle"},
    {"wealth = sum(@wealth)", "needs a collection"},
    {"wealth = @sum(Person)", "needs numbers"},
    {"sick = @any(queue)", "needs bools"},
    {"sick = @any(p.home for p in Person)", "'x != none'"},
    {"sick = @all(Person)", "all(v != none for v in C)"},
    {"wealth = @sum(p.state for p in Person)", "e.state == Name"},
    {"wealth = sum(@sorted(Person))", "write argsort(e.field"},
    {"sick = state in (Idle@, Busy)", "x in [A, B]"},
    {"emit_message: {message: ping, target: p @for p in Person if p.sick}", "[E for v in C]"},
    {"{for: q in @argsort(queue), do: drop}", "for positions"},
    {"push(Person[0].@queue, 1)", "send it a message"},
    {"spawn: {machine: Person, set: {@state: Busy}}", "'initial_state'"},
    {"wealth = sum(n for @n in queue)", "two meanings"},
    {"let @wealth = 1", "two meanings"},
    {"[let a = 1, let @a = 2]", "already a local"},
    {"[{if: sick, then: let a = 1}, wealth = @a]", "unknown name 'a'"},
    {"[let a = 0, a += @0.5]", "write it as `0.0`"},
    {"[let a = none, a = home, a = @self]", "an entity of Cell"},
    {"home.@grass = 0.0", "update_reference"},
    {"@n = 1", "a param"},
    {"@state = Idle", "with 'to'"},
    {"queue[0] = @0.5", "must be an int"},
    {"[let l = queue, \"push(@l, 1)\"]", "'l' is a local"},
    {"print(\"age@: \", age)", "quote the whole action"},
    {"assert(sick, \"age@: \", age)\n      - print(\"on\")", "quote the whole action"},
    {"@print(\"note: here\")", "quote the whole action"},
    {"@print \"here\"", "print(...)"},
    {"@assert age > 0", "assert(...)"},
    {"age = @waited", "'on_hold'"},
    {"wealth @== 1", "write ="},
    {"push(@wealth, 1)", "'lists'"},
    {"push(queue, @0.5)", "must be an int"},
    {"@psuh(queue, 1)", "did you mean 'push'"},
    {"@break", "outside any loop"},
    {"record(@1, 2)", "tally's name"},
    {"@wealth: 1", "wealth = ..."},
    {"@else: [drop]", "same list item"},
    {"@drop: true", "no colon"},
    {"sick = home @is none", "write == or !="},
    {"wealth = 0@,5", "0.5"},
    {"@temporary = 1", "with 'let'"},
    {"{if: sick, then: drop, elif: @sick}", "under 'else'"},
    {"emit_message:\n        @message: ping", "indent it"},
    {"@to: Idle", "beside 'actions'"},
    {"@emit_mesage: {}", "did you mean 'emit_message'"},
    {"@if: sick", "'then'"},
    {"{if: wealth @= 1, then: drop}", "write =="},
    {"{if: @wealth, then: drop}", "!= 0"},
    {"{while: sick, @then: drop}", "unknown key 'then'"},
    {"{for: v in @3, do: drop}", "range(n)"},
    {"{for: v in queue @if sick, do: drop}", "no filter"},
    {"set_next_wake: @3", "{after: E}"},
    {"emit_message: {message: @pnig, target: self}", "did you mean 'ping'"},
    {"emit_message: @{message: ping}", "'target'"},
    {"emit_message: {message: ping, target: @1}", "Machine[i]"},
    {"emit_message: {message: bid, target: self, payload: @[1]}", "2 values"},
    {"emit_message: {message: bid, target: self, payload: [1, @home]}", "an entity of Person"},
    {"emit_message: {message: bid, target: self, payload: {@prise: 1}}", "did you mean 'price'"},
    {"emit_message: {message: ping, target: self, delay: @max(1, 2)}", "quote it"},
    {"update_reference: @{target: home, field: grass}", "either 'set' or 'add'"},
    {"update_reference: {target: home, field: @occupants, set: 1}", "an inverse"},
    {"update_reference: {target: self, field: wealth, add: @0.5}", "`1.0`"},
    {"spawn: {machine: @Cell}", "has a topology"},
    {"spawn: {machine: @Persno}", "did you mean 'Person'"},
    {"spawn: {machine: Person, set: {@welth: 1}}", "did you mean 'wealth'"},
    {"@spawn: {machine: Person}", "max_count"},
};

#define MACHINE "turns: 5\nmachines:\n  A:\n    "
#define TOP "machines: {A: {}}\n"

static const Case SCENARIOS[] = {
    {"@", "needs 'machines'"},
    {"@" TOP, "needs 'turns'"},
    {"@scenario: sir.yaml", "orrery sweep"},
    {"turns: 1\nmachines: @{}", "at least one"},
    {TOP "@trns: 1", "did you mean 'turns'"},
    {TOP "turns: @1.5", "must be an int"},
    {TOP "turns: @turn", "params alone"},
    {TOP "turns: @uniform_int(1, 5)", "params alone"},
    {TOP "turns: count(@A)", "params alone"},
    {TOP "params: {n: 1000.0}\nturns: @n", "the param 'n' is a float"},
    {TOP "params: {n: 15e-1}\nturns: @n", "the param 'n' is a float"},
    {TOP "params: {n: 1e3, share: 0.5}\nturns: n @* share", "must be an int"},
    {TOP "params: {n: @m, m: 3}", "only the params above it"},
    {TOP "params: {n: @[1, 2]}", "sweep it"},
    {TOP "params: {@my-n: 1}", "letters, digits"},
    {TOP "params: {@turn: 1}", "two meanings"},
    {TOP "params: {@id: 1}", "two meanings"},
    {TOP "seed: @9007199254740992", "at most 9007199254740991"},
    {TOP "scheduling: {clock: @event}", "'work: turn' (the default)"},
    {TOP "scheduling: {@concurrency: parallel}", "derived"},
    {TOP "scheduling: {update: @snyc}", "did you mean 'sync'"},
    {TOP "limits: {entities: @-1}", "at least"},
    {TOP "messages: {m: {a: @integer}}", "unknown type"},
    {TOP "turns: 1\nstop_when: @chance(0.1)", "may not"},
    {TOP "turns: 1\nobserve:\n  results:\n    a: @pick(A).id", "may not"},
    {TOP "turns: 1\nobserve: {results: {a: @first(A)}}", "must be a number"},
    {TOP "turns: 1\nobserve: {series: {@a/b: 1}}", "'/'"},
    {TOP "turns: 1\nobserve: {series: {@\"a\\nb\": 1}}", "control character"},
    {TOP "turns: 1\nobserve: {results: {@steps: 1}}", "results.csv"},
    {TOP "turns: 1\nparams: {@seed: 1}", "results.csv"},
    {TOP "turns: 1\nparams: {@replicates_ok: 1}", "summary.csv"},
    {TOP "turns: 1\nparams: {a: 1}\nobserve: {results: {@a: 1}}", "one from line 3"},
    {TOP "turns: 1\nparams: {a_sd: 1}\nobserve: {results: {@a: 1}}", "summary.csv"},
    {TOP "turns: 1\nobserve: {results: {a: 1}, time_averages: {@a: 1}}", "two columns"},
    {MACHINE "on_create:\n      - record(@w, 1)\nobserve: {results: {w_p95: 1}}", "'w_p95'"},
    {MACHINE "@feilds: {}", "did you mean 'fields'"},
    {MACHINE "fields: {a: @b, b: 1}", "only earlier fields"},
    {MACHINE "fields: {a: count(@A)}", "'on_create'"},
    {MACHINE "fields: {a: @none}", "'references'"},
    {MACHINE "fields: {a: @[]}", "'lists'"},
    {MACHINE "fields: {a: @int}", "0, 0.0 or false"},
    {MACHINE "fields: {@state: 1}", "two meanings"},
    {MACHINE "fields: {@n: 1}\nparams: {n: 1}", "also a param (line 5)"},
    {MACHINE "fields: {a: 1}\n    lists: {@a: int}", "two meanings"},
    {MACHINE "references: {r: {machine: A, inverse: @r}}", "two meanings"},
    {MACHINE "fields: {@x: 1}\n    topology: {grid: {width: 1, height: 1}}", "topology gives"},
    {MACHINE "states: {@A: {}}", "also a machine"},
    {MACHINE "states: {@None: {}}", "word of the language"},
    {MACHINE "states: {S: {}}\n    @dwell: 1", "inside one of them"},
    {MACHINE "initial_state: @Actve", "did you mean 'Active'"},
    {MACHINE "topology: {ring: {degree: 2}, @edges: e.csv}", "one topology"},
    {MACHINE "topology: {grid: @{width: 2}}", "'height'"},
    {MACHINE "topology: {ring: {degree: 2}}\n    on_create: @drop", "cannot be dropped"},
    {MACHINE "dwell: {uniform: @[1]}", "[lo, hi]"},
    {MACHINE "dwell: {@exponental: 2}", "did you mean 'exponential'"},
    {MACHINE "events: [{weight: @2}]", "decision: weighted"},
    {MACHINE "events: [{probability: @0.1}]", "decision: probability"},
    {MACHINE "decision: probability\n    events: [@{name: e}]", "needs a 'probability'"},
    {MACHINE "events: @{to: Active}", "with a dash"},
    {MACHINE "events: [@drop]", "under 'actions:'"},
    {MACHINE "events: [{to: @1}]", "a state of A"},
    {MACHINE "events: [{when: @a, actions: let a = true}]", "unknown name 'a'"},
    {MACHINE "messages_accepted: {@m: {}}", "not declared"},
    /* Nothing sends these, and they are still checked, before and after a use of `sender`. */
    {MACHINE "messages_accepted: {m: [{when: @size > 0}]}\nmessages: {m: {size: int}}",
     "'payload.size'"},
    {MACHINE "messages_accepted: {m: [{when: sender.ok, to: @Gone}]}\nmessages: {m: {}}",
     "no state 'Gone'"},
    {MACHINE "fields: {@sender: 1}\n    messages_accepted: {m: [{when: sender == 1}]}\n"
             "messages: {m: {}}",
     "two meanings"},
    {MACHINE "fields: {rank: 1}\n"
             "    on_create: &send {emit_message: {message: m, target: A}}\n"
             "    messages_accepted: {m: [{when: sender.@rank > 0}]}\n"
             "  B: {on_create: *send}\n"
             "messages: {m: {}}",
     "B, which can send 'm', has no 'rank'"},
};

static void assert_refused(const char *before, const Case *given)
{
    const char *mark = strchr(given->text, '@');
    Buffer text = {0};
    buffer_format(&text, "%s%.*s", before, (int)(mark - given->text), given->text);
    unsigned line = 1, column = 1;
    for (const char *at = text.bytes; *at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xC0) != 0x80);
    }
    buffer_format(&text, "%s", mark + 1);

    Scenario scenario = {0};
    Error error;
    char place[64];
    ck_assert_msg(scenario_try(&scenario, text.bytes, NULL, &error) == ORR_BAD_INPUT,
                  "not refused: %s", given->text);
    (void)snprintf(place, sizeof place, "test.yaml:%u:%u: error: ", line, column);
    assert_contains(error.text, place);
    error.text[strcspn(error.text, "\n")] = '\0'; /* the excerpt must not satisfy the test */
    assert_contains(error.text, given->says);
    scenario_free(&scenario);
    buffer_free(&text);
}

START_TEST(a_bad_action_is_refused_at_its_place)
{
    assert_refused(WORLD, &ACTIONS[_i]);
}
END_TEST

START_TEST(a_bad_scenario_is_refused_at_its_place)
{
    assert_refused("", &SCENARIOS[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bad_action_is_refused_at_its_place, 0, LENGTH_OF(ACTIONS));
    tcase_add_loop_test(tests, a_bad_scenario_is_refused_at_its_place, 0, LENGTH_OF(SCENARIOS));
}
