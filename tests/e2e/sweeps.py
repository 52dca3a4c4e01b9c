"""Jobs and helpers that the tests of sweeping, stopping and resuming share."""

import json
import os
import signal
import time
from pathlib import Path

from harness import TIMEOUT, assert_same_output, read_results

# Two partitions, with messages in flight, lists, a tally and a series for a checkpoint to keep.
TOWN = """
    params: {n: 20, length: 50, drift: 0.5, doom: -1}
    turns: length
    scheduling: {clock: event, work: event}
    messages:
      gift: {size: int}
    machines:
      Giver:
        count: n
        fields: {wealth: 0}
        lists: {recent: int}
        dwell: {exponential: 2}
        events:
          - actions:
              - emit_message:
                  message: gift
                  target: pick(Giver)
                  payload:
                    - uniform_int(1, 9)
                  delay: uniform_int(0, 5)
        messages_accepted:
          gift:
            handlers:
              - actions:
                  - wealth += payload.size
                  - record(gifts, payload.size)
                  - push(recent, payload.size)
                  - if: count(recent) > 3
                    then:
                      - pop_first(recent)
      Walker:
        count: n
        fields: {x: 0.0, steps_taken: 0}
        dwell: 1
        events:
          - actions:
              - x += normal(drift, 1)
              - steps_taken += 1 // (0 if turn == doom else 1)
    observe:
      every: max(10, length // 100)
      series:
        reach: max(w.x for w in Walker)
      results:
        richest: max(g.wealth for g in Giver)
        position: mean(w.x for w in Walker)
"""

ENDLESS = ("--set", "length=1000000000000", "--log", "none", "--backend", "vm")

# mpirun otherwise waits a second or two between the signals with which it ends a job.
BRISK = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}


def write_job(orrery, name="job.yaml", **job):
    """A job on the town; JSON is YAML too."""
    orrery.write("town.yaml", TOWN)
    return orrery.write(name, json.dumps({"scenario": "town.yaml", **job}))


def read_manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def tasks_done(folder):
    """Over every attempt, so a task that was sealed twice counts twice."""
    return sum(rank["tasks"] for rank in read_manifest(folder)["load"])


def read_status(orrery, folder):
    return dict(line.split(None, 1) for line in orrery("status", folder).stdout.splitlines())


def assert_resumes_alike(orrery, scenario):
    """A run that stops whenever it may, and resumes from a checkpoint, equals an unbroken one."""
    orrery.write("job.yaml", json.dumps({"scenario": str(scenario)}))
    flags = ["sweep", "job.yaml", "--backend", "vm", "--threads", 1]
    orrery(*flags, "-o", "clean")
    checkpoints = 0
    while orrery(*flags, "-o", "out", "--time-limit", 0, status=(0, 75)).returncode:
        checkpoints += read_status(orrery, "out")["checkpointed"] != "0"
    assert checkpoints > 0, "the run is too short to be stopped half way"
    assert read_results(orrery.folder / "out")[0]["status"] == "ok"
    assert_same_output(orrery.folder / "clean", orrery.folder / "out")


def wait_for(process, folder, pattern):
    """Until a file matches. False if the process ends first."""
    deadline = time.monotonic() + TIMEOUT
    while process.poll() is None:
        assert time.monotonic() < deadline, f"no {pattern} in {folder}"
        try:
            if any(folder.glob(pattern)):
                return True
        except FileNotFoundError:  # the merge has taken a folder away
            pass
        time.sleep(0.002)
    return False


def ranks_of(launcher):
    """The process ids of an mpirun's ranks, in order of rank."""
    try:
        lists = Path(f"/proc/{launcher.pid}/task").glob("*/children")
        return sorted(int(pid) for children in lists for pid in children.read_text().split())
    except OSError:  # it has ended
        return []


def kill(pids):
    for pid in pids:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
