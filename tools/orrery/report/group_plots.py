"""A result with a `by`: all its groups in one figure."""

import numpy as np

from . import style, ticks
from .design import Design
from .measures import Measure
from .point_choice import choose_points
from .style import Plot


def grouped_result_plot(design: Design, measure: Measure) -> Plot | None:
    """The groups along x, with a line for each of a few points. None if none has a mean."""
    choice, points = choose_points(design), design.points.set_index("point")
    means, halves = (points[[f"{stored}_{suffix}" for stored in measure.groups]]
                     for suffix in ("mean", "ci95"))
    if choice is None or means.isna().all(axis=None):
        return None
    figure, panels = style.new_panels(len(choice.panels), sharey=True)
    colors = dict(zip(choice.labels, style.ordered_colors(len(choice.labels))))
    shifts = dict(zip(choice.labels, style.side_by_side(len(choice.labels))))
    handles = dict.fromkeys(choice.labels)
    places = np.arange(len(measure.groups))
    for axes, (title, lines) in zip(panels, choice.panels.items()):
        for text, point in lines.items():
            handles[text] = style.error_bars(
                axes, places + shifts[text], means.loc[point], halves.loc[point].fillna(0),
                fmt="o-", color=colors[text], linewidth=0.8,
                capsize=2 * halves.loc[point].notna().any())
        ticks.set_label_axis(axes.xaxis, measure.by, list(measure.groups.values()))
        axes.set_title(style.label(title))
    style.label_left(panels, measure.name)
    if choice.legend:
        style.add_legend(panels, choice.legend, handles)
    caption = design.describe_means(measure.name, means.notna().any(axis=1).to_numpy()) \
        + design.describe_shown(choice.count) + measure.note + choice.note
    return Plot(f"result-{measure.name}-groups", caption, figure)
