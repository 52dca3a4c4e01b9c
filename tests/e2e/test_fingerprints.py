"""Every build, on every CPU, gives each run the fingerprint and log hashes in fingerprints.json.

The runs are of the examples, of their released forms in tests/pins/released, and of the models in
tests/pins/order, whose results depend on each order that the engine keeps. A change to a pin breaks
the reproduction of published runs, unless it comes from editing an example.

`python3 tests/e2e/test_fingerprints.py` pins the examples anew, and adds the pins that are missing.
It changes no other pin: to replace one, first delete it from fingerprints.json.
"""

import json
import re
import tempfile
from collections import namedtuple
from pathlib import Path

import pytest
import yaml

from harness import ROOT, Orrery, read_table
from models import BACKEND, run_file, write_model

PINS = Path(__file__).with_name("fingerprints.json")
RELEASED, ORDER = ROOT / "tests/pins/released", ROOT / "tests/pins/order"
WITHOUT_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4"}

# `scheduling` and `params` are dictionaries, which override the scenario's own.
Case = namedtuple("Case", "path scheduling params", defaults=({}, {}))
FIXED, FRAME, SYNC = {"order": "fixed"}, {"work": "frame"}, {"update": "sync"}
KEYED = {"order": "keyed"}

CASES = {
    **{f"example/{path.stem}": Case(path) for path in sorted(ROOT.glob("scenarios/*.yaml"))},
    **{f"released/{path.stem}": Case(path) for path in sorted(RELEASED.glob("*.yaml"))},
    "every-draw": Case(ROOT / "tests/cases/every-draw.yaml"),  # every function and distribution
    "networks": Case(ROOT / "tests/cases/network-churn.yaml"),
    "steps": Case(ORDER / "steps.yaml"),
    "steps/fixed": Case(ORDER / "steps.yaml", FIXED),
    "steps/frame": Case(ORDER / "steps.yaml", FRAME),
    "steps/keyed": Case(ORDER / "steps.yaml", KEYED),
    "delays": Case(ORDER / "delays.yaml"),
    "delays/fixed": Case(ORDER / "delays.yaml", FIXED),
    "delays/sync": Case(ORDER / "delays.yaml", SYNC),
    "delays/keyed": Case(ORDER / "delays.yaml", KEYED),
    "crowd": Case(ORDER / "crowd.yaml"),
    "crowd/event": Case(ORDER / "crowd.yaml", {"clock": "event", "work": "event"}),
    "crowd/sync": Case(ORDER / "crowd.yaml", SYNC),
    "crowd/by-step": Case(ORDER / "crowd.yaml", {"delivery": "step"}),
    "crowd/keyed": Case(ORDER / "crowd.yaml", KEYED),
    "keyed": Case(ORDER / "keyed.yaml"),
    "sync": Case(ORDER / "sync.yaml"),
    "sync/fixed": Case(ORDER / "sync.yaml", FIXED),
    "sync/frame": Case(ORDER / "sync.yaml", FRAME),
    "failure/step": Case(ORDER / "failure.yaml", params={"step_fails": 5}),
    "failure/handler": Case(ORDER / "failure.yaml", params={"handler_fails": 5}),
    "failure/sync-handler": Case(ORDER / "failure.yaml", SYNC, {"handler_fails": 5}),
    "failure/sync-write": Case(ORDER / "failure.yaml", SYNC, {"write_fails": 5}),
}

# Native code is compiled for each model and log level, so only these are checked unless
# ORRERY_TEST_BACKEND=native asks for all. With no log, sync makes its writes in another way.
NATIVE = {
    "none": {"released/call_centre", "released/ising", "released/wolves_and_sheep", "every-draw",
             "sync", "crowd"},
    "full": {"steps", "steps/fixed", "delays", "sync", "failure/step", "failure/handler"},
}


def run_case(orrery, case, log, backend="vm", env=None, flags=()):
    path = case.path
    if case.scheduling:
        model = yaml.safe_load(path.read_text())
        model["scheduling"] = {**model.get("scheduling", {}), **case.scheduling}
        path = write_model(orrery, model)
    status = 3 if case.path.stem == "failure" else 0
    return run_file(orrery, path, "--log", log, *flags, backend=backend, env=env, status=status,
                    **case.params)


def log_hashes(run):
    """The hash of each partition's log, under the name of the partition's first machine."""
    partitions = read_table(run.folder, "schema/machines")["partition"].tolist()
    machines, hashes = run.names("machines"), read_table(run.folder, "log_index")["hash"].tolist()
    return {machines[partitions.index(index)]: f"{value:016x}"
            for index, value in enumerate(hashes)}


def pin_of(run):
    """What is pinned of a run with a full log. A failure's place is pinned, but not its wording."""
    pin = {"fingerprint": run.row["fingerprint"], "log": log_hashes(run)}
    if run.row["error"]:
        pin["failure"] = re.search(r"turn \d+, \w+ \d+", run.row["error"]).group()
    return pin


def cases_and_backends(log):
    marks = {"vm": [], "native": [pytest.mark.sampled(2)]}
    return [pytest.param(name, backend, marks=marks[backend]) for name in CASES for backend in marks
            if backend in ("vm", BACKEND) or name in NATIVE[log]]


