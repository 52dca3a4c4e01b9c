"""Each point's paired difference from its baseline, drawn about a zero line and as a table."""

import numpy as np
import pandas as pd

from ..experiment import Experiment
from . import style
from .design import Design
from .document import MOST_ROWS, number_table, section
from .figure_writer import FigureWriter
from .markup import Html, tag
from .style import Plot
from .text import estimate, number

MOST_DRAWN = 30
ROW_INCHES = 0.22


def difference_plot(rows: pd.DataFrame, labels: list[str], result: str, baseline: str) -> Plot:
    shown = style.spread(np.arange(len(rows)), MOST_DRAWN)
    means, halves = (style.drawable(rows[f"{result}_{suffix}"]).to_numpy()[shown]
                     for suffix in ("diff", "diff_ci95"))
    figure, (axes,) = style.new_panels()
    figure.set_figheight(1.1 + ROW_INCHES * max(len(shown), 3))
    places = np.arange(len(shown))
    axes.axvline(0, color=style.GREY, linewidth=0.9)
    axes.errorbar(means, places, xerr=np.nan_to_num(halves), fmt="o", color=style.BLUE, capsize=2)
    axes.set_yticks(places, [style.label(labels[row]) for row in shown])
    axes.set(xlabel=style.label(f"difference in {result}"), ylim=(len(shown) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=5)
    caption = f"{result}, less its value with {baseline}: the mean of the paired differences" \
        f"{', with its 95% confidence interval' * bool(np.isfinite(halves).any())}."
    if len(shown) < len(rows):
        caption += f" {len(shown)} of the {len(rows):,} points are shown."
    return Plot(f"comparison-{result}", caption, figure)


def difference_table(rows: pd.DataFrame, design: Design, results: list[str]) -> Html:
    cells = [[*(design.text(name, row[name]) for name in design.params),
              number(row["replicates_ok"]),
              *(estimate(row[f"{name}_diff"], row[f"{name}_diff_ci95"]) for name in results)]
             for row in rows.head(MOST_ROWS).to_dict("records")]
    return number_table("Mean differences and 95% confidence intervals",
                        [*design.params, "pairs", *results], cells, len(rows), "comparison.csv")


def comparison(experiment: Experiment, design: Design, writer: FigureWriter) -> Html:
    baselines = experiment.provenance["design"].get("compare")
    if not baselines or experiment.comparison.empty:
        return Html()
    baseline = ", ".join(f"{name} = {value}" for name, value in baselines.items())
    rows = experiment.comparison.drop(columns=design.params).merge(
        design.points[["point", *design.params]], on="point")
    labels = [design.settings(row, design.params, 4) for row in rows.to_dict("records")]
    # A result that no point moves is left to the table.
    plots = (difference_plot(rows, labels, name, baseline) for name in experiment.results
             if style.drawable(rows[f"{name}_diff"]).fillna(0).any())
    return section(
        "Comparison",
        tag("p", f"Each point is compared with the one that has {baseline} and is otherwise the "
            "same, run by run on the same random numbers."),
        writer.embed(plots), difference_table(rows, design, experiment.results))
