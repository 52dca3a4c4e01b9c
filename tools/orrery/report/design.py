"""The shape of a sweep, which decides how its results are best drawn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..experiment import Experiment

TREND_BINS = 12


@dataclass(frozen=True)
class Design:
    points: pd.DataFrame  # the summary, with NaN for what cannot be drawn
    params: list[str]  # those that vary, the one with most values first
    is_grid: bool

    @classmethod
    def of(cls, experiment: Experiment) -> "Design":
        points = experiment.summary.replace([np.inf, -np.inf], np.nan)
        varying = [name for name in experiment.swept if points[name].nunique() > 1]
        varying.sort(key=lambda name: -int(points[name].nunique()))
        return cls(points, varying, experiment.provenance["design"]["kind"] != "sampled")

    def levels(self, param: str) -> Any:
        return np.unique(self.points[param].dropna())

    def bins(self, param: str) -> pd.Series:
        """Groups the points by the param: by value if it has few, else by rank."""
        values = self.points[param]
        amount = int(np.clip(np.sqrt(len(values) / 2.5), 2, TREND_BINS))
        if self.is_grid or values.nunique() <= amount:
            return values
        return values.rank(method="min").sub(1) * amount // len(values)

    def by_influence(self, column: str) -> list[str]:
        """The params, by how much of the column's variance each explains alone."""
        def explained(param: str) -> float:
            means = self.points[column].groupby(self.bins(param)).transform("mean")
            return float(np.nan_to_num(means.var()))

        return sorted(self.params, key=explained, reverse=True)
