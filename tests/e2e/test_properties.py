"""What must never change a run, tried on random scenarios in all thirty regimes.

For a longer search, set ORRERY_TEST_ROUNDS to the number of twenties of scenarios."""

import itertools
import json
import os
import platform
import re

import pytest

import random_scenarios
from harness import assert_same_output, read_log, read_table
from models import run_file, run_model
from random_scenarios import REGIMES

ROUNDS = int(os.environ.get("ORRERY_TEST_ROUNDS", 2))
SEEDS = range(20 * ROUNDS)
WITH_KERNELS = [1, 4]  # automata that native code steps as a loop over rows


def label(seed):
    return "-".join([str(seed), *REGIMES[seed % len(REGIMES)].values()])


def assert_same_results(first, second):
    """The row has a fingerprint of the last state."""
    assert first.row == second.row
    for name in first.names("series"):
        assert first.series(name) == second.series(name), name


def assert_same_run(first, second):
    assert_same_output(first.folder, second.folder)
    assert_same_results(first, second)


@pytest.mark.sampled(2)
@pytest.mark.parametrize("seed", SEEDS[::5], ids=label)
def test_building_on_a_base_and_ignoring_messages_change_no_run(orrery, seed):
    whole = random_scenarios.document(seed)
    plain = run_model(orrery, whole)
    base = {**whole, "seed": 77, "params": {**whole["params"], "k": 99}, "stop_when": "turn == 2"}
    orrery.write("base.yaml", json.dumps(base))
    ignores = {name: {"ignores": list(spec["messages_accepted"])}
               for name, spec in whole["machines"].items() if spec.get("messages_accepted")}
    built = run_model(orrery, {"extends": "base.yaml", "seed": seed, "params": {"k": 3},
                               "stop_when": whole.get("stop_when"), "machines": ignores})
    assert_same_results(plain, built)
    assert plain.log == built.log


@pytest.mark.sampled(3)
@pytest.mark.parametrize("seed", SEEDS, ids=label)
def test_queue_batching_and_clock_change_nothing(orrery, seed):
    regime = REGIMES[seed % len(REGIMES)]
    path = orrery.write("model.yaml", random_scenarios.scenario(seed, regime))
    variants = [["--wake-queue", "heap"], ["--no-batching"]]
    if regime["work"] != "turn":
        variants.append(["--clock", "event" if regime["clock"] == "tick" else "tick"])
    plain = run_file(orrery, path)
    for flags in variants:
        assert_same_run(plain, run_file(orrery, path, *flags))
    assert_same_results(plain, run_file(orrery, path, "--log", "none"))


@pytest.mark.sampled(2)
@pytest.mark.parametrize("seed, regime, log", [
    (28, REGIMES[28], "full"), (30, REGIMES[10], "none"),
    *itertools.product(SEEDS[40::7], [None], ["full", "none"])])
def test_native_code_does_what_the_interpreter_does(orrery, seed, regime, log):
    """The first two are short, and so quick to compile, and have most topics between them."""
    path = orrery.write("model.yaml", random_scenarios.scenario(seed, regime))
    compare = assert_same_run if log == "full" else assert_same_results
    compare(run_file(orrery, path, backend="vm"),
            run_file(orrery, path, "--log", log, backend="native"))


@pytest.mark.sampled(2)
@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_an_automaton_with_no_log_gives_the_same_results(orrery, seed):
    """With no log, the engine stages sync writes and skips shuffles that nothing can see."""
    model = random_scenarios.automaton(seed, "random")
    assert_same_results(run_model(orrery, model), run_model(orrery, model, "--log", "none"))


@pytest.mark.sampled(2)
@pytest.mark.parametrize("seed", [*WITH_KERNELS, *range(12, 6 * ROUNDS, 3)])
def test_native_code_with_no_log_gives_an_automaton_the_same_results(orrery, seed):
    model = random_scenarios.automaton(seed, "random")
    assert_same_results(run_model(orrery, model, backend="vm"),
                        run_model(orrery, model, "--log", "none", backend="native",
                                  env={"XDG_CACHE_HOME": orrery.folder}))
    (library,) = (orrery.folder / "orrery").iterdir()
    if seed in WITH_KERNELS and platform.machine() == "x86_64":  # elsewhere it may be inlined
        assert re.search(rb"kernel\d", library.read_bytes())


@pytest.mark.expensive
def test_the_scenarios_reach_every_kind_of_log_row(orrery):
    """Or the tests above could agree about nothing."""
    known, seen, partitions = set(), set(), set()
    for seed in range(40):
        run = run_file(orrery, orrery.write("model.yaml", random_scenarios.scenario(seed)))
        kinds = run.names("kinds")
        known.update(kinds)
        seen.update(kinds[kind] for kind in set(read_log(run.folder)["kind"].tolist()))
        partitions.add(len(read_table(run.folder, "log_index")["run"]))
        if seed >= 10 and len(known - seen) == 1:
            break
    assert known - seen == {"mailbox_drop"}  # which only agents in C have
    assert {"link_field", "list_insert"} <= seen
    assert {1, 2, 3} <= partitions
