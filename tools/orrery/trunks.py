"""Where the past of a branch lies in /log: a trunk's rows are stored with its first branch."""

from bisect import bisect_right
from functools import cache

import h5py
import numpy as np
import pandas as pd


def with_trunks(file: h5py.File, stretches: pd.DataFrame) -> pd.DataFrame:
    """Puts the stretch of its trunk before each branch's own. `stretches` are rows of /log_index,
    indexed by their numbers there."""
    index = {name: file["log_index"][name][:] for name in ("run", "start", "rows", "turn")}
    partitions = len(index["run"]) // len(file["runs/run"])
    entries = stretches.index.to_numpy()
    first_runs, turns = (file["branches"][name][:][entries // partitions]
                         for name in ("first_run", "turn"))
    firsts = np.searchsorted(index["run"], first_runs) + entries % partitions
    # A partial merge may lack the first branch, and one that timed out may not have come so far.
    has_trunk = (firsts != entries) & (index["run"][firsts] == first_runs)
    turns = np.minimum(turns, index["turn"][entries])
    has_trunk &= index["turn"][firsts] >= turns

    @cache
    def count_rows(entry: int, turn: int) -> int:
        start = int(index["start"][entry])
        return bisect_right(file["log/turn"], turn, start, start + index["rows"][entry]) - start

    trunks = stretches[has_trunk].assign(
        start=index["start"][firsts[has_trunk]],
        rows=np.fromiter(map(count_rows, firsts[has_trunk], turns[has_trunk]), np.int64))
    return pd.concat([trunks, stretches]).sort_index(kind="stable")


def ascending_groups(stretches: pd.DataFrame) -> list[pd.DataFrame]:
    """Cuts the stretches wherever one goes back in /log, as a trunk's does."""
    starts = stretches["start"].to_numpy()
    cuts = np.flatnonzero(starts[1:] < (starts + stretches["rows"].to_numpy())[:-1]) + 1
    return [stretches.iloc[first:end] for first, end in zip([0, *cuts], [*cuts, len(starts)])]
