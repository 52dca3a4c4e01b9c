"""The engine against the plain interpreter in reference/, on random scenarios without draws.

For a longer search, set ORRERY_TEST_ROUNDS to the number of tens of scenarios."""

import json
import os
from collections import defaultdict
from functools import cache

import pytest
from pytest import approx

from harness import read_log, read_table
from models import run_model
from random_scenarios import REGIMES, automaton, document, without_draws
from reference import World
from reference.data import Label
from reference.entities import FOREVER, Entity

UNSHUFFLED = [regime for regime in REGIMES if regime["order"] != "random"]
USUAL_ROUNDS = 3
SEEDS = range(int(os.environ.get("ORRERY_TEST_ROUNDS", USUAL_ROUNDS)) * 10)
TRACED = ("event", "message_delivered", "message_dropped", "cascade_loop", "cascade_depth_exceeded")

# What the reference must have executed, by the names that it notes in `World.reached`.
FEATURES = {
    "enums": ["Band", "policy", "old", "int()"],
    "tables": ["weights", "payoff", "plan", "slope", "risk"],
    "derived params": ["doubled", "share"],
    "functions": ["squared()", "bounded()", "scaled()", "at_least()", "first_above()", "bump()",
                  "keep()", "nap()", "leave()"],
    "collections": ["sorted()", "argsort()", "median()", "quantile()", "sd()"],
    "list edits": ["l[i] =", "l[i] +=", "insert()", "continue"],
    "real time": ["time", "hour"],
    "resources": ["queue for", "get", "lose", "give up on", "kept in the next state", "waited",
                  "a capacity below the units in use", "a dropped owner", "a message from on_hold",
                  "holders()", "waiters()"],
    "measures": ["by flag", "by state", "by bins", "by band", "a tally by group", "entered()",
                 "series"],
    "space": ["near()", "nearest()", "distance()", "dx()", "a cell by 3 coordinates"],
    "when effects land": ["a step lost to a handler", "a sync machine"],
    "networks": ["link()", "unlink()", "links()", "incoming()"],
    "the keyed order": ["steps out of their usual order", "messages out of their usual order"],
}


def scenario_for(seed):
    return without_draws(document(seed, UNSHUFFLED[seed % len(UNSHUFFLED)], turns=25))


def neighbours_of(orrery, scenario):
    """From a run of the same seed that does nothing but list them."""
    listing = {"lists": {"near": "int"},
               "on_create": [{"for": "other in neighbors", "do": ["push(near, other.id)"]}]}
    machines = {name: {**listing, "count": spec["count"], "topology": spec["topology"]}
                for name, spec in scenario["machines"].items()
                if "topology" in spec and "grid" not in spec["topology"]}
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


def run_both(orrery, scenario, status=0):
    run = run_model(orrery, scenario, status=status)
    return run, World(scenario, neighbours_of(orrery, scenario), watched_by(run)).run()


@pytest.fixture(scope="module")
def runs(module_orrery):
    """The engine's run and the reference's, by seed."""
    return cache(lambda seed: run_both(module_orrery, scenario_for(seed)))


def trace_of(run):
    events, slots = run.names("events"), read_log(run.folder)["slot"].tolist()
    return [(*row[:4], events[slot] if row.kind == "event" else None)
            for row, slot in zip(run.log, slots) if row.kind in TRACED and row.entity >= 0]


def by_partition(run, trace):
    """Partitions have logs of their own, so only the order within each is compared."""
    partitions = dict(zip(run.names("machines"),
                          read_table(run.folder, "schema/machines")["partition"]))
    return sorted(trace, key=lambda row: partitions[row[2]])


def as_printed(value):
    if isinstance(value, list):
        return [as_printed(item) for item in value]
    if isinstance(value, float):
        return approx(value)
    return value.id if isinstance(value, Entity) else \
        value.text if isinstance(value, Label) else value


def links_of(world, entity):
    return {name: [{"other": other.id, "fields": network.pairs[entity, other]}
                   for other in network.far_ends(entity)]
            for name, network in world.networks.items()
            if network.spec["of"] == entity.machine.name}


def assert_same_entities(orrery, run, world):
    lines = map(json.loads, orrery("replay", run.folder, "--state").stdout.splitlines())
    printed = {(line["machine"], line["id"]): line for line in lines}
    assert printed.keys() == {(entity.machine.name, entity.id) for entity in world.everyone()}
    for entity in world.everyone():
        line = printed[entity.machine.name, entity.id]
        values = {"state": line["state"], **line["fields"], **line["references"], **line["lists"]}
        assert values == {name: as_printed(getattr(entity, name)) for name in values}, entity
        assert line.get("links", {}) == links_of(world, entity), entity
        if world.regime["work"] != "turn":
            assert (line["next_wake"] or FOREVER) == entity.wake, entity


def assert_same_measures(run, world):
    counters, results = world.counters, world.results
    assert run["turns", "steps", "messages_dropped", "cascade_loops_detected"] == (
        world.clock.turn, counters["steps"], counters["message_dropped"],
        counters["cascade_loop"] + counters["cascade_depth_exceeded"])
    assert {name: run.series(name) for name in run.names("series")} == world.measures.series
    assert {name: run[name] for name in results} == approx(results, rel=1e-8, abs=1e-9, nan_ok=True)
    unrecorded = [name for name in run.names("results") if "_count" in name and name not in results]
    assert not any(run[name] for name in unrecorded)


def assert_agreement(orrery, run, world):
    assert trace_of(run) == by_partition(run, world.trace)
    assert_same_entities(orrery, run, world)
    assert_same_measures(run, world)
    # With no log the engine takes short cuts. The row has a fingerprint of the last state.
    assert run_model(orrery, world.document, "--log", "none").row == run.row


@pytest.mark.sampled(2)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_does_what_the_reference_does(orrery, runs, seed):
    assert_agreement(orrery, *runs(seed))


@pytest.mark.parametrize("seed", range(len(SEEDS) // 5))
def test_an_automaton_does_what_the_reference_does(orrery, seed):
    order = "keyed" if seed % 3 == 2 else "fixed"
    assert_agreement(orrery, *run_both(orrery, without_draws(automaton(seed, order))))


@pytest.mark.parametrize("seed", SEEDS[::10])
def test_an_invariant_breaks_when_the_reference_says(orrery, runs, seed):
    """The invariant says that a series never has the value of its last sample."""
    scenario = scenario_for(seed)
    name, measure = next(iter(scenario["observe"]["series"].items()))
    *_, last = runs(seed)[1].measures.series[name].values()
    scenario["observe"].setdefault("invariants", {})["not yet"] = f"{measure} != {last}"
    run, world = run_both(orrery, scenario, status=3)
    assert world.broken_invariant == "not yet" and "not yet" in run["error"]
    assert run["turns"] == world.clock.turn


@pytest.mark.expensive
@pytest.mark.parametrize("feature", FEATURES)
def test_the_scenarios_reach_each_feature(runs, feature):
    """Or the engine and the reference could agree about nothing."""
    reached = set().union(*(runs(seed)[1].reached for seed in range(USUAL_ROUNDS * 10)))
    assert [name for name in FEATURES[feature] if name not in reached] == []
