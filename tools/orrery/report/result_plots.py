"""Figures of one result against the swept params."""

from typing import Any, Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm

from . import style, ticks
from .design import Design
from .style import Plot, label
from .text import count, estimate, number

MOST_LINES = 7
MOST_PANELS = 6
MOST_MARKERS = 25  # on a line; more become a band
MOST_BARS = 300  # in a scatter
MOST_DOTS = 1000  # more are binned or drawn as an image, or a page would grow without bound
MOST_CELLS_WITH_TEXT = 7  # along one side of a heat map
DENSITY_COLORS = LinearSegmentedColormap.from_list("density", ["#e4edf7", style.BLUE])


def remark(design: Design, runs: pd.DataFrame, result: str) -> str:
    """What to say of a result that would make an empty or a flat figure, or else nothing."""
    if design.points[f"{result}_mean"].isna().all():
        return f"No point has a finite mean of {result} that can be drawn."
    values = runs[result][runs["status"] == "ok"]
    if (values == values.iloc[0]).all():
        return f"{result} is {number(values.iloc[0])} in every run that finished."
    # With common random numbers, a result that no param reaches has the same runs at each point.
    estimates = design.points[[f"{result}_mean", f"{result}_ci95"]]
    if len(estimates) > 1 and len(estimates.drop_duplicates()) == 1:
        return f"{result} is {estimate(*estimates.iloc[0])} at every point."
    return ""


def result_plots(design: Design, runs: pd.DataFrame, result: str) -> Iterator[Plot]:
    """The result must need no remark."""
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
    return design.describe_means(result, design.points[f"{result}_mean"].notna(), interval)


def histogram(design: Design, runs: pd.DataFrame, result: str) -> Plot:
    figure, (axes,) = style.new_panels()
    values = style.drawable(runs[result].astype(float)).dropna()
    low, high = values.min(), values.max()
    amount = int(np.clip(np.sqrt(len(values)) * 1.5, 5, 60))
    if (values % 1 == 0).all() and high < 2 ** 50 > -low:
        edges = style.whole_bin_edges(low, high, amount)
        axes.locator_params(axis="x", integer=True)
    else:
        edges = np.unique(np.linspace(low, high, amount + 1))
    axes.hist(values, edges, color=style.BLUE, alpha=0.5, edgecolor="white", linewidth=0.4)
    mean, half = design.points.iloc[0][[f"{result}_mean", f"{result}_ci95"]]
    axes.axvline(mean, color=style.ORANGE)
    if np.isfinite(half):
        axes.axvspan(mean - half, mean + half, color=style.ORANGE, alpha=0.2, linewidth=0)
    axes.set(xlabel=label(result), ylabel="runs")
    axes.locator_params(axis="y", integer=True)
    return Plot(f"result-{result}", f"{result} in {count(len(values), 'run')}. The line is "
                f"the mean, {estimate(mean, half)} at 95% confidence.", figure)


def draw_line(axes: Axes, points: pd.DataFrame, param: str, result: str, color: Any,
              is_joined: bool) -> Any:
    points = points.sort_values(param)
    x, mean, half = points[param], points[f"{result}_mean"], points[f"{result}_ci95"]
    dense = len(points) > MOST_DOTS
    if len(points) <= MOST_MARKERS or not is_joined:
        style.error_bars(axes, x, mean, half.fillna(0), fmt="none", color=color, elinewidth=0.9,
                         capsize=2 if half.notna().any() else 0, capthick=0.9)
    else:
        axes.fill_between(x, mean - half, mean + half, color=color, alpha=0.22, linewidth=0,
                          rasterized=dense)
    marks = "o" * (len(points) <= MOST_MARKERS or not is_joined) + "-" * is_joined
    return axes.plot(x, mean, marks, color=color, linewidth=0.5 if dense else None,
                     rasterized=dense)[0]


def lines(design: Design, result: str) -> Plot:
    """The first param runs along x, the second has a line a value, and the third a panel."""
    x, *others = design.params
    groups = list(design.points.groupby(others[1])) if others[1:] else [(None, design.points)]
    figure, panels = style.new_panels(len(groups), sharey=True)
    levels = style.spread(design.levels(others[0]), MOST_LINES) if others else [None]
    # Nothing lies between two labels, so they are joined only to tell one line from another.
    is_joined = bool(others) or x not in design.categories
    handles = {}
    for axes, (value, points) in zip(panels, groups):
        for level, color in zip(levels, style.ordered_colors(len(levels))):
            chosen = points[points[others[0]] == level] if others else points
            handles[level] = draw_line(axes, chosen, x, result, color, is_joined)
        ticks.set_param_axis(axes, "x", design.points[x], design.categories.get(x))
        if others[1:]:
            axes.set_title(label(f"{others[1]} = {design.text(others[1], value)}"))
    style.label_left(panels, result)
    caption = describe(design, result)
    if others:
        style.add_legend(panels, others[0],
                         {design.text(others[0], level): line for level, line in handles.items()})
        if len(levels) < (total := len(design.levels(others[0]))):
            caption += f" Lines are for {len(levels)} of the {total:,} values of {others[0]}."
    return Plot(f"result-{result}", caption, figure)


