"""What stays serial and why, and what only some code has: a measure's pass, a group, a pick from a
long inverse, and a negative dwell."""

import json
import re

import pytest

from lanes import assert_alike, on_lanes, on_one_thread

MEASURED = """\
turns: 12
spaces: {Field: {size: [10, 10]}}
machines:
  Bug:
    count: 200
    space: Field
    fields: {mass: "lognormal(0, 8)"}
    events:
      - when: chance(0.05)
        actions: [drop]
      - actions: ["mass = mass * uniform(0.5, 2)"]
observe:
  series:
    crowding: mean(b.mass * count(near(Bug, 1.5, b)) for b in Bug)
    lonely: count(b for b in Bug if count(near(Bug, 0.5, b)) == 0) / 2
    least: min(log(b.mass) for b in Bug if b.id % 3 == 0)
    total: sum(b.mass for b in Bug)
  time_averages:
    heavier: sum(count(c for c in Bug if c.mass > b.mass) for b in Bug)
  invariants:
    positive: all(exp(-b.mass) <= 1 for b in Bug)
"""

TOWNS = """\
turns: 30
messages: {hello: {}, move: {}}
machines:
  Town: {count: 3, passive_on_entry: true}
  Person:
    count: 150
    fields: {heard: 0}
    references: {home: {machine: Town, inverse: folk}}
    on_create: [home = first(Town)]
    events:
      - actions:
          - emit_message: {message: hello, target: pick(home.folk)}
          - if: chance(0.3)
            then: [emit_message: {message: move, target: self}]
    messages_accepted:
      hello: [actions: [heard = (heard * 31 + sender.id) % 1009]]
      move: [actions: ["home = Town[turn // 10 % 3]"]]
"""

GOSSIP = """\
turns: 5
scheduling: {%s}
machines:
  Person:
    count: 10
    fields: {opinion: random()}
    events:
      - actions:
          - opinion = pick(Person).opinion
"""


def write(orrery, text):
    return orrery.write("model.yaml", text)


def plan_of(orrery, path):
    (plan,) = json.loads(orrery("run", path, "--dump").stdout)["plan"]["parallel"]
    return plan


def obstacles(plan, phase):
    return [each["obstacle"] for each in plan["phases"] if each["phase"] == phase]


@pytest.mark.threaded
@pytest.mark.parametrize("backend", ["vm", "native"])
def test_a_measures_terms_are_folded_in_order(orrery, backend):
    path = write(orrery, MEASURED)
    plan = plan_of(orrery, path)
    costly, light = obstacles(plan, "series")
    assert costly is None and ":17:" in light["at"]
    assert obstacles(plan, "time averages") == obstacles(plan, "invariants") == [None]
    expected = on_one_thread(orrery, path, "--metrics", backend="vm")
    assert_alike(expected, on_lanes(orrery, path, "phases", 3, "--metrics", backend=backend))


@pytest.mark.threaded
def test_lanes_pick_from_inverses_that_grow_and_shrink(orrery):
    path = write(orrery, TOWNS)
    assert obstacles(plan_of(orrery, path), "steps of Person") == [None]
    assert_alike(on_one_thread(orrery, path, "--metrics"),
                 on_lanes(orrery, path, "phases", 3, "--metrics"))


def test_check_names_the_line_that_stays_serial_and_its_remedy_works(orrery):
    said = orrery("check", "--parallel", write(orrery, GOSSIP % "")).stdout
    (line,) = [line for line in said.splitlines() if "steps of Person" in line]
    assert "serial" in line and "model.yaml:9:" in line and "{update: sync}`" in line
    assert "partition 0: one thread" in said

    said = orrery("check", "--parallel", write(orrery, GOSSIP % "update: sync")).stdout
    assert "partition 0: parallel phases" in said and "steps of Person: parallel" in said


@pytest.mark.parametrize("scheduling, reason", [("work: event", "`scheduling: {order: keyed}`"),
                                                ("work: event, order: keyed", "model.yaml:9:")])
def test_time_warp_is_refused_with_the_reason(orrery, scheduling, reason):
    refused = orrery("run", write(orrery, GOSSIP % scheduling), "--parallel", "warp", status=2)
    assert "--parallel warp cannot apply" in refused.stderr and reason in refused.stderr


def test_the_planner_picks_time_warp_for_keyed_events(orrery):
    text = (GOSSIP % "work: event, order: keyed").replace("pick(Person).opinion", "random()")
    plan = plan_of(orrery, write(orrery, text))
    assert (plan["method"], plan["warp_obstacle"]) == ("warp", None)


@pytest.mark.parametrize("method", ["off", "phases"])
def test_the_manifest_says_how_long_all_lanes_were_at_work(orrery, method):
    run = on_lanes(orrery, write(orrery, TOWNS), method, 2)
    manifest = json.loads((run.folder / "manifest.json").read_text())
    assert (manifest["parallel_seconds"] > 0) == (method == "phases")


