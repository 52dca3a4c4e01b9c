"""What must never change a run, tried on random scenarios in all twenty regimes.

For a longer search, set ORRERY_TEST_ROUNDS to the number of scenarios for each regime."""

import os

import pytest

import random_scenarios
from harness import assert_same_output, read_log, read_table
from models import run_file
from random_scenarios import REGIMES

ROUNDS = int(os.environ.get("ORRERY_TEST_ROUNDS", 2))
SEEDS = range(ROUNDS * len(REGIMES))


def label(seed):
    return "-".join([str(seed), *REGIMES[seed % len(REGIMES)].values()])


def assert_same_run(first, second):
    assert_same_output(first.folder, second.folder)
    for name in first.names("series"):
        assert first.series(name) == second.series(name), name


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
    assert run_file(orrery, path, "--log", "none").row == plain.row


@pytest.mark.parametrize("seed", [2, 32, 36, *SEEDS[40::7]], ids=label)
def test_native_code_does_what_the_interpreter_does(orrery, seed):
    """The first three are short, and so quick to compile."""
    path = orrery.write("model.yaml", random_scenarios.scenario(seed))
    assert_same_run(run_file(orrery, path, backend="vm"), run_file(orrery, path, backend="native"))


@pytest.mark.expensive
def test_the_scenarios_reach_every_kind_of_log_row(orrery):
    """Or the tests above could agree about nothing."""
    kinds, partitions = set(), set()
    for seed in range(len(REGIMES)):
        run = run_file(orrery, orrery.write("model.yaml", random_scenarios.scenario(seed)))
        kinds |= set(read_log(run.folder)["kind"].tolist())
        partitions.add(len(read_table(run.folder, "log_index")["run"]))
    missing = [name for kind, name in enumerate(run.names("kinds")) if kind not in kinds]
    assert missing == ["mailbox_drop"]  # which only agents in C have
    assert {1, 2, 3} <= partitions
