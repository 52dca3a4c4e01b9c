"""A measure with a `by`: all its groups in one figure."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps

from ..experiment import Experiment
from . import style, ticks
from .design import Design
from .results import describe as describe_result
from .series import Curves, Layout, choose_layout, describe, label_time_axis
from .style import Plot

MOST_GROUPS = 20
MOST_PANELS = 6
MOST_BANDS = 6  # more would hide each other


def shown_groups(groups: pd.DataFrame) -> tuple[dict[str, str], str]:
    """The label of each group that is drawn, by its stored name, and a note for the caption."""
    shown = groups.loc[style.spread(groups.index, MOST_GROUPS)]
    labels = {str(name): ", ".join(row) for name, row in shown.astype(str).iterrows()}
    note = f" {len(shown)} of the {len(groups):,} groups are shown."
    return labels, note if len(shown) < len(groups) else ""


def group_colors(amount: int) -> list[Any]:
    """Hues that tell the groups apart. Shades of one scale are kept for a param's values."""
    return list(colormaps["tab10" if amount <= 10 else "tab20"].colors[:amount])


def titled_points(layout: Layout) -> dict[str, int]:
    points = [(", ".join(filter(None, [f"{layout.legend} = {line}" if line else "", title])), point)
              for title, lines in layout.panels.items() for line, point in lines.items()]
    return dict(points[place] for place in style.spread(np.arange(len(points)), MOST_PANELS))


def grouped_series_plot(experiment: Experiment, design: Design, name: str) -> Plot | None:
    """A line for each group, and a panel for each of a few points. None if every run failed."""
    layout = choose_layout(design)
    if layout is None:
        return None
    groups, points = experiment.series_groups[name], titled_points(layout)
    labels, note = shown_groups(groups)
    has_bands = len(labels) <= MOST_BANDS
    figure, panels = style.new_panels(len(points), sharey=True, sharex=True)
    handles, drawn = {}, []
    for axes, (title, point) in zip(panels, points.items()):
        for (stored, text), color in zip(labels.items(), group_colors(len(labels))):
            drawn.append(Curves.read(experiment, stored, point))
            handles[text] = drawn[-1].draw(axes, color, 0.14 if has_bands else 0)
        axes.set_title(style.label(title))
        label_time_axis(experiment, axes)
    style.label_left(panels, name)
    style.add_legend(panels, ", ".join(groups.columns), handles)
    caption = describe(name, drawn, len(points), len(design.points), has_bands)
    return Plot(f"series-{name}", caption + note + layout.note, figure)


def grouped_result_plot(experiment: Experiment, design: Design, name: str) -> Plot | None:
    """The groups along x, with a line for each of a few points. None if none has a mean."""
    layout, groups = choose_layout(design), experiment.result_groups[name]
    labels, note = shown_groups(groups)
    points = design.points.set_index("point")
    means, halves = (points[[f"{stored}_{suffix}" for stored in labels]]
                     for suffix in ("mean", "ci95"))
    if layout is None or means.isna().all(axis=None):
        return None
    figure, panels = style.new_panels(len(layout.panels), sharey=True)
    colors = dict(zip(layout.labels, style.ordered_colors(len(layout.labels))))
    handles = dict.fromkeys(layout.labels)
    places = np.arange(len(labels))
    for axes, (title, lines) in zip(panels, layout.panels.items()):
        for text, point in lines.items():
            handles[text] = axes.errorbar(places, means.loc[point], halves.loc[point].fillna(0),
                                          fmt="o-", color=colors[text], linewidth=0.8, capsize=2)
        is_crowded = ticks.room(axes, labels.values()) < len(labels)
        axes.set_xticks(places, list(labels.values()), rotation=90 if is_crowded else 0)
        axes.set(title=style.label(title), xlabel=style.label(", ".join(groups.columns)))
    style.label_left(panels, name)
    if layout.legend:
        style.add_legend(panels, layout.legend, handles)
    best = means.count().idxmax().removesuffix("_mean")
    caption = name + describe_result(design, best).removeprefix(best)
    if (count := sum(map(len, layout.panels.values()))) < len(points):
        caption += f" {count} of the {len(points):,} points are shown."
    return Plot(f"result-{name}-groups", caption + note + layout.note, figure)
