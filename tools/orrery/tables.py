"""Opens a canonical log, and reads its tables: groups of equally long columns."""

from bisect import bisect_left, bisect_right
from pathlib import Path
from typing import Any, Iterable, Mapping

import h5py
import numpy as np
import pandas as pd

FORMAT_VERSIONS = (1, 2)
SEARCH_ABOVE = 4 * 16384  # rows; a shorter stretch is quicker read than searched

Schema = Mapping[str, pd.DataFrame]  # the tables of /schema, by name


class FormatError(ValueError):
    """The file is not a canonical log that this version can read."""


def open_hdf5(path: Path) -> h5py.File:
    """Locks fail on NFS and Lustre, yet a file opened without one cannot be opened again with."""
    try:
        return h5py.File(path, "r")
    except OSError:
        return h5py.File(path, "r", locking=False)


def open_canonical(path: Path) -> h5py.File:
    if not path.is_file():
        if (path.parent / "parts").is_dir():
            raise FileNotFoundError(f"{path.parent} is not finished: run the same command again, "
                                    "or `orrery merge` after a job array")
        nearby = sorted(path.parent.glob("*/canonical.h5"))
        hint = f"; did you mean {nearby[0].parent}?" if nearby else ""
        raise FileNotFoundError(f"{path} does not exist{hint}")
    path.open("rb").close()  # so that a lack of permission is not taken for damage
    try:
        file = open_hdf5(path)
    except OSError as error:
        problem = "is damaged" if h5py.is_hdf5(path) else \
            "is not an HDF5 file: name a canonical.h5, or the output folder that holds one"
        raise FormatError(f"{path} {problem}") from error
    version = file.attrs.get("format_version")
    if version is None or "runs" not in file:
        problem = "is not a canonical log of Orrery"
    elif version not in FORMAT_VERSIONS:
        problem = f"has format {version}, and this package reads up to {FORMAT_VERSIONS[-1]}"
    else:
        return file
    file.close()
    raise FormatError(f"{path} {problem}")


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def read_column(column: h5py.Dataset, rows: slice = slice(None)) -> Any:
    values = column[rows]
    if values.dtype.kind == "S":
        return np.array([decode(text) for text in values.tolist()], dtype=object)
    # A table's bytes are bools. Left as numbers they would be no mask, and `~` would give 254.
    return values.astype(bool) if values.dtype == np.uint8 else values


def read_categorical(column: h5py.Dataset, rows: slice, categories: list[str]) -> pd.Categorical:
    """A column of a few known words, without making a string of each cell."""
    values = column[rows]
    codes = np.full(len(values), -1, np.int8)
    for code, word in enumerate(categories):
        codes[values == word.encode()] = code
    return pd.Categorical.from_codes(codes, categories)


def read_table(group: h5py.Group, rows: slice = slice(None),
               names: Iterable[str] | None = None) -> pd.DataFrame:
    columns = {name: read_column(group[name], rows) for name in (group if names is None else names)}
    return pd.DataFrame(columns, copy=False)


def find_rows(column: h5py.Dataset, first: int, last: int, within: slice = slice(None)) -> slice:
    """The rows of an ascending column that hold `first` to `last`, found in a few reads."""
    start, stop, _ = within.indices(len(column))
    if stop - start <= SEARCH_ABOVE:
        values = column[start:stop]
        return slice(start + int(values.searchsorted(first)),
                     start + int(values.searchsorted(last, "right")))
    start = bisect_left(column, first, start, stop)
    return slice(start, bisect_right(column, last, start, stop))


def join_ranges(starts: Any, stops: Any) -> list[tuple[int, int]]:
    """Joins ascending ranges wherever one starts at the stop of the one before."""
    if len(starts) == 0:
        return []
    gap = starts[1:] != stops[:-1]
    return list(zip(starts[np.r_[True, gap]].tolist(), stops[np.r_[gap, True]].tolist()))


def read_rows_of_runs(group: h5py.Group, runs: Any) -> pd.DataFrame:
    """Both `runs` and the table's column `run` must ascend."""
    columns = dict(group)  # An open column remembers the chunks that it has unpacked.
    stretches = [find_rows(columns["run"], first, end - 1)
                 for first, end in join_ranges(runs, runs + 1)] or [slice(0)]
    return pd.DataFrame({name: np.concatenate([read_column(column, rows) for rows in stretches])
                         for name, column in columns.items()}, copy=False)
