"""Selects rows of /log, reading only the stretches that can hold them, and names their numbers."""

from dataclasses import dataclass, replace
from typing import Any, Iterator

import h5py
import numpy as np
import pandas as pd

from .filters import Names, Numbers, Turns, as_array, check_runs, find_names, parse_turns
from .keys import KeyReader
from .labels import LogLabels
from .tables import SEARCH_ABOVE, Schema, find_rows, join_ranges, read_table
from .time_scale import TimeScale, with_time
from .trunks import ascending_groups, with_trunks

COLUMNS = ("turn", "kind", "machine", "entity", "slot", "value", "real")

# The table of /schema that names the slot of each kind of row.
SLOT_TABLES = {
    "states": ("create", "state"),
    "fields": ("field", "reference", "list_push", "list_pop_first", "list_pop_last",
               "list_remove", "list_clear", "list_set", "list_insert"),
    "events": ("event",),
    "networks": ("link", "unlink"),
    "link_fields": ("link_field",),
    "messages": ("message_delivered", "message_dropped", "mailbox_drop", "cascade_loop",
                 "cascade_depth_exceeded"),
}


def slot_names(schema: Schema) -> dict[str, pd.Series]:
    """The names in those of SLOT_TABLES that the file has. A link's field is NETWORK.FIELD."""
    names = {table: schema[table]["name"] for table in SLOT_TABLES if table in schema}
    if "link_fields" in names:
        owners = names["networks"][schema["link_fields"]["network"]]
        names["link_fields"] = pd.Series(map("{}.{}".format, owners, names["link_fields"]),
                                         dtype=object)
    return names


@dataclass(frozen=True)
class Selection:
    stretches: pd.DataFrame  # rows of /log_index
    allowed: dict[str, Any]  # the values that a column may have
    turns: tuple[int, int] | None


