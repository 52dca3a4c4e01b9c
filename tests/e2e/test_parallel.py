"""Random scenarios give on any number of lanes, by either method, all that they give on one thread.

For a longer search, set ORRERY_TEST_ROUNDS."""

import itertools
import json
import os
import re
from collections import Counter
from functools import cache

import pytest
import yaml

import orrery as package
import random_scenarios
from harness import ROOT, read_table
from lanes import assert_alike, on_lanes, on_one_thread
from models import write_model

pytestmark = pytest.mark.threaded

ROUNDS = int(os.environ.get("ORRERY_TEST_ROUNDS", 1))
LANES = (1, 2, 3, 7)
FAMILIES = {"any": random_scenarios.document, "phases": random_scenarios.for_phases,
            "automaton": lambda seed: random_scenarios.automaton(seed, ORDERS[seed // 2 % 3]),
            "warp": random_scenarios.for_time_warp}
ORDERS = ("random", "fixed", "keyed")


def assert_same_on_lanes(orrery, model, method, seed):
    """Each number of lanes is tried with a log or without, by turns. Gives the runs on lanes."""
    path, runs = write_model(orrery, model), []
    expected = on_one_thread(orrery, path, "--metrics")
    for index, lanes in enumerate(LANES):
        if (seed + index) % 2:
            runs.append(on_lanes(orrery, path, method, lanes, "--metrics"))
            assert_alike(expected, runs[-1])
        else:
            runs.append(on_lanes(orrery, path, method, lanes, "--metrics", "--log", "none"))
            assert_alike(expected, runs[-1], groups=("series", "metrics"))
    return runs


@pytest.mark.sampled(2)
@pytest.mark.parametrize("family, seed", [
    *(("phases", seed) for seed in range(15 * ROUNDS)),
    *(("any", 7 * seed) for seed in range(4 * ROUNDS)),
    *(("automaton", seed) for seed in range(4 * ROUNDS))])
def test_phases_give_what_one_thread_gives(orrery, family, seed):
    assert_same_on_lanes(orrery, FAMILIES[family](seed), "phases", seed)


# What a machine's steps must do, as patterns in their code.
STEP_EFFECTS = {"send": r"'delay': 0", "send later": r"'delay': [1-9]", "arm": r"set_next_wake",
                "record": r"record\(", "change an inverse": r"'link = ", "edit a list": r"push\(",
                "search a space": r"near(est)?\("}


def list_shared_effects(orrery, model):
    """What the scenario does in the phases that have no obstacle."""
    dump = yaml.load(orrery("run", write_model(orrery, model), "--dump").stdout, yaml.CSafeLoader)
    shared = [phase["phase"] for plan in dump["plan"]["parallel"] for phase in plan["phases"]
              if not phase["obstacle"]]
    found = {"deliver" if " to " in phase else phase for phase in shared}
    for name, machine in model["machines"].items():
        code = str([state.get("events") for state in machine["states"].values()])
        if f"steps of {name}" in shared:
            found |= {effect for effect, sign in STEP_EFFECTS.items() if re.search(sign, code)}
            if len(machine["states"]) > 1 and "'to':" in code and f"pick({name}.S" in str(model):
                found.add("change a listed state")
    return found


@pytest.mark.expensive
def test_the_shared_phases_have_every_kind_of_effect(orrery):
    """Or the test above could have run on one lane."""
    found = Counter(effect for seed in range(15)
                    for effect in list_shared_effects(orrery, random_scenarios.for_phases(seed)))
    wanted = [*STEP_EFFECTS, "change a listed state", "deliver", "commit"]
    assert {effect: found[effect] for effect in wanted if found[effect] < 3} == {}


def with_a_slow_lane(model):
    """The first entity of each machine, and so the first lane, wastes time in every step."""
    waste = {"for": "lap in range(300 if id == 0 else 0)", "do": ["let wasted = lap"]}
    for machine in model["machines"].values():
        for state in machine["states"].values():
            for event in state.get("events", []):
                event["actions"].append(waste)
    return model


@pytest.fixture(scope="module")
def warped(module_orrery):
    """Checks a scenario under Time Warp, and gives the sums of its metrics."""
    @cache
    def check(seed):
        model = random_scenarios.for_time_warp(seed)
        runs = assert_same_on_lanes(module_orrery, with_a_slow_lane(model) if seed % 2 else model,
                                    "warp", seed // 2)
        tables = [read_table(run.folder, "metrics/time_warp") for run in runs]
        assert all((table["executed"] >= table["committed"]).all() for table in tables)
        return Counter({name: sum(table[name].sum() for table in tables) for name in tables[0]})
    return check


@pytest.mark.parametrize("seed", range(12 * ROUNDS))
def test_time_warp_gives_what_one_thread_gives(warped, seed):
    assert warped(seed)["committed"] > 0


@pytest.mark.expensive
@pytest.mark.parametrize("seeds", [range(0, 12, 2), range(1, 12, 2)], ids=["even", "a slow lane"])
def test_time_warp_had_work_to_undo(warped, seeds):
    """Or the test above would say nothing of rollbacks."""
    total = sum(map(warped, seeds), Counter())
    assert total["executed"] > total["committed"]
    assert total["rollbacks"] > total["cascaded_rollbacks"] > 0 and total["anti_messages"] > 0


@pytest.mark.parametrize("family, seed, log", [
    ("phases", 53, "none"), ("warp", 88, "full"),
    *itertools.product(["phases", "warp"], range(2, ROUNDS), ["none", "full"])])
def test_native_code_on_lanes_gives_what_the_interpreter_gives(orrery, family, seed, log):
    """The first two are short, and so quick to compile. One commits, and the other rolls back."""
    path, flags = write_model(orrery, FAMILIES[family](seed)), ("--metrics", "--log", log)
    expected = on_one_thread(orrery, path, *flags, backend="vm")
    for method, lanes in itertools.product(sorted({"phases", family}), LANES):
        assert_alike(expected, on_lanes(orrery, path, method, lanes, *flags, backend="native"))


def test_time_warps_metrics_stand_apart(orrery):
    path = write_model(orrery, random_scenarios.for_time_warp(0))
    serial = on_one_thread(orrery, path, "--metrics")
    run = on_lanes(orrery, path, "warp", 3, "--metrics")
    plain, listed = (json.loads((one.folder / "metrics.json").read_text()) for one in (serial, run))
    rows = listed.pop("time_warp")
    assert listed == plain
    with package.open(run.folder) as experiment, package.open(serial.folder) as without:
        assert experiment.metrics.time_warp.to_dict("records") == rows
        assert without.metrics.time_warp is None
    assert [(row["run"], row["partition"]) for row in rows] == [(0, 0)]
    assert 0 < rows[0]["committed"] <= run["steps"] + run["messages_delivered"]
    orrery("diff", serial.folder, run.folder)
    orrery("replay", run.folder)


def test_the_package_passes_the_method_on(orrery):
    path = ROOT / "tests/pins/order/sync.yaml"
    with package.run(path, threads=2, parallel="phases", backend="vm", progress=False) as forced:
        assert forced.runs["fingerprint"][0] == on_one_thread(orrery, path).row["fingerprint"]
    with pytest.raises(package.InputError, match="keyed"):
        package.run(path, parallel="warp", progress=False)
