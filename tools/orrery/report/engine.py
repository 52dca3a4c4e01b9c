"""The section on how the work went: the timing wheel, and the load on each rank."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import EngFormatter, PercentFormatter

from ..experiment import Experiment
from . import style
from .document import section
from .figure_writer import FigureWriter
from .markup import Html, tag
from .style import Plot

MOST_NAMED_RANKS = 12


def engine(experiment: Experiment, writer: FigureWriter) -> Html:
    plots, note = [], Html()
    slots = experiment.metrics.wheel_slots if experiment.provenance["metrics"] else None
    if slots is None:
        note = tag("p", "For the timing wheel's occupancy, run with ", tag("code", "--metrics"),
                   ".", class_="aside")
    elif not slots.any():
        note = tag("p", "The model placed nothing on the timing wheel.", class_="aside")
    else:
        overflowed = int(experiment.metrics.partitions["overflowed"].sum())
        plots = [occupancy(slots, overflowed), cumulative(slots)]
    if experiment.provenance["load"]:
        plots.append(load(pd.DataFrame(experiment.provenance["load"])))
    return section("Engine", writer.embed(plots), note)


def occupancy(slots: Any, overflowed: int) -> Plot:
    figure = style.new_figure((style.PAGE_INCHES, 2.4))
    panels = figure.subplots(1, len(slots))
    width = slots.shape[1]
    for tier, (axes, counts) in enumerate(zip(panels, slots)):
        axes.stairs(counts, np.arange(width + 1) - 0.5, fill=True, color=style.BLUE)
        axes.set(title=f"tier {tier}: {counts.sum():,}", xlabel="slot",
                 xlim=(-4, width + 3), xticks=[*range(0, width, 64), width - 1], ylim=(0, None))
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
        axes.locator_params(axis="y", integer=True, nbins=5)
        if not counts.any():
            axes.set(yticks=[], ylim=(0, 1))
            axes.grid(False)
            axes.text(width / 2, 0.5, "empty", ha="center", color=style.GREY)
    panels[0].set_ylabel("entries")
    return Plot("wheel-occupancy", "The timing wheel's occupancy: entries first placed in each "
                f"slot, over all runs, with each tier's total. A slot of tier k spans {width}ᵏ "
                f"turns. Entries beyond the last tier: {overflowed:,}.", figure)


def cumulative(slots: Any) -> Plot:
    counts = np.sort(slots[slots > 0])[::-1]
    share = np.r_[0, np.cumsum(counts)] / counts.sum()
    figure, (axes,) = style.new_panels()
    axes.plot([0, len(counts)], [0, 1], label="even use", **style.MARK)
    axes.plot(share, color=style.BLUE, label="this experiment", clip_on=False)
    axes.set(xlabel="slots in use, busiest first", ylabel="share of entries",
             xlim=(0, len(counts)), ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="lower right")
    return Plot("wheel-cdf", "The CDF of the wheel's occupancy. Half of all entries fall in "
                f"{np.searchsorted(share, 0.5):,} of the {len(counts):,} slots in use.", figure)


def load(rows: pd.DataFrame) -> Plot:
    ranks = rows.groupby(["shard", "rank"])[["tasks", "seconds"]].sum()
    sharded = rows["shard"].nunique() > 1
    figure = style.new_figure(style.COLUMN)
    busy, tasks = figure.subplots(2, sharex=True)
    for axes, column, color in (busy, "seconds", style.BLUE), (tasks, "tasks", style.GREY):
        if len(ranks) <= MOST_NAMED_RANKS:
            axes.bar([f"{shard}/{rank}" if sharded else str(rank) for shard, rank in ranks.index],
                     ranks[column], 0.6, color=color)
            axes.set_xlim(-1, len(ranks))
        else:
            axes.stairs(ranks[column], np.arange(len(ranks) + 1) - 0.5, fill=True, color=color)
        axes.grid(False, axis="x")
    busy.set_ylabel("seconds in tasks")
    tasks.set(ylabel="tasks", xlabel="shard/rank" if sharded else "rank")
    tasks.locator_params(axis="y", integer=True, nbins=4)
    figure.align_ylabels()
    caption = "The load on each rank, summed over its threads."
    if len(ranks) > 1 and ranks["seconds"].sum() > 0:
        excess = ranks["seconds"].max() / ranks["seconds"].mean() - 1
        caption += f" The busiest worked {excess:.0%} longer than the mean."
    return Plot("rank-load", caption, figure)
