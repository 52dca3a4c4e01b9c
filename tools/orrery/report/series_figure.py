"""Lays out the chart of a series as a Drawing, in the look that style.py gives the other figures.

Lengths are in points, and y runs down.
"""

import math
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, Iterable, Iterator

import numpy as np

from . import style
from .drawing import POINTS_AN_INCH, Area, Dot, Drawing, Line, Shape, Words, text_width
from .number_axis import NumberAxis, time_axis, value_axis
from .style import SETTINGS

LABEL_SIZE, TICK_SIZE = SETTINGS["font.size"], SETTINGS["xtick.labelsize"]
TITLE_SIZE, LEGEND_SIZE = SETTINGS["axes.titlesize"], SETTINGS["legend.fontsize"]
CAPITAL = 0.76  # its height, as a share of the type's size
EDGE = 5
LINE_OF_TEXT = 11
TICK = 7  # between a panel and its numbers
ABOVE = 6  # between a panel and its title
BELOW = 2 * LINE_OF_TEXT + TICK + EDGE
BESIDE = 23  # for the last number of the time axis, of which half lies outside
LEGEND_INDENT, LEGEND_KEY, LEGEND_GAP = 8, 12, 6.4
LEGEND_SHARE = 0.6  # of the width, at most
LONGEST_BESIDE = 16  # letters in the legend of a figure that is one column wide
DOT = 4.5


@dataclass(frozen=True)
class Trace:
    """One line of a panel. It has a gap wherever a value is not finite."""

    times: Any
    mean: Any
    band: Any  # its lower and upper edge, as two rows; or None
    look: dict[str, Any]  # a `color`, and perhaps a `linestyle`


@dataclass(frozen=True)
class SeriesChart:
    name: str
    panels: dict[str, list[Trace]]  # by title
    legend: str  # its title; if that is empty there is none
    looks: dict[str, dict[str, Any]]  # by label
    band_opacity: float
    time_label: str
    in_turns: bool
    marked_time: float | None


@dataclass(frozen=True)
class Panel:
    left: float
    top: float
    right: float
    bottom: float
    x_axis: NumberAxis
    y_axis: NumberAxis

    def x(self, times: Any) -> Any:
        return self.left + (self.right - self.left) * self.x_axis.share(times)

    def y(self, values: Any) -> Any:
        return self.bottom - (self.bottom - self.top) * self.y_axis.share(values)


def lines_of(name: str, width: int = 36) -> list[str]:
    return style.label(name, width).splitlines()


def widest(lines: Iterable[str], size: float) -> float:
    return max((text_width(line, size) for line in lines), default=0)


def paragraph(lines: list[str], x: float, y: float, size: float, anchor: str) -> list[Words]:
    """`y` is the first baseline."""
    return [Words(line, x, y + row * LINE_OF_TEXT, size, anchor) for row, line in enumerate(lines)]


def finite_stretches(is_finite: Any) -> list[slice]:
    edges = np.flatnonzero(np.diff(is_finite, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2])]


def band_shapes(panel: Panel, trace: Trace, opacity: float) -> Iterator[Shape]:
    for rows in finite_stretches(np.isfinite(trace.band).all(axis=0)):
        x, (lower, upper) = panel.x(trace.times[rows]), panel.y(trace.band[:, rows])
        outline = np.column_stack([np.append(x, x[::-1]), np.append(lower, upper[::-1])])
        yield Area(outline, trace.look["color"], opacity)


def mean_shapes(panel: Panel, trace: Trace) -> Iterator[Shape]:
    for rows in finite_stretches(np.isfinite(trace.mean)):
        points = np.column_stack([panel.x(trace.times[rows]), panel.y(trace.mean[rows])])
        if len(points) > 1:
            yield Line(points, linewidth=SETTINGS["lines.linewidth"], **trace.look)
        else:
            yield Dot(points[0, 0], points[0, 1], trace.look["color"], DOT)