def dot_area(amount: int) -> float:
    return float(np.clip(3000 / amount, 4, 16))


def draw_cloud(axes: Axes, points: pd.DataFrame, param: str, result: str) -> None:
    x, mean, half = points[param], points[f"{result}_mean"], points[f"{result}_ci95"]
    if len(points) > MOST_DOTS:
        axes.hexbin(x, mean, xscale=ticks.scale(x), gridsize=36, mincnt=1, cmap=DENSITY_COLORS,
                    norm=PowerNorm(0.5), linewidths=0.2, rasterized=True)
        return
    if len(points) <= MOST_BARS:
        style.error_bars(axes, x, mean, half.fillna(0), fmt="none", color=style.BLUE, alpha=0.35,
                         elinewidth=0.7)
    axes.scatter(x, mean, dot_area(len(points)), style.BLUE, alpha=0.75, linewidths=0)


def scatter(design: Design, result: str) -> Plot:
    """A panel a param: every point, and the trend over all the other params."""
    points, column = design.points, f"{result}_mean"
    params = design.by_influence(column)[:2 * MOST_PANELS]
    figure, panels = style.new_panels(len(params), sharey=True)
    for axes, param in zip(panels, params):
        draw_cloud(axes, points, param, result)
        trend = points[[param, column]].groupby(design.bins(param).to_numpy()).mean()
        axes.plot(trend[param], trend[column], color=style.ORANGE)
        ticks.set_param_axis(axes, "x", points[param], design.categories.get(param))
    style.label_left(panels, result)
    marks = "A dot is a point of the design" if len(points) <= MOST_DOTS else \
        f"The shade is the density of the {len(points):,} points"
    caption = f"{describe(design, result, len(points) <= MOST_BARS)} {marks}, and the line is " \
        "the mean of the points near each value."
    if len(params) < len(design.params):
        caption += f" These are the {len(params)} params that explain the most."
    return Plot(f"result-{result}", caption, figure)


def finish_map(axes: Axes, marks: Any, result: str) -> None:
    axes.grid(False)
    axes.figure.colorbar(marks, ax=axes, label=label(result), aspect=25).outline.set_visible(False)


def colored_scatter(design: Design, result: str) -> Plot:
    mean = design.points[f"{result}_mean"]
    x, y = (design.points[param] for param in design.by_influence(mean.name)[:2])
    figure, (axes,) = style.new_panels()
    caption = describe(design, result, False)
    if len(mean) > MOST_DOTS:
        marks = axes.hexbin(x, y, mean, xscale=ticks.scale(x), yscale=ticks.scale(y), gridsize=24,
                            cmap=style.COLOR_MAP, linewidths=0.2, rasterized=True)
        caption += " A cell is the mean of the points in it."
    else:
        marks = axes.scatter(x, y, 2 * dot_area(len(mean)), mean, cmap=style.COLOR_MAP,
                             linewidths=0)
    ticks.set_param_axis(axes, "x", x, design.categories.get(x.name))
    ticks.set_param_axis(axes, "y", y, design.categories.get(y.name))
    finish_map(axes, marks, result)
    if design.params[2:]:
        caption += " Of the params, these two explain the most."
    return Plot(f"result-{result}-map", caption, figure)


def write_in_cells(axes: Axes, image: Any, cells: Any) -> None:
    """All to the largest one's third digit, and only if they fit."""
    largest = np.abs(cells[np.isfinite(cells)]).max(initial=0)
    places = max(2 - int(np.floor(np.log10(largest))), 0) if largest else 0
    texts = {place: f"{value:.{places}f}" for place, value in np.ndenumerate(cells)
             if np.isfinite(value)}
    if texts and cells.shape[1] <= ticks.room(axes, texts.values()):
        for (row, column), text in texts.items():
            axes.text(column, row, text, ha="center", va="center", fontsize=6.5,
                      color="black" if image.norm(cells[row, column]) > 0.6 else "white")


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
        labels = [design.text(values.name, value, 4) for value in values]
        if values.name in design.categories:
            ticks.tick_labels(axis, labels)
        else:
            most = ticks.room(axes, labels) if axis is axes.xaxis else ticks.MOST_TICKS
            stride = -(-len(values) // most)
            axis.set_ticks(range(0, len(values), stride), labels[::stride])
        axis.set_label_text(label(values.name))
    if max(table.shape) <= MOST_CELLS_WITH_TEXT:
        write_in_cells(axes, image, table.to_numpy())
    axes.spines[:].set_visible(False)
    finish_map(axes, image, result)
    caption = describe(design, result, False)
    if rest := [param for param in design.params if param not in strongest]:
        caption += f" A cell is the mean over {', '.join(rest)}."
    return Plot(f"result-{result}-map", caption, figure)
