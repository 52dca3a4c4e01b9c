"""Whatever is read of other entities while they change, lanes give what one thread gives.

Lanes trust a summary of what code reads. In a random scenario, a read that the summary misses is
hidden by others that it finds. So here each partition has one read, and one kind of change."""

import itertools

import pytest
import yaml

from lanes import assert_alike, on_lanes, on_one_thread
from models import write_model

pytestmark = pytest.mark.threaded

# M stands for the machine.
CHANGES = {
    "field": {"actions": ["a = (a + trace) % 5"]},
    "state": {"to": "Up if trace % 2 == 0 else Down"},
    "reference": {"actions": ["link = M[trace % 3]"]},
    "list": {"actions": ["clear(items)", {"if": "trace % 3 > 0", "then": "push(items, 7)"}]},
}
READS = [
    "M[2].a", "sum(e.a for e in M)", "count(e for e in M if e.a == 1)", "argmax(e.a for e in M).id",
    "count(M.Up)", "entered(M.Up)", "sum(e.id for e in M.Up)", "int(M[2].state == M.Up)",
    "count(e for e in M if e.state == M.Up)", "(last(M.Up).id if any(M.Up) else 0)",
    "count(near(M.Up, 3, M[2]))", "sum(e.a for e in M[2].neighbors)",
    "count(e for e in M[2].neighbors if e.state == M.Up)", "sum(e.a for e in M[2].net_M)",
    "M[2].link.id", "count(M[2].fans)", "sum(e.id for e in M[2].fans)",
    "count(e for e in M[2].fans if e.a == 1)", "(last(M[2].fans).id if any(M[2].fans) else 0)",
    "count(M[2].items)", "sum(M[2].items)", "int(7 in M[5].items)",
]
DRAWS = ["(pick(M.Up).id if any(M.Up) else 0)", "(pick(M[2].fans).id if any(M[2].fans) else 0)"]
BY_GROUP = [{"value": value, "by": key}
            for value in ("count(M)", "count(M.Up)", "sum(e.id for e in M)", "entered(M.Up)")
            for key in ("M.state", "M.is_odd")]


def named(node, name):
    if isinstance(node, str):
        return node.replace("M", name)
    if isinstance(node, dict):
        return {key: named(value, name) for key, value in node.items()}
    return [named(item, name) for item in node] if isinstance(node, list) else node


def machine(change, read):
    """What it reads goes into `seen`, and a draw into `trace`, which drives the change."""
    actions = [f"seen = (31 * seen + {read}) % 1000003", "trace = uniform_int(0, 999)",
               *CHANGES[change].get("actions", [])]
    state = {"dwell": "uniform_int(1, 2)", "events": [{**CHANGES[change], "actions": actions}]}
    return {"count": 9, "topology": {"ring": {"degree": 4}}, "space": "line",
            "fields": {"a": "id % 3", "is_odd": "id % 2 == 1", "trace": 0, "seen": 0, "x": "id"},
            "references": {"link": {"machine": "M", "inverse": "fans"}}, "lists": {"items": "int"},
            "on_create": ["link = M[id % 3]"], "states": {"Up": state, "Down": state}}


def scenario(cases, role):
    """`cases` maps a machine's name to its change and its read."""
    return {
        "turns": 40, "scheduling": {"clock": "event", "work": "event", "order": "keyed"},
        "spaces": {"line": {"size": [9]}},
        "networks": {f"net_{name}": {"of": name, "ring": {"degree": 2}} for name in cases},
        "machines": {name: named(machine(change, read if role == "step" else 0), name)
                     for name, (change, read) in cases.items()},
        "observe": {} if role == "step" else {
            role: {f"of_{name}": named(read, name) for name, (_, read) in cases.items()}}}


def open_to_time_warp(orrery, cases, role):
    dump = orrery("run", write_model(orrery, scenario(cases, role)), "--dump").stdout
    plans = yaml.load(dump, yaml.CSafeLoader)["plan"]["parallel"]
    assert len(plans) == len(cases)
    return {name: case for (name, case), plan in zip(cases.items(), plans)
            if not plan["warp_obstacle"]}


@pytest.mark.parametrize("role, method", [
    ("step", "phases"), ("step", "warp"), ("series", "warp"), ("time_averages", "warp")])
def test_no_read_is_overlooked(orrery, role, method):
    pairs = itertools.product(CHANGES, READS + (DRAWS if role == "step" else BY_GROUP))
    cases = {f"K{number}": pair for number, pair in enumerate(pairs)}
    if (role, method) == ("step", "warp"):
        cases, every_case = open_to_time_warp(orrery, cases, role), cases
        assert len(every_case) / 2 < len(cases) < len(every_case)
    path = write_model(orrery, scenario(cases, role))
    assert_alike(on_one_thread(orrery, path, "--log", "none"),
                 on_lanes(orrery, path, method, 3, "--log", "none"), groups=["series"])
