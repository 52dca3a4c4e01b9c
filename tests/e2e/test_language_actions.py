"""Control flow, lists, references, spawns and drops; what sync freezes; and the limits."""

import pytest

from models import run_model
from scenario_parts import each, when

SYNC = "{update: sync, order: fixed}"


def script(actions, results, count=1, turns=1, event=None, **top):
    """Every M runs the actions each turn."""
    return {
        "turns": turns, **top,
        "machines": {"M": {
            "count": count, "max_count": 5000, "fields": {"n": 0, "m": "n + 1", "f": 0.0},
            "references": {"link": {"machine": "M", "inverse": "fans"}},
            "lists": {"items": "int", "reals": "float", "friends": "M"},
            "states": {"Start": {"events": [{"actions": actions, **(event or {})}]}, "End": {}}}},
        "observe": {"results": {f"r{i}": text for i, text in enumerate(results)}}}


@pytest.fixture
def check(orrery):
    """Runs the actions, and asserts the value of each expression at the end."""
    def run_and_check(actions, expected, scheduling="{order: fixed}", **options):
        run = run_model(orrery, script(actions, expected, **options), scheduling=scheduling)
        assert {text: run[f"r{i}"] for i, text in enumerate(expected)} == expected
    return run_and_check


def spawn(**options):
    return {"spawn": {"machine": "M", **options}}


def digits(name):
    """A short list's elements as one decimal number."""
    return f"sum({name}[i] * 10 ** (count({name}) - 1 - i) for i in range(count({name})))"


ITEMS = digits("M[0].items")
FILL = each("i in range(1, 6)", "push(items, i)")


def test_branches_and_loops(check):
    chain = {"if": "i < 1", "then": ["push(items, 1)"],
             "else": {"if": "i < 3", "then": ["push(items, 2)"], "else": ["push(items, 3)"]}}
    check([each("i in range(4)", chain)], {ITEMS: 1223})
    check([each("i in range(3)", {"while": "true", "do": ["n += 1", when("n % 4 == 0", "break")]},
                "m += 1")], {"M[0].n": 12, "M[0].m": 4})
    check([each("i in range(9)", each("j in M", when("i == 3", "return"), "n += 1")), "n = 99"],
          {"M[0].n": 3, "count(M.Start)": 1}, event={"to": "End"})


def test_locals_are_copies_and_reach_to(check):
    check(["let a = m", "m = 5", "let b = a", "a += 2", "n = 100 * a + 10 * b + m",
           when("true", "let c = 1"), when("true", "let c = 2.5", "f = c")],
          {"M[0].n": 315, "M[0].f": 2.5, "M[0].state == End": 1},
          event={"to": "End if a == 3 and m == 5 else Start"})
    check(["let a = 2", "let b = 3", "a = b - a if a < b else 0",
           "b = sum(b * i for i in range(b))", "n = 10 * b + a"], {"M[0].n": 91})


def test_a_loop_goes_over_the_members_as_they_were(check):
    check([FILL, each("i in items", "pop_last(items)", "push(items, 9)", "n = 10 * n + i")],
          {"M[0].n": 12345, ITEMS: 12349})
    check(["let end = 3", each("i in range(end)", "end += 1", "n += 1")], {"M[0].n": 3})
    check([each("other in M", spawn())], {"count(M)": 6}, count=3, event={"when": "id == 0"})
    check([each("other in M.Start", spawn())], {"count(M)": 6}, count=3, event={"when": "id == 0"})
    check(["link = M[0]", each("fan in M[0].fans", "link = none", "n += 1")], {"M[0].n": 1})


def test_lists(check):
    check([FILL, "let a = pop_first(items)", "let b = pop_last(items)", "n = 10 * a + b"],
          {"M[0].n": 15, ITEMS: 234, "first(M[0].items)": 2, "last(M[0].items)": 4,
           "mean(M[0].items)": 3, "max(M[0].items)": 4})
    check([FILL, FILL, "remove(items, 2)", "remove(items, 7)", "remove(items, 5)"],
          {ITEMS: 13412345})
    check([FILL, "clear(items)", "push(items, true)"], {ITEMS: 1})
    check(["push(reals, 2)", "push(reals, -0.0)", "push(reals, 0.5)", "remove(reals, 0)"],
          {"count(M[0].reals)": 2, "sum(M[0].reals)": 2.5})


