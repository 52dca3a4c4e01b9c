"""Turns as real time, for a scenario that has `time`."""

import math
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
import pandas as pd

from .tables import decode


@dataclass(frozen=True)
class TimeScale:
    """A turn lasts `resolution` of the `unit`. `start` is the date of turn 0, if one was given."""

    unit: str
    resolution: float
    start: pd.Timestamp | None

    @classmethod
    def of(cls, unit: str, resolution: float, start: str | None) -> "TimeScale":
        """`start` is the date as the scenario wrote it."""
        date = None if start is None else pd.Timestamp(start.replace(",", "."))
        return cls(unit, resolution, date)

    @classmethod
    def read(cls, file: h5py.File) -> "TimeScale | None":
        """None for a scenario that counts in turns."""
        if "time_unit" not in file.attrs:
            return None
        start = file.attrs.get("time_start")
        return cls.of(decode(file.attrs["time_unit"]), float(file.attrs["time_resolution"]),
                      None if start is None else decode(start))

    def of_turns(self, turns: Any) -> Any:
        """Turns in units, with the same bits as the scenario's own `time`."""
        return turns * self.resolution if self.resolution >= 1 else turns / self._turns_per_unit()

    def to_turns(self, times: Any) -> Any:
        """The turn that is nearest to each time."""
        return np.floor(times * self._turns_per_unit() + 0.5)

    def _turns_per_unit(self) -> float:
        per_unit = 1 / self.resolution
        is_whole = math.isclose(per_unit, round(per_unit), rel_tol=1e-12)
        return float(round(per_unit)) if is_whole else per_unit


def with_time(frame: pd.DataFrame, scale: TimeScale | None) -> pd.DataFrame:
    """Puts the column `time` after `turn`, and then `date` if the scenario has a start."""
    if scale is None:
        return frame
    place = list(frame.columns).index("turn") + 1
    frame.insert(place, "time", scale.of_turns(frame["turn"]))
    if scale.start is not None:
        elapsed = frame["time"] * pd.Timedelta(**{scale.unit + "s": 1})
        frame.insert(place + 1, "date", scale.start + elapsed.dt.round("us"))
    return frame
