"""Notices an edit to a study's files, which each of its rounds reads afresh."""

import hashlib
import os
import shutil
from pathlib import Path

from ..experiment import Experiment
from ..program import USAGE
from .errors import StudyError


def read_digests(paths: list[str]) -> dict[str, bytes]:
    return {path: hashlib.sha256(Path(path).read_bytes()).digest()
            for path in paths if os.path.isfile(path)}


def changed_error(path: str) -> StudyError:
    return StudyError(USAGE, f"'{path}' has changed since the study began; undo the change to "
                      "resume, or start again with --force")


class InputWatch:
    def __init__(self, paths: list[str]) -> None:
        self.digests = read_digests(paths)

    def changed(self) -> list[str]:
        now = read_digests(list(self.digests))
        return [path for path, digest in self.digests.items() if now.get(path) != digest]

    def expect_unchanged(self) -> None:
        if changed := self.changed():
            raise changed_error(changed[0])

    def expect_read_unchanged(self, folder: Path) -> None:
        """A round that may have read a changed file is removed, or resuming would mix it in."""
        if not (changed := self.changed()):
            return
        with Experiment(folder) as experiment:
            read = {hashlib.sha256(content).digest() for content in experiment.inputs.values()}
        for path in changed:
            if self.digests[path] not in read:
                shutil.rmtree(folder)
                raise changed_error(path)