def data_shapes(panel: Panel, traces: list[Trace], chart: SeriesChart) -> Iterator[Shape]:
    grid = SETTINGS["grid.color"], SETTINGS["grid.linewidth"]
    for x in panel.x(panel.x_axis.ticks):
        yield Line(np.array([[x, panel.top], [x, panel.bottom]]), *grid)
    for y in panel.y(panel.y_axis.ticks):
        yield Line(np.array([[panel.left, y], [panel.right, y]]), *grid)
    for trace in traces:
        if trace.band is not None:
            yield from band_shapes(panel, trace, chart.band_opacity)
    for trace in traces:
        yield from mean_shapes(panel, trace)
    if chart.marked_time is not None:
        x = panel.x(chart.marked_time)
        yield Line(np.array([[x, panel.top], [x, panel.bottom]]), **style.MARK)
    corners = [[panel.left, panel.top], [panel.left, panel.bottom], [panel.right, panel.bottom]]
    yield Line(np.array(corners), SETTINGS["axes.edgecolor"], SETTINGS["axes.linewidth"])


def titles(panels: list[Panel], texts: Iterable[str]) -> Iterator[Shape]:
    """In smaller type if they would otherwise run into each other."""
    wrapped = [lines_of(text) for text in texts]
    room = panels[0].right - panels[0].left + 2 * EDGE
    size = TITLE_SIZE * room / max(room, widest(chain(*wrapped), TITLE_SIZE))
    for panel, lines in zip(panels, wrapped):
        yield from paragraph(lines, (panel.left + panel.right) / 2,
                             panel.top - ABOVE - LINE_OF_TEXT * (len(lines) - 1), size, "middle")


def words_below(row: list[Panel], time_label: str) -> Iterator[Shape]:
    """As many numbers as fit, and one label for the row, since it may be wider than a panel."""
    axis, numbers = row[0].x_axis, row[0].bottom + TICK + CAPITAL * TICK_SIZE
    spacing = np.diff(row[0].x(axis.ticks)).min(initial=row[0].right - row[0].left)
    every = math.ceil((widest(axis.labels, TICK_SIZE) + EDGE) / spacing)
    for panel in row:
        for x, text in zip(panel.x(axis.ticks[::every]), axis.labels[::every]):
            yield Words(text, x, numbers, TICK_SIZE, "middle")
    label = f"{time_label}, × {axis.factor}" if axis.factor else time_label
    yield from paragraph(label.splitlines(), (row[0].left + row[-1].right) / 2,
                         numbers + LINE_OF_TEXT + 1, LABEL_SIZE, "middle")


def words_on_left(panel: Panel, name: list[str]) -> Iterator[Shape]:
    for y, text in zip(panel.y(panel.y_axis.ticks), panel.y_axis.labels):
        yield Words(text, panel.left - TICK, y + CAPITAL * TICK_SIZE / 2, TICK_SIZE, "end")
    if panel.y_axis.factor:
        yield Words(panel.y_axis.factor, panel.left - TICK, panel.top - ABOVE, TICK_SIZE, "end")
    for row, line in enumerate(name):
        yield Words(line, EDGE + LABEL_SIZE + row * LINE_OF_TEXT, (panel.top + panel.bottom) / 2,
                    LABEL_SIZE, "middle", angle=90)


def entry_height(lines: list[str]) -> int:
    return LINE_OF_TEXT * max(len(lines), 1) + 1


