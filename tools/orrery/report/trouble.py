"""The top of the page: failed, late and missing runs, lost messages and guard hits."""

import shlex

import pandas as pd

from ..experiment import Experiment
from .markup import Html, join, table, tag
from .text import count, setting

MOST_CAUSES = 10
PIECE_ROWS = 1 << 18

# A counter of /runs: what it counts, what that means, and the kinds of its rows in the log.
COUNTERS = {
    "cascade_loops_detected": (
        "cascade guard hit",
        "A chain of messages went round in a loop or too deep, and was cut short. That changes "
        "results: give a message on the loop a delay, or raise the guard.",
        ["cascade_loop", "cascade_depth_exceeded"]),
    "mailbox_drops": (
        "mailbox drop",
        "Mail was lost to a full inbox. That changes results: raise the mailbox's capacity.",
        ["mailbox_drop"]),
    "messages_dropped": (
        "dropped message",
        "The recipient was gone, or had no handler for the message in its state. If the model "
        "means that to happen, list the message under ignores, in that state or in the machine.",
        ["message_dropped"]),
}


def command(experiment: Experiment, verb: str, *options: str) -> str:
    return shlex.join(["orrery", verb, str(experiment.path), *options])


def rerun(experiment: Experiment, *options: str) -> str:
    """A plug-in is the one input that a log does not hold, so the reader must say where it is."""
    if any(file["name"] not in experiment.inputs for file in experiment.provenance["inputs"]):
        options += ("--plugin", "PATH")
    return command(experiment, "replay", "--rerun", *options)


def how_to_see(experiment: Experiment, run: int, kinds: list[str]) -> Html:
    """Commands that list a run's rows of those kinds, making its full log first if need be."""
    filters = [word for kind in kinds for word in ("--kind", kind)]
    if experiment.provenance["log"] == "full":
        return tag("pre", command(experiment, "log", "--run", str(run), *filters))
    folder = f"out/{experiment.provenance['identity'][:8]}-run{run}"
    return tag("pre", rerun(experiment, "--run", str(run), "-o", folder), "\n",
               shlex.join(["orrery", "log", folder, *filters]))


def describe_run(experiment: Experiment, run: pd.Series) -> str:
    values = [f"seed {run['seed']}"]
    values += [f"{name} = {setting(run[name])}" for name in experiment.swept]
    return f"run {run['run']}: {', '.join(values)}"


def failures(experiment: Experiment, failed: pd.DataFrame) -> Html:
    # Errors at one place in a file are of one cause, whatever their turn, entity and values.
    causes = failed["error"].str.replace(r"(?<![:\d])-?\d[\d.]*(e[-+]\d+)?", "", regex=True)
    sizes = causes.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    rows = []
    for cause, size in sizes.head(MOST_CAUSES).items():
        first = failed.loc[(causes == cause).idxmax()]
        rows.append([f"{size:,}", tag("code", first["error"]), describe_run(experiment, first)])
    more = len(sizes) - MOST_CAUSES
    return tag(
        "div", tag("h2", f"{len(failed):,} of {count(experiment.run_count, 'run')} failed"),
        tag("p", "They are left out of every mean and figure below, which may bias them."),
        table(["runs", "error", "first in"], rows),
        tag("p", f"{count(more, 'rarer cause')} can be found in results.csv.") if more > 0 else "",
        how_to_see(experiment, failed["run"].iloc[0], []), class_="notice failure")


def timeouts(experiment: Experiment, late: pd.DataFrame) -> Html:
    """By point, since the line that a run had reached says less than its params do."""
    sizes = late["point"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    firsts = late.drop_duplicates("point").set_index("point")
    rows = [[f"{size:,}", describe_run(experiment, firsts.loc[point]),
             tag("code", firsts["error"][point])]
            for point, size in sizes.head(MOST_CAUSES).items()]
    more, folder = len(sizes) - MOST_CAUSES, experiment.path.parent.resolve()
    again = ["orrery", "sweep", "JOB", "--timeout", "SECONDS", "--reuse", str(folder), "-o",
             f"{folder}-again"]
    return tag(
        "div", tag("h2", f"{len(late):,} of {count(experiment.run_count, 'run')} timed out"),
        tag("p", "They are left out of every mean and figure below, which therefore lean towards "
            "the quick runs."),
        table(["runs", "the first at their point", "its error"], rows),
        tag("p", f"{count(more, 'other point')} can be found in results.csv.") if more > 0 else "",
        *([tag("p", "To execute only these again, with more time:"), tag("pre", shlex.join(again))]
          if experiment.run_count > 1 else []), class_="notice failure")


def counter(experiment: Experiment, column: str) -> Html:
    noun, meaning, kinds = COUNTERS[column]
    counts = experiment.read_runs([column])[column]
    if column == "messages_dropped":
        counts = counts - experiment.ignored_messages
    if not counts.any():
        return Html()
    affected = experiment.read_runs(["run"])["run"][counts > 0]
    title = f"{count(int(counts.sum()), noun)}, in {len(affected):,} of " \
        f"{count(len(counts), 'run')}"
    return tag("div", tag("h2", title), tag("p", meaning),
               how_to_see(experiment, affected.iloc[0], kinds), class_="notice warning")


def read_failed(experiment: Experiment) -> pd.DataFrame:
    """A piece at a time, because the column of errors is as wide as its longest."""
    columns = ["run", "point", "seed", "status", "error", *experiment.swept]
    pieces = (experiment.read_runs(columns, rows=slice(start, start + PIECE_ROWS))
              for start in range(0, experiment.run_count, PIECE_ROWS))
    return pd.concat(runs[runs["status"] != "ok"] for runs in pieces)


def unfinished(experiment: Experiment) -> Html:
    about = experiment.provenance
    missing = "up to " * about["design"]["adaptive"] + count(about["missing"], "run")
    return tag("div", tag("h2", f"Partial: {missing} not done yet"),
               tag("p", "The runs that finish first are often the short ones, so every mean and "
                   "figure below may be biased."),
               "" if experiment.path.exists() else
               tag("p", "The commands on this page will work once the job has finished."),
               class_="notice warning")


def trouble(experiment: Experiment) -> Html:
    notices = []
    if experiment.provenance["failed"]:
        failed = read_failed(experiment)
        is_late = failed["status"] == "timeout"
        notices += [notice(experiment, runs) for notice, runs in
                    [(failures, failed[~is_late]), (timeouts, failed[is_late])] if len(runs)]
    notices += filter(None, (counter(experiment, column) for column in COUNTERS))
    lost = "lost" if experiment.ignored_messages.any() else "dropped"
    fine = tag("p", f"No run failed, no message was {lost}, and no guard was hit.",
               class_="notice fine")
    return join([unfinished(experiment) if experiment.is_partial else Html(), *(notices or [fine])])