@pytest.fixture(scope="module")
def pins():
    return json.loads(PINS.read_text())


def test_every_pin_is_checked(pins):
    assert pins.keys() == CASES.keys()
    assert set.union(*NATIVE.values()) <= CASES.keys()


@pytest.mark.parametrize("name, backend", cases_and_backends("full"))
def test_fingerprint_and_log_are_pinned(orrery, pins, name, backend):
    assert pin_of(run_case(orrery, CASES[name], "full", backend)) == pins[name]


@pytest.mark.parametrize("name, backend", cases_and_backends("none"))
def test_fingerprint_is_pinned_with_no_log_with_and_without_fma(orrery, pins, name, backend):
    for env in (None, WITHOUT_FMA):
        run = run_case(orrery, CASES[name], "none", backend, env)
        assert run.row["fingerprint"] == pins[name]["fingerprint"]


def test_native_code_for_the_oldest_cpu_changes_no_pin(orrery, pins):
    compiler = orrery.folder / "cc"  # It leaves out every -m flag.
    compiler.write_text('#!/bin/sh\nfor word; do shift; case $word in -m*) ;; '
                        '*) set -- "$@" "$word" ;; esac; done\nexec cc "$@"\n')
    compiler.chmod(0o755)
    run = run_case(orrery, CASES["every-draw"], "none", "native",
                   {"ORRERY_CC": compiler, "XDG_CACHE_HOME": orrery.folder / "cache"})
    assert run.row["fingerprint"] == pins["every-draw"]["fingerprint"]


@pytest.mark.threaded
@pytest.mark.parametrize("name, method", [
    *((name, "phases") for name in CASES if not name.startswith(("example/", "released/"))),
    ("keyed", "warp")])
def test_lanes_change_no_pin(orrery, pins, name, method):
    run = run_case(orrery, CASES[name], "full", flags=("--parallel", method, "--threads", 3))
    assert pin_of(run) == pins[name]


@pytest.mark.parametrize("scheduling", [{"wake_queue": "heap"}, {"batching": False}], ids=str)
def test_the_kind_of_queue_changes_no_pin(orrery, pins, scheduling):
    case = CASES["delays"]._replace(scheduling=scheduling)
    assert pin_of(run_case(orrery, case, "full")) == pins["delays"]


@pytest.mark.parametrize("name", ["steps", "delays", "sync", "failure/step", "failure/handler",
                                  "keyed"])
def test_pins_depend_on_the_shuffle(orrery, pins, name):
    disturbed = pin_of(run_case(orrery, CASES[name]._replace(scheduling=FIXED), "full"))
    unchanged = {machine for machine, _ in disturbed["log"].items() & pins[name]["log"].items()}
    assert unchanged <= {"Loner"}  # a machine of one entity has nothing to shuffle
    assert disturbed["fingerprint"] != pins[name]["fingerprint"]


@pytest.mark.parametrize("name, partition, original, by_id", [
    ("steps", "Switch", "pick(Switch.Up)", "pick(s for s in Switch if s.state == Up)"),
    ("steps", "Mortal", "pick(Mortal)", "pick(m for m in Mortal if m.id >= 0)"),
    ("steps", "Guest", "first(guests)", "first(g for g in Guest if g.room == self)"),
    ("steps", "Guest", "last(guests)", "last(g for g in Guest if g.room == self)"),
    ("steps", "Guest", "pick(guests)", "pick(g for g in Guest if g.room == self)"),
    ("sync", "Bird", "pick(Bird.Grown)", "pick(b for b in Bird if b.state == Grown)"),
    ("sync", "Bird", "first(birds)", "first(b for b in Bird if b.nest == self)"),
])
def test_pins_depend_on_the_order_of_a_collection(orrery, pins, name, partition, original, by_id):
    """The same members, taken by id, change the fingerprint and the log of that partition alone."""
    path = write_model(orrery, CASES[name].path.read_text().replace(original, by_id))
    disturbed, pin = pin_of(run_case(orrery, Case(path), "full")), pins[name]
    assert {machine for machine, _ in disturbed["log"].items() - pin["log"].items()} == {partition}
    assert disturbed["fingerprint"] != pin["fingerprint"]


def test_pins_depend_on_the_order_of_a_float_sum(orrery, pins):
    forwards = "sum(gauge.reading for gauge in Gauge)"
    backwards = "sum(Gauge[count(Gauge) - 1 - i].reading for i in range(count(Gauge)))"
    path = write_model(orrery, CASES["steps"].path.read_text().replace(forwards, backwards))
    disturbed = pin_of(run_case(orrery, Case(path), "full"))
    assert disturbed["log"] == pins["steps"]["log"]
    assert disturbed["fingerprint"] != pins["steps"]["fingerprint"]


def update_pins():
    kept = {name: pin for name, pin in json.loads(PINS.read_text()).items()
            if not name.startswith("example/")}
    with tempfile.TemporaryDirectory() as scratch, Orrery(Path(scratch)) as orrery:
        made = {name: pin_of(run_case(orrery, case, "full"))
                for name, case in CASES.items() if name not in kept}
    PINS.write_text(json.dumps({**made, **kept}, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    update_pins()
