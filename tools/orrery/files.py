"""Writes the files that commands make."""

import os
from pathlib import Path

MARKED_WITHIN = 1 << 16  # bytes


def is_same_file(first: Path, second: Path) -> bool:
    both_exist = first.exists() and second.exists()
    return first.samefile(second) if both_exist else first.resolve() == second.resolve()


def may_replace(path: Path, mark: str) -> bool:
    """Whether nothing there would be lost but a command's own output, which has its mark near the
    start."""
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        start = file.read(MARKED_WITHIN)
    return not start or mark.encode() in start


def write_whole(path: Path, content: bytes) -> None:
    """The file gets its name only when it is whole and synced. A link is written through."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise OSError(f"cannot write {path}: {error.strerror}") from error
