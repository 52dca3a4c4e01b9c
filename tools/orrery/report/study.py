"""The page of a study: its indices, its posterior or its search."""

import re
from pathlib import Path
from typing import Iterator

import pandas as pd

from ..experiment import Experiment
from ..study.errors import StudyError
from ..study.folder import PLAN_NAME, PREDICTIVE_NAME, read_plan, round_name
from ..study.plan import Plan
from ..study.posterior import summarise_posterior
from ..tables import FormatError
from . import study_plots
from .document import (MOST_ROWS, document, fact_list, fixed_params, number_table, section,
                       show_input)
from .figure_writer import FigureWriter
from .markup import Html, join, tag
from .measures import series_measures
from .style import Plot
from .text import count, number, setting

MOST_FIGURES = 24
TITLES = {"sobol": "Sobol indices", "morris": "Elementary effects", "calibrate": "Posterior",
          "minimize": "Best points", "maximize": "Best points"}
WAY_UP = r"^(\.\./)+"  # from a round's folder, with which the names of its inputs start


def is_study(path: Path) -> bool:
    return (path / PLAN_NAME).is_file()


def read_csv(path: Path) -> pd.DataFrame:
    """A result may be called NA or null."""
    return pd.read_csv(path, keep_default_na=False, na_values=[""], converters={"result": str}
                       if path.name in ("sensitivity.csv", "noise.csv") else None)


def numbers(title: str, frame: pd.DataFrame) -> Html:
    rows = [[cell if isinstance(cell, str) else number(cell, 4) for cell in row]
            for row in frame.head(MOST_ROWS).itertuples(index=False)]
    return number_table(title, list(frame.columns), rows, len(frame))


def sensitivity(folder: Path, plan: Plan, writer: FigureWriter) -> list[Html]:
    indices = read_csv(folder / plan.output)
    noise = read_csv(folder / "noise.csv").set_index("result")["noise"]
    draw = study_plots.sobol_plot if plan.method == "sobol" else study_plots.morris_plot
    results = list(indices.dropna().groupby("result", sort=False))
    plots = (draw(name, rows, noise[name]) for name, rows in results[:MOST_FIGURES])
    return [writer.embed(plots), numbers("Every result and param", indices)]


def predictive_plots(experiment: Experiment, plan: Plan) -> Iterator[Plot]:
    observed = {each["series"]: each["points"] for each in plan.observed}
    measures = sorted(series_measures(experiment), key=lambda each: each.name not in observed)
    for measure in measures[:MOST_FIGURES]:
        yield study_plots.predictive_plot(experiment, measure, observed)


def calibration(folder: Path, plan: Plan, writer: FigureWriter) -> list[Html]:
    posterior = read_csv(folder / plan.output)
    parts = [writer.embed(study_plots.posterior_plots(plan, posterior)),
             numbers("Weighted means and quantiles", summarise_posterior(posterior)),
             numbers("Generations", read_csv(folder / "generations.csv"))]
    with Experiment(folder / PREDICTIVE_NAME) as experiment:
        if experiment.series_names:
            parts += [tag("h2", "Posterior predictive"),
                      writer.embed(predictive_plots(experiment, plan))]
    return parts


def optimisation(folder: Path, plan: Plan, writer: FigureWriter) -> list[Html]:
    best = read_csv(folder / plan.output)
    return [numbers(f"Each mean and 95% interval is from {plan.fresh_replicates:,} replicates that "
                    "had no say in the choice of the points, or in their order", best),
            writer.embed(study_plots.search_plots(plan, read_csv(folder / "search.csv"), best))]


def what_was_run(folder: Path, plan: Plan) -> Html:
    with Experiment(folder / round_name(1)) as first:
        facts = {
            "Scenario": first.provenance["scenario"],
            "Ranges": join(tag("div", f"{each.param}: {setting(each.low)} to {setting(each.high)}"
                               + ", on a log scale" * each.is_log) for each in plan.ranges),
            "Fixed": fixed_params(first.read_runs(first.params)),
            "Replicates": f"{plan.replicates:,} a point, from seed {plan.seed}"
            + ", with common random numbers" * plan.common_random_numbers,
            "Rounds": count(len(list(folder.glob("round-*/canonical.h5"))), "sweep"),
            "Inputs": join(show_input(re.sub(WAY_UP, "", name), content)
                           for name, content in first.inputs.items()
                           if name not in ("job.yaml", "points.csv")),
        }
    return section("What was run", fact_list(facts))


def build_study_page(folder: Path, writer: FigureWriter) -> str:
    try:
        plan = read_plan(folder)
    except StudyError as error:
        raise FormatError(error) from error
    if not (folder / plan.output).exists():
        raise FileNotFoundError(f"the study in {folder} is not finished; each of its rounds has a "
                                f"report of its own, as {folder / round_name(1)} does")
    findings = {"sobol": sensitivity, "morris": sensitivity, "calibrate": calibration}.get(
        plan.method, optimisation)
    return document(plan.name, tag("header", tag("h1", plan.name)),
                    section(TITLES[plan.method], *findings(folder, plan, writer)),
                    what_was_run(folder, plan))
