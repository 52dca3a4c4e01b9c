"""Reads a series of several runs onto one axis of time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..experiment import Experiment
from . import style
from .text import count

MOST_TURNS = 1000
MOST_SAMPLES = 2_000_000  # read for one line; runs beyond them are left out
FEWEST_RUNS = 10  # however long they are


@dataclass(frozen=True)
class Runs:
    """Runs that finished, and that are sampled at the same turns for as long as they last."""

    numbers: Any
    turns: Any

    @classmethod
    def read(cls, experiment: Experiment, point: int | None = None) -> "Runs":
        runs = experiment.read_runs(["run", "status", "turns"], point)
        runs = runs[runs["status"] == "ok"]
        return cls(runs["run"].to_numpy(), runs["turns"].to_numpy())


@dataclass(frozen=True)
class Curves:
    times: Any  # in the scenario's unit, or else in turns
    values: Any  # a row a run
    left_out: bool
    thinned: bool
    extended: bool
    is_increase: bool


def affordable_runs(experiment: Experiment, name: str, runs: Runs) -> Any:
    if len(runs.numbers) <= FEWEST_RUNS:
        return runs.numbers
    longest = experiment.series(name, runs.numbers[runs.turns.argmax()])
    return runs.numbers[:max(MOST_SAMPLES // len(longest), FEWEST_RUNS)]


def align(samples: pd.DataFrame, runs: Runs, kept: Any, is_increase: bool) -> Curves:
    """`samples` has those of the `kept`, which are the first of the runs, and maybe of others."""
    owners = samples["run"].to_numpy()
    starts = np.searchsorted(owners, kept)
    lengths = np.searchsorted(owners, kept, "right") - starts
    longest = runs.turns[:len(kept)].argmax()
    steps = style.spread(np.arange(lengths[longest]), MOST_TURNS)
    values = samples["value"].to_numpy()[starts[:, None] + np.minimum(steps, lengths[:, None] - 1)]
    values = np.where(np.abs(values) <= style.LARGEST_DRAWN, values, np.nan)
    if is_increase:  # Nothing more happens in a run that has stopped.
        values = np.where(steps < lengths[:, None], values, 0)
    times = samples["time" if "time" in samples else "turn"].to_numpy()[starts[longest] + steps]
    return Curves(times, values, len(kept) < len(runs.numbers), len(steps) < lengths[longest],
                  lengths.min() < lengths[longest], is_increase)


def read_curves(experiment: Experiment, name: str, lines: list[Runs]) -> list[Curves]:
    """The curves of each line, from one pass over the series."""
    kept = [affordable_runs(experiment, name, runs) for runs in lines]
    samples = experiment.series(name, np.concatenate(kept))
    increases = experiment.schema.get("increases")
    is_increase = increases is not None and name in increases["name"].tolist()
    return [align(samples, runs, numbers, is_increase) for runs, numbers in zip(lines, kept)]


def describe_reading(drawn: list[Curves]) -> str:
    """Sentences for a caption, on whatever was left out or filled in."""
    caption = ""
    if cut := [len(curves.values) for curves in drawn if curves.left_out]:
        caption += f" A line takes in as few as the first {count(min(cut), 'run')}."
    if any(curves.extended for curves in drawn):
        caption += " A run that stopped early " + \
            ("counts as 0 from then on." if drawn[0].is_increase else "keeps its last value.")
    if not all(np.isfinite(curves.values).all() for curves in drawn):
        caption += " There is a gap wherever a run's value is not finite, or too large to draw."
    if any(curves.thinned for curves in drawn):
        caption += f" Drawn at {MOST_TURNS:,} evenly spaced turns."
    return caption
