"""`orrery.run`: has the program run a scenario or a job, and opens what it wrote."""

import os
import tempfile
import warnings
from pathlib import Path
from typing import Any, Iterable, Mapping

from .errors import InputError, RunError
from .experiment import Experiment
from .generated_job import name_arguments, write_job
from .param_text import param_text
from .process import execute

IS_A_JOB = "this is a job, not a scenario"  # the program alone reads YAML, so it alone can tell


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
