"""The report's figure of a spatial model: one run, at four turns."""

import warnings
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..errors import Error
from ..experiment import Experiment
from .colors import OUTLINE, Scale, default_columns, panel_scales
from .painter import Painter
from .panels import Panel
from .recorder import record
from .recording import Machine, Recording, evenly_spaced
from .spatial_panels import spatial_panels
from .text import moments

MOST_CPU_SECONDS = 5  # of the run, since to rebuild it or execute it again takes about as long
PANEL_PIXELS = 500
MARKERS = {"cell": "s", "circle": "o", "triangle": "^", "square": "s", "diamond": "D"}


def record_if_spatial(experiment: Experiment) -> Recording | None:
    """Of the first run. Its turn 0 shows whether there is a grid or a space."""
    run, last = experiment.find_run(None)
    if experiment.timings is None or not experiment.timings["cpu_seconds"][0] <= MOST_CPU_SECONDS:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The report tells of failed runs itself.
            if not spatial_panels(record(experiment, run, [0]).machines):
                return None
            return record(experiment, run, evenly_spaced(last, 4))
    except (Error, FileNotFoundError):  # The report needs neither a plug-in nor the program.
        return None


def add_legends(figure: Figure, panel: Panel, machines: list[Machine],
                coloring: dict[int, tuple[int, Scale]]) -> None:
    pictures = figure.axes[:]
    handles: list[tuple[Any, str]] = []
    for layer in panel.layers:
        machine, (at, scale) = machines[layer.machine], coloring[layer.machine]
        name = f"{machine.name}.{machine.columns[at].name}" if at else machine.name
        if scale.ticks:
            bar = figure.colorbar(ScalarMappable(cmap=ListedColormap(scale.colors)), ax=pictures,
                                  ticks=[0, 0.5, 1], label=name, shrink=0.8, pad=0.015)
            bar.set_ticklabels(scale.ticks)
            bar.ax.grid(False)
        handles += [(Line2D([], [], color=color, marker=MARKERS[layer.shape], markersize=6,
                            linestyle=""), name if len(scale.labels) == 1 else f"{name}: {label}")
                    for color, label in zip(scale.colors, scale.labels) if label is not None]
    if handles:
        legend = pictures[0].legend([handle for handle, _ in handles], [""] * len(handles), ncols=5,
                                    loc="upper left", bbox_to_anchor=(0, 0), handletextpad=0.2)
        legend.set_in_layout(False)
        figure.supxlabel("\n" * ((len(handles) - 1) // 5) + " ")  # This makes room for it.
        for text, (_, label) in zip(legend.get_texts(), handles):  # or a leading _ would hide it
            text.set_text("".join(filter(str.isprintable, label))[:28])


def four_turns(experiment: Experiment, inches: float) -> tuple[str, Figure] | None:
    """A caption, and a figure that is so wide. None if there is no grid or space to show."""
    if not (recording := record_if_spatial(experiment)):
        return None
    machines, turns = recording.machines, recording.turns
    panel = max(spatial_panels(machines), key=lambda one: len(one.layers))
    scales = panel_scales(panel, machines)
    coloring = {machine: (at, scales[machine][at])
                for machine, at in default_columns(panel, machines).items()}
    painter = Painter(panel, recording, coloring, PANEL_PIXELS / max(panel.width, panel.height))
    height = 0.8 + inches / 4.3 * np.clip(panel.height / panel.width, 0.2, 1.5)
    figure = Figure((inches, height), layout="constrained")
    for frame, moment in enumerate(moments(turns, experiment.time)):
        axes = figure.add_subplot(1, len(turns), frame + 1, title=moment)
        axes.imshow(painter.paint(frame), interpolation="none")
        axes.set(xticks=[], yticks=[])
        for spine in axes.spines.values():  # A painted outline is too fine for so small a picture.
            spine.set(visible=len(panel.outline) == 4, color=OUTLINE)
    add_legends(figure, panel, machines, coloring)
    caption = f"Run {recording.run}; {panel.caption}. The command orrery view plays any run."
    return " ".join([caption, *recording.notes]), figure
