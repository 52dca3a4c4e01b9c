"""Lays out the page, a function a section."""

import shlex
from typing import Iterator

import pandas as pd

from ..experiment import Experiment
from ..groups import measure_names
from .comparison import comparison
from .design import Design
from .document import MOST_ROWS, document, fact_list, number_table, section, show_input
from .engine import engine
from .figure_writer import FigureWriter
from .groups import grouped_result_plot, grouped_series_plot
from .markup import Html, join, table, tag
from .results import remark, result_plots
from .series import series_plot
from .style import Plot
from .text import count, estimate, number, setting
from .trouble import rerun, trouble

MOST_LISTED = 6


def listed(words: list[str]) -> str:
    if len(words) <= MOST_LISTED:
        return ", ".join(words)
    return f"{', '.join(words[:3])}, … {words[-1]} ({len(words):,} in all)"


def heading(experiment: Experiment) -> Html:
    about = experiment.provenance
    facts = [count(experiment.run_count, "run"), count(len(experiment.summary), "point"),
             f"{'merged' if experiment.is_partial else 'finished'} "
             f"{about['timings']['finished'].replace('T', ' ').replace('Z', ' UTC')}"]
    return tag("header", tag("h1", about["name"]),
               tag("p", about["description"], class_="description") if about["description"] else "",
               tag("p", " · ".join(facts), class_="aside"))


def describe_values(design: Design, param: str) -> str:
    levels = design.levels(param)
    if len(levels) <= MOST_LISTED:
        return ", ".join(design.text(param, level) for level in levels)
    first, last = (design.text(param, level, 4) for level in levels[[0, -1]])
    return f"{len(levels):,} values from {first} to {last}"


def describe_networks(experiment: Experiment) -> Iterator[Html]:
    schema = experiment.schema
    machines, link_fields = schema["machines"]["name"], schema["link_fields"]
    for place, network in enumerate(schema["networks"].to_dict("records")):
        source, target = machines[network["source"]], machines[network["target"]]
        fields = link_fields["name"][link_fields["network"] == place]
        facts = [f"from {source} to {target}" if network["directed"] else f"among {source}",
                 "changing" if network["changes"] else "fixed"]
        if len(fields):
            facts.append(f"with {listed(list(fields))}")
        yield tag("div", f"{network['name']}: {', '.join(facts)}")


def describe_branches(experiment: Experiment) -> str:
    plan = experiment.provenance["design"]
    if not (branch := plan.get("branch")):
        return ""
    moment = f"turn {branch['turn']:,}"
    if experiment.time:
        time = experiment.time.of_turns(pd.Series([branch["turn"]]))[0]
        moment = f"time {number(time)} ({experiment.time.unit})"
    arms = f" for each {' and '.join(branch['params'])}" if branch["params"] else ""
    intervals = "Intervals allow for the past that futures share." if plan["replicates"] > 1 \
        else "Intervals hold for this one history."
    return f"{count(branch['futures'], 'future')} of each replicate{arms}, from {moment} on. " \
        + intervals


def what_was_run(experiment: Experiment, design: Design) -> Html:
    about = experiment.provenance
    plan = about["design"]
    fixed = [f"{name} = {setting(experiment.summary[name].iloc[0], 15)}"
             for name in experiment.params if name not in design.params]
    facts = {
        "Scenario": about["scenario"],
        "Swept": join(tag("div", f"{name}: {describe_values(design, name)}")
                      for name in design.params),
        "Fixed": ", ".join(fixed),
        "Networks": join(describe_networks(experiment)) if "networks" in experiment.schema else "",
        "Replicates": f"{'up to ' * plan['adaptive']}{plan['replicates']:,} a point, from seed "
        f"{plan['seed']}{', with common random numbers' * plan['common_random_numbers']}",
        "Branches": describe_branches(experiment),
        "Ran on": f"{count(about['ranks'], 'rank')} of {count(about['threads'], 'thread')}, on "
        f"{count(len(about['hosts']), 'host')} ({listed(about['hosts'])}), "
        f"in {number(about['timings']['wall_seconds'], 3)} s"
        + (f", as Slurm job {about['slurm_job']}" if about["slurm_job"] else ""),
        "Log": f"{about['log']}, {count(about['log_rows'], 'row')}",
        "Program": f"Orrery {about['orrery_version']}, random streams of version "
        f"{about['stream_version']}, experiment {about['identity']}",
        "Command": tag("code", shlex.join(about["command"])),
        "To repeat it": join([tag("code", rerun(experiment)),
                              " runs the inputs in the log again, and compares every run."]),
        "Inputs": join(show_input(*file) for file in experiment.inputs.items()),
    }
    return section("What was run", fact_list(facts))


def summary_table(experiment: Experiment, design: Design) -> Html:
    shown = experiment.summary.head(MOST_ROWS).copy()
    shown[design.params] = design.points[design.params]
    points = shown.to_dict("records")
    estimates = [[estimate(point[f"{name}_mean"], point[f"{name}_ci95"])
                  for name in experiment.results] for point in points]
    if len(points) == 1:
        return table(["result", "value" if experiment.run_count == 1 else "mean ± 95% interval"],
                     zip(experiment.results, estimates[0]), "pairs")
    rows = [[*(design.text(name, point[name]) for name in design.params),
             number(point["replicates_ok"]), *cells] for point, cells in zip(points, estimates)]
    return number_table("Means and 95% confidence intervals",
                        [*design.params, "runs", *experiment.results], rows, len(design.points),
                        "summary.csv")


def measure_plots(experiment: Experiment, design: Design, name: str,
                  is_grouped: bool) -> Iterator[Plot]:
    if not is_grouped:
        yield from result_plots(design, experiment.read_runs(["status", name]), name)
    elif plot := grouped_result_plot(experiment, design, name):
        yield plot


def results(experiment: Experiment, design: Design, writer: FigureWriter) -> Html:
    if not experiment.results:
        return section("Results", tag("p", "The scenario has none. Name them under ",
                                      tag("code", "observe"), "."))
    measures = measure_names(experiment.results, experiment.result_groups)
    plots = (plot for measure in measures for plot in measure_plots(experiment, design, *measure))
    remarks = [text for name, is_grouped in measures if not is_grouped and experiment.run_count > 1
               and (text := remark(design, experiment.read_runs(["status", name]), name))]
    return section("Results", writer.embed(plots), *(tag("p", text) for text in remarks),
                   summary_table(experiment, design))


def series(experiment: Experiment, design: Design, writer: FigureWriter) -> Html:
    measures = measure_names(experiment.series_names, experiment.series_groups)
    plots = [plot for name, is_grouped in measures if (
        plot := (grouped_series_plot if is_grouped else series_plot)(experiment, design, name))]
    return section("Series", writer.embed(plots)) if plots else Html()


def build_page(experiment: Experiment, writer: FigureWriter) -> str:
    design = Design.of(experiment)
    return document(
        experiment.provenance["name"],
        heading(experiment), trouble(experiment), what_was_run(experiment, design),
        comparison(experiment, design, writer),
        results(experiment, design, writer), series(experiment, design, writer),
        engine(experiment, writer))
