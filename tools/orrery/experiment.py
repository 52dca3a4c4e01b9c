"""One experiment: the tables of its canonical.h5, each read when first asked for."""

import json
import os
import warnings
from bisect import bisect_right
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from .filters import Names, Numbers, Turns, as_array, as_list, check_runs, find_names, list_turns
from .groups import read_groups, stack_groups
from .labels import label_params, read_enums
from .links import rebuild_links
from .log import LogReader
from .metrics import Metrics, read_metrics
from .replay import read_entities, read_links, read_measures
from .summary import summarise
from .tables import (find_rows, open_canonical, read_categorical, read_column, read_rows_of_runs,
                     read_table)
from .time_scale import TimeScale, with_time
from .unfinished import is_unfinished, merge_so_far

BATCH_ROWS = 1 << 20
STATUSES = ["ok", "failed", "timeout"]


class Experiment:
    """Use `orrery.open` to get one."""

    def __init__(self, path: str | os.PathLike[str],
                 temporary: "TemporaryDirectory[str] | None" = None) -> None:
        """A `temporary` folder is removed when the experiment is closed."""
        self._temporary = temporary
        given = Path(os.path.expanduser(path))
        self.path = given / "canonical.h5" if given.is_dir() else given
        self._copy = merge_so_far(given) if is_unfinished(given) else None
        self._file = open_canonical(Path(self._copy.name, self.path.name) if self._copy
                                    else self.path)
        self._location = os.path.abspath(self._file.filename)
        if self._copy and self.is_partial:
            done = "run that is" if self.run_count == 1 else "runs that are"
            warnings.warn(f"{given} is not finished, and has only the {self.run_count:,} {done} "
                          "done so far", stacklevel=3)

    def close(self) -> None:
        self._file.close()
        for folder in self._copy, self._temporary:
            if folder:
                folder.cleanup()

    def __enter__(self) -> "Experiment":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"orrery.open({str(self.path)!r})"

    @cached_property
    def schema(self) -> dict[str, pd.DataFrame]:
        """The model's machines, states, fields, events, messages, params, results and series."""
        return {name: read_table(table) for name, table in self._file["schema"].items()}

    @property
    def params(self) -> list[str]:
        return list(self.schema["params"]["name"])

    @property
    def swept(self) -> list[str]:
        """The params that the job's design sets."""
        return [name for name, swept in zip(self.params, self.schema["params"]["swept"]) if swept]

    @property
    def enums(self) -> dict[str, list[str]]:
        """Each enum's labels, in their order."""
        return read_enums(self.schema)

    @property
    def results(self) -> list[str]:
        return list(self.schema["results"]["name"])

    @property
    def series_names(self) -> list[str]:
        return list(self.schema["series"]["name"])

    @property
    def is_partial(self) -> bool:
        """Whether it has only the runs that were done when it was merged."""
        return "partial" in self._file.attrs

    @property
    def run_count(self) -> int:
        return len(self._file["runs/run"])

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row a run, with the columns of results.csv. A failed run's results are NaN."""
        return self.read_runs(self._file["runs"])

    def read_runs(self, columns: Iterable[str], point: int | None = None,
                  rows: slice = slice(None)) -> pd.DataFrame:
        """Some columns of `runs`, for some of its rows or one point's, without reading the rest."""
        names = list(columns)
        find_names("column", names, self._file["runs"])
        if point is not None:
            rows = find_rows(self._file["runs/point"], point, point, rows)
        runs = self._read_runs(names, rows)
        label_params(runs, self.schema)
        return runs

    def _read_runs(self, names: list[str], rows: slice) -> pd.DataFrame:
        table = self._file["runs"]
        runs = read_table(table, rows, [name for name in names if name != "status"])
        results = [name for name in self.results if name in runs]
        if results or "status" in names:
            known = STATUSES if self.provenance.get("timed_out") else STATUSES[:2]
            status = read_categorical(table["status"], rows, known)
            if "status" in names:
                runs.insert(names.index("status"), "status", status)
            for name in results if self.provenance["failed"] else []:
                runs[name] = runs[name].astype(float).where(status == "ok")
        runs.index = pd.RangeIndex(*rows.indices(self.run_count))
        return runs

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row a point, with the columns of summary.csv."""
        design = self.provenance["design"]
        by_trunk = bool(design.get("branch")) and design["replicates"] > 1
        columns = ["point", "status", *["replicate"] * by_trunk, *self.params, *self.results]
        batches = (self._read_runs(columns, rows) for rows in self._batches_of_points())
        summary = pd.concat([summarise(runs, self.params, self.results, by_trunk)
                             for runs in batches], ignore_index=True)
        label_params(summary, self.schema)
        return summary

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each point that is not a baseline, with the columns of comparison.csv."""
        if "comparison" not in self._file:
            raise ValueError("the job names no baseline: give it `compare: {param: value}`")
        points = self.summary[["point", *self.params]]
        return points.merge(read_table(self._file["comparison"]), on="point")

    def _batches_of_points(self) -> Iterator[slice]:
        points, start = self._file["runs/point"], 0
        while start < len(points):
            last = min(start + BATCH_ROWS, len(points)) - 1
            stop = bisect_right(points, points[last], last)
            yield slice(start, stop)
            start = stop

    @cached_property
    def series_groups(self) -> dict[str, pd.DataFrame]:
        """For each series with a `by`: a row for each group's series, with its labels."""
        return read_groups(self.schema, of_series=True)

    @cached_property
    def result_groups(self) -> dict[str, pd.DataFrame]:
        """The same for results, time averages, and tallies that are recorded by group."""
        return read_groups(self.schema, of_series=False)

    @cached_property
    def ignored_messages(self) -> pd.Series:
        """For each row of `runs`, how many of its dropped messages an `ignores` covers."""
        if "ignored" not in self._file:
            return pd.Series(np.zeros(self.run_count, np.int64))
        return pd.Series(self._file["ignored/messages"][:].reshape(self.run_count, -1).sum(axis=1))

    def result(self, name: str) -> pd.DataFrame:
        """The `run`, `point` and `value` of a result, with a column for each key of its `by`."""
        def column(stored: str) -> pd.DataFrame:
            runs = self.read_runs(["run", "point", stored])
            return runs.set_axis(["run", "point", "value"], axis=1)

        find_names("result", name, [*dict.fromkeys([*self.result_groups, *self.results])])
        groups = self.result_groups.get(name)
        if groups is None:
            return column(name)
        return stack_groups(groups, [column(stored) for stored in groups.index])

    def series(self, name: str, run: Numbers = None) -> pd.DataFrame:
        """The `run`, `turn` and `value` of each sample, of all runs or of those given.

        A series with a `by` also has a column for each key. Real time adds `time`, and `date`
        if the scenario has a start.
        """
        groups = self.series_groups.get(name)
        if groups is not None and name not in self.series_names:
            return stack_groups(groups, [self.series(stored, run) for stored in groups.index])
        find_names("series", name, [*dict.fromkeys([*self.series_groups, *self.series_names])])
        table = self._file["series"][name]
        if run is None:
            return with_time(read_table(table), self.time)
        runs = np.unique(as_array("run", run))
        check_runs(runs, self._file["runs/run"])
        return with_time(read_rows_of_runs(table, runs), self.time)

    @cached_property
    def time(self) -> TimeScale | None:
        """How turns stand to real time; None if the scenario counts in turns."""
        return TimeScale.read(self._file)

    @cached_property
    def _log(self) -> LogReader:
        return LogReader(self._file, self.schema)

    def iter_log(self, *, run: Numbers = None, kind: Names = None, machine: Names = None,
                 entity: Numbers = None, turns: Turns = None,
                 rows: int = BATCH_ROWS) -> Iterator[pd.DataFrame]:
        """`log` in pieces of at most `rows` rows, for a log larger than memory."""
        if rows < 1:
            raise ValueError("a piece must have at least one row")
        return self._log.batches(self._log.select(run, kind, machine, entity, turns), int(rows))

    def log(self, *, run: Numbers = None, kind: Names = None, machine: Names = None,
            entity: Numbers = None, turns: Turns = None) -> pd.DataFrame:
        """The log's rows that pass every filter given, with their names as categoricals.

        A filter is one value or several. For `turns`, a tuple is (first, last), where None is open.
        """
        batches = self.iter_log(run=run, kind=kind, machine=machine, entity=entity, turns=turns)
        return pd.concat([self._log.empty(), *batches])

    def find_run(self, run: int | None) -> tuple[int, int]:
        """The number of that run, or of the first, and its last turn."""
        present = self._file["runs/run"]
        numbers = present[:1] if run is None else as_array("run", run)
        if len(numbers) != 1:
            raise TypeError("run takes one number here")
        check_runs(numbers, present)
        return int(numbers[0]), int(self._file["runs/turns"][self.run_row(numbers[0])])

    def run_row(self, run: int) -> int:
        """The row of `runs` for a run that is there. Run numbers may have gaps."""
        return int(find_rows(self._file["runs/run"], run, run).start)

    def replay_command(self, run: int | None,
                       plugin: str | os.PathLike[str] | None) -> list[object]:
        """The first words of `orrery replay`, for that run or for all."""
        return ["replay", self._location, *([] if run is None else [f"--run={run}"]),
                *([f"--plugin={plugin}"] if plugin else [])]

    def _turns_at(self, turns: Any, times: Any) -> Any:
        if times is None:
            return turns
        if turns is not None or self.time is None:
            raise ValueError("give turns or times, not both" if self.time else
                             "the scenario counts in turns, so it has no times")
        if isinstance(times, tuple):
            raise TypeError("for several times, give a list")
        return self.time.to_turns(np.array(as_list(times), float))

    def state(self, machine: str, run: int | None = None, turns: Turns = None, *,
              times: float | Iterable[float] | None = None,
              plugin: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """A row for each live entity at the close of each turn, or of the last: its `turn`, `id`,
        `state` and fields, and on a grid `x` and `y`. A run with no log is executed again."""
        number, last = self.find_run(run)
        wanted = list_turns(self._turns_at(turns, times), last)
        frame, columns = read_entities(self.replay_command(number, plugin), self.schema, machine,
                                       wanted)
        (place,) = find_names("machine", machine, self.schema["machines"]["name"])
        if (reader := self._log.keys) and len(reader.read(reader.variants[number], place)):
            ids = frame["id"].to_numpy()
            keys = reader.of(np.full(len(ids), number), np.full(len(ids), place), ids)
            frame.insert(2, "key", keys)
        # A field that is called `time` or `key` keeps its name.
        frame = with_time(frame, self.time).drop(columns=list(columns), errors="ignore")
        return pd.concat([frame, pd.DataFrame(columns, frame.index)], axis=1)

    def links(self, network: str, run: int | None = None, turn: int | None = None, *,
              time: float | None = None,
              plugin: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """The `source`, `target` and fields of each link of a network, at the close of a turn or
        of the last. An undirected link comes once, from its lower id."""
        if "networks" not in self.schema:
            raise ValueError("the scenario has no networks")
        number, last = self.find_run(run)
        wanted = list_turns(self._turns_at(turn, time), last)
        turn = last if wanted is None else wanted.item()
        (place,) = find_names("network", network, self.schema["networks"]["name"])
        if self.provenance["log"] == "none" or not self.schema["networks"]["changes"][place]:
            return read_links(self.replay_command(number, plugin), self.schema, network, turn)
        return rebuild_links(self.schema, place, partial(self.log, run=number, turns=(None, turn)))

    def measure(self, expressions: Mapping[str, str] | None = None, /, *, run: int | None = None,
                plugin: str | os.PathLike[str] | None = None, **named: str) -> pd.DataFrame:
        """New results, for which every run, or one, is executed again. Each is an expression that
        the scenario might have had under `results`."""
        number = None if run is None else self.find_run(run)[0]
        return read_measures(self.replay_command(number, plugin), {**(expressions or {}), **named})

    def keys(self, machine: str, run: int | None = None) -> pd.Series:
        """By id, the keys that a data file gave the machine's entities, in a run or the first."""
        (number,) = find_names("machine", machine, self.schema["machines"]["name"])
        run = int(self._file["runs/run"][0]) if run is None else run
        check_runs([run], self._file["runs/run"])
        reader = self._log.keys
        keys = reader.read(reader.variants[run], number) if reader else []
        if len(keys) == 0:
            raise ValueError(f"the entities of {machine} have no keys but their ids")
        return pd.Series(keys, name="key", copy=True).rename_axis("id")

    @cached_property
    def metrics(self) -> Metrics:
        return read_metrics(self._file)

    @cached_property
    def timings(self) -> pd.DataFrame | None:
        """Each `run` with its `cpu_seconds`; None for a log from before those were kept."""
        return read_table(self._file["timings"]) if "timings" in self._file else None

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """What manifest.json holds: versions, command, design, hosts, load and timings."""
        return dict(json.loads(read_column(self._file["manifest"])[0]))

    @cached_property
    def inputs(self) -> dict[str, bytes]:
        """The job, the scenario and the files that they read, by name. Plug-ins are not kept."""
        files = read_table(self._file["inputs/files"])
        return {name: self._file[f"inputs/bytes/{row}"][:].tobytes()
                for row, name in files["name"][files["size"] >= 0].items()}


def open(path: str | os.PathLike[str]) -> Experiment:
    """Opens a canonical.h5, or an output folder. Of an unfinished one, it has the runs that are
    done."""
    return Experiment(path)
