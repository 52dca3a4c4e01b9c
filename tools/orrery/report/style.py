"""What all figures share: size, type, colours, panels and legends."""

import math
import textwrap
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .drawing import Drawing

BLUE = "#1f5fa8"
ORANGE = "#c8501e"
GREY = "#6b7280"
COLOR_MAP = "viridis"
# For groups, as shades of one scale are kept for a param's values. The hues are Okabe and Ito's,
# which the colour-blind can tell apart.
DISTINCT_LOOKS = [{"color": color, "linestyle": dashes} for dashes in ("-", "--", ":")
                  for color in ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
                                "#000000")]
MARK: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 0.9}  # a line to compare to
MOST_ACROSS = 4
MOST_LEGEND_ROWS = 10
LEGEND_TITLE_SIZE = 8.5
LEGEND_LETTERS = 60  # in a line
COLUMN = (4.5, 3.1)  # inches
PAGE_INCHES = 9.2
LARGEST_DRAWN = 1e305  # beyond it, an axis's margins and ticks may overflow
LARGEST_ON_LOG_AXIS = 1e250

SETTINGS: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#333333",
    "axes.formatter.limits": (-4, 7),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.linewidth": 0.7,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # which spares matplotlib a search for the title's place
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "font.size": 9,
    "grid.color": "#ececec",
    "grid.linewidth": 0.6,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "svg.fonttype": "none",  # text stays text, for editors and for scripts that the font lacks
    "svg.hashsalt": "orrery",  # the same input gives the same bytes
    "text.parse_math": False,  # a $ in a name is a $
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}


@dataclass(frozen=True)
class Plot:
    name: str  # the start of its files' names
    caption: str
    figure: Figure | Drawing


def drawable(values: Any, largest: float = LARGEST_DRAWN) -> Any:
    """A Series or a DataFrame, with NaN for each value that no axis can show."""
    return values.where(values.astype(float).abs() <= largest)


def panels_across(count: int) -> int:
    return math.ceil(count / math.ceil(count / MOST_ACROSS))


def new_figure(inches: tuple[float, float]) -> Figure:
    return Figure(inches, layout="constrained")


def inches_for_panels(count: int) -> tuple[float, float]:
    """One panel is a column wide, and more fill the page."""
    down = math.ceil(count / panels_across(count))
    return COLUMN if count == 1 else (PAGE_INCHES, 0.3 + 2.6 * down)


def new_panels(count: int = 1, **options: Any) -> tuple[Figure, list[Axes]]:
    across = panels_across(count)
    down = math.ceil(count / across)
    figure = new_figure(inches_for_panels(count))
    panels = list(figure.subplots(down, across, squeeze=False, **options).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def label_left(panels: list[Axes], name: str) -> None:
    for axes in panels[::panels_across(len(panels))]:
        axes.set_ylabel(label(name))


def label(name: str, width: int = 36) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return textwrap.fill(printable, width, max_lines=2, placeholder="…")


def ordered_colors(amount: int) -> list[Any]:
    """Dark to light, so that the order survives print in grey and colour blindness."""
    return [BLUE] if amount == 1 else list(colormaps[COLOR_MAP](np.linspace(0.05, 0.82, amount)))


def side_by_side(amount: int) -> Any:
    """Shifts that keep so many marks at one label from hiding each other."""
    return (np.arange(amount) - (amount - 1) / 2) * min(0.12, 0.5 / amount)


def whole_bin_edges(low: float, high: float, amount: int) -> Any:
    """At most so many bins of a histogram, with as many whole numbers in each."""
    width = np.ceil((high - low + 1) / amount)
    return np.arange(low - 0.5, high + width, width)


def spread(values: Any, most: int) -> Any:
    """At most so many of the values, evenly spaced, with the first and the last."""
    return values[np.unique(np.linspace(0, len(values) - 1, most).round().astype(int))]


def add_legend(panels: list[Axes], title: str, handles: dict[str, Any]) -> None:
    """Beside the first row of panels, where it hides no data."""
    legend = panels[panels_across(len(panels)) - 1].legend(
        handles.values(), [""] * len(handles), title=label(title),
        title_fontsize=LEGEND_TITLE_SIZE, loc="upper left", alignment="left",
        bbox_to_anchor=(1.02, 1), borderaxespad=0,
        ncols=math.ceil(len(handles) / MOST_LEGEND_ROWS), columnspacing=1)
    # They are filled in afterwards, because matplotlib leaves out a label that starts with _.
    for text, words in zip(legend.get_texts(), handles):
        text.set_text(label(words, LEGEND_LETTERS))


def error_bars(axes: Axes, *data: Any, **options: Any) -> Any:
    """As `errorbar`, which would warn of a line that has no value anywhere."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN axis")
        return axes.errorbar(*data, **options)
