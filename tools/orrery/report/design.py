"""The shape of a sweep, which decides how its results are best drawn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..experiment import Experiment
from .style import LARGEST_ON_LOG_AXIS, drawable
from .text import setting

TREND_BINS = 12


@dataclass(frozen=True)
class Design:
    points: pd.DataFrame  # the summary, with NaN for what cannot be drawn
    params: list[str]  # those that vary, the one with most values first
    is_grid: bool
    # The labels of params that no scale can show: enums, files, bools, and those with a value that
    # is not finite or is huge. `points` has an index into these in place of the value.
    categories: dict[str, list[str]]

    @classmethod
    def of(cls, experiment: Experiment) -> "Design":
        points = experiment.summary.copy()
        categories = {}
        for name in experiment.swept:
            if points[name].dtype == "category":
                used = points[name].cat.remove_unused_categories().cat
                points[name], categories[name] = used.codes.astype(int), list(used.categories)
            elif points[name].dtype == bool or drawable(points[name], LARGEST_ON_LOG_AXIS).hasnans:
                levels, points[name] = np.unique(points[name], return_inverse=True)
                categories[name] = [setting(level) for level in levels]
        varying = [name for name in experiment.swept if points[name].nunique() > 1]
        varying.sort(key=lambda name: -int(points[name].nunique()))
        for name in points.select_dtypes(float):
            points[name] = drawable(points[name])
        return cls(points, varying, experiment.provenance["design"]["kind"] != "sampled",
                   categories)

    def levels(self, param: str) -> Any:
        return np.unique(self.points[param])

    @cached_property
    def digits(self) -> dict[str, int]:
        """How many tell each param's values apart; of samples, to a hundredth of their range."""
        def needed(param: str) -> int:
            levels = self.levels(param).astype(float)
            gaps = np.diff(levels) if self.is_grid else np.ptp(levels) / 100
            sizes = np.maximum(-levels[:-1], levels[1:])
            return int(np.clip(np.log10(sizes / gaps).max() + 2, 1, 17))

        return {param: needed(param) for param in self.params}

    def text(self, param: str, value: Any, digits: int = 6) -> str:
        """A value short enough to have been typed is given whole."""
        if param in self.categories:
            return self.categories[param][int(value)]
        is_short = float(f"{value:.8g}") == value
        return setting(value, 8 if is_short else max(digits, self.digits[param]))

    def settings(self, point: Any, params: list[str], digits: int = 6) -> str:
        return ", ".join(f"{param} = {self.text(param, point[param], digits)}" for param in params)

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