@pytest.mark.threaded
def test_lanes_pick_from_a_constant_inverse_under_time_warp(orrery):
    text = TOWNS.replace('"home = Town[turn // 10 % 3]"', "heard += 1")
    path = write(orrery, text + "scheduling: {work: event, order: keyed}\n")
    assert_alike(on_one_thread(orrery, path, "--metrics"),
                 on_lanes(orrery, path, "warp", 3, "--metrics"))


@pytest.mark.threaded
@pytest.mark.parametrize("over, by", [("Person.Ill", "Person.is_old"), ("Person", "Person.state"),
                                      ("Person[0].known_to", "Person.state")])
def test_time_warp_samples_a_group_with_the_states_of_that_turn(orrery, over, by):
    """The ages are constant, but who is in the group is not."""
    path = write(orrery, f"""
        turns: 2000
        scheduling: {{clock: event, work: event, order: keyed}}
        machines:
          Person:
            count: 50
            fields: {{age: "uniform(0, 90)", is_old: id < 20}}
            references: {{idol: {{machine: Person, inverse: known_to}}}}
            on_create: [idol = first(Person)]
            states:
              Well: {{dwell: {{exponential: 50}}, events: [{{to: Ill}}]}}
              Ill: {{dwell: {{exponential: 30}}, events: [{{to: Well}}]}}
        observe:
          every: 10
          series: {{years: {{value: "sum(p.age for p in {over})", by: {by}}}}}
        """)
    assert_alike(on_one_thread(orrery, path, "--metrics"),
                 on_lanes(orrery, path, "warp", 2, "--metrics"))


@pytest.mark.threaded
def test_a_measures_loops_count_together_towards_the_limit(orrery):
    path = write(orrery, """
        turns: 1
        limits: {iterations: 100}
        functions:
          halvings(x): [let n = 0, {while: x > 2.0 ** (n - 9), do: n += 1}, return n]
        machines: {Grain: {count: 50, fields: {size: random()}}}
        observe: {series: {total: sum(log(g.size) + halvings(g.size) for g in Grain)}}
        """)
    assert_alike(on_one_thread(orrery, path, "--metrics", status=3),
                 on_lanes(orrery, path, "phases", 2, "--metrics", status=3))


@pytest.mark.threaded
def test_warnings_of_negative_dwells_come_in_the_order_of_their_lines(orrery):
    """Which lane meets which first is then of no account."""
    path = write(orrery, """\
turns: 3
scheduling: {work: event}
machines:
  Walker:
    count: 90
    initial_state: C if id < 30 else B if id < 60 else A
    states:
      A: {dwell: id - 100, events: [{to: A}]}
      B: {dwell: id - 100, events: [{to: B}]}
      C: {dwell: id - 100, events: [{to: C}]}
""")
    for run in on_one_thread(orrery, path), on_lanes(orrery, path, "phases", 3):
        assert re.findall(r"model.yaml:(\d+):", run.stderr) == ["8", "9", "10"]


CELLS = """\
turns: 5
scheduling: {%s}
messages: {ping: {}}
networks: {ties: {of: Cell}}
machines:
  Cell:
    count: 10
    max_count: 1000
    fields: {size: 1}
    on_create: ["link(ties, first(Cell))"]
    messages_accepted: {ping: [actions: size += 1]}
    events:
      - actions:
          - emit_message: {message: ping, target: self, delay: "max(1, size)"}
          - %s
"""


@pytest.mark.parametrize("scheduling, action, phase, line", [
    ("update: sync", "size += 1", "commit", None),
    ("update: sync", "spawn: {machine: Cell}", "commit", 15),
    ("update: sync", "drop", "commit", 15),
    ("delivery: step", "size += 1", "steps of Cell", None),
    ("delivery: step", "emit_message: {message: ping, target: self}", "steps of Cell", 15)])
def test_the_plan_blames_the_right_line(orrery, scheduling, action, phase, line):
    plan = plan_of(orrery, write(orrery, CELLS % (scheduling, action)))
    (obstacle,) = obstacles(plan, phase)
    assert (obstacle and int(obstacle["at"].split(":")[-2])) == line
    (at_start,) = obstacles(plan, "making Cell")
    assert ":10:" in at_start["at"] and "sync" not in at_start["remedy"]


@pytest.mark.threaded
def test_resources_keep_the_making_of_every_machine_on_one_lane(orrery):
    """Even of one that has no field to initialise."""
    path = write(orrery, """\
turns: 9
scheduling: {clock: event, work: event}
resources: {desk: 2}
machines:
  Caller:
    count: 50
    states:
      Asking: {dwell: 1, events: [{to: Served}]}
      Served: {hold: desk, dwell: 2, events: [{to: Asking}]}
""")
    (obstacle,) = obstacles(plan_of(orrery, path), "making Caller")
    assert "resource" in obstacle["reason"]
    assert_alike(on_one_thread(orrery, path), on_lanes(orrery, path, "phases", 3))
