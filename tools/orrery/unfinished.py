"""Merges the finished runs of an unfinished folder into a temporary one, to read them there."""

import os
import subprocess
import tempfile
from pathlib import Path

from .program import find_program

RUNS_FAILED = 3  # The output is whole all the same.


def is_unfinished(folder: Path) -> bool:
    return (folder / "parts").is_dir() and not (folder / "canonical.h5").exists()


def merge_so_far(folder: Path) -> "tempfile.TemporaryDirectory[str] | None":
    """None if the job finished meanwhile, so that the folder itself can be read."""
    copy = tempfile.TemporaryDirectory(prefix="orrery-")
    merge = subprocess.run(
        [find_program(), "merge", folder.resolve(), "--partial", "-o", copy.name, "--quiet"],
        env={**os.environ, "ORRERY_MPI": "0"},  # Under srun too, it works alone.
        stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    if merge.returncode in (0, RUNS_FAILED):
        return copy
    copy.cleanup()
    if is_unfinished(folder):
        cause = merge.stderr.strip().removeprefix("orrery: error: ")
        raise FileNotFoundError(f"{folder} is not finished, and {cause}")
    return None
