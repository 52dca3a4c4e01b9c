"""Running out of memory fails one run, or one attempt, and never spoils the output."""

import itertools
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BINARY, ROOT, assert_same_output, read_results, run
from sweeps import write_job

pytestmark = pytest.mark.unsanitized


def test_a_run_that_exhausts_memory_fails_alone(orrery):
    job = write_job(orrery, replicates=2, log="none", set={"length": 5},
                    sweep={"grid": {"n": [10, 90_000_000, 20]}})
    done = orrery("sweep", job, "-o", "out", "--threads", 2, "--backend", "vm", status=3,
                  limits={resource.RLIMIT_AS: 500 << 20})
    rows = read_results(orrery.folder / "out")
    assert [row["status"] for row in rows] == ["ok", "ok", "failed", "failed", "ok", "ok"]
    assert "memory" in rows[2]["error"] and "memory" in done.stderr


def hdf5_code():
    """Where HDF5 lies in the program, if it is linked in: its allocations are not ours to test."""
    symbols = [line.split() for line in run(["nm", "--defined-only", BINARY]).stdout.splitlines()]
    places = [int(at, 16) for at, kind, name in symbols if kind in "tT" and name.startswith("H5")]
    return {"SPARE_FROM": min(places, default=0), "SPARE_TO": max(places, default=0)}


def build_shim(orrery):
    shim = orrery.folder / "fail_allocation.so"
    run(["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", shim,
         ROOT / "tests" / "e2e" / "fail_allocation.c"])
    return shim


def test_each_allocation_of_loading_a_design_fails_in_turn(orrery):
    orrery.write("t.csv", "n;drift\n3;0,5\n4;1,5\n")
    job = write_job(orrery, sweep={
        "table": "t.csv", "grid": {"length": {"from": 1, "to": 5, "points": 3}},
        "random": {"samples": 2, "ranges": {"doom": [7, 9]}}, "where": "n < length"})
    env = {"LD_PRELOAD": build_shim(orrery), **hdf5_code()}
    for number in itertools.count():
        done = orrery("check", job, env={**env, "FAIL_ALLOCATION": number}, status=(0, 1))
        assert "4 points" in done.stdout if done.returncode == 0 else "memory" in done.stderr
        if "failing an allocation" not in done.stderr:
            break
    assert number > 20


def test_each_allocation_fails_in_turn(orrery):
    shim = build_shim(orrery)
    job = write_job(orrery, metrics=True, set={"n": 3, "length": 4},
                    replicates={"min": 2, "max": 3,
                                "until": {"result": "position", "half_width": 0.01}})
    sweep = ("sweep", job, "--threads", 1, "--backend", "vm", "-o")
    orrery(*sweep, "clean")
    env = {"LD_PRELOAD": shim, **hdf5_code()}

    def fail_one(number):
        out = orrery.folder / f"out{number}"
        done = orrery(*sweep, out, env={**env, "FAIL_ALLOCATION": number}, status=(0, 1))
        if done.returncode == 1:
            assert "memory" in done.stderr and done.stderr.count("error:") == 1, done.stderr
            orrery(*sweep, out)
        assert_same_output(orrery.folder / "clean", out)
        shutil.rmtree(out)
        return "failing an allocation" in done.stderr

    with ThreadPoolExecutor(2) as pool:
        first = 0
        while any(list(pool.map(fail_one, range(first, first + 20)))):
            first += 20
    assert first > 100


@pytest.mark.parametrize("command", [
    ["replay", "--turn", 2, "--threads", 1], ["replay", "--rerun", "--threads", 1],
    ["log", "--kind", "field"], ["diff", "out"], ["info"]], ids=str)
def test_each_allocation_of_reading_a_log_fails_in_turn(orrery, command):
    orrery("sweep", write_job(orrery, replicates=1, set={"n": 3, "length": 4}), "-o", "out")
    expected = orrery(*command, "out").stdout
    env = {"LD_PRELOAD": build_shim(orrery), **hdf5_code()}
    for number in itertools.count():
        done = orrery(*command, "out", env={**env, "FAIL_ALLOCATION": number}, status=(0, 1))
        assert done.stdout == expected if done.returncode == 0 else "memory" in done.stderr
        if "failing an allocation" not in done.stderr:
            break
    assert number > 20
