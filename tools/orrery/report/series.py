"""The section of series: each one's mean and spread across runs, for a few points."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..experiment import Experiment
from . import style
from .curves import Curves, Runs, describe_reading, read_curves
from .design import Design
from .document import section
from .figure_writer import FigureWriter
from .markup import Html
from .measures import Measure, series_measures
from .point_choice import PointChoice, choose_points
from .series_figure import SeriesFigure
from .style import Plot

MOST_PANELS = 6  # of a series with groups
MOST_BANDS = 6  # more would hide each other
BAND = (10, 90)  # percentiles


@dataclass(frozen=True)
class Lines:
    """What a figure shows."""

    panels: dict[str, dict[str, tuple[str, int]]]  # by title and label: a stored name and a point
    legend: str
    looks: dict[str, dict[str, Any]]  # by label


def line_a_point(measure: Measure, choice: PointChoice) -> Lines:
    panels = {title: {text: (measure.name, point) for text, point in lines.items()}
              for title, lines in choice.panels.items()}
    colors = style.ordered_colors(len(choice.labels))
    return Lines(panels, choice.legend,
                 {text: {"color": color} for text, color in zip(choice.labels, colors)})


def line_a_group(measure: Measure, choice: PointChoice) -> Lines:
    panels = {title: {text: (stored, point) for stored, text in measure.groups.items()}
              for title, point in choice.one_a_panel(MOST_PANELS).items()}
    return Lines(panels, measure.by, dict(zip(measure.groups.values(), style.DISTINCT_LOOKS)))


def draw_curves(axes: Axes, curves: Curves, look: dict[str, Any], band_opacity: float) -> None:
    if len(curves.values) > 1 and band_opacity > 0:
        axes.fill_between(curves.times, *np.percentile(curves.values, BAND, axis=0),
                          color=look["color"], alpha=band_opacity, linewidth=0)
    axes.plot(curves.times, curves.values.mean(axis=0),
              marker="o" if len(curves.times) == 1 else None, **look)


class SeriesPlotter:
    """Series with the same legend share a figure, so save each plot before asking for the next."""

    def __init__(self, experiment: Experiment, design: Design, choice: PointChoice) -> None:
        self.experiment, self.design, self.choice = experiment, design, choice
        self.runs = cache(partial(Runs.read, experiment))
        self.figures: dict[tuple[object, ...], SeriesFigure] = {}

    def plot(self, measure: Measure) -> Plot:
        lines = (line_a_group if measure.groups else line_a_point)(measure, self.choice)
        figure = self.empty_figure(lines)
        opacity = min(0.22, 0.7 / len(lines.looks)) * (len(lines.looks) <= MOST_BANDS)
        drawn = []
        for axes, panel in zip(figure.panels, lines.panels.values()):
            for text, curves in self.read(panel).items():
                drawn.append(curves)
                draw_curves(axes, curves, lines.looks[text], opacity)
            if self.design.branch_time is not None:
                axes.axvline(self.design.branch_time, **style.MARK)
        figure.fit(measure.name)
        points = len(lines.panels) if measure.groups else len(drawn)
        caption = self.describe(drawn, points, opacity > 0) + measure.note + self.choice.note
        return Plot(f"series-{measure.name}", f"{measure.name}: {caption}", figure.figure)

    def read(self, panel: dict[str, tuple[str, int]]) -> dict[str, Curves]:
        curves: list[Curves] = []
        for stored, lines in groupby(panel.values(), key=itemgetter(0)):
            curves += read_curves(self.experiment, stored, [self.runs(point) for _, point in lines])
        return dict(zip(panel, curves))

    def empty_figure(self, lines: Lines) -> SeriesFigure:
        key = (*lines.panels, lines.legend, *lines.looks)
        if key not in self.figures:
            has_long_legend = len(lines.looks) > style.MOST_LEGEND_ROWS or \
                max(map(len, [lines.legend, *lines.looks])) > style.LONGEST_BESIDE
            self.figures[key] = SeriesFigure(self.experiment.time, list(lines.panels), lines.legend,
                                             lines.looks, has_long_legend)
        self.figures[key].clear()
        return self.figures[key]

    def describe(self, drawn: list[Curves], points: int, has_bands: bool) -> str:
        caption = "a line is one run."
        if any(len(curves.values) > 1 for curves in drawn):
            band = f", in a band that holds the middle {BAND[1] - BAND[0]}% of them"
            caption = f"the mean across {self.design.run_noun}s{band * has_bands}."
        if self.design.branch_time is not None:
            caption += " The futures part at the dashed line."
        return caption + self.design.describe_shown(points) + describe_reading(drawn)


def series(experiment: Experiment, design: Design, writer: FigureWriter) -> Html:
    choice = choose_points(design)
    if choice is None or not experiment.series_names:
        return Html()
    plotter = SeriesPlotter(experiment, design, choice)
    return section("Series", writer.embed(map(plotter.plot, series_measures(experiment))))
