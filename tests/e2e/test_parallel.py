"""Random scenarios give on any number of lanes, by either method, all that they give on one thread.

For a longer search, set ORRERY_TEST_ROUNDS."""

import os

import pytest

import random_scenarios
from lanes import assert_alike, on_lanes, on_one_thread
from models import write_model

pytestmark = pytest.mark.threaded

ROUNDS = int(os.environ.get("ORRERY_TEST_ROUNDS", 1))
LANES = (1, 2, 3, 7)
FAMILIES = {"any": random_scenarios.document, "phases": random_scenarios.for_phases,
            "automaton": lambda seed: random_scenarios.automaton(seed, ORDERS[seed // 2 % 3]),
            "warp": random_scenarios.for_time_warp}
ORDERS = ("random", "fixed", "keyed")


def assert_same_on_lanes(orrery, model, method, seed, backend="vm"):
    """Each number of lanes is tried with a log or without, by turns. Gives the runs on lanes."""
    path, runs = write_model(orrery, model), []
    expected = on_one_thread(orrery, path, "--metrics", backend="vm")
    for index, lanes in enumerate(LANES):
        if (seed + index) % 2:
            runs.append(on_lanes(orrery, path, method, lanes, "--metrics", backend=backend))
            assert_alike(expected, runs[-1])
        else:
            runs.append(on_lanes(orrery, path, method, lanes, "--metrics", "--log", "none",
                                 backend=backend))
            assert_alike(expected, runs[-1], groups=("series", "metrics"))
    return runs


@pytest.mark.parametrize("family, seed", [
    *(("phases", seed) for seed in range(15 * ROUNDS)),
    *(("any", 7 * seed) for seed in range(4 * ROUNDS)),
    *(("automaton", seed) for seed in range(4 * ROUNDS))])
def test_phases_give_what_one_thread_gives(orrery, family, seed):
    assert_same_on_lanes(orrery, FAMILIES[family](seed), "phases", seed)
