"""Reads /metrics: what the engine counted of its own work."""

from dataclasses import dataclass

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .tables import read_table


@dataclass(frozen=True)
class Metrics:
    """The timing wheel's statistics. All but `partitions` are None if metrics were off.

    `time_warp` has a row for each partition that Time Warp ran, and is None if it ran none.
    """

    partitions: pd.DataFrame
    wheel_slots: NDArray[np.int64] | None = None
    runs: pd.DataFrame | None = None
    busiest: pd.DataFrame | None = None
    cdf: pd.DataFrame | None = None
    prob_variance: pd.DataFrame | None = None
    time_warp: pd.DataFrame | None = None


def read_metrics(file: h5py.File) -> Metrics:
    group = file["metrics"]
    partitions = read_table(file["log_index"], names=["run", "partition"]).assign(
        **{name: group[name][:] for name in ("processed", "peak_queued", "overflowed")})
    if "wheel_slots" not in group:
        return Metrics(partitions)
    tables = (read_table(group[name]) if name in group else None
              for name in ("runs", "busiest", "cdf", "prob_variance", "time_warp"))
    return Metrics(partitions, group["wheel_slots"][:], *tables)
