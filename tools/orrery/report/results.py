"""Figures of one result against the swept params."""

from typing import Any, Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from . import style
from .design import Design
from .style import Plot, label, number

MOST_LINES = 7
MOST_PANELS = 6
MOST_MARKERS = 25  # on a line; more become a band
MOST_BARS = 300  # in a scatter
MOST_TICKS = 7
MOST_CELLS_WITH_TEXT = 7  # along one side of a heat map


def result_plots(design: Design, runs: pd.DataFrame, result: str) -> Iterator[Plot]:
    """Nothing where the result has no finite value, or there is just one run."""
    if design.points[f"{result}_mean"].isna().all() or len(runs) == 1:
        return
    if not design.params:
        yield histogram(design, runs, result)
        return
    fits_panels = len(design.params) == 3 and len(design.levels(design.params[2])) <= MOST_PANELS
    if design.is_grid and (len(design.params) <= 2 or fits_panels):
        yield lines(design, result)
    else:
        yield scatter(design, result)
    if len(design.params) > 1:
        yield (heat_map if design.is_grid else colored_scatter)(design, result)


def describe(design: Design, result: str, interval: bool = True) -> str:
    fewest, most = design.points["replicates_ok"].agg(["min", "max"])
    if most == 1:
        return f"{result} in one run a point, so with no interval."
    replicates = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    ending = ", with its 95% confidence interval." if interval else "."
    return f"Mean {result} of {replicates} replicates{ending}"


def histogram(design: Design, runs: pd.DataFrame, result: str) -> Plot:
    figure, (axes,) = style.new_panels()
    values = runs[result].astype(float).dropna()
    values = values[np.isfinite(values)]
    low, high = values.min(), values.max()
    amount = int(np.clip(np.sqrt(len(values)) * 1.5, 5, 60))
    if (values % 1 == 0).all() and high < 2 ** 50 > -low:  # as many whole numbers in every bin
        width = np.ceil((high - low + 1) / amount)
        edges = np.arange(low - 0.5, high + width, width)
    else:
        margin = abs(low) / 10 if low == high else 0
        edges = np.unique(np.linspace(low - margin, high + margin, amount + 1))
    axes.hist(values, edges, color=style.BLUE, alpha=0.75, edgecolor="white", linewidth=0.4)
    mean, half = design.points.iloc[0][[f"{result}_mean", f"{result}_ci95"]]
    axes.axvline(mean, color=style.ORANGE)
    if np.isfinite(half):
        axes.axvspan(mean - half, mean + half, color=style.ORANGE, alpha=0.2, linewidth=0)
    axes.set(xlabel=label(result), ylabel="runs")
    axes.locator_params(axis="y", integer=True)
    return Plot(f"result-{result}", f"{result} in {style.count(len(values), 'run')}. The line is "
                f"the mean, {number(mean, 4)} ± {number(half, 2)} at 95% confidence.", figure)


def draw_line(axes: Axes, points: pd.DataFrame, param: str, result: str, color: Any) -> Any:
    points = points.sort_values(param)
    x, mean, half = points[param], points[f"{result}_mean"], points[f"{result}_ci95"]
    dense = len(points) > style.MOST_VECTOR_MARKS
    if len(points) <= MOST_MARKERS:
        axes.errorbar(x, mean, half.fillna(0), fmt="none", color=color, elinewidth=0.9,
                      capsize=2 if half.notna().any() else 0, capthick=0.9)
    else:
        axes.fill_between(x, mean - half, mean + half, color=color, alpha=0.22, linewidth=0,
                          rasterized=dense)
    return axes.plot(x, mean, "o-" if len(points) <= MOST_MARKERS else "-", color=color,
                     linewidth=0.5 if dense else None, rasterized=dense)[0]


def lines(design: Design, result: str) -> Plot:
    """The first param runs along x, the second has a line a value, and the third a panel."""
    x, *others = design.params
    groups = list(design.points.groupby(others[1])) if others[1:] else [(None, design.points)]
    figure, panels = style.new_panels(len(groups), sharey=True)
    levels = style.spread(design.levels(others[0]), MOST_LINES) if others else [None]
    handles = {}
    for axes, (value, points) in zip(panels, groups):
        for level, color in zip(levels, style.ordered_colors(len(levels))):
            chosen = points[points[others[0]] == level] if others else points
            handles[number(level)] = draw_line(axes, chosen, x, result, color)
        style.set_param_axis(axes, "x", design.points[x])
        if others[1:]:
            axes.set_title(label(f"{others[1]} = {number(value)}"))
    style.label_left(panels, result)
    caption = describe(design, result)
    if others:
        style.add_legend(panels, others[0], handles)
        if len(levels) < (total := len(design.levels(others[0]))):
            caption += f" Lines are for {len(levels)} of the {total:,} values of {others[0]}."
    return Plot(f"result-{result}", caption, figure)


