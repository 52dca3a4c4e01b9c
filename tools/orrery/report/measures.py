"""The results and series that get a figure. All the groups of one with a `by` share it."""

from dataclasses import dataclass

import pandas as pd

from ..experiment import Experiment
from . import style

MOST_GROUPS = 20
TALLY_STATISTICS = ("count", "mean", "sd", "min", "max", "p50", "p95", "p99")
DRAWN_STATISTICS = ("mean", "p95")


@dataclass(frozen=True)
class Measure:
    name: str
    groups: dict[str, str]  # the label of each that is drawn, by its stored name; or none
    by: str = ""
    note: str = ""  # for the caption

    @classmethod
    def grouped(cls, name: str, groups: pd.DataFrame) -> "Measure":
        shown = groups.loc[style.spread(groups.index, MOST_GROUPS)]
        labels = {str(stored): ", ".join(row) for stored, row in shown.astype(str).iterrows()}
        note = f" {len(shown)} of the {len(groups):,} groups are shown."
        return cls(name, labels, ", ".join(groups.columns), note * (len(shown) < len(groups)))


def gather(names: list[str], groups: dict[str, pd.DataFrame]) -> list[Measure]:
    """In the order of the stored `names`. A tally may come twice: overall, and by group."""
    owners = {name: measure for measure, table in groups.items() for name in table.index}
    measures = dict.fromkeys((owners.get(name, name), name in owners) for name in names)
    return [Measure.grouped(name, groups[name]) if is_grouped else Measure(name, {})
            for name, is_grouped in measures]


def series_measures(experiment: Experiment) -> list[Measure]:
    return gather(experiment.series_names, experiment.series_groups)


def tallies(experiment: Experiment) -> list[str]:
    """A log does not list them, so they are known by the names of their results."""
    names = set(experiment.results)
    stems = [name.removesuffix("_p99") for name in experiment.results if name.endswith("_p99")]
    return [stem for stem in stems if names >= {f"{stem}_{each}" for each in TALLY_STATISTICS}]


def result_measures(experiment: Experiment) -> list[Measure]:
    """Figures of all the statistics of each tally would bury the model's own results."""
    left_out = {f"{tally}_{each}" for tally in tallies(experiment) for each in TALLY_STATISTICS
                if each not in DRAWN_STATISTICS}
    return [measure for measure in gather(experiment.results, experiment.result_groups)
            if measure.name not in left_out]
