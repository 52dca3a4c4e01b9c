"""The engine against the plain interpreter in reference.py, on random scenarios without draws.

For a longer search, set ORRERY_TEST_ROUNDS to the number of scenarios for each regime."""

import os
from collections import defaultdict

import numpy
import pytest
from pytest import approx

from harness import read_table
from models import run_model
from random_scenarios import GRID_CELLS, REGIMES, document, without_draws
from reference import World

FIXED = [regime for regime in REGIMES if regime["order"] == "fixed"]
TRACED = ("event", "message_delivered", "message_dropped", "cascade_loop", "cascade_depth_exceeded")


def neighbours_of(orrery, scenario):
    """From a run of the same seed that does nothing but list them."""
    listing = {"lists": {"near": "int"},
               "on_create": [{"for": "other in neighbors", "do": ["push(near, other.id)"]}]}
    machines = {name: {**listing, "count": spec.get("count", GRID_CELLS),
                       "topology": spec["topology"]}
                for name, spec in scenario["machines"].items() if "topology" in spec}
    neighbours = defaultdict(list)
    if machines:
        run = run_model(orrery, {"seed": scenario["seed"], "turns": 0, "machines": machines})
        for row in run.rows("list_push"):
            neighbours[row.machine, row.entity].append(row.value)
    return neighbours


def watched_by(run):
    routes, machines = read_table(run.folder, "schema/messages"), run.names("machines")
    return {(machines[recipient], name.decode()) for recipient, name, watched
            in zip(routes["recipient"], routes["name"], routes["watched"]) if watched}


def by_machine(trace):
    """Partitions have logs of their own, so only the order within a machine is compared."""
    return sorted(trace, key=lambda row: row[2])


@pytest.mark.parametrize("seed", range(int(os.environ.get("ORRERY_TEST_ROUNDS", 2)) * len(FIXED)))
def test_the_engine_does_what_the_reference_does(orrery, seed):
    scenario = without_draws(document(seed, FIXED[seed % len(FIXED)], turns=25))
    run = run_model(orrery, scenario)
    world = World(scenario, neighbours_of(orrery, scenario), watched_by(run)).run()
    trace = [row[:4] for row in run.log if row.kind in TRACED and row.entity >= 0]
    assert by_machine(trace) == by_machine(world.trace)
    counters, observe = world.counters, scenario["observe"]
    assert run["turns", "steps", "messages_dropped", "cascade_loops_detected"] == (
        world.turn, counters["steps"], counters["message_dropped"],
        counters["cascade_loop"] + counters["cascade_depth_exceeded"])
    for name in observe["series"]:
        assert list(run.series(name).values()) == world.history[name][::observe["every"]]
    for name in observe["results"]:
        assert run[name] == approx(world.history[name][-1])
    for name in observe["time_averages"] if world.turn > observe["warmup"] else []:
        assert run[name] == approx(numpy.mean(world.history[name][observe["warmup"] + 1:]))
    for name, values in world.tallies.items():
        assert run[f"{name}_count"] == len(values)
        assert not values or run[f"{name}_mean"] == approx(numpy.mean(values))