def dot_style(amount: int) -> dict[str, Any]:
    return {"s": float(np.clip(3000 / amount, 1, 16)), "linewidths": 0,
            "rasterized": amount > style.MOST_VECTOR_MARKS}


def scatter(design: Design, result: str) -> Plot:
    """A panel a param: every point, and the trend over all the other params."""
    points, mean = design.points, design.points[f"{result}_mean"]
    params = design.by_influence(mean.name)[:2 * MOST_PANELS]
    figure, panels = style.new_panels(len(params), sharey=True)
    with_bars = len(points) <= MOST_BARS
    for axes, param in zip(panels, params):
        if with_bars:
            half = points[f"{result}_ci95"]
            axes.vlines(points[param], mean - half, mean + half, style.BLUE, alpha=0.35, lw=0.7)
        axes.scatter(points[param], mean, color=style.BLUE, **dot_style(len(points)),
                     alpha=float(np.clip(40 / np.sqrt(len(points)), 0.1, 0.8)))
        trend = points[[param, mean.name]].groupby(design.bins(param).to_numpy()).mean()
        axes.plot(trend[param], trend[mean.name], color=style.ORANGE)
        style.set_param_axis(axes, "x", points[param])
    style.label_left(panels, result)
    caption = f"{describe(design, result, with_bars)} A dot is a point of the design, and the " \
        "line the mean of the points near each value."
    if len(params) < len(design.params):
        caption += f" These are the {len(params)} params that explain the most."
    return Plot(f"result-{result}", caption, figure)


def finish_map(axes: Axes, marks: Any, result: str) -> None:
    axes.grid(False)
    axes.figure.colorbar(marks, ax=axes, label=label(result), aspect=25).outline.set_visible(False)


def colored_scatter(design: Design, result: str) -> Plot:
    points = design.points
    x, y = design.by_influence(f"{result}_mean")[:2]
    figure, (axes,) = style.new_panels()
    marks = dot_style(len(points))
    dots = axes.scatter(points[x], points[y], c=points[f"{result}_mean"], cmap=style.COLOR_MAP,
                        **{**marks, "s": 2 * marks["s"]})
    style.set_param_axis(axes, "x", points[x])
    style.set_param_axis(axes, "y", points[y])
    finish_map(axes, dots, result)
    which = " Of the params, these two explain the most." if design.params[2:] else ""
    return Plot(f"result-{result}-map", describe(design, result, False) + which, figure)


def write_in_cells(axes: Axes, image: Any, cells: Any) -> None:
    for (row, column), value in np.ndenumerate(cells):
        if np.isfinite(value):
            axes.text(column, row, number(value, 3), ha="center", va="center", fontsize=6.5,
                      color="black" if image.norm(value) > 0.6 else "white")


def heat_map(design: Design, result: str) -> Plot:
    """Cells are of one size however the values are spaced; those of no point stay blank."""
    column = f"{result}_mean"
    strongest = design.by_influence(column)[:2]
    x, y = (param for param in design.params if param in strongest)
    table = design.points.groupby([y, x])[column].mean().unstack()
    figure, (axes,) = style.new_panels()
    image = axes.imshow(table.to_numpy(), origin="lower", aspect="auto", cmap=style.COLOR_MAP,
                        interpolation="nearest")
    for axis, values in (axes.xaxis, table.columns), (axes.yaxis, table.index):
        ticks = range(0, len(values), -(-len(values) // MOST_TICKS))
        axis.set_ticks(ticks, [number(values[tick], 4) for tick in ticks])
        axis.set_label_text(label(values.name))
    if max(table.shape) <= MOST_CELLS_WITH_TEXT:
        write_in_cells(axes, image, table.to_numpy())
    axes.spines[:].set_visible(False)
    finish_map(axes, image, result)
    caption = describe(design, result, False)
    if rest := [param for param in design.params if param not in strongest]:
        caption += f" A cell is the mean over {', '.join(rest)}."
    return Plot(f"result-{result}-map", caption, figure)
