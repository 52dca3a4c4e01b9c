"""Approximate Bayesian computation by sequential Monte Carlo (Beaumont and others 2009).

Each generation draws points until `particles` of them have come within its threshold. The first
draws from the prior. Each later one draws from a kernel density estimate of the one before, and
weights its particles by the prior's density over that estimate's.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import gaussian_kde

from ..program import RUNS_FAILED
from .errors import StudyError
from .folder import PREDICTIVE_NAME
from .outcome import Outcome
from .plan import Floats, Plan
from .posterior import summarise_posterior, weighted_quantile, weighted_sd
from .rounds import Rounds

MOST_TRIALS = 500  # for each particle of a generation
SPARE = 1.15  # A round has more points than seem needed, to make another unlikely.
LEAST_NARROWING = 0.8  # A posterior whose spread last shrank by more is still settling.


@dataclass(frozen=True)
class Generation:
    points: Floats
    weights: Floats
    distances: Floats
    threshold: float
    trials: int

    @property
    def effective_size(self) -> float:
        return float(1 / np.sum(self.weights ** 2))

    @property
    def sds(self) -> Floats:
        return weighted_sd(self.points, self.weights)

    @property
    def sd_errors(self) -> Floats:
        """The standard errors of `sds`, as shares of them, by the delta method."""
        squares = ((self.points - self.weights @ self.points) / self.sds) ** 2
        return np.asarray(np.sqrt(self.weights ** 2 @ (squares - 1) ** 2) / 2)


def count_runs(plan: Plan) -> str:
    return f"at least {plan.size * ((plan.generations + 1) * plan.replicates + 1):,}"


def measure(points: Floats, rounds: Rounds) -> Floats:
    """Each point's distance. An infinite one is allowed, and is never accepted."""
    (name,) = rounds.plan.results
    done = rounds.run(points)
    if fault := done.find_fault(name, ~(done.results[name] >= 0)):
        raise StudyError(RUNS_FAILED, f"{fault}, but a distance must be 0 or more. For a run that "
                         "cannot be compared with the data, make it .inf")
    return np.asarray(done.results[name].mean(axis=1))


def next_threshold(last: Generation, quantile: float) -> float | None:
    """Below the greatest distance, even where many are tied. None if no distance is."""
    lower = last.distances[last.distances < last.distances.max()]
    if len(lower) == 0:
        return None
    return min(float(weighted_quantile(last.distances, last.weights, quantile)), float(lower.max()))


def propose(count: int, kernel: gaussian_kde | None, rounds: Rounds) -> Floats:
    """Draws that fall outside the prior are made again. That scales the density of all the others
    alike, so the weights stand."""
    random, dimensions = rounds.random, len(rounds.plan.ranges)
    if kernel is None:
        return random.random((count, dimensions))
    # The kernel's own `resample` goes through an SVD, whose signs differ between LAPACKs.
    shape = np.linalg.cholesky(kernel.covariance)
    points = np.empty((0, dimensions))
    while len(points) < count:
        centres = kernel.dataset.T[random.choice(kernel.n, count, p=kernel.weights)]
        drawn = centres + random.standard_normal((count, dimensions)) @ shape.T
        points = np.vstack([points, drawn[((drawn >= 0) & (drawn < 1)).all(axis=1)]])
    return points[:count]


def evolve(last: Generation, threshold: float, rounds: Rounds) -> Generation | None:
    """The next generation, or None if too few points come within the threshold."""
    size = rounds.plan.size
    is_first = last.threshold == math.inf
    kernel = None if is_first else gaussian_kde(last.points.T, 1.0, last.weights)
    rate = size / last.trials * rounds.plan.quantile  # a guess, until a round has shown it
    points, distances, trials = last.points[:0], last.distances[:0], 0
    while len(points) < size:
        if trials >= MOST_TRIALS * size:
            return None
        count = min(math.ceil(SPARE * (size - len(points)) / rate), MOST_TRIALS * size - trials)
        drawn = propose(count, kernel, rounds)
        found = measure(drawn, rounds)
        accepted = np.flatnonzero(found <= threshold)[:size - len(points)]
        points, distances = np.vstack([points, drawn[accepted]]), np.r_[distances, found[accepted]]
        trials += int(accepted[-1]) + 1 if len(points) == size else count
        rate = (len(points) + 1) / trials
    weights = softmax(-kernel.logpdf(points.T)) if kernel else np.full(size, 1 / size)
    return Generation(points, weights, distances, threshold, trials)


