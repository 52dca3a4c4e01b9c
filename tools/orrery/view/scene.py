"""Gathers all that is shown of a run: its recording, its panels, their colours and its series."""

from dataclasses import dataclass

from ..errors import InputError
from ..experiment import Experiment
from .charts import Chart, read_charts
from .colors import Scale, default_columns, panel_scales
from .network_panels import network_panels
from .panels import Panel
from .recorder import describe_machines, record
from .recording import Machine, Recording, evenly_spaced
from .row_panels import row_panels
from .sampling import thin_links
from .spatial_panels import coordinate_panels, spatial_panels
from .text import moments, number

MOST_KEYS = 50_000
MOST_ARROWS = 300


@dataclass(frozen=True)
class Scene:
    title: str
    description: str
    settings: list[str]  # the seed and the params
    failure: str  # empty if the run went well
    last_turn: int
    recording: Recording
    moments: list[str]  # by frame
    panels: list[Panel]
    scales: dict[int, list[Scale]]  # by machine, then column
    colored_by: dict[int, int]  # by machine, a column
    keys: list[list[str]]  # by machine, then id: what a data file calls its entities
    charts: list[Chart]


def choose_columns(machines: list[Machine], names: list[str]) -> dict[int, int]:
    """By machine, the column that one of the names asks for."""
    known = {(place, at): (column.name, f"{machine.name}.{column.name}")
             for place, machine in enumerate(machines) for at, column in enumerate(machine.columns)}
    chosen: dict[int, int] = {}
    for name in names:
        if not (found := [key for key, spellings in known.items() if name in spellings]):
            raise InputError(f"there is no field {name!r} to colour by; there are: "
                             + ", ".join(whole for _, whole in known.values()))
        chosen.update(found)
    return chosen


def arrange(recording: Recording) -> list[Panel]:
    """Each machine goes in the first kind of panel that suits it."""
    def unplaced() -> dict[int, Machine]:
        return {at: machine for at, machine in enumerate(recording.machines)
                if not any(panel.layer_of(at) for panel in panels)}

    panels = spatial_panels(recording.machines)
    panels += coordinate_panels(unplaced())
    panels += network_panels(unplaced(), recording.networks)
    return panels + row_panels(unplaced())


def add_links(panels: list[Panel], recording: Recording) -> None:
    for at, network in enumerate(recording.networks):
        home = next((panel for panel in panels
                     if panel.layer_of(network.source) and panel.layer_of(network.target)), None)
        if home:
            home.networks.append(at)
            recording.notes += thin_links(network, home.moves(recording.machines))
        elif network.most > 0:
            recording.notes.append(f"The links of {network.name} are not drawn, since their ends "
                                   "lie in different panels.")
    for panel in panels:
        count = sum(recording.networks[at].most for at in panel.networks)
        panel.link_opacity = min(0.7, 7 / (count + 1) ** 0.5)
        panel.has_arrows = count <= MOST_ARROWS


def read_keys(experiment: Experiment, machine: Machine, run: int) -> list[str]:
    try:
        keys = experiment.keys(machine.name, run)
    except ValueError:  # It has none.
        return []
    return [*map(str, keys)] if len(keys) <= MOST_KEYS else []


def build_scene(experiment: Experiment, run: int | None, most_frames: int, colors: list[str],
                plugin: str | None = None) -> Scene:
    run, last = experiment.find_run(run)
    chosen = choose_columns(describe_machines(experiment), colors)
    recording = record(experiment, run, evenly_spaced(last, most_frames), plugin)
    machines = recording.machines
    panels = arrange(recording)
    add_links(panels, recording)
    charts, notes = read_charts(experiment, run, recording.turns)
    recording.notes += notes
    if not plugin and any(file["size"] < 0 for file in experiment.provenance["inputs"]):
        recording.notes.append("Without --plugin, any grids, spaces and fixed links are unknown.")
    row = experiment.run_row(run)
    (about,) = experiment.read_runs(["seed", "error", *experiment.params],
                                    rows=slice(row, row + 1)).to_dict("records")
    settings = [f"{name} = {number(value, 6) if isinstance(value, float) else value}"
                for name, value in about.items() if name != "error"]
    return Scene(
        experiment.provenance["scenario"], (experiment.provenance["description"] or "").strip(),
        settings, about["error"], last, recording, moments(recording.turns, experiment.time),
        panels, {at: own for panel in panels for at, own in panel_scales(panel, machines).items()},
        {at: chosen.get(at, column) for panel in panels
         for at, column in default_columns(panel, machines).items()},
        [read_keys(experiment, machine, run) for machine in machines], charts)
