"""A study's folder: its files, whose it is, and who may write to it."""

import errno
import fcntl
import json
import os
import shutil
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from ..files import write_whole
from ..program import USAGE
from .errors import StudyError
from .plan import OUTPUTS, Plan

PLAN_NAME = "study.json"
LOCK_NAME = ".study.lock"
PREDICTIVE_NAME = "predictive"
TABLES = [*OUTPUTS.values(), "noise.csv", "generations.csv", "search.csv"]


def round_name(number: int) -> str:
    return f"round-{number:03}"


def as_csv(table: pd.DataFrame) -> bytes:
    return str(table.to_csv(index=False, lineterminator="\n")).encode()


def read_plan(folder: Path) -> Plan:
    try:
        return Plan.read(json.loads((folder / PLAN_NAME).read_text(encoding="utf-8")))
    except (ValueError, TypeError, KeyError) as error:
        raise StudyError(USAGE, f"Orrery did not write {folder / PLAN_NAME}, or it is damaged; "
                         "choose another folder") from error


def lock(folder: Path) -> None:
    """Holds the lock until the process ends. Some file systems have none, and refuse nobody."""
    descriptor = os.open(folder / LOCK_NAME, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            raise StudyError(USAGE, f"another study is writing to '{folder}'") from error


def own_paths(folder: Path) -> list[Path]:
    """What a study writes, but for its plan. The mark of a finished study comes first."""
    rounds = [path for path in sorted(folder.glob("round-*")) if path.name[6:].isdigit()]
    paths = [*(folder / name for name in dict.fromkeys(TABLES)), folder / PREDICTIVE_NAME, *rounds]
    return [path for path in paths if path.exists()]


def clear(folder: Path) -> None:
    """The plan stays until the next replaces it, so what a kill leaves is still that study's."""
    for path in own_paths(folder):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def expect_vacant(folder: Path) -> None:
    if (folder / "canonical.h5").exists() or (folder / "parts").exists():
        raise StudyError(USAGE, f"'{folder}' holds a sweep's output; choose another folder with -o")
    if paths := own_paths(folder):
        raise StudyError(USAGE, f"'{paths[0]}' is in the way, and is no study's; move it, or "
                         "choose another folder with -o")


def claim(folder: Path, plan: Plan, force: bool) -> bool:
    """Makes or reopens the folder for this study. Returns whether that is finished already."""
    if not (folder / PLAN_NAME).exists():
        expect_vacant(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock(folder)
    if (folder / PLAN_NAME).exists():
        is_same = read_plan(folder).identity == plan.identity
        is_finished = (folder / plan.output).exists()
        if is_same and not (is_finished and force):
            return is_finished
        if not force:
            raise StudyError(USAGE, f"'{folder}' holds another study: the job, its files or the "
                             "options differ. Choose another folder with -o, or replace that "
                             "study with --force")
        clear(folder)
    write_whole(folder / PLAN_NAME, f"{json.dumps(asdict(plan), indent=1)}\n".encode())
    return False
