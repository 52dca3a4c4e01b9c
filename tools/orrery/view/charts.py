"""The run's series, as lines that are short enough to draw."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np

from ..experiment import Experiment
from .colors import DISTINCT
from .recording import Array
from .text import number, ticks

MOST_POINTS = 1000
MOST_LINES = 12
LINE_COLOR = "#0072b2"


@dataclass(frozen=True)
class Line:
    label: str
    color: str
    points: Array  # a row of x and one of y, each from 0 to 1; y is NaN in a gap
    readings: list[str]  # the latest sample at each frame


@dataclass(frozen=True)
class Chart:
    name: str
    low: str
    high: str
    lines: list[Line]


def extremes(values: Array) -> Array:
    """The rows to draw: of a long series, the least and the greatest of each stretch."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    length = -(-2 * len(values) // MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % length), "edge").reshape(-1, length)
    starts = np.arange(len(stretches)) * length
    return np.union1d(starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1))


def chart(name: str, samples: dict[str, tuple[Array, Array]], turns: list[int]) -> Chart:
    """`samples` has the turns and the values of each line."""
    finite = np.concatenate([values[np.isfinite(values)] for _, values in samples.values()])
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
    if 0 < low < high / 2 or 0 < low == high:
        low = 0
    lines = []
    colors = cycle(DISTINCT if len(samples) > 1 else [LINE_COLOR])
    for (label, (times, values)), color in zip(samples.items(), colors):
        rows = extremes(values)
        heights = (values[rows] / 2 - low / 2) / (high / 2 - low / 2 or 1)
        points = np.array([times[rows] / max(turns[-1], 1),
                           np.where(np.isfinite(heights), heights, np.nan)])
        latest = np.searchsorted(times, turns, "right") - 1
        lines.append(Line(label, color, points,
                          [number(values[row]) if row >= 0 else "–" for row in latest]))
    bottom, top = ticks(float(low), float(high))
    return Chart(name, bottom, top, lines)


def read_charts(experiment: Experiment, run: int,
                turns: list[int]) -> tuple[list[Chart], list[str]]:
    """A chart for each measure, with a line for each of its groups; and what was left out."""
    def read(name: str) -> tuple[Array, Array]:
        samples = experiment.series(name, run)
        samples = samples[samples["turn"] <= turns[-1]]
        return samples["turn"].to_numpy(), samples["value"].to_numpy()

    charts, notes = [], []
    measures = {own: name for name, groups in experiment.series_groups.items()
                for own in groups.index}
    for name in dict.fromkeys(measures.get(own, own) for own in experiment.series_names):
        stored = {name: ""}
        if (groups := experiment.series_groups.get(name)) is not None:
            stored = {own: ", ".join(labels) for own, labels in groups[:MOST_LINES].iterrows()}
            if len(groups) > MOST_LINES:
                notes.append(f"The series {name} has {len(groups):,} groups, of which the first "
                             f"{MOST_LINES} are shown.")
        charts.append(chart(name, {label: read(own) for own, label in stored.items()}, turns))
    return charts, notes
