"""A study as the program hands it over: see src/cli/study_request.c. All of it has been checked."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Points are rounded to this many steps along each range, and values on a log scale to this many
# digits. The last bits of NumPy's sums and powers differ with the CPU, and must not reach a run.
STEPS = 1 << 30
LOG_DIGITS = 12

OUTPUTS = {"sobol": "sensitivity.csv", "morris": "sensitivity.csv", "calibrate": "posterior.csv",
           "minimize": "best.csv", "maximize": "best.csv"}


@dataclass(frozen=True)
class Range:
    param: str
    low: float
    high: float
    is_log: bool
    is_int: bool

    def values(self, shares: Floats) -> Any:
        """The values that lie so far along the range, from 0 to 1. An int takes both ends."""
        shares = (np.minimum(np.floor(shares * STEPS), STEPS - 1) + 0.5) / STEPS
        end = self.high + self.is_int
        if self.is_log:
            exact = np.exp(np.log(self.low) + shares * (np.log(end) - np.log(self.low)))
            values = np.array([float(f"{value:.{LOG_DIGITS}g}") for value in exact])
        else:
            values = self.low + shares * (end - self.low)
        values = np.clip(values, self.low, self.high)
        return np.floor(values).astype(np.int64) if self.is_int else values


@dataclass(frozen=True)
class Plan:
    """What is to be done. The methods work in the unit cube, with an axis for each range."""

    name: str
    identity: str
    method: str
    ranges: list[Range]
    results: list[str]  # none means all
    size: int  # samples, particles or evaluations
    generations: int
    quantile: float
    fresh_replicates: int
    seed: int
    replicates: int
    common_random_numbers: bool
    observed: list[dict[str, Any]]  # each has a `series`, and its `points` as [time, value]

    @classmethod
    def read(cls, fields: dict[str, Any]) -> "Plan":
        return replace(cls(**fields), ranges=[Range(**each) for each in fields["ranges"]])

    @property
    def params(self) -> list[str]:
        return [each.param for each in self.ranges]

    @property
    def output(self) -> str:
        """The file that is written last, and so marks the study as finished."""
        return OUTPUTS[self.method]

    def table(self, points: Floats) -> pd.DataFrame:
        """The params at some points of the unit cube, a row each."""
        return pd.DataFrame({each.param: each.values(shares)
                             for each, shares in zip(self.ranges, points.T)})


@dataclass(frozen=True)
class Attempt:
    """Where and how it is to be done, this time."""

    folder: str
    scenario: str
    inputs: list[str]
    settings: list[dict[str, Any]]  # a `param`, its `value`, and for a path the file it is `beside`
    log: str
    metrics: bool
    timeout: float
    options: list[str]  # for `orrery sweep`
    launcher: str
    time_limit: float
    force: bool
    quiet: bool
    dry_run: bool
    claim_only: bool
