"""A series over the turns: its mean and spread across replicates, for a few points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..experiment import Experiment
from . import style
from .design import Design
from .style import Plot

MOST_LINES = 6
MOST_PANELS = 3
MOST_TURNS = 1000
MOST_SAMPLES = 2_000_000  # read for one line; replicates beyond them are left out
BAND = (10, 90)  # percentiles


@dataclass(frozen=True)
class Layout:
    """The points to draw: by the title of a panel, then by the label of a line."""

    panels: dict[str, dict[str, int]]
    legend: str
    labels: list[str]
    note: str = ""


def grid_layout(design: Design, points: pd.DataFrame) -> Layout:
    """A line a value of the first param, a panel a value of the second, and the rest held."""
    first, second, held = design.params[0], design.params[1:2], design.params[2:]
    for param in held:
        levels = np.unique(points[param])
        points = points[points[param] == levels[len(levels) // 2]]
    for param in *second, first:
        most = MOST_LINES if param == first else MOST_PANELS
        points = points[points[param].isin(style.spread(np.unique(points[param]), most))]
    panels: dict[str, dict[str, int]] = {}
    for _, point in points.sort_values([*second, first]).iterrows():
        lines = panels.setdefault(design.settings(point, second), {})
        lines[design.text(first, point[first])] = int(point["point"])
    note = f" Held fixed: {design.settings(points.iloc[0], held)}." if held else ""
    labels = [design.text(first, level) for level in np.unique(points[first])]
    return Layout(panels, first, labels, note)


def sampled_layout(design: Design, points: pd.DataFrame) -> Layout:
    shown = design.params[:2]
    ordered = points.sort_values(shown)
    chosen = ordered.loc[style.spread(ordered.index, MOST_LINES)]
    lines = {f"{point['point']:.0f}: {design.settings(point, shown, 3)}": int(point["point"])
             for _, point in chosen.iterrows()}
    return Layout({"": lines}, "point", list(lines))


def choose_layout(design: Design) -> Layout | None:
    points = design.points[design.points["replicates_ok"] > 0]
    if points.empty:
        return None
    if not design.params:
        return Layout({"": {"": int(points["point"].iloc[0])}}, "", [""])
    return (grid_layout if design.is_grid else sampled_layout)(design, points)


@dataclass(frozen=True)
class Curves:
    """The replicates of one point, each at the same turns."""

    times: Any  # in the scenario's unit, or else in turns
    values: Any  # a row a replicate
    left_out: bool
    thinned: bool
    extended: bool
    is_increase: bool

    @classmethod
    def read(cls, experiment: Experiment, name: str, point: int) -> "Curves":
        runs = experiment.read_runs(["run", "status", "turns"], point)
        runs = runs[runs["status"] == "ok"]
        longest = experiment.series(name, int(runs["run"][runs["turns"].idxmax()]))["turn"]
        kept = runs["run"].to_numpy()[:max(MOST_SAMPLES // len(longest), 10)]
        samples = experiment.series(name, kept)
        starts = np.searchsorted(samples["run"], kept)
        lengths = np.diff(starts, append=len(samples))
        # A run that stop_when ended near the last turn may have a sample more than the longest.
        count = min(lengths.max(), len(longest))
        steps = style.spread(np.arange(count), MOST_TURNS)
        values = style.drawable(samples["value"]).to_numpy()[
            starts[:, None] + np.minimum(steps, lengths[:, None] - 1)]
        increases = experiment.schema.get("increases")
        is_increase = increases is not None and bool((increases["name"] == name).any())
        if is_increase:  # Nothing more happens in a run that has stopped.
            values = np.where(steps < lengths[:, None], values, 0)
        times = experiment.time.of_turns(longest) if experiment.time else longest
        return cls(times.to_numpy()[steps], values, len(kept) < len(runs),
                   len(steps) < count, lengths.min() < count, is_increase)

    def draw(self, axes: Axes, color: Any, opacity: float) -> Any:
        if len(self.values) > 1 and opacity > 0:
            axes.fill_between(self.times, *np.percentile(self.values, BAND, axis=0), color=color,
                              alpha=opacity, linewidth=0)
        marker = "o" if len(self.times) == 1 else None
        return axes.plot(self.times, self.values.mean(axis=0), color=color, marker=marker)[0]


def describe(name: str, drawn: list[Curves], shown: int, points: int, bands: bool = True) -> str:
    caption = f"{name}: a line is one run."
    if any(len(curves.values) > 1 for curves in drawn):
        band = f", in a band that holds the middle {BAND[1] - BAND[0]}% of them"
        caption = f"{name}: the mean across replicates{band * bands}."
    if shown < points:
        caption += f" {shown} of the {points:,} points are shown."
    if cut := [len(curves.values) for curves in drawn if curves.left_out]:
        caption += f" A line takes in as few as the first {min(cut):,} replicates."
    if any(curves.extended for curves in drawn):
        caption += " A run that stopped early " + \
            ("counts as 0 from then on." if drawn[0].is_increase else "keeps its last value.")
    if not all(np.isfinite(curves.values).all() for curves in drawn):
        caption += " There is a gap wherever a run's value is not finite, or too large to draw."
    if any(curves.thinned for curves in drawn):
        caption += f" Drawn at {MOST_TURNS:,} evenly spaced turns."
    return caption


def label_time_axis(experiment: Experiment, axes: Axes) -> None:
    axes.set_xlabel(style.label(f"time ({experiment.time.unit})") if experiment.time else "turn")
    axes.locator_params(axis="x", nbins=5, integer=experiment.time is None)
    axes.margins(x=0)


def series_plot(experiment: Experiment, design: Design, name: str) -> Plot | None:
    """None if every run failed."""
    layout = choose_layout(design)
    if layout is None:
        return None
    figure, panels = style.new_panels(len(layout.panels), sharey=True, sharex=True)
    if design.params and not design.is_grid:
        figure.set_figwidth(style.PAGE_INCHES)  # for its long legend
    colors = dict(zip(layout.labels, style.ordered_colors(len(layout.labels))))
    handles = dict.fromkeys(layout.labels)
    drawn = []
    for axes, (title, lines) in zip(panels, layout.panels.items()):
        for text, point in lines.items():
            drawn.append(Curves.read(experiment, name, point))
            handles[text] = drawn[-1].draw(axes, colors[text], min(0.22, 0.7 / len(lines)))
        axes.set_title(style.label(title))
        label_time_axis(experiment, axes)
    style.label_left(panels, name)
    if layout.legend:
        style.add_legend(panels, layout.legend, handles)
    caption = describe(name, drawn, len(drawn), len(design.points))
    return Plot(f"series-{name}", caption + layout.note, figure)
