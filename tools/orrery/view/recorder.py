"""Makes a recording from what `orrery replay --arrays` writes, in one pass over the run."""

import json
from typing import IO, Any, Iterator

import numpy as np

from ..errors import Error
from ..experiment import Experiment
from ..process import output_stream
from ..replay import turn_options
from . import sampling
from .recording import Array, Column, Machine, Network, Recording, append


def read_tables(stream: IO[bytes]) -> Iterator[tuple[dict[str, Any], Array]]:
    """A table that is cut short ends the stream. The program's status then says why."""
    for line in stream:
        if not line.endswith(b"\n"):
            return
        header = json.loads(line)
        size = 8 * header["columns"] * header["rows"]
        if len(content := stream.read(size)) < size:
            return
        yield header, np.frombuffer(content, "<i8").reshape(header["columns"], header["rows"])


def describe_field(field: dict[str, Any], enums: list[list[str]]) -> Column:
    name, kind = field["name"], field["type"]
    if field["is_list"]:
        return Column(name, "length")
    if kind in ("enum", "bool"):
        labels = enums[field["target"]] if kind == "enum" else ["false", "true"]
        return Column(name, "label", labels)
    return Column(name, kind, target=field["target"])


def describe_machines(experiment: Experiment) -> list[Machine]:
    states, fields = experiment.schema["states"], experiment.schema["fields"]
    enums = list(experiment.enums.values())
    machines = []
    for number, name in enumerate(experiment.schema["machines"]["name"]):
        state = Column("state", "label", list(states["name"][states["machine"] == number]))
        own = fields[fields["machine"] == number].to_dict("records")
        machines.append(Machine(name, [state, *(describe_field(field, enums) for field in own)]))
    return machines


def compact(words: Array, is_float: bool = False) -> Array:
    """A copy, so that the table it came from can be freed. Ints take as few bytes as they need."""
    if is_float:
        return words.view(np.float64).copy()
    reach = max(-int(words.min(initial=0)) - 1, int(words.max(initial=0)))
    return words.astype(np.min_scalar_type(-reach - 1))


def add_entities(machine: Machine, header: dict[str, Any], table: Array, frame_count: int) -> None:
    machine.grid, machine.space = header.get("grid"), header.get("space")
    machine.size = [float(side) for side in header.get("size", [])]
    machine.peak = max(machine.peak, header["rows"])
    sampling.widen_stride(machine, table[0], frame_count)
    if machine.stride > 1:
        table = table[:, sampling.is_kept(machine, table[0])]
    append(machine.ids, compact(table[0]))
    for column, words in zip(machine.columns, table[1:]):
        append(column.frames, compact(words, column.kind == "float"))


def describe_network(experiment: Experiment, kind: str, number: int) -> Network:
    if kind == "topology":
        return Network("neighbors", number, number, False)
    about = experiment.schema["networks"].loc[number]
    return Network(about["name"], int(about["source"]), int(about["target"]),
                   bool(about["directed"]))


def record(experiment: Experiment, run: int, turns: list[int],
           plugin: str | None = None) -> Recording:
    """A run with no log is executed again. The turn in which a run was cut off may be missing."""
    machines = describe_machines(experiment)
    networks: dict[tuple[str, int], Network] = {}
    with output_stream([*experiment.replay_command(run, plugin), "--arrays",
                        *turn_options(turns)]) as stream:
        for header, table in read_tables(stream):
            if "machine" in header:
                add_entities(machines[header["machine"]], header, table, len(turns))
                continue
            kind = "network" if "network" in header else "topology"
            if (key := (kind, header[kind])) not in networks:
                networks[key] = describe_network(experiment, *key)
            append(networks[key].frames, compact(table))
    turns = turns[:len(machines[0].ids)]
    if not turns:
        raise Error(f"run {run} was cut off before its first frame, so there is nothing to show")
    for network in networks.values():  # A fixed one came only once.
        network.frames += network.frames[-1:] * (len(turns) - len(network.frames))
    notes = [sampling.describe(machine) for machine in machines if machine.stride > 1]
    return Recording(run, turns, machines, list(networks.values()), notes)
