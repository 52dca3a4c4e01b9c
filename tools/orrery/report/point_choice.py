"""Chooses the few points of a sweep that a figure with a line for each can show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from . import style
from .design import Design

MOST_LINES = 6
MOST_PANELS = 3


@dataclass(frozen=True)
class PointChoice:
    """The points to draw: by the title of a panel, then by the label of a line."""

    panels: dict[str, dict[str, int]]
    legend: str
    labels: list[str]
    note: str = ""  # for the caption

    @property
    def count(self) -> int:
        return sum(map(len, self.panels.values()))

    def one_a_panel(self, most: int) -> dict[str, int]:
        """At most so many of the points, each by a title that tells it from all the others."""
        points = [(", ".join(filter(None, [line and f"{self.legend} = {line}", title])), point)
                  for title, lines in self.panels.items() for line, point in lines.items()]
        return dict(points[place] for place in style.spread(np.arange(len(points)), most))


def grid_choice(design: Design, points: pd.DataFrame) -> PointChoice:
    """A line a value of the first param, a panel a value of the second, and the rest held."""
    first, second, held = design.params[0], design.params[1:2], design.params[2:]
    for param in held:
        levels = np.unique(points[param])
        points = points[points[param] == levels[len(levels) // 2]]
    for param in *second, first:
        most = MOST_LINES if param == first else MOST_PANELS
        points = points[points[param].isin(style.spread(np.unique(points[param]), most))]
    panels: dict[str, dict[str, int]] = {}
    for _, point in points.sort_values([*second, first]).iterrows():
        lines = panels.setdefault(design.settings(point, second), {})
        lines[design.text(first, point[first])] = int(point["point"])
    note = f" Held fixed: {design.settings(points.iloc[0], held)}." if held else ""
    labels = [design.text(first, level) for level in np.unique(points[first])]
    return PointChoice(panels, first, labels, note)


def sampled_choice(design: Design, points: pd.DataFrame) -> PointChoice:
    shown = design.params[:2]
    ordered = points.sort_values(shown)
    chosen = ordered.loc[style.spread(ordered.index, MOST_LINES)]
    lines = {f"{point['point']:.0f}: {design.settings(point, shown, 3)}": int(point["point"])
             for _, point in chosen.iterrows()}
    return PointChoice({"": lines}, "point", list(lines))


def choose_points(design: Design) -> PointChoice | None:
    """None if every run failed."""
    points = design.points[design.points["replicates_ok"] > 0]
    if points.empty:
        return None
    if not design.params:
        return PointChoice({"": {"": int(points["point"].iloc[0])}}, "", [""])
    return (grid_choice if design.is_grid else sampled_choice)(design, points)
