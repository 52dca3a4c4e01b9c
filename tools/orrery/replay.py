"""Tables that `orrery replay` works out: entities and links at a turn, and new results."""

import io
import json
from itertools import chain
from typing import Any, Mapping, Sequence

import numpy as np
import pandas as pd

from .filters import find_names
from .labels import enum_labels
from .process import output_lines
from .tables import Schema

TURNS_A_WORD = 4096  # Linux bounds the length of each word of a command.
DTYPES = {"int": np.int64, "float": np.float64, "bool": np.bool_}

Snapshots = list[dict[str, Any]]  # the columns at each turn


def turn_options(turns: Any) -> list[str]:
    return [f"--turns={','.join(map(str, turns[first:first + TURNS_A_WORD]))}"
            for first in range(0, len(turns), TURNS_A_WORD)]


def read_snapshots(command: Sequence[object], turns: Any) -> Snapshots:
    """With `turns` None, there is one, of the last turn."""
    words = [] if turns is None else turn_options(turns)
    if turns is not None and not words:
        return []
    return [json.loads(line) for line in output_lines([*command, *words])]


def joined(snapshots: Snapshots, name: str) -> list[Any]:
    return list(chain.from_iterable(snapshot[name] for snapshot in snapshots))


def as_column(values: list[Any], field: Any, schema: Schema) -> Any:
    """`field` is a row of /schema/fields or /schema/link_fields."""
    if field.get("is_list"):
        floats = field["type"] == "float"  # JSON has strings for those that are not finite.
        return pd.Series([[*map(float, items)] for items in values] if floats else values,
                         dtype=object)
    if field["type"] == "enum":
        return pd.Categorical(values, enum_labels(schema, field["target"]), ordered=True)
    if field["type"] == "entity":
        return pd.array(values, "Int64")
    return np.array(values, DTYPES[field["type"]])


def field_columns(snapshots: Snapshots, fields: pd.DataFrame, schema: Schema) -> dict[str, Any]:
    values = [snapshot["fields"] for snapshot in snapshots]
    return {field["name"]: as_column(joined(values, field["name"]), field, schema)
            for _, field in fields.iterrows()}


def read_entities(command: Sequence[object], schema: Schema, machine: str,
                  turns: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A frame of the turn, id and state, and the columns of the fields and a grid's axes."""
    (number,) = find_names("machine", machine, schema["machines"]["name"])
    snapshots = read_snapshots([*command, f"--entities={machine}"], turns)
    states = schema["states"]["name"][schema["states"]["machine"] == number]
    frame = pd.DataFrame({
        "turn": np.repeat(np.array([snapshot["turn"] for snapshot in snapshots], np.int64),
                          [len(snapshot["id"]) for snapshot in snapshots]),
        "id": np.array(joined(snapshots, "id"), np.int64),
        "state": pd.Categorical(joined(snapshots, "state"), states.tolist())})
    fields = schema["fields"][schema["fields"]["machine"] == number]
    axes = {axis: np.array(joined(snapshots, axis), np.int64)
            for axis in "xyz" if snapshots and axis in snapshots[0]}
    return frame, {**field_columns(snapshots, fields, schema), **axes}


def read_links(command: Sequence[object], schema: Schema, network: str,
               turn: int | None) -> pd.DataFrame:
    (number,) = find_names("network", network, schema["networks"]["name"])
    snapshots = read_snapshots([*command, f"--links={network}"], None if turn is None else [turn])
    ends = {end: np.array(joined(snapshots, end), np.int64) for end in ("source", "target")}
    fields = schema["link_fields"][schema["link_fields"]["network"] == number]
    return pd.concat([pd.DataFrame(ends), pd.DataFrame(field_columns(snapshots, fields, schema))],
                     axis=1)


def read_measures(command: Sequence[object], expressions: Mapping[str, str]) -> pd.DataFrame:
    if not expressions:
        raise ValueError('give at least one measure, as in measure(ill="count(Person.Ill)")')
    words = [f"--measure={name}={expression}" for name, expression in expressions.items()]
    text = b"".join(output_lines([*command, *words]))
    return pd.read_csv(io.BytesIO(text), float_precision="round_trip")
