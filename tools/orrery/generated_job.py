"""The job file that stands for the arguments of `orrery.run`, and its errors in their terms."""

import json
import os
import re
from pathlib import Path
from typing import Any, Iterable, Mapping

import numpy as np
import pandas as pd

from .errors import InputError
from .param_text import param_text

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
