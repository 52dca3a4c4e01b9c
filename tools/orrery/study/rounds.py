"""Runs the model at a method's points. Each round is an ordinary sweep, in a folder of its own.

A method's choices follow from the seed and the results alone. So a study resumes by starting again,
and finding its earlier rounds finished.
"""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..experiment import Experiment
from ..files import write_whole
from ..program import FAULT, RUNS_FAILED
from .errors import StudyError
from .folder import as_csv, round_name
from .inputs import InputWatch
from .plan import Attempt, Floats, Plan
from .sweeper import Sweeper

SEED_BITS = 53


@dataclass(frozen=True)
class Round:
    """A finished round, in which every run succeeded."""

    folder: Path
    points: pd.DataFrame
    results: dict[str, Floats]  # a row a point, and a column a replicate

    def describe_run(self, run: int) -> str:
        replicates = next(iter(self.results.values())).shape[1]
        return f"run {run} of {self.folder} ({describe_point(self.points, run // replicates)})"

    def find_fault(self, result: str, is_bad: NDArray[np.bool_]) -> str | None:
        """Says what the result is in the first of the runs marked, if any is."""
        runs = np.flatnonzero(is_bad)
        if len(runs) == 0:
            return None
        value = self.results[result].flat[runs[0]]
        others = f", and unusable in {len(runs) - 1:,} more" if len(runs) > 1 else ""
        return (f"the result '{result}' is {'NaN' if np.isnan(value) else f'{value:g}'} in "
                f"{self.describe_run(runs[0])}{others}")


def describe_point(points: pd.DataFrame, row: int) -> str:
    return ", ".join(f"{param} = {points[param].iloc[row]:.6g}" for param in points)


def relative_path(path: str, folder: Path) -> str:
    """A link to a file stays one, since the file names others relative to where it was found."""
    parent, name = os.path.split(path)
    return os.path.relpath(os.path.join(os.path.realpath(parent), name), folder.resolve())


class Rounds:
    def __init__(self, plan: Plan, attempt: Attempt) -> None:
        self.plan, self.attempt = plan, attempt
        self.folder = Path(attempt.folder)
        self.random = np.random.default_rng([plan.seed, 0])
        self.count = self.runs = 0
        self._sweeper = Sweeper(attempt)
        self._inputs = InputWatch(attempt.inputs)

    def note(self, text: str) -> None:
        if not self.attempt.quiet:
            print(text, file=sys.stderr, flush=True)

    def warn(self, text: str) -> None:
        print(f"orrery: warning: {text}", file=sys.stderr, flush=True)

    def run(self, points: Floats, *, replicates: int | None = None, paired: bool = False,
            name: str | None = None) -> Round:
        """Runs each point of the unit cube. The seeds are new, unless the job asks for common
        random numbers and `paired` is false. With `paired` they are new, but shared by the points.
        """
        self.count += 1
        folder = self.folder / (name or round_name(self.count))
        table = self.plan.table(points)
        replicates = replicates or self.plan.replicates
        if (folder / "canonical.h5").exists():
            self._expect_points(folder, table)
        else:
            self._sweep(folder, table, self._job(folder, replicates, paired))
        self.runs += len(table) * replicates
        return self._read(folder, table)

    def _job(self, folder: Path, replicates: int, paired: bool) -> dict[str, object]:
        plan, attempt = self.plan, self.attempt
        keeps_seeds = plan.common_random_numbers and not paired
        seeds = np.random.SeedSequence([plan.seed, 1 if keeps_seeds else self.count])
        settings = {
            each["param"]: each["value"] if each["beside"] is None else
            relative_path(os.path.join(os.path.dirname(each["beside"]), each["value"]), folder)
            for each in attempt.settings}
        return {"scenario": relative_path(attempt.scenario, folder),
                "seed": int(seeds.generate_state(1, np.uint64)[0]) >> (64 - SEED_BITS),
                "replicates": replicates, "set": settings, "sweep": {"table": "points.csv"},
                "common_random_numbers": plan.common_random_numbers or paired,
                "log": attempt.log, "metrics": attempt.metrics, "timeout": attempt.timeout}

    def _sweep(self, folder: Path, table: pd.DataFrame, job: dict[str, object]) -> None:
        self._inputs.expect_unchanged()
        write_whole(folder / "points.csv", as_csv(table))
        lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in job.items())
        write_whole(folder / "job.yaml", "".join(lines).encode())
        self._sweeper.sweep(folder / "job.yaml")
        self._inputs.expect_read_unchanged(folder)

    def warn_of_changed_inputs(self) -> None:
        for path in self._inputs.changed():
            self.warn(f"'{path}' has changed since the study began, and the outcome is for that "
                      "file as it was")

    def _expect_points(self, folder: Path, table: pd.DataFrame) -> None:
        if (folder / "points.csv").read_bytes() != as_csv(table):
            raise StudyError(FAULT, f"{folder} has other points than the study chooses now. Resume "
                             "with the Orrery, NumPy and SciPy that began it, or remove that round "
                             "and those after it")

    def _read(self, folder: Path, table: pd.DataFrame) -> Round:
        with Experiment(folder) as experiment:
            if experiment.provenance["failed"] or experiment.provenance.get("timed_out"):
                raise StudyError(RUNS_FAILED, describe_failures(experiment, folder, table))
            runs = experiment.read_runs(self.plan.results or experiment.results)
        return Round(folder, table, {name: runs[name].to_numpy(float).reshape(len(table), -1)
                                     for name in runs})


def describe_failures(experiment: Experiment, folder: Path, table: pd.DataFrame) -> str:
    runs = experiment.read_runs(["run", "point", "status", "error"])
    failed = runs[runs["status"] != "ok"]
    first = failed.iloc[0]
    remedy = "Remove that folder, and resume with a longer --timeout" \
        if (failed["status"] == "timeout").all() else "Mend the model, or narrow the ranges"
    return (f"{len(failed):,} of the {len(runs):,} runs in {folder} failed, and leaving them out "
            f"would bias the study. {remedy}. The first is run {first['run']} "
            f"({describe_point(table, first['point'])}): {first['error']}")
