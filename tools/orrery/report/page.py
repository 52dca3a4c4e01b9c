"""The page of a sweep: its heading, what was run, and the order of the other sections."""

import shlex
from typing import Iterator

from ..experiment import Experiment
from ..view.four_turns import four_turns
from .comparison import comparison
from .design import Design
from .document import document, fact_list, fixed_params, section, show_input
from .engine import engine
from .figure_writer import FigureWriter
from .markup import Html, join, tag
from .results import results
from .series import series
from .style import PAGE_INCHES, Plot
from .text import count, number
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


def describe_branches(experiment: Experiment, design: Design) -> str:
    plan = experiment.provenance["design"]
    if not (branch := plan.get("branch")):
        return ""
    moment = f"time {number(design.branch_time)} ({experiment.time.unit})" if experiment.time \
        else f"turn {branch['turn']:,}"
    arms = f" for each {' and '.join(branch['params'])}" if branch["params"] else ""
    intervals = "Intervals allow for the past that futures share." if plan["replicates"] > 1 \
        else "Intervals hold for this one history."
    return f"{count(branch['futures'], 'future')} of each replicate{arms}, from {moment} on. " \
        + intervals


def what_was_run(experiment: Experiment, design: Design) -> Html:
    about = experiment.provenance
    plan = about["design"]
    unswept = experiment.summary[experiment.params].drop(columns=experiment.swept)
    facts = {
        "Scenario": about["scenario"],
        "Swept so far" if experiment.is_partial else "Swept": join(
            tag("div", f"{name}: {describe_values(design, name)}")
            for name in dict.fromkeys([*design.params, *experiment.swept])),
        "Fixed": fixed_params(unswept),
        "Derived from the swept": ", ".join(unswept.columns[unswept.nunique(dropna=False) > 1]),
        "Networks": join(describe_networks(experiment)) if "networks" in experiment.schema else "",
        "Replicates": f"{'up to ' * plan['adaptive']}{plan['replicates']:,} a point, from seed "
        f"{plan['seed']}{', with common random numbers' * plan['common_random_numbers']}",
        "Branches": describe_branches(experiment, design),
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


def one_run(experiment: Experiment, writer: FigureWriter) -> Html:
    shown = four_turns(experiment, PAGE_INCHES)
    return section("One run", writer.embed([Plot("one_run", *shown)])) if shown else Html()


def build_page(experiment: Experiment, writer: FigureWriter) -> str:
    design = Design.of(experiment)
    return document(
        experiment.provenance["name"],
        heading(experiment), trouble(experiment), what_was_run(experiment, design),
        comparison(experiment, design, writer),
        results(experiment, design, writer), series(experiment, design, writer),
        one_run(experiment, writer), engine(experiment, writer))
