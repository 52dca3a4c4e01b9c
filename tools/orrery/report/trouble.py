"""The top of the page: failed runs, lost messages and guard hits."""

import shlex

import pandas as pd

from ..experiment import Experiment
from .markup import Html, join, table, tag
from .style import count, number

MOST_CAUSES = 10

# A counter of /runs: what it counts, what that means, and the kinds of its rows in the log.
COUNTERS = {
    "cascade_loops_detected": (
        "cascade guard hit",
        "A chain of messages went round in a loop or too deep, and was cut short. That changes "
        "results: give a message on the loop a delay, or raise the guard.",
        "cascade_loop"),
    "mailbox_drops": (
        "mailbox drop",
        "Mail was lost to a full inbox. That changes results: raise the mailbox's capacity.",
        "mailbox_drop"),
    "messages_dropped": (
        "dropped message",
        "The recipient was gone, or had no handler for the message in its state. Many models "
        "mean that to happen.",
        "message_dropped"),
}


def command(experiment: Experiment, verb: str, *options: str) -> str:
    return shlex.join(["orrery", verb, str(experiment.path), *options])


def failures(experiment: Experiment, failed: pd.DataFrame) -> Html:
    # Errors at one place in a file are of one cause, whatever their turn and entity.
    causes = failed["error"].str.replace(r"(?<![:\d])\d+", "", regex=True)
    sizes = causes.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    rows = []
    for cause, size in sizes.head(MOST_CAUSES).items():
        first = failed.loc[(causes == cause).idxmax()]
        values = [f"seed {first['seed']}"] + [
            f"{name} = {number(first[name])}" for name in experiment.swept]
        rows.append([f"{size:,}", tag("code", first["error"]),
                     f"run {first['run']}: {', '.join(values)}"])
    more = len(sizes) - MOST_CAUSES
    return tag(
        "div", tag("h2", f"{len(failed):,} of {count(len(experiment.runs), 'run')} failed"),
        tag("p", "They are left out of every mean and figure below, which may bias them."),
        table(["runs", "error", "first in"], rows),
        tag("p", f"{count(more, 'rarer cause')} can be found in results.csv.") if more > 0 else "",
        tag("pre", command(experiment, "log", "--run", str(failed["run"].iloc[0])))
        if experiment.provenance["log"] != "none" else "",
        class_="notice failure")


def counter(experiment: Experiment, column: str) -> Html:
    noun, meaning, kind = COUNTERS[column]
    runs = experiment.runs
    affected = runs["run"][runs[column] > 0]
    title = f"{count(int(runs[column].sum()), noun)}, in {len(affected):,} of " \
        f"{count(len(runs), 'run')}"
    listing = command(experiment, "log", "--run", str(affected.iloc[0]), "--kind", kind)
    return tag("div", tag("h2", title), tag("p", meaning),
               tag("pre", listing) if experiment.provenance["log"] == "full" else "",
               class_="notice warning")


def trouble(experiment: Experiment) -> Html:
    runs = experiment.runs
    failed = runs[runs["status"] != "ok"]
    notices = [failures(experiment, failed)] if len(failed) else []
    notices += [counter(experiment, column) for column in COUNTERS if runs[column].any()]
    return join(notices or [tag("p", "No run failed, no message was dropped, and no guard was hit.",
                                class_="notice fine")])
