"""A figure that one series after another is drawn in.

Making a figure's axes and ticks, and having matplotlib lay them out, takes several times as long as
saving it. Series differ only in their lines and their y axis, so they share the rest, and the
margins are worked out here.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..time_scale import TimeScale
from . import style, ticks

# Inches, to suit the type in style.SETTINGS.
EDGE = 0.07
LINE_OF_TEXT = 0.15
TICK = 0.1  # with the gap before its label
BELOW = 2 * LINE_OF_TEXT + TICK + EDGE
ABOVE = LINE_OF_TEXT + 2 * EDGE  # for a title of one line
BESIDE = 0.32  # for the last label of the time axis, of which half lies outside


def label_time_axis(axes: Axes, time: TimeScale | None) -> None:
    label = "turn" if time is None else style.label(f"time ({time.unit})")
    if time and time.start is not None:
        label += f" since {time.start:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    axes.set_xlabel(label)
    axes.locator_params(axis="x", nbins=5, integer=time is None)
    axes.margins(x=0)


class SeriesFigure:
    def __init__(self, time: TimeScale | None, titles: list[str], legend: str,
                 looks: dict[str, dict[str, Any]], is_wide: bool) -> None:
        """There is a panel for each title. `looks` has the options of each line, by its label."""
        self.figure, self.panels = style.new_panels(len(titles), sharex=True, sharey=True)
        self.figure.set_layout_engine(None)
        if is_wide:
            self.figure.set_figwidth(style.PAGE_INCHES)
        for axes, title in zip(self.panels, titles):
            axes.set_title(style.label(title))
            # The grid marks the ticks already, and their own marks are slow to draw.
            axes.tick_params(bottom=False, left=False, labelbottom=True)
            axes.locator_params(axis="y", nbins=5)
            label_time_axis(axes, time)
        self.above = ABOVE + LINE_OF_TEXT * any("\n" in axes.get_title() for axes in self.panels)
        self.right = BESIDE
        if legend:
            handles = {text: Line2D([], [], **look) for text, look in looks.items()}
            box = style.add_legend(self.panels, legend, handles).get_window_extent()
            self.right = min(box.width / self.figure.dpi + BESIDE,
                             self.figure.get_figwidth() / 2)

    def clear(self) -> None:
        for axes in self.panels:
            for artist in [*axes.lines, *axes.collections]:
                artist.remove()
            axes.relim()
        # A series with no finite value would otherwise keep the limits of the one before.
        self.panels[0].set_xlim(0, 1, auto=True)
        self.panels[0].set_ylim(0, 1, auto=True)

    def fit(self, name: str) -> None:
        """Labels the y axis, and makes room for that and its ticks. The lines must be drawn."""
        style.label_left(self.panels, name)
        axis = self.panels[0].yaxis
        numbers = axis.get_major_formatter().format_ticks(axis.get_majorticklocs())
        to_label = TICK + ticks.LETTER_INCHES * max(map(len, numbers)) + EDGE
        left = to_label + LINE_OF_TEXT * (1 + axis.get_label_text().count("\n")) + EDGE
        width, height = self.figure.get_size_inches()
        down, across = self.panels[0].get_gridspec().get_geometry()
        panel_width = (width - left - self.right - BESIDE * (across - 1)) / across
        panel_height = height / down - self.above - BELOW
        self.figure.subplots_adjust(left / width, BELOW / height, 1 - self.right / width,
                                    1 - self.above / height, BESIDE / panel_width,
                                    (self.above + BELOW) / panel_height)
        # Labels that are left to place themselves measure every tick's label again.
        for axes in self.panels:
            axes.yaxis.set_label_coords(-to_label / panel_width, 0.5)
            axes.xaxis.set_label_coords(0.5, -(TICK + LINE_OF_TEXT) / panel_height)
