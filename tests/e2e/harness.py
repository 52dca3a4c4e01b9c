"""Runs the real program, alone or under mpirun, and reads what it wrote."""

import csv
import json
import os
import resource
import signal
import subprocess
import textwrap
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("ORRERY_BINARY", ROOT / "build" / "orrery")).resolve()
SANITIZER = os.environ.get("ORRERY_SANITIZER", "")
SHORT_FORM = os.environ.get("ORRERY_TEST_FORM") == "short"
TIMEOUT = 300 if SANITIZER else 120  # only a guard against hangs

# Root may launch, and all traffic stays on this machine.
MPI_ENV = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
# What a rank needs under any launcher: only the slow unwinder sees that a leak is Open MPI's.
RANK_ENV = {}
if SANITIZER == "address":
    RANK_ENV["ASAN_OPTIONS"] = os.environ["ASAN_OPTIONS"] + ":fast_unwind_on_malloc=0"


def mpirun(ranks, binding="none"):
    """The words that launch `ranks` ranks, however few cores there are."""
    words = ["mpirun", "--oversubscribe", "--bind-to", binding, "-np", str(ranks)]
    for name, value in RANK_ENV.items():
        words += ["-x", f"{name}={value}"]
    return words


def start(command, cwd=None, env=None, limits=None, **options):
    """Starts a command in a session of its own. `limits` maps RLIMIT_* to a value."""
    def set_limits():
        for limit, value in limits.items():
            resource.setrlimit(limit, (value, value))

    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [str(word) for word in command], cwd=cwd, encoding="utf-8", errors="replace",
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        preexec_fn=set_limits if limits else None, start_new_session=True,
        **{**streams, **options})


def stop(process):
    """Ends a process from `start`. SIGTERM comes first so that mpirun ends its ranks."""
    if process.poll() is None:
        process.terminate()
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def finish(process, status=0, timeout=TIMEOUT):
    """Waits, and asserts the exit status: a number, a tuple of them, or None for any."""
    try:
        out, err = process.communicate(timeout=timeout)
    finally:
        stop(process)
    allowed = status if isinstance(status, tuple) else (status,)
    story = f"{' '.join(process.args)}\nexited {process.returncode}\n{out}\n{err}"
    assert status is None or process.returncode in allowed, story
    assert "Sanitizer:" not in (err or ""), story
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(command, status=0, timeout=TIMEOUT, **options):
    """`start`, then `finish`."""
    return finish(start(command, **options), status, timeout)


class Orrery:
    """The program, run in one working folder."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def start(self, *arguments, ranks=None, **options):
        """Starts it in the background; whatever still runs when the test ends is stopped."""
        launcher = mpirun(ranks) if ranks else []
        process = start([*launcher, BINARY, *arguments], **{"cwd": self.folder, **options})
        self.started.append(process)
        return process

    def __call__(self, *arguments, status=0, timeout=TIMEOUT, **options):
        return finish(self.start(*arguments, **options), status, timeout)

    def entities(self, *arguments, machine=None):
        """What `replay --state` prints, for every machine or one. It must be strict JSON."""
        lines = self("replay", *arguments, "--state").stdout.splitlines()
        found = [json.loads(line, parse_constant=pytest.fail) for line in lines]
        return [entity for entity in found if machine in (None, entity["machine"])]

    def sweep_model(self, scenario, job, *flags, **options):
        """Sweeps the text of a scenario by the rest of a job's, and returns the output folder."""
        self.write("model.yaml", scenario)
        self.write("job.yaml", f"scenario: model.yaml\n{job}")
        self("sweep", "job.yaml", "-o", "out", "--force", *flags, **options)
        return self.folder / "out"

    def write(self, name, content):
        """Writes text, dedented, or bytes as they are, into the folder. Returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        return path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.started:
            stop(process)


def read_csv(path):
    """The rows as dictionaries of text."""
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_results(folder):
    return read_csv(Path(folder) / "results.csv")


def read_table(folder, name):
    """A table of the folder's canonical.h5 as a dictionary of numpy columns."""
    with h5py.File(Path(folder) / "canonical.h5", "r") as file:
        return {key: item[:] for key, item in file[name].items() if isinstance(item, h5py.Dataset)}


def read_log(folder):
    return read_table(folder, "log")


def assert_same_output(first, second):
    """Both folders hold the same results.csv and the same log, bit for bit."""
    assert Path(first, "results.csv").read_bytes() == Path(second, "results.csv").read_bytes()
    logs = read_log(first), read_log(second)
    assert logs[0].keys() == logs[1].keys()
    differing = [name for name in logs[0] if logs[0][name].tobytes() != logs[1][name].tobytes()]
    assert not differing, f"/log differs in {differing}"
