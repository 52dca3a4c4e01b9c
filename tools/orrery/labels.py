"""The labels of enums: of params in /runs, and of fields in the log."""

from typing import Any

import numpy as np
import pandas as pd

from .tables import Schema

# The kinds of row whose value may be a label, by the table of /schema that names their slot.
KINDS_WITH_VALUES = {
    "fields": ("field", "list_push", "list_set", "list_insert"),
    "link_fields": ("link_field",),
}


def enum_labels(schema: Schema, number: int) -> list[str]:
    return list(schema["labels"]["name"][schema["labels"]["enum"] == number])


def read_enums(schema: Schema) -> dict[str, list[str]]:
    if "enums" not in schema:
        return {}
    return {name: enum_labels(schema, number) for number, name in schema["enums"]["name"].items()}


def label_params(runs: pd.DataFrame, schema: Schema) -> None:
    """Makes categoricals of enum params, in their enum's order, and of files, in the job's."""
    params = schema["params"]
    for name in params["name"][params["type"] == "file"]:
        if name in runs:
            runs[name] = pd.Categorical(runs[name], runs[name].unique(), ordered=True)
    for param, enum in schema["enum_params"].to_numpy() if "enums" in schema else []:
        if (name := params["name"][param]) in runs:
            runs[name] = pd.Categorical(runs[name], enum_labels(schema, enum), ordered=True)


class LogLabels:
    """Finds the label, if any, that each row of a log holds as its value."""

    def __init__(self, schema: Schema) -> None:
        self.names = pd.Index(schema["labels"]["name"].unique())
        self.codes = self.names.get_indexer(schema["labels"]["name"])
        counts = schema["enums"]["label_count"].to_numpy()
        firsts = np.cumsum(counts) - counts

        # By kind and slot, the row of /schema/labels where the slot's enum starts, or -1.
        kinds = schema["kinds"]["name"]
        self.firsts = np.full((len(kinds), 1 << 16), -1, np.int32)
        for table in KINDS_WITH_VALUES.keys() & schema.keys():
            fields = schema[table][schema[table]["type"] == "enum"]
            rows = np.flatnonzero(kinds.isin(KINDS_WITH_VALUES[table]))
            self.firsts[np.ix_(rows, fields.index)] = firsts[fields["target"].to_numpy()]

    def of(self, kind: Any, slot: Any, value: Any) -> pd.Categorical:
        first = self.firsts[kind, slot]
        has_label = first >= 0
        codes = np.full(len(first), -1)
        codes[has_label] = self.codes[first[has_label] + value[has_label]]
        return pd.Categorical.from_codes(codes, self.names)
