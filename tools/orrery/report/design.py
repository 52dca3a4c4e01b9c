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
FEW_LABELS = 6


def axis_order(levels: int, has_labels: bool) -> tuple[bool, int]:
    """The first param runs along x. That is the one with most values, but a few labels make better
    lines or panels than an axis."""
    return has_labels and levels <= FEW_LABELS, -levels


@dataclass(frozen=True)
class Design:
    points: pd.DataFrame  # the summary, with NaN for what cannot be drawn
    params: list[str]  # those that vary, in the order of `axis_order`
    is_grid: bool
    # The labels of params that no scale can show: enums, files, bools, and those with a value that
    # is not finite or is huge. `points` has an index into these in place of the value.
    categories: dict[str, list[str]]
    branch_time: float | None  # in the scenario's unit, or else in turns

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
        varying.sort(key=lambda name: axis_order(points[name].nunique(), name in categories))
        for name in points.select_dtypes(float):
            points[name] = drawable(points[name])
        plan = experiment.provenance["design"]
        branch_time = plan["branch"]["turn"] if plan.get("branch") else None
        if branch_time is not None and experiment.time:
            branch_time = experiment.time.of_turns(branch_time)
        return cls(points, varying, plan["kind"] != "sampled", categories, branch_time)

    @property
    def run_noun(self) -> str:
        """What each of a point's runs is."""
        return "replicate" if self.branch_time is None else "future"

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
        return setting(value, 8 if is_short else max(digits, self.digits.get(param, 0)))

    def settings(self, point: Any, params: list[str], digits: int = 6) -> str:
        return ", ".join(f"{param} = {self.text(param, point[param], digits)}" for param in params)

    def describe_means(self, name: str, drawn: Any, interval: bool = True) -> str:
        """The start of a result's caption. `drawn` marks the points that have a mean."""
        fewest, most = self.points["replicates_ok"][drawn].agg(["min", "max"])
        runs = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        caption = f"{name}: one run a point{', so with no interval' * interval}." if most == 1 \
            else f"{name}: the mean of {runs} {self.run_noun}s" \
            f"{', with its 95% confidence interval' * interval}."
        has_runs = self.points["replicates_ok"] > 0
        for reason, left_out in [("with no run that finished", ~has_runs),
                                 ("too large to draw or with no finite mean", has_runs & ~drawn)]:
            if left_out.any():
                caption += f" Left out, {reason}: {left_out.sum():,} of {len(drawn):,} points."
        return caption

    def describe_shown(self, shown: int) -> str:
        total = len(self.points)
        return f" {shown} of the {total:,} points are shown." if shown < total else ""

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
