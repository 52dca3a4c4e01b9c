"""Sobol indices and Morris's elementary effects, both from one round of a radial design.

The design has blocks of `samples` points. Block A is the base. Then comes A again, which differs
only by chance and so measures the noise. Then, for each param, comes A with that param's values
taken from a second set, B. Sobol's method also runs B itself.
"""

import numpy as np
import pandas as pd

from ..program import RUNS_FAILED
from .errors import StudyError
from .outcome import Outcome
from .plan import Floats, Plan
from .rounds import Round, Rounds
from .sampling import sobol_points

RESAMPLES = 200
NORMAL_95 = 1.96
MORRIS_STEP = 0.5  # of a range


def count_runs(plan: Plan) -> str:
    blocks = 2 + len(plan.ranges) + (plan.method == "sobol")
    return f"{blocks * plan.size * plan.replicates:,}"


def radial_design(a: Floats, b: Floats) -> list[Floats]:
    return [a, a, *(np.where(swapped, b, a) for swapped in np.eye(a.shape[1], dtype=bool))]


def usable_results(done: Round, rounds: Rounds) -> dict[str, Floats]:
    """Each result's mean at each point, a row a block. A result that is not always finite is an
    error if the job names it or there is no other, and is otherwise left out."""
    faults = {name: done.find_fault(name, ~np.isfinite(values))
              for name, values in done.results.items()}
    for fault in filter(None, faults.values()):
        if rounds.plan.results or all(faults.values()):
            raise StudyError(RUNS_FAILED, f"{fault}, so it has no indices. Give it a value in "
                             "every case, or narrow the ranges")
        rounds.warn(f"{fault}, so it is left out")
    return {name: values.mean(axis=1).reshape(-1, rounds.plan.size)
            for name, values in done.results.items() if not faults[name]}


def sobol_variances(blocks: Floats) -> Floats:
    """The variance of the noise, that of the expected result, each param's part of that alone
    (Saltelli 2010), and each param's part with its interactions (Jansen 1999).

    Jansen's estimator counts the noise as an effect of every param, so it is subtracted."""
    a, again, swapped, b = blocks[0], blocks[1], blocks[2:-1], blocks[-1]
    noise = np.mean((a - again) ** 2) / 2
    first = np.mean(b * (swapped - (a + again) / 2), axis=1)
    total = np.mean((swapped - a) ** 2 + (swapped - again) ** 2, axis=1) / 4 - noise
    return np.concatenate([[noise, np.var([a, again, b]) - noise], first, total])


def sobol_indices(name: str, blocks: Floats, rounds: Rounds) -> tuple[pd.DataFrame, float]:
    """The indices with their bootstrap intervals, and the noise's share of all the variance."""
    columns = ["first", "first_ci95", "total", "total_ci95"]
    unknown = pd.DataFrame(np.nan, range(len(rounds.plan.ranges)), columns)
    if np.ptp(blocks) == 0:
        rounds.warn(f"the result '{name}' never varies, so its indices are empty")
        return unknown, np.nan
    blocks = (blocks - blocks.mean()) / np.ptp(blocks)
    size = blocks.shape[1]
    found = sobol_variances(blocks)
    resampled = np.array([sobol_variances(blocks[:, rounds.random.integers(size, size=size)])
                          for _ in range(RESAMPLES)])
    noise_share = min(found[0] / (found[0] + found[1]), 1) if found[0] > 0 else 0
    if min(found[1], resampled[:, 1].min()) <= 0:
        rounds.warn(f"no effect of the params on '{name}' stands out from chance, so its indices "
                    "are empty; raise 'replicates' or 'samples'")
        return unknown, noise_share
    first, total = np.split(found[2:] / found[1], 2)
    margins = np.split(NORMAL_95 * np.std(resampled[:, 2:] / resampled[:, [1]], axis=0, ddof=1), 2)
    return pd.DataFrame(dict(zip(columns, [first, margins[0], total, margins[1]]))), noise_share


def tabulate(plan: Plan, found: dict[str, tuple[pd.DataFrame, float]], caption: str) -> Outcome:
    table = pd.concat({name: indices.set_axis(plan.params) for name, (indices, _) in found.items()},
                      names=["result", "param"]).reset_index()
    noise = pd.DataFrame([(name, level) for name, (_, level) in found.items()],
                         columns=["result", "noise"])
    return Outcome(table, {"noise.csv": noise}, table, caption)


def sobol(plan: Plan, rounds: Rounds) -> Outcome:
    a, b = np.hsplit(sobol_points(plan.size, 2 * len(plan.ranges), rounds.random), 2)
    results = usable_results(rounds.run(np.vstack([*radial_design(a, b), b])), rounds)
    return tabulate(plan, {name: sobol_indices(name, blocks, rounds)
                           for name, blocks in results.items()}, "Sobol indices")


def elementary_effects(blocks: Floats, steps: Floats) -> tuple[pd.DataFrame, float]:
    """With the mu_star that chance alone gives a param of no effect."""
    effects = (blocks[2:] - blocks[0]) / steps.T
    table = pd.DataFrame({"mu_star": np.abs(effects).mean(axis=1),
                          "sigma": effects.std(axis=1, ddof=1)})
    return table, float(np.abs(blocks[1] - blocks[0]).mean() / MORRIS_STEP)


def morris(plan: Plan, rounds: Rounds) -> Outcome:
    a = sobol_points(plan.size, len(plan.ranges), rounds.random)
    steps = np.where(a < MORRIS_STEP, MORRIS_STEP, -MORRIS_STEP)
    results = usable_results(rounds.run(np.vstack(radial_design(a, a + steps))), rounds)
    found = {name: elementary_effects(blocks, steps) for name, blocks in results.items()}
    for name, (table, noise) in found.items():
        if 2 * noise > table["mu_star"].max():
            rounds.warn(f"chance alone gives '{name}' a mu_star of {noise:.3g}, so its ranking is "
                        "unsure; raise 'replicates', or set 'common_random_numbers: true'")
    return tabulate(plan, found, "Elementary effects")