def test_a_list_grows_while_it_wraps_around(check):
    check(["push(items, 2 * turn - 1)", "push(items, 2 * turn)", "pop_first(items)"],
          {"all(M[0].items[i] == 301 + i for i in range(300))": 1, "count(M[0].items)": 300},
          turns=300)


def test_an_inverse_is_in_order_of_arrival(check):
    check([when("turn == 5 - id", "link = M[0]"), when("turn == 6 and id == 4", "link = M[0]"),
           when("turn == 6 and id == 3", "link = none", "link = M[0]"),
           when("turn == 6 and id == 1", "drop"),
           when("turn == 7 and id == 0", each("fan in fans", "push(items, fan.id)"))],
          {ITEMS: 4203, "first(M[0].fans).id": 4, "last(M[0].fans).id": 3, "count(M[0].fans)": 4},
          count=5, turns=7)


def test_a_dropped_entity_is_none_everywhere_and_its_id_is_not_used_again(check):
    check([when("turn == 1 and id == 0", "link = M[1]",
                "push(friends, M[1])", "push(friends, M[2])"),
           when("turn == 2 and id == 1", "drop"), when("turn == 3 and id == 2", spawn(), spawn())],
          {"M[0].link == none": 1, "M[0].friends[0] == none": 1, "count(M[0].friends)": 2,
           "M[0].friends[0] == M[0].link": 1, "M[1] == NONE": 1, "M[3].id": 3, "last(M).id": 4,
           "sum(count(e.fans) for e in M)": 0, "first(e for e in M if e.id > 0).id": 2},
          count=3, turns=4)


def test_remove_none_takes_out_a_dropped_member(check):
    check([when("id == 0", when("turn == 1", "push(friends, M[1])", "push(friends, self)"),
                when("turn == 2", "remove(friends, none)")), when("id == 1", "drop")],
          {"count(M[0].friends)": 1, "first(M[0].friends).id": 0}, count=2, turns=2)


def test_of_no_entities_there_is_none(check):
    check([], {f"{name} == none": 1 for name in (
        "first(M.End)", "last(M.End)", "first(M[0].fans)", "last(M[0].friends)", "M[-1]",
        "argmin(e.n for e in M.End)", "first(e for e in M if e.n > 0)")})
    check([f"n += pick({name}) == none"
           for name in ("M.End", "fans", "friends", "e for e in fans")],
          {"M[0].n": 4})


def test_in_finds_an_entity_in_any_collection(check):
    check([when("id == 0", "push(friends, M[1])", "push(friends, M[2])", "link = M[1]"),
           when("id == 2", "drop")],
          {"M[1] in M[0].friends": 1, "M[0] in M[0].friends": 0, "none in M[0].friends": 1,
           "M[0] in M[1].fans": 1, "M[0].link not in M.End": 1, "M[2] in M": 0}, count=3)


def test_a_states_members_come_by_id(check):
    check([when("turn == 7 and id == 0", each("e in M.End", "push(items, e.id)"))],
          {ITEMS: 12345, "first(M.End).id": 1, "last(M.End).id": 5,
           "argmax(e.id % 2 for e in M.End).id": 1},
          count=6, turns=7, event={"to": "End if id > 0 and turn == 1 + id * 3 % 5 else Start"})


@pytest.mark.parametrize("collection, members", [
    ("M", [0, 2, 3, 4]), ("M.End", [2, 4]), ("fans", [0, 2, 3, 4]), ("friends", [2, 3]),
    ("e for e in M if e.id > 0", [2, 3, 4])])
