"""Starts `orrery sweep`, and passes a signal or the time limit on to it."""

import ctypes
import math
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

from ..program import FAULT, RUNS_FAILED, STOPPED, USAGE, find_program
from .errors import StudyError
from .plan import Attempt

STOP_SIGNALS = [signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM, signal.SIGINT, signal.SIGXCPU,
                signal.SIGHUP]
PR_SET_PDEATHSIG = 1
LONGEST_LIMIT = 1e9  # seconds


class Sweeper:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.deadline = time.monotonic() + attempt.time_limit
        self.has_swept = False
        self.is_signalled = False
        self.child: subprocess.Popen[bytes] | None = None
        try:
            self.launcher = shlex.split(attempt.launcher)
        except ValueError as error:
            raise StudyError(USAGE, f"--launcher: {error}") from error
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self.on_signal)

    def on_signal(self, *_: object) -> None:
        """mpirun and srun pass SIGUSR1 on to their ranks, where SIGTERM would kill them."""
        self.is_signalled = True
        if self.child:
            self.child.send_signal(signal.SIGUSR1)

    def stopped(self) -> StudyError:
        is_late = not self.is_signalled and time.monotonic() >= self.deadline
        return StudyError(STOPPED, f"stopped {'at the time limit' if is_late else 'by a signal'} "
                          f"with the work so far saved in {self.attempt.folder}; the same command "
                          "resumes")

    def command(self, job: Path) -> list[str]:
        # A round's job changes if the study has been moved; --force then starts the round afresh.
        words = [*self.launcher, find_program(), "sweep", str(job.absolute()), "-o",
                 str(job.parent.absolute()), "--force", "--quiet", *self.attempt.options]
        left = self.deadline - time.monotonic()
        return words + ["--time-limit", f"{max(left, 0):.3f}"] if left < LONGEST_LIMIT else words

    def start(self, job: Path) -> "subprocess.Popen[bytes]":
        """If this process is killed, Linux tells the sweep to checkpoint and stop."""
        prctl = ctypes.CDLL(None).prctl
        words = self.command(job)
        try:
            return subprocess.Popen(words, stdin=subprocess.DEVNULL,
                                    env=os.environ | {"ORRERY_WARNINGS_GIVEN": "1"},
                                    preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, int(signal.SIGUSR1)))
        except OSError as error:
            raise StudyError(USAGE, f"cannot run '{words[0]}': {error.strerror}") from error

    def sweep(self, job: Path) -> None:
        """Runs a job into its own folder. Every attempt starts one sweep, however late it is."""
        if self.is_signalled or (self.has_swept and time.monotonic() >= self.deadline):
            raise self.stopped()
        self.has_swept = True
        self.child = self.start(job)
        if self.is_signalled:
            self.on_signal()
        # With a timeout it polls. A plain wait would miss a signal that went to another thread.
        status = self.child.wait(math.inf)
        self.child = None
        if status in (os.EX_OK, RUNS_FAILED) and (job.parent / "canonical.h5").exists():
            return
        if status == STOPPED or self.is_signalled:
            raise self.stopped()
        cause = f"was ended by signal {-status}" if status < 0 else f"exited with {status}"
        raise StudyError(USAGE if status == USAGE else FAULT,
                         f"the sweep in {job.parent} {cause}, and did not finish")
