"""What all figures share: size, type, colours, axes, and how numbers are written."""

import math
import textwrap
from dataclasses import dataclass
from typing import Any, Iterable

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, NullLocator

BLUE = "#1f5fa8"
ORANGE = "#c8501e"
GREY = "#6b7280"
COLOR_MAP = "viridis"
MOST_ACROSS = 4
MOST_TICKS = 7
COLUMN = (4.5, 3.1)  # inches
PAGE_INCHES = 9.2
LARGEST_DRAWN = 1e305  # beyond it, an axis's margins and ticks may overflow
LARGEST_ON_LOG_AXIS = 1e250
LETTER_INCHES = 0.07  # in a tick's label

SETTINGS = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#333333",
    "axes.formatter.limits": (-4, 7),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.linewidth": 0.7,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.use": True,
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
    figure: Figure


def drawable(values: pd.Series, largest: float = LARGEST_DRAWN) -> pd.Series:
    """With NaN for each value that no axis can show."""
    return values.where(values.between(-largest, largest))


def panels_across(count: int) -> int:
    return math.ceil(count / math.ceil(count / MOST_ACROSS))


def new_panels(count: int = 1, **options: Any) -> tuple[Figure, list[Axes]]:
    """One panel is a column wide, and more fill the page."""
    across = panels_across(count)
    down = math.ceil(count / across)
    figure = Figure(COLUMN if count == 1 else (PAGE_INCHES, 0.3 + 2.6 * down))
    panels = list(figure.subplots(down, across, squeeze=False, **options).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def label_left(panels: list[Axes], name: str) -> None:
    for axes in panels[::panels_across(len(panels))]:
        axes.set_ylabel(label(name))


def label(name: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return textwrap.fill(printable, 36, max_lines=2, placeholder="…")


def number(value: Any, digits: int = 6) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if abs(value) < 1e15 and (value == int(value) or abs(value) >= 10 ** digits):
        return f"{value:,.0f}" if abs(value) >= 10000 else f"{value:.0f}"
    return f"{value:.{digits}g}"


def setting(value: Any, digits: int = 6) -> str:
    """A param's value as one would type it, which in a list also keeps its commas unambiguous."""
    return value if isinstance(value, str) else number(value, digits).replace(",", "")


def estimate(mean: float, half: float) -> str:
    """A mean to the same decimal place as the two digits of its interval's half width."""
    if not (math.isfinite(mean) and 0 < half < math.inf):
        return number(mean) + ("" if math.isnan(half) else f" ± {number(half, 2)}")
    places = 1 - math.floor(math.log10(half))
    if places <= 8 and max(abs(mean), half) < 1e15:
        return " ± ".join(f"{value:,.{max(places, 0)}f}" for value in (mean, half))
    digits = places + 1 + math.floor(math.log10(max(abs(mean), half)))
    return f"{number(mean, min(digits, 15))} ± {number(half, 2)}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def ordered_colors(amount: int) -> list[Any]:
    """Dark to light, so that the order survives print in grey and colour blindness."""
    return [BLUE] if amount == 1 else list(colormaps[COLOR_MAP](np.linspace(0.05, 0.82, amount)))


def spread(values: Any, most: int) -> Any:
    """At most so many of the values, evenly spaced, with the first and the last."""
    return values[np.unique(np.linspace(0, len(values) - 1, most).round().astype(int))]


def scale(values: pd.Series) -> str:
    """Logarithmic if a param's values were chosen so."""
    levels = np.unique(values).astype(float)
    crowded = 0 < 20 * levels[0] <= levels[-1] and np.median(levels) < levels[-1] / 4
    return "log" if crowded else "linear"


def room(axes: Axes, labels: Iterable[str]) -> int:
    """How many such labels fit side by side along a panel, which margins leave 70% of its share."""
    inches = 0.7 * axes.figure.get_figwidth() / axes.get_gridspec().ncols
    fitting = inches / (LETTER_INCHES * (max(map(len, labels)) + 1))
    return int(np.clip(fitting, 1, MOST_TICKS))


def tick_log_axis(axis: Axis, levels: Any) -> None:
    """At the param's own values if those have room, or else at 1, 2 and 5, or else by decades."""
    low, high = np.log10(levels[[0, -1]])
    rounds = np.outer(10 ** np.arange(np.floor(low), np.floor(high) + 1), [1, 2, 5]).ravel()
    for ticks in levels, rounds[(rounds >= levels[0]) & (rounds <= levels[-1])]:
        most = room(axis.axes, (setting(tick, 3) for tick in ticks[:MOST_TICKS]))
        if len(ticks) <= most and np.diff(np.log10(ticks)).min() * most > high - low:
            axis.set_ticks(ticks)
            axis.set_minor_locator(NullLocator())
            break
    axis.set_major_formatter(FuncFormatter(lambda value, _: setting(value, 3)))
    axis.set_minor_formatter(NullFormatter())


def tick_labels(axis: Axis, labels: list[str]) -> None:
    """No label can be guessed from its neighbours, so they are slanted rather than left out."""
    ticks = spread(np.arange(len(labels)), 3 * MOST_TICKS)
    axis.set_ticks(ticks, [label(labels[tick]) for tick in ticks])
    if axis is axis.axes.xaxis and len(labels) > room(axis.axes, labels):
        for text in axis.get_ticklabels():
            text.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")


def set_param_axis(axes: Axes, which: str, values: pd.Series, labels: list[str] | None) -> None:
    """`which` is "x" or "y". With `labels`, the values are indices into them."""
    axis = getattr(axes, f"{which}axis")
    axis.set_label_text(label(values.name))
    if labels:
        tick_labels(axis, labels)
        axes.set(**{f"{which}lim": (-0.4, len(labels) - 0.6)})
    elif scale(values) == "log":
        axes.set(**{f"{which}scale": "log"})
        tick_log_axis(axis, np.unique(values).astype(float))
    else:
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10],
                                           integer=values.dtype.kind != "f"))


def add_legend(panels: list[Axes], title: str, handles: dict[str, Any]) -> None:
    """Beside the first row of panels, where it hides no data."""
    legend = panels[panels_across(len(panels)) - 1].legend(
        handles.values(), [""] * len(handles), title=label(title), title_fontsize=8.5,
        loc="upper left", alignment="left", bbox_to_anchor=(1.02, 1), borderaxespad=0)
    # They are filled in afterwards, because matplotlib leaves out a label that starts with _.
    for text, words in zip(legend.get_texts(), handles):
        text.set_text(words)