def test_pick_is_uniform(check, collection, members):
    picks = [when("id == 1", "drop"), "link = M[0]",
             when("turn == 2 and id == 0", "push(friends, M[2])", "push(friends, M[3])",
                  each("i in range(6000)", f"push(items, pick({collection}).id)"))]
    share = "count(i for i in M[0].items if i == {}) / 6000"
    check(picks, {f"abs({share.format(i)} - {1 / len(members)}) < 0.025": 1 for i in members},
          count=5, turns=2, event={"to": "End if id == 2 or id == 4 else Start"})


def test_a_spawner_evaluates_set_and_the_child_the_rest(check):
    check(["m = 40", spawn(set={"n": "m + id + 1", "link": "self"}, **{"as": "child"}),
           "n = child.m + count(M)", "link = child"],
          {"M[1].n": 41, "M[1].m": 42, "M[0].n": 44, "M[1].link.link.id": 1, "count(M[0].fans)": 1})


def test_creation_goes_fields_then_state_then_on_create(orrery):
    run = run_model(orrery, """
        turns: 4
        machines:
          Parent:
            fields: {seen: 0, ready: 0}
            on_create: [seen = count(Child)]
            events:
              - when: turn == 3
                actions:
                  - spawn: {machine: Child, set: {risky: 8}, as: child}
                  - ready = child.ready
          Child:
            count: 2
            fields: {born: turn, risky: 6 // (2 - id), ready: 0}
            initial_state: Big if risky > 5 else Small
            states: {Small: {}, Big: {}}
            on_create: [ready += 10 * (state == Big) + born]
        observe:
          results:
            seen: Parent[0].seen
            ready: Parent[0].ready
            big: count(Child.Big)
    """)
    assert run["seen", "ready", "big"] == (2, 13, 2)


def test_a_spawner_survives_the_growth_of_its_own_machine(check):
    check([FILL, each("i in range(3000)", spawn(set={"n": "n"}), "n += items[1]"), "f = random()"],
          {"M[0].n": 6000, "last(M).n": 5998, "count(M)": 3001, "M[0].f > 0": 1})


def test_sync_reads_even_ones_own_values_frozen(check):
    check(["n = 5", "f = n", "link = self", "push(items, 3)", spawn(),
           "m = (link != none) + count(fans) + count(items) + 110 * count(M.Start) * count(M)"],
          {"M[0].n": 5, "M[0].f": 0, "M[0].m": 110, "count(M[0].fans)": 1, ITEMS: 3,
           "count(M)": 2},
          SYNC)
    check(["n = count(M.End) + (M[0].state == End) + (M[0].n != 0)", "n += id == 0"],
          {"M[1].n": 0, "count(M.End)": 2}, SYNC, count=2, event={"to": "End"})


def test_sync_writes_land_in_order_and_deltas_add_up(check):
    check(["n += 1", "n = 10", "n += 2", "n -= 5", "m = m + 1", "m = m + 1", "f += 0.5", "f -= 2",
           "let a = 1", "a += 1", "push(items, a)"],
          {"M[0].n": 7, "M[0].m": 2, "M[0].f": -1.5, ITEMS: 2}, SYNC)
    check(["m = 7", "m = 1", "link = self", "link = none"],
          {"M[0].m": 1, "M[0].link == none": 1}, SYNC)


def test_sync_list_edits_apply_at_commit(check):
    second = when("turn == 2", "let a = pop_first(items)", "let b = pop_first(items)",
                  "n = 10 * a + b", "push(items, 7)", "remove(items, 7)", "remove(items, 4)")
    check([when("turn == 1", FILL), second], {"M[0].n": 11, ITEMS: 35}, SYNC, turns=2)


def test_a_sync_spawn_reads_as_created_and_joins_at_commit(check):
    check([spawn(set={"n": 4, "link": "self"}, **{"as": "child"}), "link = child",
           "n = child.m + 10 * count(fans) + 100 * count(e for e in M)", "m = child.link == self",
           "f = last(M).id + (M[1] != none)"],
          {"M[0].n": 105, "M[0].m": 1, "M[0].f": 0, "count(M[0].fans)": 1, "M[0].link.id": 1}, SYNC)