def sample_prior(plan: Plan, rounds: Rounds) -> Generation:
    """A pilot, whose distances give the first generation its threshold."""
    points = propose(plan.size, None, rounds)
    distances = measure(points, rounds)
    if distances.min() == distances.max():
        raise StudyError(RUNS_FAILED, f"the distance '{plan.results[0]}' is {distances[0]:g} at "
                         f"all {plan.size:,} points from the prior, so it cannot tell them apart; "
                         "check it and the ranges, or raise 'particles'")
    return Generation(points, np.full(plan.size, 1 / plan.size), distances, math.inf, plan.size)


def run_generations(plan: Plan, rounds: Rounds) -> list[Generation]:
    """The pilot comes first."""
    history = [sample_prior(plan, rounds)]
    for number in range(1, plan.generations + 1):
        threshold = next_threshold(history[-1], plan.quantile)
        if threshold is None:
            rounds.note(f"every particle has the distance {history[-1].distances[0]:g}, so "
                        f"generation {number - 1} is the last")
            return history
        generation = evolve(history[-1], threshold, rounds)
        if generation is None:
            rarity = f"fewer than 1 in {MOST_TRIALS} points come within a distance of {threshold:g}"
            if number == 1:
                raise StudyError(RUNS_FAILED, f"{rarity}; narrow the ranges")
            rounds.warn(f"{rarity}, so generation {number - 1} is the last")
            break
        history.append(generation)
        rounds.note(f"generation {number}: distance <= {threshold:.4g}, "
                    f"{plan.size / generation.trials:.1%} accepted")
    warn_if_unsettled(history[-2], history[-1], rounds)
    return history


def warn_if_unsettled(before: Generation, last: Generation, rounds: Rounds) -> None:
    ratios = last.sds / before.sds
    ratios[np.log(ratios) > -2 * np.hypot(last.sd_errors, before.sd_errors)] = 1  # within chance
    if ratios.min() < LEAST_NARROWING:
        rounds.warn(f"the last generation still narrowed '{rounds.plan.params[ratios.argmin()]}' "
                    f"by {1 - ratios.min():.0%}, so the posterior is wider than the data call for; "
                    "raise 'generations'")
    if last.effective_size < len(last.weights) / 10:
        rounds.warn(f"the weights are so uneven that the particles are worth only "
                    f"{last.effective_size:.0f}; raise 'particles'")


def resample(last: Generation, random: np.random.Generator) -> Floats:
    """As many points of equal weight, by systematic resampling."""
    size = len(last.weights)
    shares = (np.arange(size) + random.random()) / size
    return last.points[np.searchsorted(np.cumsum(last.weights)[:-1], shares)]


def calibrate(plan: Plan, rounds: Rounds) -> Outcome:
    history = run_generations(plan, rounds)[1:]
    last = history[-1]
    # The accepted runs themselves would flatter the model, as they were chosen for their fit.
    rounds.run(resample(last, rounds.random), replicates=1, name=PREDICTIVE_NAME)
    posterior = pd.concat([plan.table(last.points), pd.DataFrame(
        {"weight": last.weights, "distance": last.distances})], axis=1)
    generations = pd.DataFrame(
        [(number, each.threshold, each.trials, each.effective_size)
         for number, each in enumerate(history, 1)],
        columns=["generation", "threshold", "trials", "effective_size"])
    return Outcome(posterior, {"generations.csv": generations}, summarise_posterior(posterior),
                   f"The posterior, within a distance of {last.threshold:.4g}")
