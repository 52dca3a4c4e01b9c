"""Turns as real time, for a scenario that has `time`."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import h5py
import numpy as np
import pandas as pd

from .tables import decode

# Pandas counts nanoseconds, so its dates lie within these years, and its durations are shorter.
PANDAS_YEARS = range(1678, 2262)
PANDAS_LONGEST = timedelta(days=290 * 365)


@dataclass(frozen=True)
class TimeScale:
    """A turn lasts `resolution` of the `unit`. `start` is the date of turn 0, if one was given."""

    unit: str
    resolution: float
    start: datetime | None

    @classmethod
    def of(cls, unit: str, resolution: float, start: str | None) -> "TimeScale":
        """`start` is the date as the scenario wrote it."""
        if start is None:
            return cls(unit, resolution, None)
        parse = pd.Timestamp if int(start[:4]) in PANDAS_YEARS else datetime.fromisoformat
        return cls(unit, resolution, parse(start.replace(",", ".").replace("Z", "+00:00")))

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

    def dates(self, times: "pd.Series[float]") -> "pd.Series[Any]":
        """Where pandas cannot hold them all they are Python's, with None after the year 9999."""
        assert self.start is not None
        unit = timedelta(**{self.unit + "s": 1})
        start = datetime.combine(self.start.date(), self.start.timetz())

        def date_of(time: float) -> datetime | None:
            try:
                return start + time * unit
            except OverflowError:
                return None

        last = date_of(float(times.max()) if len(times) else 0)
        if last and start.year in PANDAS_YEARS and last.year in PANDAS_YEARS and \
                last - start < PANDAS_LONGEST:
            return self.start + (times * pd.Timedelta(unit)).dt.round("us")
        return pd.Series([*map(date_of, times)], times.index, object)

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
        frame.insert(place + 1, "date", scale.dates(frame["time"]))
    return frame
