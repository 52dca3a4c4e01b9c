"""Reads /keys: the names by which data files know the entities."""

from typing import Any

import h5py
import numpy as np
import pandas as pd

from .tables import read_column, read_table


class KeyReader:
    def __init__(self, file: h5py.File) -> None:
        self.group = file["keys"]
        self.index = read_table(self.group["index"]).set_index(["variant", "machine"])
        self.variants = pd.Series(self.group["runs/variant"][:], file["runs/run"][:])
        self.latest: dict[int, tuple[int, Any]] = {}  # by machine: a variant and its keys

    def read(self, variant: int, machine: int) -> Any:
        """The keys by id, or an empty array if the machine has none."""
        if (variant, machine) not in self.index.index:
            return np.empty(0, np.int64)
        if machine not in self.latest or self.latest[machine][0] != variant:
            is_text, start, count = self.index.loc[(variant, machine)]
            column = self.group["texts/key" if is_text else "numbers/key"]
            self.latest[machine] = variant, read_column(column, slice(start, start + count))
        return self.latest[machine][1]

    def of(self, runs: Any, machines: Any, entities: Any) -> Any:
        """The key of each entity, or None."""
        found = np.full(len(runs), None, object)
        sets = pd.DataFrame({"variant": self.variants.loc[runs].to_numpy(), "machine": machines})
        for (variant, machine), rows in sets.groupby(["variant", "machine"]).indices.items():
            keys = self.read(variant, machine)
            rows = rows[entities[rows] < len(keys)]
            found[rows] = keys[entities[rows]]
        return found
