"""The scale and the ticks of an axis that shows a param, or time."""

from typing import Any, Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, NullLocator

from ..time_scale import TimeScale
from .style import label, spread
from .text import setting

MOST_TICKS = 7
LETTER_INCHES = 0.07  # in a tick's label


def scale(values: pd.Series) -> str:
    """Logarithmic if a param's values were chosen so."""
    levels = np.unique(values).astype(float)
    crowded = 0 < 20 * levels[0] <= levels[-1] and np.median(levels) < levels[-1] / 4
    return "log" if crowded else "linear"


def room(axes: Axes, labels: Iterable[str], most: int = MOST_TICKS) -> int:
    """How many such labels fit side by side along a panel, which margins leave 70% of its share."""
    inches = 0.7 * axes.figure.get_figwidth() / axes.get_gridspec().ncols
    fitting = inches / (LETTER_INCHES * (max(map(len, labels)) + 1))
    return int(np.clip(fitting, 1, most))


def time_label(time: TimeScale | None) -> str:
    text = "turn" if time is None else label(f"time ({time.unit})")
    if time and time.start is not None:
        text += f" since {time.start:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return text


def set_time_axis(axes: Axes, time: TimeScale | None) -> None:
    axes.set_xlabel(time_label(time))
    axes.locator_params(axis="x", nbins=5, integer=time is None)
    axes.margins(x=0)


def set_log_axis(axis: Axis, levels: Any, are_ticks: bool = True) -> None:
    """Ticks go at the `levels` if they may and have room, or else at 1, 2 and 5, or else by
    decades. The levels rise, over at least a decade."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    low, high = np.log10(levels[[0, -1]])
    rounds = np.outer(10 ** np.arange(np.floor(low), np.floor(high) + 1), [1, 2, 5]).ravel()
    for ticks in *[levels] * are_ticks, rounds[(rounds >= levels[0]) & (rounds <= levels[-1])]:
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
    if axis is axis.axes.xaxis and len(labels) > room(axis.axes, labels, len(labels)):
        for text in axis.get_ticklabels():
            text.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")


def set_label_axis(axis: Axis, name: str, labels: list[str]) -> None:
    """The labels stand at 0, 1, 2 and so on."""
    axis.set_label_text(label(name))
    tick_labels(axis, labels)
    axis.axes.set(**{f"{axis.axis_name}lim": (-0.4, len(labels) - 0.6)})


def set_param_axis(axes: Axes, which: str, values: pd.Series, labels: list[str] | None) -> None:
    """`which` is "x" or "y". With `labels`, the values are indices into them."""
    axis = getattr(axes, f"{which}axis")
    axis.set_label_text(label(values.name))
    if labels:
        set_label_axis(axis, values.name, labels)
    elif scale(values) == "log":
        set_log_axis(axis, np.unique(values).astype(float))
    else:
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10],
                                           integer=values.dtype.kind != "f"))
