"""The range and the ticks of a Drawing's axis, as matplotlib would choose and write them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, ScalarFormatter

MOST_STEPS = 5
VALUE_MARGIN = 0.05


@dataclass(frozen=True)
class NumberAxis:
    low: float
    high: float
    ticks: Any
    labels: list[str]
    factor: str  # such as 1e9, if the labels leave one out

    def share(self, numbers: Any) -> Any:
        """How far along the axis each lies, from 0 to 1."""
        return (numbers - self.low) / (self.high - self.low)


def number_axis(numbers: Any, margin: float, is_whole: bool) -> NumberAxis:
    locator = MaxNLocator(MOST_STEPS, steps=[1, 2, 2.5, 5, 10], integer=is_whole)
    finite = numbers[np.isfinite(numbers)]
    low, high = locator.nonsingular(finite.min(), finite.max()) if len(finite) else (0, 1)
    span = high - low
    low, high = low - margin * span, high + margin * span
    ticks = locator.tick_values(low, high)
    ticks = ticks[(ticks >= low - 1e-10 * span) & (ticks <= high + 1e-10 * span)]
    formatter = ScalarFormatter()
    formatter.create_dummy_axis()
    formatter.axis.set_view_interval(low, high)
    labels = formatter.format_ticks(ticks)
    return NumberAxis(low, high, ticks, labels, formatter.get_offset())


def time_axis(times: Any, in_turns: bool) -> NumberAxis:
    return number_axis(times, 0, in_turns)


def value_axis(values: Any) -> NumberAxis:
    return number_axis(values, VALUE_MARGIN, is_whole=False)
