"""Who steps when, in what order, and which event a step selects."""

import math
from collections import Counter

import pytest
from pytest import approx

from models import run_model

EVENT = "{clock: event, work: event}"


@pytest.fixture(params=[EVENT, "{work: frame}", "{clock: event, work: frame, update: sync}"])
def timed(request, orrery):
    """Runs a model under each of three regimes that honour dwells."""
    return lambda model, **options: run_model(orrery, model, scheduling=request.param, **options)


def stepper(dwell, *actions, turns=12, **more):
    return {"turns": turns,
            "machines": {"M": {"dwell": dwell, "events": [{"actions": list(actions)}], **more}}}


@pytest.mark.parametrize("dwell, turns", [
    (5, [5, 10]), ({"fixed": "2 + 2"}, [4, 8, 12]), (4.5, [5, 10]), (5.49, [5, 10]),
    ({"uniform": [6, 6]}, [6, 12]), ({"normal": [6.6, 0]}, [7]), ("turn + 1", [1, 3, 7]),
    ("forever", []), (0, range(1, 13)), (-4, range(1, 13)), (0.2, range(1, 13)),
    ({"exponential": 1}, range(1, 13)), (2 ** 63 - 1, []), (13, [])])
def test_a_dwell_is_rounded_and_at_least_one(timed, dwell, turns):
    assert timed(stepper(dwell)).steps("M") == list(turns)


@pytest.mark.parametrize("dwell, law", [
    ({"uniform": [2, 4]}, {2: 1 / 3, 3: 1 / 3, 4: 1 / 3}),
    ({"exponential": 2}, {1: 1 / 2, 2: 1 / 4, 3: 1 / 8}),
    ({"normal": [2, 1]}, {1: 0.3085, 2: 0.3829, 3: 0.2417})])
def test_random_dwells_follow_their_laws(orrery, dwell, law):
    run = run_model(orrery, stepper(dwell, {"set_next_wake": "forever"}, count=10000),
                    scheduling=EVENT)
    turns = Counter(row.turn for row in run.rows("event"))
    assert {turn: turns[turn] / 10000 for turn in law} == approx(law, abs=0.02)


@pytest.mark.parametrize("wake, turns", [
    ({"after": 3}, [5, 8, 11]), ({"at": 9}, [5, 9, 10, 11, 12]), ("forever", [5]),
    ({"after": 0}, range(5, 13)), ({"after": -7}, range(5, 13)), ({"after": 2 ** 63 - 1}, [5])])
def test_set_next_wake_wins_over_the_dwell(timed, wake, turns):
    assert timed(stepper(5, {"set_next_wake": wake})).steps("M") == list(turns)


def test_the_last_set_next_wake_holds_and_the_dwell_is_not_evaluated(timed):
    wakes = [{"set_next_wake": {"after": 1}}, {"set_next_wake": {"after": 4}}]
    assert timed(stepper("1 // (id * turn)", *wakes, on_create=wakes)).steps("M") == [4, 8, 12]


def test_under_work_turn_dwells_and_wakes_mean_nothing(orrery):
    run = run_model(orrery, stepper("1 // id", {"set_next_wake": "forever"}, turns=3))
    assert run.steps("M") == [1, 2, 3]
    assert "warning" in run.stderr and "dwell" in run.stderr


def test_a_state_with_no_dwell_steps_each_tick_and_is_passive_under_the_event_clock(orrery):
    model = {"turns": 3, "machines": {"M": {"events": [{"name": "step"}]}}}
    assert run_model(orrery, model, scheduling="{work: event}").steps("M") == [1, 2, 3]
    run = run_model(orrery, model, scheduling=EVENT)
    assert run["steps", "turns"] == (0, 3) and "warning" in run.stderr


def test_a_step_that_selects_nothing_counts_and_arms_again(timed):
    run = timed("""
        turns: 20
        machines:
          M:
            dwell: 3
            events:
              - when: turn > 10
    """)
    assert run.steps("M") == [12, 15, 18] and run["steps"] == 6


def test_the_dwell_is_that_of_the_state_left_in(timed):
    run = timed("""
        turns: 30
        machines:
          M:
            states:
              Quick:
                dwell: 2
                events:
                  - actions:
                      - {if: turn == 2, then: [return]}
                    to: Slow
              Slow:
                dwell: 10
                events:
                  - to: Quick if turn < 20 else Done
                    actions:
                      - {if: turn > 20, then: [set_next_wake: {after: 1}]}
              Done:
                passive_on_entry: true
                events: [{name: never}]
    """)
    assert run.steps("M") == [2, 4, 14, 16, 26]


