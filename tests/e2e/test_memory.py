"""Running out of memory fails one run, or one attempt, and never spoils the output."""

import bisect
import itertools
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BINARY, ROOT, SHORT_FORM, assert_same_output, read_results, run
from sweeps import read_status, write_job

pytestmark = pytest.mark.unsanitized

NOTE = "failing an allocation"
STRIDE = 7 if SHORT_FORM else 1  # from one allocation that is failed to the next


def test_a_run_that_exhausts_memory_fails_alone(orrery):
    job = write_job(orrery, replicates=2, log="none", set={"length": 5},
                    sweep={"grid": {"n": [10, 90_000_000, 20]}})
    done = orrery("sweep", job, "-o", "out", "--threads", 2, "--backend", "vm", status=3,
                  limits={resource.RLIMIT_AS: 500 << 20})
    rows = read_results(orrery.folder / "out")
    assert [row["status"] for row in rows] == ["ok", "ok", "failed", "failed", "ok", "ok"]
    assert "memory" in rows[2]["error"] and "memory" in done.stderr


def test_threads_reserve_few_addresses_under_a_limit_on_them(orrery):
    """With an arena of malloc's for each thread, some of these limits would leave too little."""
    orrery.write("model.yaml", """
        turns: 8
        machines:
          Cell: {count: 100000, fields: {x: 0.0}, events: [{actions: [x = random()]}]}
        """)
    for megabytes in range(148, 220, 8):
        orrery("run", "model.yaml", "-o", f"out{megabytes}", "--threads", 2, "--backend", "vm",
               limits={resource.RLIMIT_AS: megabytes << 20})
        assert read_results(orrery.folder / f"out{megabytes}")[0]["status"] == "ok"


def hdf5_code():
    """Where HDF5 lies in the program, if it is linked in: its allocations are not ours to test.
    The linker puts all functions' cold parts before everything else, so they do not count."""
    symbols = [line.split() for line in run(["nm", "--defined-only", BINARY]).stdout.splitlines()]
    places = [int(at, 16) for at, kind, name in symbols
              if kind in "tT" and name.startswith("H5") and ".cold" not in name]
    return {"SPARE_FROM": min(places, default=0), "SPARE_TO": max(places, default=0)}


@pytest.fixture(scope="module")
def failing(tmp_path_factory):
    """Gives the environment in which the allocation with a given number fails."""
    shim = tmp_path_factory.mktemp("shim") / "fail_allocation.so"
    run(["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", shim,
         ROOT / "tests" / "e2e" / "fail_allocation.c"])
    env = {"LD_PRELOAD": shim, **hdf5_code()}
    return lambda number: {**env, "FAIL_ALLOCATION": number}


def fail_in_turn(orrery, failing, sweep, first=0, begun=None):
    """Each failure is survived, or is reported once and followed by a resume. Gives the number
    of allocations from the first to the last that failed."""
    def fail_one(number):
        out = orrery.folder / f"out{number}"
        if begun:
            shutil.copytree(begun, out)
        done = orrery(*sweep, "-o", out, env=failing(number), status=(0, 1))
        if done.returncode == 1:
            assert "memory" in done.stderr and done.stderr.count("error:") == 1, done.stderr
            orrery(*sweep, "-o", out)
        assert_same_output(orrery.folder / "clean", out)
        shutil.rmtree(out)
        return NOTE in done.stderr

    orrery(*sweep, "-o", "clean")
    end = first
    with ThreadPoolExecutor(2) as pool:
        for start in itertools.count(first, 10 * STRIDE):
            numbers = range(start, start + 10 * STRIDE, STRIDE)
            failed = list(itertools.compress(numbers, list(pool.map(fail_one, numbers))))
            if not failed:
                return end - first
            end = failed[-1] + 1


def test_each_allocation_of_a_sweep_fails_in_turn(orrery, failing):
    job = write_job(orrery, metrics=True, set={"n": 3, "length": 4},
                    replicates={"min": 2, "max": 3,
                                "until": {"result": "position", "half_width": 0.01}})
    assert fail_in_turn(orrery, failing, ("sweep", job, "--threads", 1, "--backend", "vm")) > 100


def test_each_allocation_of_a_resume_fails_in_turn(orrery, failing):
    job = write_job(orrery, replicates=1, set={"n": 4, "length": 1000})
    sweep = ("sweep", job, "--threads", 1, "--backend", "vm")
    orrery(*sweep, "-o", "begun", "--time-limit", 0, status=75)
    assert read_status(orrery, "begun")["checkpointed"] == "1"
    after_loading = bisect.bisect(range(1 << 12), False, key=lambda number: NOTE not in orrery(
        *sweep, "--dry-run", env=failing(number), status=(0, 1)).stderr)
    assert fail_in_turn(orrery, failing, sweep, after_loading, orrery.folder / "begun") > 50


def test_each_allocation_of_loading_a_design_fails_in_turn(orrery, failing):
    orrery.write("t.csv", "n;drift\n3;0,5\n4;1,5\n")
    job = write_job(orrery, sweep={
        "table": "t.csv", "grid": {"length": {"from": 1, "to": 5, "points": 3}},
        "random": {"samples": 2, "ranges": {"doom": [7, 9]}}, "where": "n < length"})
    for number in itertools.count(0, STRIDE):
        done = orrery("check", job, env=failing(number), status=(0, 1))
        assert "4 points" in done.stdout if done.returncode == 0 else "memory" in done.stderr
        if NOTE not in done.stderr:
            break
    assert number - STRIDE >= 20


@pytest.mark.parametrize("command", [
    ["replay", "--turn", 2, "--threads", 1], ["replay", "--rerun", "--threads", 1],
    ["log", "--kind", "field"], ["diff", "out"], ["info"]], ids=str)
def test_each_allocation_of_reading_a_log_fails_in_turn(orrery, failing, command):
    orrery("sweep", write_job(orrery, replicates=1, set={"n": 3, "length": 4}), "-o", "out")
    expected = orrery(*command, "out").stdout
    for number in itertools.count(0, STRIDE):
        done = orrery(*command, "out", env=failing(number), status=(0, 1))
        assert done.stdout == expected if done.returncode == 0 else "memory" in done.stderr
        if NOTE not in done.stderr:
            break
    assert number - STRIDE >= 20