class Legend:
    def __init__(self, title: str, looks: dict[str, dict[str, Any]]) -> None:
        self.title = lines_of(title)
        across = math.ceil(len(looks) / style.MOST_LEGEND_ROWS)
        rows = math.ceil(len(looks) / across)
        entries = [(lines_of(text, style.LEGEND_LETTERS // across), look)
                   for text, look in looks.items() if title]
        self.columns = [entries[first:first + rows] for first in range(0, len(entries), rows)]
        self.widths = [LEGEND_INDENT + LEGEND_KEY + LEGEND_GAP
                       + widest((line for lines, _ in column for line in lines), LEGEND_SIZE)
                       for column in self.columns]
        self.width = max(sum(self.widths), widest(self.title, style.LEGEND_TITLE_SIZE))
        self.height = LINE_OF_TEXT * len(self.title) + max(
            (sum(entry_height(lines) for lines, _ in column) for column in self.columns), default=0)

    def shapes(self, left: float, top: float) -> Iterator[Shape]:
        yield from paragraph(self.title, left + LEGEND_INDENT, top + LINE_OF_TEXT - 1,
                             style.LEGEND_TITLE_SIZE, "start")
        for x, column in zip(accumulate(self.widths, initial=left + LEGEND_INDENT), self.columns):
            y = top + LINE_OF_TEXT * (len(self.title) + 1)
            for lines, look in column:
                key = np.array([[x, y - 3], [x + LEGEND_KEY, y - 3]])
                yield Line(key, linewidth=SETTINGS["lines.linewidth"], **look)
                yield from paragraph(lines, x + LEGEND_KEY + LEGEND_GAP, y, LEGEND_SIZE, "start")
                y += entry_height(lines)


def shared_axes(chart: SeriesChart) -> tuple[NumberAxis, NumberAxis]:
    traces = [trace for panel in chart.panels.values() for trace in panel]
    marked = [] if chart.marked_time is None else [chart.marked_time]
    bands = [trace.band.ravel() for trace in traces if trace.band is not None]
    return (time_axis(np.concatenate([marked, *(trace.times for trace in traces)]), chart.in_turns),
            value_axis(np.concatenate([*bands, *(trace.mean for trace in traces)])))


def room_above(chart: SeriesChart) -> float:
    return 2 * EDGE + LINE_OF_TEXT * max(1, *(len(lines_of(title)) for title in chart.panels))


def inches_of(chart: SeriesChart, legend: Legend) -> tuple[float, float]:
    width, height = style.inches_for_panels(len(chart.panels))
    if len(legend.columns) > 1 or max(map(len, [chart.legend, *chart.looks])) > LONGEST_BESIDE:
        width = style.PAGE_INCHES
    return width, max(height, (room_above(chart) + legend.height + EDGE) / POINTS_AN_INCH)


def place_panels(chart: SeriesChart, legend: Legend) -> Iterator[Panel]:
    x_axis, y_axis = shared_axes(chart)
    width, height = (length * POINTS_AN_INCH for length in inches_of(chart, legend))
    across = style.panels_across(len(chart.panels))
    numbers = widest([*y_axis.labels, y_axis.factor], TICK_SIZE)
    left = 2 * EDGE + LINE_OF_TEXT * len(lines_of(chart.name)) + numbers + TICK
    right = min(legend.width + BESIDE, LEGEND_SHARE * width)
    above, below = room_above(chart), BELOW + LINE_OF_TEXT * chart.time_label.count("\n")
    pitch = (width - left - right + BESIDE) / across
    row_height = height / math.ceil(len(chart.panels) / across)
    for place in range(len(chart.panels)):
        x, y = left + pitch * (place % across), row_height * (place // across)
        yield Panel(x, y + above, x + pitch - BESIDE, y + row_height - below, x_axis, y_axis)


def draw_series(chart: SeriesChart) -> Drawing:
    legend = Legend(chart.legend, chart.looks)
    drawing = Drawing(inches_of(chart, legend))
    panels, across = list(place_panels(chart, legend)), style.panels_across(len(chart.panels))
    for panel, traces in zip(panels, chart.panels.values()):
        drawing.shapes += data_shapes(panel, traces, chart)
    drawing.shapes += titles(panels, chart.panels)
    for first in range(0, len(panels), across):
        drawing.shapes += words_below(panels[first:first + across], chart.time_label)
        drawing.shapes += words_on_left(panels[first], lines_of(chart.name))
    drawing.shapes += legend.shapes(panels[across - 1].right, panels[0].top)
    return drawing
