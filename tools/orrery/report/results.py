"""The section of results: a figure or a sentence for each, and a table of all."""

from typing import Iterator

from ..experiment import Experiment
from .design import Design
from .document import estimate_rows, number_table, section
from .figure_writer import FigureWriter
from .group_plots import grouped_result_plot
from .markup import Html, table, tag
from .measures import result_measures, tallies
from .result_plots import remark, result_plots
from .style import Plot
from .text import estimate


def summary_table(experiment: Experiment, design: Design) -> Html:
    if len(design.points) == 1:
        point = experiment.summary.iloc[0]
        return table(["result", "value" if experiment.run_count == 1 else "mean ± 95% interval"],
                     [(name, estimate(point[f"{name}_mean"], point[f"{name}_ci95"]))
                      for name in experiment.results])
    rows = estimate_rows(design, experiment.summary, experiment.results, ("mean", "ci95"))
    return number_table("Means and 95% confidence intervals",
                        [*design.params, "runs", *experiment.results], rows, len(design.points),
                        "summary.csv")


def results(experiment: Experiment, design: Design, writer: FigureWriter) -> Html:
    if not experiment.results:
        return section("Results", tag("p", "The scenario has none. Name them under ",
                                      tag("code", "observe"), "."))
    remarks = []

    def plots() -> Iterator[Plot]:
        for measure in result_measures(experiment):
            if measure.groups:
                yield from filter(None, [grouped_result_plot(design, measure)])
                continue
            runs = experiment.read_runs(["status", measure.name])
            if text := remark(design, runs, measure.name):
                remarks.append(text)
            else:
                yield from result_plots(design, runs, measure.name)

    figures = writer.embed(plots())
    if tallies(experiment):
        remarks.append("A tally is drawn by its mean and its p95. The table has the rest; to draw "
                       "one of those, make it a result of its own.")
    return section("Results", figures,
                   *(tag("p", text) for text in remarks if experiment.run_count > 1),
                   summary_table(experiment, design))
