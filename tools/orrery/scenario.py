"""An orr_scenario of liborrery, with one choice of files, and the runs that it gives."""

import ctypes
import json
import os
import struct
import time
import warnings
import weakref
from ctypes import byref
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Mapping

import numpy as np
import pandas as pd

from .library import ErrorText, as_settings, check, load_library
from .time_scale import TimeScale

SERIES = struct.Struct("PNq")  # an orr_series
SAMPLE_BYTES = 8
# Python hears Ctrl-C only between calls, so a run advances in strides that take about this long.
STRIDE_SECONDS = 0.1
STRIDE_GROWTH = 16


@dataclass(frozen=True)
class Run:
    """One finished run of a Model. It has what its row of results.csv would, and its series."""

    seed: int
    params: dict[str, Any]
    results: dict[str, Any]
    turns: int
    fingerprint: str
    _samples: dict[str, tuple[bytes, int]] = field(repr=False)  # with the turns between them
    _time: TimeScale | None = field(repr=False)

    @cached_property
    def series(self) -> dict[str, pd.Series]:
        """Each series' samples by turn, or with real time by time."""
        return {name: self._as_series(name, *kept) for name, kept in self._samples.items()}

    def _as_series(self, name: str, samples: bytes, every: int) -> pd.Series:
        values = np.frombuffer(samples).copy()
        turns = np.minimum(np.arange(len(values)) * every, self.turns)
        index = pd.Index(self._time.of_turns(turns), name="time") if self._time \
            else pd.Index(turns, name="turn")
        return pd.Series(values, index, name=name)


class ValueReader:
    """Reads all of a sim's params, or all of its results, in one call."""

    def __init__(self, function: Any, described: list[dict[str, Any]]) -> None:
        self.function = function
        self.names = [item["name"] for item in described]
        # An orr_value is a type, an integer and a real, in eight bytes each.
        self.layout = struct.Struct(
            "".join("16xd" if item["type"] == "float" else "8xq8x" for item in described))
        self.labels = {item["name"]: item.get("labels") or (False, True)
                       for item in described if item["type"] not in ("int", "float")}

    def read(self, sim: ctypes.c_void_p, error: Any) -> dict[str, Any]:
        buffer = (ctypes.c_int64 * (self.layout.size // 8))()
        check(self.function(sim, buffer, len(self.names), error), error)
        values = dict(zip(self.names, self.layout.unpack(buffer)))
        for name, labels in self.labels.items():
            values[name] = labels[values[name]]
        return values


class Scenario:
    """Running changes nothing in it, so threads may share it."""

    def __init__(self, path: str, settings: Mapping[str, str]) -> None:
        library = self.library = load_library()
        self.handle, text, error = ctypes.c_void_p(), ctypes.c_char_p(), ErrorText()
        check(library.orr_scenario_load_with(os.fsencode(path), as_settings(settings),
                                             len(settings), byref(self.handle), error), error)
        # At exit, another thread may still be running it.
        weakref.finalize(self, library.orr_scenario_free, self.handle).atexit = False
        check(library.orr_scenario_describe(self.handle, byref(text), error), error)
        about = json.loads(text.value or b"")
        self.seed: int = about["seed"]
        self.files = {param["name"] for param in about["params"] if param["type"] == "file"}
        self.params = ValueReader(library.orr_sim_params, about["params"])
        self.results = ValueReader(library.orr_sim_results, about["results"])
        self.series_names: list[str] = [series["name"] for series in about["series"]]
        self.time = TimeScale.of(**about["time"]) if about["time"] else None
        self.load_warning_count: int = about["warning_count"]
        self.warnings_shown = 0  # of those from loading, which only the first run shows

    def run(self, seed: int, settings: Mapping[str, str]) -> Run:
        library, sim, error = self.library, ctypes.c_void_p(), ErrorText()
        try:
            check(library.orr_scenario_start_with(self.handle, seed, as_settings(settings),
                                                  len(settings), None, byref(sim), error), error)
            self._finish(sim, error)
            self._warn(sim)
            fingerprint = ctypes.c_uint64()
            check(library.orr_sim_fingerprint(sim, byref(fingerprint), error), error)
            return Run(seed, self.params.read(sim, error), self.results.read(sim, error),
                       library.orr_sim_time(sim), f"{fingerprint.value:016x}",
                       self._read_samples(sim, error), self.time)
        finally:
            library.orr_sim_free(sim)

    def _finish(self, sim: ctypes.c_void_p, error: Any) -> None:
        stride = STRIDE_GROWTH
        while not self.library.orr_sim_ended(sim):
            start = time.perf_counter()
            check(self.library.orr_sim_advance(sim, stride, error), error)
            growth = STRIDE_SECONDS / max(time.perf_counter() - start,
                                          STRIDE_SECONDS / STRIDE_GROWTH)
            stride = min(int(stride * growth) + 1, 2**62)

    def _warn(self, sim: ctypes.c_void_p) -> None:
        index, self.warnings_shown = self.warnings_shown, self.load_warning_count
        while text := self.library.orr_sim_warning(sim, index):
            warnings.warn(text.decode(errors="replace"), stacklevel=4)
            index += 1

    def _read_samples(self, sim: ctypes.c_void_p, error: Any) -> dict[str, tuple[bytes, int]]:
        """They are copied, so that a Run does not keep the run's entities in memory."""
        buffer = (ctypes.c_int64 * (SERIES.size // 8 * len(self.series_names)))()
        check(self.library.orr_sim_series(sim, buffer, len(self.series_names), error), error)
        return {name: (ctypes.string_at(samples, count * SAMPLE_BYTES), every)
                for name, (samples, count, every)
                in zip(self.series_names, SERIES.iter_unpack(buffer))}
