"""The section of series: each one's mean and spread across runs, for a few points."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from ..experiment import Experiment
from . import style
from .curves import Curves, Runs, describe_reading, read_curves
from .design import Design
from .document import section
from .figure_writer import FigureWriter
from .markup import Html
from .measures import Measure, series_measures
from .point_choice import PointChoice, choose_points
from .series_figure import SeriesChart, Trace, draw_series
from .style import Plot
from .ticks import time_label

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


def trace_of(curves: Curves, look: dict[str, Any], with_band: bool) -> Trace:
    has_band = with_band and len(curves.values) > 1
    return Trace(curves.times, curves.values.mean(axis=0),
                 np.percentile(curves.values, BAND, axis=0) if has_band else None, look)


class SeriesPlotter:
    def __init__(self, experiment: Experiment, design: Design, choice: PointChoice) -> None:
        self.experiment, self.design, self.choice = experiment, design, choice
        self.runs = cache(partial(Runs.read, experiment))

    def plot(self, measure: Measure) -> Plot:
        chart, caption = self.chart(measure)
        return Plot(f"series-{measure.name}", f"{measure.name}: {caption}", draw_series(chart))

    def chart(self, measure: Measure) -> tuple[SeriesChart, str]:
        """With its caption."""
        lines = (line_a_group if measure.groups else line_a_point)(measure, self.choice)
        has_bands = len(lines.looks) <= MOST_BANDS
        curves = {title: self.read(panel) for title, panel in lines.panels.items()}
        panels = {title: [trace_of(line, lines.looks[text], has_bands)
                          for text, line in panel.items()] for title, panel in curves.items()}
        time = self.experiment.time
        chart = SeriesChart(measure.name, panels, lines.legend, lines.looks,
                            band_opacity=min(0.22, 0.7 / len(lines.looks)),
                            time_label=time_label(time), in_turns=time is None,
                            marked_time=self.design.branch_time)
        drawn = [line for panel in curves.values() for line in panel.values()]
        points = len(lines.panels) if measure.groups else len(drawn)
        return chart, self.describe(drawn, points, has_bands) + measure.note + self.choice.note

    def read(self, panel: dict[str, tuple[str, int]]) -> dict[str, Curves]:
        curves: list[Curves] = []
        for stored, lines in groupby(panel.values(), key=itemgetter(0)):
            curves += read_curves(self.experiment, stored, [self.runs(point) for _, point in lines])
        return dict(zip(panel, curves))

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
