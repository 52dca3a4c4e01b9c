"""Runs the `orrery` program, shows its progress, and raises what it says when it fails."""

import os
import pty
import re
import subprocess
import sys
import tempfile
import time
import tty
import warnings
from contextlib import contextmanager, suppress
from typing import IO, Iterator, Sequence

from .errors import Error, InputError
from .program import RUNS_FAILED, USAGE, find_program

PROGRESS = re.compile(rb"\r([^\r\n]*?)\x1b\[K")  # a line that the program draws over
PREFIX = re.compile(r"^orrery: (error: |warning: )?", re.MULTILINE)
LOG_FILE_SECONDS = 30.0


class ProgressLine:
    """It is drawn over in a terminal or a notebook. Elsewhere it gets a line now and then."""

    def __init__(self) -> None:
        self.is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.due = time.monotonic() + LOG_FILE_SECONDS
        self.width = 0

    def show(self, text: str) -> None:
        if self.is_live and (text or self.width):
            print(f"\r{text:{self.width}}", end="" if text else "\r", file=sys.stderr, flush=True)
            self.width = len(text)
        elif text and time.monotonic() >= self.due:
            print(f"orrery: {text}", file=sys.stderr, flush=True)
            self.due = time.monotonic() + LOG_FILE_SECONDS


@contextmanager
def started(words: Sequence[object], stdout: int,
            stderr: int | IO[bytes]) -> Iterator["subprocess.Popen[bytes]"]:
    """An exception, such as that of Ctrl-C, stops the program, which then saves its work."""
    with subprocess.Popen([find_program(), *map(str, words)], stdin=subprocess.DEVNULL,
                          env={**os.environ, "ORRERY_MPI": "0"},  # Under srun too, it works alone.
                          stdout=stdout, stderr=stderr) as process:
        try:
            yield process
        except BaseException:
            process.terminate()
            raise


def conclude(status: int, said: bytes) -> str:
    """Raises unless the output is whole. Otherwise it returns what the program warned of."""
    message = PREFIX.sub("", said.decode(errors="replace")).strip()
    if status in (0, RUNS_FAILED):
        return message
    raise (InputError if status == USAGE else Error)(
        message or f"the program `orrery` ended with the status {status}")


def follow(terminal: IO[bytes], progress: bool) -> bytes:
    """Reads until the program ends, and returns all that was not its progress."""
    line, said, pending = ProgressLine(), b"", b""
    with suppress(OSError):  # which is how a terminal tells of its end
        while piece := terminal.read(4096):
            *pieces, pending = PROGRESS.split(pending + piece)
            said += b"".join(pieces[::2])
            if pieces and progress:
                line.show(pieces[-1].decode(errors="replace"))
    line.show("")
    return said + pending


def execute(words: Sequence[object], progress: bool) -> str:
    """For a command that executes runs. It shows its progress often only to a terminal, so it is
    given one. Returns its warnings."""
    ours, theirs = pty.openpty()
    with open(ours, "rb", 0) as terminal, open(theirs, "wb", 0) as stderr:
        tty.setraw(theirs)
        with started(words, subprocess.DEVNULL, stderr) as process:
            stderr.close()
            said = follow(terminal, progress)
    return conclude(process.returncode, said)


@contextmanager
def output_stream(words: Sequence[object]) -> Iterator[IO[bytes]]:
    """What a command prints. Once that has been read, a failure of the command is raised."""
    with tempfile.TemporaryFile() as stderr:
        with started(words, subprocess.PIPE, stderr) as process:
            assert process.stdout
            yield process.stdout
        stderr.seek(0)
        if message := conclude(process.returncode, stderr.read()):
            warnings.warn(message, stacklevel=4)


def output_lines(words: Sequence[object]) -> Iterator[bytes]:
    with output_stream(words) as stream:
        yield from stream
