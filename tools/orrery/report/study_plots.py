"""The figures of a study."""

from itertools import combinations, islice
from typing import Any, Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from ..experiment import Experiment
from ..study.plan import Plan, Range
from . import style, ticks
from .curves import Curves, Runs, describe_reading, read_curves
from .measures import Measure
from .style import BLUE, ORANGE, Plot
from .text import count

MOST_PANELS = 16
MOST_BARS = 20
MOST_BINS = 20

Observations = list[list[float]]  # pairs of a time and a value


def bar_pairs(rows: pd.DataFrame, columns: dict[str, str], by: str) -> Axes:
    """Two bars for each param, with the greatest `by` on top. `columns` maps names to colours."""
    rows = rows.nlargest(MOST_BARS, by)
    figure, (axes,) = style.new_panels()
    figure.set_figheight(max(style.COLUMN[1], 0.8 + 0.3 * len(rows)))
    places = np.arange(len(rows))
    bars = {name: axes.barh(places + shift, rows[name], 0.38, xerr=rows.get(f"{name}_ci95"),
                            color=color, error_kw={"linewidth": 0.8})
            for (name, color), shift in zip(columns.items(), (-0.2, 0.2))}
    axes.set_yticks(places, [style.label(param) for param in rows["param"]])
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    style.add_legend([axes], "", bars)
    return axes


def sobol_plot(name: str, rows: pd.DataFrame, noise: float) -> Plot:
    axes = bar_pairs(rows, {"first": BLUE, "total": ORANGE}, "total")
    axes.set_xlabel(style.label(f"share of the variance of {name}"))
    chance = f" Chance, which is left out, is {noise:.1%} of a point's variance." * bool(noise > 0)
    return Plot(f"sobol-{name}", f"{name}: what each param explains alone (first) and with its "
                f"interactions (total), with 95% intervals.{chance}", axes.figure)


def morris_plot(name: str, rows: pd.DataFrame, noise: float) -> Plot:
    axes = bar_pairs(rows, {"mu_star": BLUE, "sigma": ORANGE}, "mu_star")
    axes.set_xlabel(style.label(f"change in {name}"))
    if noise > 0:
        axes.axvline(noise, **style.MARK)
    chance = " The dashed line is the mu_star that chance alone gives." * bool(noise > 0)
    return Plot(f"morris-{name}", f"{name}: the mean size of each param's effect over its range "
                f"(mu_star), and how much that effect varies (sigma).{chance}",
                axes.figure)


def set_range_axis(axis: Axis, each: Range, shown: Any) -> None:
    """`shown` are the values that the axis must span. Under a decade, a log scale adds nothing."""
    axis.set_label_text(style.label(each.param))
    ends = np.array([min(shown), max(shown)], float)
    if each.is_log and ends[1] >= 10 * ends[0]:
        ticks.set_log_axis(axis, ends, are_ticks=False)


def bin_edges(each: Range, values: pd.Series) -> Any:
    low, high = values.min(), values.max()
    bins = min(int(1.5 * np.sqrt(len(values))), MOST_BINS)
    if each.is_int and not (each.is_log and high - low > bins):
        return style.whole_bin_edges(low, high, bins)
    return np.geomspace(low, high, bins + 1) if each.is_log else np.linspace(low, high, bins + 1)


def posterior_plots(plan: Plan, posterior: pd.DataFrame) -> Iterator[Plot]:
    weights = posterior.iloc[:, -2]
    shown = plan.ranges[:MOST_PANELS]
    figure, panels = style.new_panels(len(shown))
    for axes, each in zip(panels, shown):
        values = posterior[each.param]
        axes.hist(values, bin_edges(each, values), weights=weights, color=BLUE)
        set_range_axis(axes.xaxis, each, [each.low, each.high])
        axes.set_xlim(each.low - each.is_int / 2, each.high + each.is_int / 2)
    style.label_left(panels, "share of the weight")
    yield Plot("posterior", "Each param's posterior, over the whole range of its prior.", figure)
    pairs = list(islice(combinations(shown, 2), MOST_PANELS))
    if not pairs:
        return
    figure, panels = style.new_panels(len(pairs))
    for axes, (across, up) in zip(panels, pairs):
        axes.scatter(posterior[across.param], posterior[up.param], 10 * weights / weights.mean(),
                     color=BLUE, alpha=0.4, linewidths=0, rasterized=True)
        set_range_axis(axes.xaxis, across, posterior[across.param])
        set_range_axis(axes.yaxis, up, posterior[up.param])
    yield Plot("posterior-pairs", "The particles, with areas as their weights. A slanted cloud "
               "means that the data fix only a combination of the two params.", figure)


def draw_prediction(axes: Axes, curves: Curves, observed: Observations | None) -> dict[str, Any]:
    """Returns the legend's handles."""
    lowest, low, median, high, highest = np.percentile(curves.values, [2.5, 25, 50, 75, 97.5], 0)
    times = curves.times
    handles = {"95%": axes.fill_between(times, lowest, highest, color=BLUE, alpha=0.15, lw=0),
               "50%": axes.fill_between(times, low, high, color=BLUE, alpha=0.3, lw=0),
               "median": axes.plot(times, median, color=BLUE)[0]}
    if observed:
        handles["data"] = axes.plot(*np.transpose(observed), "o", color=ORANGE, clip_on=False)[0]
    return handles


def predictive_plot(experiment: Experiment, measure: Measure,
                    observed: dict[str, Observations]) -> Plot:
    """A series with groups has a panel for each."""
    titles = {stored: f"{measure.by} = {text}" for stored, text in measure.groups.items()} \
        or {measure.name: ""}
    runs = Runs.read(experiment)
    figure, panels = style.new_panels(len(titles), sharey=True)
    drawn: list[Curves] = []
    handles: dict[str, Any] = {}
    for axes, (stored, title) in zip(panels, titles.items()):
        drawn += read_curves(experiment, stored, [runs])
        handles |= draw_prediction(axes, drawn[-1], observed.get(stored))
        axes.set_title(style.label(title))
        ticks.set_time_axis(axes, experiment.time)
    style.label_left(panels, measure.name)
    style.add_legend(panels, "", handles)
    return Plot(f"predictive-{measure.name}",
                f"{measure.name}: {count(len(runs.numbers), 'new run')}, with params drawn from "
                f"the posterior.{describe_reading(drawn)}{measure.note}", figure)


def search_plots(plan: Plan, search: pd.DataFrame, best: pd.DataFrame) -> Iterator[Plot]:
    (name,) = plan.results
    means = style.drawable(search[f"{name}_mean"])
    figure, (axes,) = style.new_panels()
    axes.plot(search.index + 1, means, "o", color=BLUE, alpha=0.5, mew=0, rasterized=True)
    axes.axhline(style.drawable(best[f"{name}_mean"]).iloc[0], color=ORANGE)
    axes.set(xlabel="evaluation", ylabel=style.label(name))
    yield Plot("search", f"{name} at each point tried. The line is the best point's mean on fresh "
               "replicates; points beyond it were most likely lucky.", figure)
    shown = plan.ranges[:MOST_PANELS]
    figure, panels = style.new_panels(len(shown), sharey=True)
    for axes, each in zip(panels, shown):
        axes.plot(search[each.param], means, "o", color=BLUE, alpha=0.5, mew=0, rasterized=True)
        axes.axvline(best[each.param].iloc[0], color=ORANGE)
        set_range_axis(axes.xaxis, each, search[each.param])
    style.label_left(panels, name)
    yield Plot("search-params", "The same points by each param. The line is the best.", figure)
