"""`orrery.run`: has the program run a scenario or a job, and opens what it wrote."""

import json
import os
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any, Iterable, Mapping

import numpy as np
import pandas as pd

from .errors import InputError, RunError
from .experiment import Experiment
from .param_text import param_text
from .process import execute

IS_A_JOB = "this is a job, not a scenario"  # the program alone reads YAML, so it alone can tell
POINTS_FILE = "orrery.run points.csv"


def as_texts(name: str, values: Iterable[object]) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"a grid takes a list of values for '{name}', not {values!r}")
    return [param_text(name, value) for value in values]


def link_files(root: Path, texts: Iterable[str]) -> None:
    """A job's paths are relative to the job, and they enter its seeds as they are spelt. So the job
    is written in a copy of the working folder's path under `root`, with links to what it names."""
    for text in frozenset(texts):
        if not os.path.isabs(text) and os.path.isfile(text):
            (root / Path.cwd().relative_to("/") / text).parent.mkdir(parents=True, exist_ok=True)
            link = root / Path(os.path.abspath(text)).relative_to("/")
            if not link.exists():
                link.symlink_to(os.path.realpath(text))


def write_job(root: Path, scenario: str, points: Any, grid: Mapping[str, Any] | None,
              keys: dict[str, Any]) -> Path:
    folder = root / Path.cwd().relative_to("/")
    folder.mkdir(parents=True, exist_ok=True)
    sweep: dict[str, Any] = {}
    if points is not None:
        frame = pd.DataFrame(points)
        if frame.empty:
            raise InputError("`points` has no rows, or no columns")
        if len(gaps := np.argwhere(frame.isna().to_numpy())):
            row, column = gaps[0]
            raise InputError(f"in `points`, row {frame.index[row]} has no value for "
                             f"'{frame.columns[column]}'")
        pd.DataFrame({name: as_texts(name, column) for name, column in frame.items()}).to_csv(
            folder / POINTS_FILE, index=False)
        for name, column in frame.select_dtypes(exclude=["number", "bool"]).items():
            link_files(root, as_texts(name, column))
        sweep["table"] = POINTS_FILE
    if grid:
        sweep["grid"] = {name: axis if isinstance(axis, Mapping) else as_texts(name, axis)
                         for name, axis in grid.items()}
        link_files(root, (text for axis in sweep["grid"].values() for text in axis))
    job: dict[str, Any] = {"scenario": os.path.abspath(scenario), **keys}
    if sweep:
        job["sweep"] = sweep
    path = folder / f"{Path(scenario).stem}.json"
    path.write_text(json.dumps(job, indent=1, ensure_ascii=False, default=np.generic.item), "utf-8")
    return path


def is_job(path: str) -> bool:
    try:
        execute(["run", path, "--dump"], progress=False)
    except InputError as error:
        return IS_A_JOB in str(error)
    return False


def execute_file(path: str, options: list[str], progress: bool) -> str:
    if any(option.startswith("--reuse=") for option in options):  # which only a sweep takes
        return execute(["sweep", path, *options], progress)
    try:
        return execute(["run", path, *options], progress)
    except InputError as error:
        if IS_A_JOB not in str(error):
            raise
    return execute(["sweep", path, *options], progress)


def name_arguments(message: str, job: Path, points: Any) -> str:
    """Puts the caller's argument in place of each position, and excerpt, in a generated file."""
    before_grid = job.read_text("utf-8").partition('\n  "grid": ')[0].count("\n") + 1

    def reword(match: re.Match[str]) -> str:
        line, text = int(match["line"]), match["text"].removeprefix("error: ")
        if text.startswith("note: "):
            return text
        if match["file"] == job.name:
            return f"in `grid`: {text}" if line > before_grid else text
        rows = pd.DataFrame(points).index
        row = f", row {rows[line - 2]}" if 0 <= line - 2 < len(rows) else ""
        return f"in `points`{row}: {text}"

    files = f"{re.escape(job.name)}|{re.escape(POINTS_FILE)}"
    folder = re.escape(f"{job.parent}/")
    found = rf"^{folder}(?P<file>{files}):(?P<line>\d+):\d+: (?P<text>.*)(\n.*\n\s*\^$)?"
    return re.sub(found, reword, message, flags=re.MULTILINE).replace(f"{job.parent}/", "")


def execute_design(path: str, points: Any, grid: Mapping[str, Any] | None, keys: dict[str, Any],
                   options: list[str], progress: bool) -> str:
    with tempfile.TemporaryDirectory(prefix="orrery-") as root:
        job = write_job(Path(root), path, points, grid, keys)
        try:
            return execute(["sweep", job, *options], progress)
        except InputError as error:
            message = name_arguments(str(error), job, points)
    if is_job(path):
        message = f"{path} is a job, which has its own points and replicates; name its scenario"
    raise InputError(message)


def raise_if_all_failed(experiment: Experiment) -> None:
    if experiment.provenance["failed"] == experiment.run_count:
        with experiment:
            raise RunError(experiment.read_runs(["error"], rows=slice(1))["error"][0])


def run(path: str | os.PathLike[str], *, set: Mapping[str, object] | None = None,
        points: Any = None, grid: Mapping[str, Any] | None = None,
        replicates: int | Mapping[str, Any] | None = None, common_random_numbers: bool = False,
        seed: int | None = None, turns: int | None = None, until: float | None = None,
        log: str = "none", output: str | os.PathLike[str] | None = None, force: bool = False,
        reuse: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        threads: int | None = None, parallel: str | None = None, backend: str | None = None,
        timeout: float | None = None, progress: bool = True) -> Experiment:
    """Runs a job, or a scenario at each of the `points` and on the `grid`, on all cores.

    `points` is a DataFrame with a column for each param, or whatever makes one. The other arguments
    are the job's keys and the program's options of those names. Without `output`, the files last
    only until the experiment is closed. Some failed runs give a warning, and all a RunError.
    """
    file = os.path.join(".", path) if str(path).startswith("-") else os.path.expanduser(path)
    temporary = None if output else tempfile.TemporaryDirectory(prefix="orrery-")
    folder = temporary.name if temporary else os.path.expanduser(output or "")
    values = {"output": folder, "seed": seed, "turns": turns, "until": until, "log": log,
              "threads": threads, "parallel": parallel, "backend": backend, "timeout": timeout}
    options = [f"--{name}={value}" for name, value in values.items() if value is not None]
    options += [f"--set={name}={param_text(name, value)}" for name, value in (set or {}).items()]
    sources = [reuse] if isinstance(reuse, (str, os.PathLike)) else reuse or []
    options += [f"--reuse={os.path.expanduser(source)}" for source in sources]
    options += ["--force"] * force
    try:
        if points is None and not grid and replicates is None and not common_random_numbers:
            said = execute_file(file, options, progress)
        else:
            keys = {"replicates": 1 if replicates is None else replicates,
                    "common_random_numbers": common_random_numbers}
            said = execute_design(file, points, grid, keys, options, progress)
        experiment = Experiment(folder, temporary)
    except BaseException:
        if temporary:
            temporary.cleanup()
        raise
    raise_if_all_failed(experiment)
    if said:
        warnings.warn(said, stacklevel=2)
    return experiment