POKED = """
    turns: 30
    messages: {poke: {}}
    machines:
      M:
        on_create:
          - emit_message: {message: poke, target: self, delay: %d}
        initial_state: %s
        states:
          Timed: {dwell: 10, events: [{name: step}]}
          Asleep: {dwell: forever, events: [{name: step}]}
          Passive: {passive_on_entry: true}
        messages_accepted:
          poke:
            handlers:
              - %s
"""


@pytest.mark.parametrize("delay, state, handler, turns", [
    (4, "Timed", "name: nothing", [10, 20, 30]),
    (4, "Timed", "to: Timed", [14, 24]),
    (4, "Timed", "to: state", [14, 24]),
    (4, "Timed", "{actions: [return], to: Timed}", [10, 20, 30]),
    (4, "Timed", "to: Asleep", []),
    (4, "Timed", "to: Passive", []),
    (10, "Timed", "to: Passive", [10]),  # steps come before the drain
    (0, "Timed", "actions: [set_next_wake: {at: 3}]", [3, 13, 23]),
    (4, "Timed", "actions: [set_next_wake: {at: 10}]", [10, 20, 30]),
    (4, "Timed", "{actions: [set_next_wake: {after: 1}], to: Asleep}", [5]),
    (4, "Asleep", "actions: [set_next_wake: {after: 0}]", [5]),
    (4, "Passive", "to: Timed", [14, 24]),
    (4, "Passive", "actions: [set_next_wake: {after: 1}]", [])])
def test_only_a_handler_with_to_or_set_next_wake_arms(timed, delay, state, handler, turns):
    run = timed(POKED % (delay, state, handler))
    assert run.steps("M") == turns and run["steps"] == len(turns)


def test_a_passive_entity_revives_under_work_turn(orrery):
    assert run_model(orrery, POKED % (27, "Passive", "to: Timed")).steps("M") == [28, 29, 30]


def test_a_wake_moved_away_and_back_fires_once(timed):
    run = timed("""
        turns: 600
        messages: {move: {to_turn: int}}
        machines:
          M:
            dwell: forever
            events: [{name: step}]
            on_create:
              - for: i in range(400)
                do:
                  - emit_message: {message: move, target: self, payload: [501 - i % 2], delay: i}
            messages_accepted:
              move:
                handlers:
                  - actions: [set_next_wake: {at: payload.to_turn}]
    """)
    assert run.steps("M") == [500]


SPAWNED = """
    turns: 12
    messages: {hello: {}}
    machines:
      Child:
        count: 0
        dwell: 4
        on_create: %s
        events: [{name: step}]
        messages_accepted:
          hello: {handlers: [%s]}
      Parent:
        dwell: 1
        events:
          - when: turn == 2
            actions:
              - spawn: {machine: Child, activation: %s, as: child}
              - emit_message: {message: hello, target: child}
"""
SOON = "[set_next_wake: {after: 1}]"


@pytest.mark.parametrize("on_create, handler, activation, turns", [
    ("[]", "{}", "instant", [6, 10]),
    ("[]", "{}", "next_turn", [7, 11]),
    ("[]", "to: Active", "next_turn", [7, 11]),
    (SOON, "{}", "instant", [3, 7, 11]),
    (SOON, "{}", "next_turn", [3, 7, 11]),
    ("[]", f"actions: {SOON}", "next_turn", [3, 7, 11]),
    ("[set_next_wake: forever]", "{}", "next_turn", []),
    ("[drop]", "{}", "next_turn", []),
    ("[drop]", "{}", "instant", []),
    ("[]", "actions: [drop]", "next_turn", [])])
def test_when_a_spawn_first_steps(timed, on_create, handler, activation, turns):
    assert timed(SPAWNED % (on_create, handler, activation)).steps("Child") == turns


def test_a_spawners_own_wake_is_not_its_childs(timed):
    run = timed(stepper(
        5, {"if": "id == 0 and turn == 5", "then": [
            {"set_next_wake": {"after": 2}}, {"spawn": {"machine": "M", "activation": "instant"}}]},
        max_count=2, on_create=[{"if": "id == 1", "then": [{"set_next_wake": {"after": 6}}]}]))
    assert (run.steps("M", 0), run.steps("M", 1)) == ([5, 7, 12], [11])