class LogReader:
    def __init__(self, file: h5py.File, schema: Schema) -> None:
        self.file = file
        self.time = TimeScale.read(file)
        self.columns = {name: file["log"][name] for name in COLUMNS}
        self.index = file["log_index"]
        self.labels = LogLabels(schema) if "enums" in schema else None
        self.keys = KeyReader(file) if "keys" in file else None
        self.kinds = schema["kinds"]["name"]
        self.machines = schema["machines"]
        self.link_fields = schema.get("link_fields")
        names = slot_names(schema)
        self.names = pd.Index(pd.concat(names.values())).unique()

        # By kind and slot, the code of the name; -1 is pandas's code for none.
        widest = max(map(len, names.values()))
        self.name_codes = np.full((len(self.kinds), widest), -1, np.int32)
        for table, column in names.items():
            codes = self.names.get_indexer(column)
            self.name_codes[self.kinds.isin(SLOT_TABLES[table]).to_numpy(), :len(codes)] = codes

    def stretches(self, runs: Any) -> pd.DataFrame:
        """The rows of /log_index that are not empty, of all runs or of those given."""
        rows = slice(None)
        if runs is not None:
            check_runs(runs, self.index["run"])
            rows = find_rows(self.index["run"], min(runs), max(runs)) if len(runs) else slice(0)
        index = read_table(self.index, rows, ["run", "partition", "start", "rows"])
        index.index += rows.start or 0
        if runs is not None:
            index = index[index["run"].isin(runs)]
        if "branches" in self.file:
            index = with_trunks(self.file, index)
        return index[index["rows"] > 0]

    def select(self, run: Numbers, kind: Names, machine: Names, entity: Numbers,
               turns: Turns) -> Selection:
        stretches = self.stretches(None if run is None else as_array("run", run))
        allowed: dict[str, Any] = {}
        if kind is not None:
            allowed["kind"] = find_names("kind", kind, self.kinds)
        if machine is not None:
            allowed["machine"] = find_names("machine", machine, self.machines["name"])
            partitions = self.machines["partition"][allowed["machine"]]
            stretches = stretches[stretches["partition"].isin(partitions)]
        if entity is not None:
            allowed["entity"] = as_array("entity", entity)
        bounds, listed = parse_turns(turns)
        if listed is not None:
            allowed["turn"] = listed
        return Selection(stretches, allowed, bounds)

    def batches(self, selection: Selection, size: int) -> Iterator[pd.DataFrame]:
        for stretches in ascending_groups(selection.stretches):
            yield from self.ascending_batches(replace(selection, stretches=stretches), size)

    def ascending_batches(self, selection: Selection, size: int) -> Iterator[pd.DataFrame]:
        for start, stop in self.ranges(selection):
            for first in range(start, stop, size):
                batch = self.read(selection, slice(first, min(first + size, stop)))
                if batch is not None:
                    yield batch

    def ranges(self, selection: Selection) -> list[tuple[int, int]]:
        starts = selection.stretches["start"].to_numpy(copy=True)
        stops = starts + selection.stretches["rows"].to_numpy()
        if selection.turns:
            for i in np.flatnonzero(stops - starts > SEARCH_ABOVE):
                rows = find_rows(self.columns["turn"], *selection.turns, slice(starts[i], stops[i]))
                starts[i], stops[i] = rows.start, rows.stop
        return join_ranges(starts, stops)

    def read(self, selection: Selection, rows: slice) -> pd.DataFrame | None:
        """The columns that filter come first, so that a batch with no match costs little."""
        keep = np.ones(rows.stop - rows.start, bool)
        values = {name: self.columns[name][rows] for name in selection.allowed}
        for name, allowed in selection.allowed.items():
            keep &= np.isin(values[name], allowed)
        if selection.turns and "turn" not in values:  # a list of turns is tested above
            values["turn"] = self.columns["turn"][rows]
            keep &= (values["turn"] >= selection.turns[0]) & (values["turn"] <= selection.turns[1])
        if not keep.any():
            return None
        values |= {name: self.columns[name][rows] for name in COLUMNS if name not in values}
        return self.decode(selection.stretches, rows.start + np.flatnonzero(keep),
                           {name: column[keep] for name, column in values.items()})

    def empty(self) -> pd.DataFrame:
        return self.decode(self.stretches([]), np.empty(0, np.int64),
                           {name: column[:0] for name, column in self.columns.items()})

    def decode(self, stretches: pd.DataFrame, positions: Any,
               values: dict[str, Any]) -> pd.DataFrame:
        stretch = np.searchsorted(stretches["start"].to_numpy(), positions, "right") - 1
        categorical = pd.Categorical.from_codes
        frame = with_time(pd.DataFrame({
            "run": stretches["run"].to_numpy()[stretch],
            "turn": values["turn"],
            "kind": categorical(values["kind"], self.kinds.tolist()),
            "machine": categorical(values["machine"], self.machines["name"].tolist()),
            "entity": values["entity"],
            "name": categorical(self.name_codes[values["kind"], values["slot"]], self.names),
            "value": values["value"],
            "real": values["real"],
            **self.link_columns(values),
        }, index=pd.Index(positions, name="row")), self.time)
        if self.labels:
            frame["label"] = self.labels.of(values["kind"], values["slot"], values["value"])
        if self.keys:
            frame["key"] = self.keys.of(frame["run"], values["machine"], values["entity"])
        return frame

    def link_columns(self, values: dict[str, Any]) -> dict[str, Any]:
        """A row keeps the far end of its link in whichever column its value leaves free. Here
        that becomes a column of its own, `other`, which is -1 in rows of other kinds."""
        if self.link_fields is None:
            return {}
        in_value = self.kinds.isin(SLOT_TABLES["networks"]).to_numpy()[values["kind"]]
        of_field = (self.kinds == "link_field").to_numpy()[values["kind"]]
        floats = np.flatnonzero(self.link_fields["type"] == "float")
        of_float = of_field & np.isin(values["slot"], floats)
        in_real = of_field & ~of_float
        other = np.where(in_value | of_float, values["value"], -1)
        other[in_real] = values["real"][in_real]
        return {"value": np.where(of_float, 0, values["value"]),
                "real": np.where(in_real, 0.0, values["real"]), "other": other}
