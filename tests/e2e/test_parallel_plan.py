"""What stays serial and why, and the phases that only some code has: a measure's pass, and a pick
from a long inverse."""

import json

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
    assert "serial" in line and "model.yaml:9:" in line and "`update: sync`" in line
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
