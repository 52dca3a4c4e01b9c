"""Merges the finished runs of an unfinished folder into a temporary one, to read them there."""

import tempfile
from pathlib import Path

from .errors import Error
from .process import execute


def is_unfinished(folder: Path) -> bool:
    return (folder / "parts").is_dir() and not (folder / "canonical.h5").exists()


def merge_so_far(folder: Path) -> "tempfile.TemporaryDirectory[str] | None":
    """None if the job finished meanwhile, so that the folder itself can be read."""
    copy = tempfile.TemporaryDirectory(prefix="orrery-")
    try:
        execute(["merge", folder.resolve(), "--partial", "-o", copy.name, "--quiet"],
                progress=False)
    except Error as error:
        copy.cleanup()
        if is_unfinished(folder):
            raise FileNotFoundError(f"{folder} is not finished, and {error}") from None
        return None
    return copy
