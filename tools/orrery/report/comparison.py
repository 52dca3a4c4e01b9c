"""Each point's paired difference from its baseline, drawn about a zero line and as a table."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..experiment import Experiment
from . import style
from .design import Design
from .document import estimate_rows, number_table, section
from .figure_writer import FigureWriter
from .markup import Html, tag
from .measures import Measure, result_measures
from .style import Plot

MOST_POINTS = 30
MOST_POINTS_BY_GROUP = 6
ROW_INCHES = 0.22


def draw_differences(means: pd.DataFrame, halves: pd.DataFrame, result: str) -> Figure:
    """Each row has a place down the side, and each column a colour."""
    figure, (axes,) = style.new_panels()
    figure.set_figheight(1.1 + ROW_INCHES * max(len(means), 3) * (1 + (means.shape[1] - 1) / 6))
    places = np.arange(len(means))
    axes.axvline(0, color=style.GREY, linewidth=0.9)
    handles = {
        text: style.error_bars(axes, means.iloc[:, column], places + shift, fmt="o", color=color,
                               xerr=halves.iloc[:, column].fillna(0), capsize=2)
        for column, (text, color, shift) in enumerate(zip(
            means, style.ordered_colors(means.shape[1]), style.side_by_side(means.shape[1])))}
    axes.set_yticks(places, [style.label(text) for text in means.index])
    axes.set(xlabel=style.label(f"difference in {result}"), ylim=(len(means) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=4)
    if len(handles) > 1:
        style.add_legend([axes], "", handles)
    return figure


def difference_plot(rows: pd.DataFrame, measure: Measure, contrast: str) -> Plot | None:
    """`rows` are indexed by their labels. None if no point moves the result."""
    names = measure.groups or {measure.name: ""}
    means, halves = (style.drawable(rows[[f"{stored}_{suffix}" for stored in names]])
                     .set_axis(list(names.values()), axis=1) for suffix in ("diff", "diff_ci95"))
    if not means.fillna(0).any(axis=None):
        return None
    shown = style.spread(np.arange(len(rows)),
                         MOST_POINTS_BY_GROUP if measure.groups else MOST_POINTS)
    means, halves = means.iloc[shown], halves.iloc[shown]
    caption = f"{measure.name}{contrast}: the mean of the paired differences" \
        f"{', with its 95% confidence interval' * bool(halves.notna().any(axis=None))}."
    if len(shown) < len(rows):
        caption += f" {len(shown)} of the {len(rows):,} points are shown."
    if measure.groups:
        return Plot(f"comparison-{measure.name}-groups", caption + measure.note,
                    draw_differences(means.T, halves.T, measure.name))
    return Plot(f"comparison-{measure.name}", caption,
                draw_differences(means, halves, measure.name))


def comparison(experiment: Experiment, design: Design, writer: FigureWriter) -> Html:
    baselines = experiment.provenance["design"].get("compare")
    if not baselines or experiment.comparison.empty:
        return Html()
    baseline = ", ".join(f"{name} = {value}" for name, value in baselines.items())
    points = design.points.set_index("point").loc[experiment.comparison["point"], design.params]
    # What all the compared points have in common is said once, in the caption.
    varying = [name for name in design.params if points[name].nunique() > 1] or design.params
    shared = design.settings(points.iloc[0], [name for name in points if name not in varying])
    contrast = f"{shared and f' with {shared}'}, less its value with {baseline}"
    rows = experiment.comparison.set_axis(
        [design.settings(point, varying, 4) for point in points.to_dict("records")])
    plots = (difference_plot(rows, measure, contrast) for measure in result_measures(experiment))
    cells = estimate_rows(design, experiment.comparison, experiment.results, ("diff", "diff_ci95"))
    return section(
        "Comparison",
        tag("p", f"Each point is compared with the one that has {baseline} and is otherwise the "
            "same, run by run on the same random numbers."),
        writer.embed(filter(None, plots)),
        number_table("Mean differences and 95% confidence intervals",
                     [*design.params, "pairs", *experiment.results], cells, len(rows),
                     "comparison.csv"))
