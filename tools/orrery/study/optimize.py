"""The search for the best point of a noisy result, in four stages.

1. Differential evolution finds the best region, a round for each of its generations.
2. More points fill that region, and a quadratic through them all averages their noise away.
3. The quadratic's optimum and the best points so far are ranked, on new replicates.
4. The leaders are run on yet other replicates. These have no say in the ranking, so their means are
   free of the luck that any choice of a winner selects for.
"""

import numpy as np
from scipy.optimize import differential_evolution, minimize

from ..program import RUNS_FAILED
from ..summary import student_95
from .errors import StudyError
from .outcome import Outcome
from .plan import Floats, Plan
from .rounds import Rounds
from .sampling import sobol_points

EVOLVED_SHARE = 0.7  # of the evaluations
CANDIDATES = 8
WINNERS = 5


def count_runs(plan: Plan) -> str:
    fresh = (CANDIDATES + WINNERS) * plan.fresh_replicates
    return f"at most {plan.size * plan.replicates + fresh:,}"


class Search:
    """The points tried so far, with their costs: the result's means, negated if it is maximised."""

    def __init__(self, plan: Plan, rounds: Rounds) -> None:
        self.plan, self.rounds = plan, rounds
        self.sign = 1 if plan.method == "minimize" else -1
        self.points: Floats = np.empty((0, len(plan.ranges)))
        self.costs: Floats = np.empty(0)

    def run(self, points: Floats, replicates: int | None = None) -> Floats:
        """Each run's cost. One that is infinitely bad is allowed, and rules its point out."""
        (name,) = self.plan.results
        done = self.rounds.run(points, replicates=replicates, paired=replicates is not None)
        costs = self.sign * done.results[name]
        if fault := done.find_fault(name, ~(costs > -np.inf)):
            raise StudyError(RUNS_FAILED, f"{fault}, so the points cannot be ranked. To rule a "
                             f"point out, make its result {'-' * (self.sign < 0)}.inf")
        return costs

    def evaluate(self, points: Floats) -> Floats:
        costs: Floats = self.run(points).mean(axis=1)
        self.points, self.costs = np.vstack([self.points, points]), np.r_[self.costs, costs]
        self.rounds.note(f"round {self.rounds.count}: {len(self.costs):,} evaluations, the best so "
                         f"far {self.sign * self.costs.min():.4g}")
        return costs

    def best(self, count: int) -> Floats:
        order = np.argsort(self.costs, kind="stable")[:count]
        return np.asarray(self.points[order[np.isfinite(self.costs[order])]])


def evolve(search: Search) -> int:
    """Returns the size of the population."""
    dimensions, random = len(search.plan.ranges), search.rounds.random
    budget = int(EVOLVED_SHARE * search.plan.size)
    size = max(5, min(10 * dimensions, budget // 12))

    def evaluate(columns: Floats) -> Floats:
        # SciPy evaluates a population again while all of it is ruled out, which would overspend.
        if len(search.costs) + size > budget:
            return np.full(size, np.inf)
        return search.evaluate(columns.T)

    # A negative tolerance keeps it from stopping on a plateau.
    differential_evolution(
        evaluate, [(0, 1)] * dimensions, init=sobol_points(size, dimensions, random),
        maxiter=budget // size - 1, tol=0, atol=-1, polish=False, updating="deferred",
        vectorized=True, seed=random)
    return size


def quadratic_terms(points: Floats) -> Floats:
    first, second = np.triu_indices(points.shape[1])
    return np.hstack([np.ones((len(points), 1)), points, points[:, first] * points[:, second]])


def fit_optimum(points: Floats, costs: Floats) -> Floats:
    """The least point in the unit cube of a quadratic fit; its centre if too few points are given.
    """
    centre = np.full(points.shape[1], 0.5)
    terms = quadratic_terms(points)
    if len(points) < 2 * terms.shape[1] or np.ptp(costs) == 0:
        return centre
    factors = np.linalg.lstsq(terms, (costs - costs.mean()) / np.ptp(costs), rcond=None)[0]
    found = minimize(lambda point: (quadratic_terms(point[None]) @ factors)[0], centre,
                     bounds=[(0, 1)] * len(centre), method="L-BFGS-B")
    return np.asarray(found.x.round(4))  # Further digits would differ with the CPU.


def refine(search: Search, elite: Floats) -> Floats:
    """Spends the remaining evaluations in the box around the elite, and returns its best point."""
    low, high = elite.min(axis=0), elite.max(axis=0)
    margin = np.maximum((high - low) / 4, 1e-6)
    low, high = np.maximum(low - margin, 0), np.minimum(high + margin, 1)
    count = search.plan.size - len(search.costs)
    search.evaluate(low + (high - low) * sobol_points(count, len(low), search.rounds.random))
    within = (search.points - low) / (high - low)
    used = ((within >= 0) & (within <= 1)).all(axis=1) & np.isfinite(search.costs)
    return np.asarray(low + (high - low) * fit_optimum(within[used], search.costs[used]))


def choose_candidates(search: Search, population: int) -> Floats:
    elite = search.best(population)
    if len(elite) == 0:
        raise StudyError(RUNS_FAILED, f"the result '{search.plan.results[0]}' is infinite at all "
                         f"{len(search.costs):,} points tried; check it and the ranges")
    points = np.vstack([refine(search, elite), elite.mean(axis=0), search.best(search.plan.size)])
    return np.asarray(points[~search.plan.table(points).duplicated().to_numpy()][:CANDIDATES])


def optimize(plan: Plan, rounds: Rounds) -> Outcome:
    (name,), fresh = plan.results, plan.fresh_replicates
    search = Search(plan, rounds)
    with np.errstate(invalid="ignore"):  # An infinite cost has no spread.
        candidates = choose_candidates(search, evolve(search))
        ranking = np.argsort(search.run(candidates, fresh).mean(axis=1), kind="stable")
        winners = candidates[ranking[:WINNERS]]
        values = search.sign * search.run(winners, fresh)
        margins = student_95(fresh - 1) * values.std(axis=1, ddof=1) / np.sqrt(fresh)
    best = plan.table(winners).assign(**{f"{name}_mean": values.mean(axis=1),
                                         f"{name}_ci95": margins})
    tried = plan.table(search.points).assign(**{f"{name}_mean": search.sign * search.costs})
    return Outcome(best, {"search.csv": tried}, best,
                   f"The best points, each from {fresh:,} fresh replicates")