@pytest.mark.parametrize("activation", ["instant", "next_turn"])
def test_who_is_due_is_fixed_when_the_turn_opens(orrery, activation):
    run = run_model(orrery, f"""
        turns: 3
        machines:
          Parent:
            events:
              - actions: [spawn: {{machine: Child, activation: {activation}}}]
          Child: {{count: 0, events: [name: step]}}
    """)
    assert run.steps("Child") == [2, 3]


def orders(run):
    by_turn = {}
    for row in run.rows("event"):
        by_turn.setdefault(row.turn, []).append(row.entity)
    return by_turn


@pytest.mark.parametrize("scheduling", ["{}", EVENT])
def test_random_order_makes_every_permutation_as_likely(orrery, scheduling):
    run = run_model(orrery, stepper(1, turns=12000, count=4), scheduling=scheduling)
    counts = Counter(map(tuple, orders(run).values()))
    assert len(counts) == 24
    assert list(counts.values()) == approx([500] * 24, abs=4 * math.sqrt(500))


def test_the_order_depends_on_who_is_due_and_not_on_how_they_came_to_be(orrery):
    def last_order(dwell, scheduling=EVENT):
        return orders(run_model(orrery, stepper(dwell, count=300), scheduling=scheduling))[12]

    assert last_order("uniform_int(1, 12 - turn) if turn < 12 else 1") == last_order(12) \
        == last_order(1, "{}") != list(range(300))


def test_fixed_order_is_by_machine_then_id_though_rows_are_reused(orrery):
    run = run_model(orrery, """
        turns: 30
        scheduling: {order: fixed}
        machines:
          Z:
            count: 20
            max_count: 100
            events:
              - actions:
                  - if: chance(0.3) and count(A) > 0
                    then: [spawn: {machine: Z}, drop]
          A: {count: 2, events: [name: step]}
    """)
    steps = [(row.turn, row.machine == "A", row.entity) for row in run.rows("event")]
    assert steps == sorted(set(steps)) and len(steps) == 30 * 22


def decided(orrery, decision, *events, **options):
    events = [{**event, "actions": [f"n{i} += 1"]} for i, event in enumerate(events)]
    names = [f"n{i}" for i in range(len(events))]
    run = run_model(orrery, {
        "turns": 10000,
        "machines": {"M": {"fields": dict.fromkeys(names, 0), "decision": decision,
                           "events": events}},
        "observe": {"results": {name: f"M[0].{name} / turn" for name in names}}}, **options)
    return run if options else run[tuple(names)]


def test_decisions(orrery):
    never, trap = {"when": "turn < 0"}, "1 // id"
    assert decided(orrery, "first", never, {}, {"when": f"{trap} > 0"}) == (0, 1, 0)
    assert decided(orrery, "weighted", {"weight": 0}, {"weight": "id"}) == (0, 0)
    assert decided(orrery, "weighted", {**never, "weight": trap}, {"weight": 1e-300},
                   {"weight": 0}) == (0, 1, 0)
    assert decided(orrery, "weighted", {}, {"weight": 2.5}, {"weight": "turn > 0"}) == approx(
        (2 / 9, 5 / 9, 2 / 9), abs=0.02)
    assert decided(orrery, "probability", {"probability": 0.2}, {**never, "probability": 1},
                   {"probability": 0.5}) == approx((0.2, 0, 0.5), abs=0.02)
    assert sum(decided(orrery, "probability", {"probability": 0.5},
                       {"probability": 0.5 + 5e-10})) == approx(1, abs=1e-9)


@pytest.mark.parametrize("decision, key, values", [
    ("probability", "probability", [0.5, "0.500000002 + id"]),
    ("probability", "probability", ["id - 0.5"]),
    ("weighted", "weight", [1, "id - 1"]),
    ("weighted", "weight", ["sqrt(id - 1)"])])
def test_impossible_odds_fail_the_run(orrery, decision, key, values):
    run = decided(orrery, decision, *({key: value} for value in values), status=3)
    assert key[:-1] in run["error"] and "turn 1" in run["error"]


@pytest.mark.parametrize("dwell", [
    {"exponential": "id - 1"}, {"uniform": [3, "id"]}, {"normal": [3, "id - 1"]}, "sqrt(id - 1)"])
def test_an_impossible_dwell_fails_the_run(orrery, dwell):
    assert "turn 0" in run_model(orrery, stepper(dwell), scheduling=EVENT, status=3)["error"]