def test_a_sync_drop_leaves_at_commit(check):
    check([when("id == 0", "drop"), "n = count(M) + M[0].m", "link = M[0]", "push(friends, M[0])"],
          {"M[1].n": 3, "M[1].link == none": 1, "first(M[1].friends) == none": 1, "count(M)": 1},
          SYNC, count=2)


def test_under_sync_the_frozen_state_picks_the_handler_and_the_new_one_the_dwell(orrery):
    run = run_model(orrery, """
        turns: 20
        scheduling: {update: sync, work: event}
        messages: {poke: {}}
        machines:
          M:
            fields: {pause: 3, old: 0, new: 0}
            states:
              Old:
                dwell: 1
                events:
                  - actions:
                      - pause = 7
                      - emit_message: {message: poke, target: self}
                      - emit_message: {message: poke, target: self}
                    to: New
                messages_accepted: {poke: {handlers: [actions: [old += 1]]}}
              New:
                dwell: pause
                events: [name: step]
                messages_accepted: {poke: {handlers: [actions: [new += 1]]}}
          Doomed:
            events:
              - actions: [emit_message: {message: poke, target: self}, drop]
            messages_accepted: {poke: {handlers: [actions: [drop]]}}
        observe:
          results: {old: first(M).old, new: first(M).new, doomed: count(Doomed)}
    """)
    assert run.steps("M") == [1, 4, 11, 18]
    assert run["old", "new", "doomed", "messages_delivered"] == (2, 0, 0, 3)


FOREVER = {"while": "true", "do": ["n += 1"]}
HALF = "2 ** 62"


@pytest.mark.parametrize("scheduling", ["{}", SYNC])
@pytest.mark.parametrize("actions, limits, words", [
    (["pop_first(items)"], {}, ["empty", "turn 1"]),
    ([when("turn == 1", "push(items, 1)"), when("turn == 2", "pop_last(items)", "pop_last(items)")],
     {}, ["empty", "turn 2"]),
    ([FILL, when("turn == 2", "n = items[-1]")], {}, ["index", "turn 2"]),
    ([f"n += {HALF}", f"n += {HALF}"], {}, ["overflow", "turn 1"]),
    ([f"n -= {HALF}"], {}, ["overflow", "turn 3"]),
    ([each("i in range(5000)", spawn())], {}, ["max_count", "turn 1"]),
    ([spawn()], {"entities": 8}, ["entities", "turn 4"]),
    ([FILL], {"elements": 15}, ["elements", "turn 4"]),
    ([FOREVER], {"iterations": 1000}, ["iterations", "turn 1"]),
    ([{"emit_message": {"message": "note", "target": "self", "delay": 7}}] * 2, {"messages": 6},
     ["messages", "turn 4"]),
])
def test_what_fails_a_run(orrery, scheduling, actions, limits, words):
    model = script(actions, [], turns=9, limits=limits, messages={"note": {}})
    error = run_model(orrery, model, scheduling=scheduling, status=3)["error"]
    assert all(word in error for word in ["model.yaml:", *words]), error


@pytest.mark.parametrize("scheduling", ["{}", SYNC])
def test_limits_count_what_is_there_now(check, scheduling):
    actions = ["let k = 0", {"while": "k < 10", "do": ["k += 1"]}, FILL,
               {"emit_message": {"message": "note", "target": "self", "delay": 1}}, spawn(), "drop"]
    check(actions, {"last(M).id": 50}, scheduling, turns=50, messages={"note": {}},
          limits={"iterations": 10, "elements": 5, "entities": 2, "messages": 2})


def test_spawns_from_on_create_may_nest_deeply_or_fail_but_never_crash(orrery):
    run = run_model(orrery, """
        turns: 1
        machines:
          M:
            max_count: 1000000
            on_create: [spawn: {machine: M}]
    """, "--log", "none", status=3)
    assert "model.yaml:5:" in run["error"]
