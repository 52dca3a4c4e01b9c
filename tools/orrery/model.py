"""A scenario that is loaded once and run in this process, for samplers and optimisers."""

import operator
import os
from functools import lru_cache, partial
from typing import Any, Mapping

from .errors import InputError
from .library import SEED_MAX
from .param_text import param_text
from .scenario import Run, Scenario
from .time_scale import TimeScale

FILE_CHOICES_KEPT = 16


def load_with_files(path: str, settings: Mapping[str, str],
                    files: frozenset[tuple[str, str]]) -> Scenario:
    return Scenario(path, {**settings, **dict(files)})


class Model:
    """`set` gives params their values for every run. Threads may share a Model, and run side by
    side. Another process that unpickles one loads its files again."""

    def __init__(self, path: str | os.PathLike[str],
                 set: Mapping[str, object] | None = None) -> None:
        typed = os.path.expanduser(path)
        settings = {name: param_text(name, value) for name, value in (set or {}).items()}
        self._scenario = Scenario(typed, settings)
        # The working folder may change before these are loaded again.
        self.path = os.path.abspath(typed)
        self._settings = {name: os.path.abspath(text) if name in self._scenario.files else text
                          for name, text in settings.items()}
        self._with_files = lru_cache(FILE_CHOICES_KEPT)(
            partial(load_with_files, self.path, self._settings))

    def __repr__(self) -> str:
        return f"orrery.Model({self.path!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path, self._settings)

    @property
    def params(self) -> list[str]:
        return list(self._scenario.params.names)

    @property
    def results(self) -> list[str]:
        return list(self._scenario.results.names)

    @property
    def series_names(self) -> list[str]:
        return list(self._scenario.series_names)

    @property
    def time(self) -> TimeScale | None:
        """How turns stand to real time; None if the scenario counts in turns."""
        return self._scenario.time

    def run(self, point: Mapping[str, object] | None = None, /, *, seed: int | None = None,
            **params: object) -> Run:
        """The run that `orrery run` gives for this seed and these params, which hold for this call
        alone. They come as keywords, or as a mapping such as a row of a DataFrame."""
        scenario = self._scenario
        seed = scenario.seed if seed is None else operator.index(seed)
        if not 0 <= seed <= SEED_MAX:
            raise InputError(f"a seed is from 0 to 2^53 - 1, and not {seed}")
        if point is not None:
            params = {**point, **params}
        settings = {name: param_text(name, value) for name, value in params.items()}
        if files := scenario.files.intersection(settings):
            scenario = self._with_files(
                frozenset((name, os.path.abspath(settings.pop(name))) for name in files))
        return scenario.run(seed, settings)
