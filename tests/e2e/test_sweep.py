"""A sweep gives the same output however it is spread over threads, ranks and shards."""

import json
import math
import os
import pty
import select
import statistics

import pytest
from scipy import stats

from harness import BINARY, ROOT, TIMEOUT, assert_same_output, finish, mpirun, read_results, run
from sweeps import (BRISK, ENDLESS, TOWN, read_manifest, read_status, tasks_done, write_job)

GRID = {"replicates": 4, "sweep": {"grid": {"drift": [0.0, 0.25], "length": [30, 400, 90]}}}
ADAPTIVE = {"replicates": {"min": 3, "max": 40, "until": {"result": "position", "half_width": 0.4}},
            "sweep": {"grid": {"length": [1, 8, 20, 400]}}}
DOOMED = {"replicates": 20, "sweep": {"grid": {"doom": [-1, 7]}}}


@pytest.fixture(scope="module")
def reference(module_orrery):
    job = write_job(module_orrery, **GRID)
    module_orrery("sweep", job, "-o", "out", "--threads", 1)
    return module_orrery.folder / "out"


@pytest.mark.threaded
@pytest.mark.parametrize("ranks, threads", [(None, 2), (None, 7), (2, 1), (3, 2)])
def test_output_is_the_same_on_any_ranks_and_threads(orrery, reference, ranks, threads):
    done = orrery("sweep", write_job(orrery, **GRID), "-o", "out", "--threads", threads,
                  ranks=ranks)
    out = orrery.folder / "out"
    assert_same_output(reference, out)
    assert (out / "summary.csv").read_bytes() == (reference / "summary.csv").read_bytes()
    manifest = read_manifest(out)
    assert (manifest["ranks"], manifest["threads"]) == (ranks or 1, threads)
    assert {rank["rank"] for rank in manifest["load"] if rank["tasks"]} == set(range(ranks or 1))
    assert tasks_done(out) == 24 * 2
    assert done.stdout.count("Output is in out") == 1


def test_run_repeats_a_row(orrery, reference):
    row = read_results(reference)[17]
    done = orrery("run", orrery.write("town.yaml", TOWN), "-o", "one", "--seed", row["seed"],
                  "--set", f"drift={row['drift']}", f"--set=length={row['length']}")
    again, = read_results(orrery.folder / "one")
    for column in ("fingerprint", "richest", "position"):
        assert again[column] == row[column]
    assert row["fingerprint"] in done.stdout


def test_one_run_spreads_its_partitions_over_ranks(orrery):
    orrery("run", orrery.write("town.yaml", TOWN), "-o", "out", "--threads", 2, ranks=2)
    assert [rank["tasks"] for rank in read_manifest(orrery.folder / "out")["load"]] == [1, 1]


def test_both_back_ends_give_the_same_output(orrery, reference):
    job = write_job(orrery, **GRID)
    orrery("sweep", job, "-o", "native", "--backend", "native", ranks=2)
    assert_same_output(reference, orrery.folder / "native")
    assert read_manifest(orrery.folder / "native")["backend"] == "native"
    orrery("sweep", job, "-o", "cached")
    assert read_manifest(orrery.folder / "cached")["backend"] == "native"
    orrery("sweep", job, "-o", "vm", "--backend", "vm")
    assert read_manifest(orrery.folder / "vm")["backend"] == "vm"


def test_shards_and_merge(orrery, reference):
    job = write_job(orrery, **GRID)
    out = orrery.folder / "out"
    for shard in (0, 2):
        orrery("sweep", job, "-o", out, "--shard", f"{shard}/3")
    assert "8-15" in orrery("merge", out, status=1).stderr
    assert not (out / "canonical.h5").exists()
    status = read_status(orrery, out)
    assert (status["done"], status["failed"], status["left"]) == ("16", "0", "8")

    for _ in range(2):
        assert "8 runs" in orrery("sweep", job, "-o", out, "--shard", "1/3").stdout
    assert "merge" in read_status(orrery, out)["state"]
    orrery("merge", out, ranks=2)
    assert_same_output(reference, out)
    assert tasks_done(out) == 24 * 2
    status = read_status(orrery, out)
    assert (status["state"], status["done"], status["left"]) == ("finished", "24", "0")


def test_more_shards_than_runs(orrery):
    job = write_job(orrery, replicates=2)
    for shard in range(4):
        orrery("sweep", job, "-o", "out", "--shard", f"{shard}/4")
    orrery("merge", "out")
    assert len(read_results(orrery.folder / "out")) == 2


def test_a_finished_folder_is_left_alone(orrery):
    job = write_job(orrery, replicates=2)
    orrery("sweep", job)
    out, = (orrery.folder / "out").iterdir()

    def stamps():
        return {file.name: file.stat().st_mtime_ns for file in out.iterdir()}

    before = stamps()
    assert "already finished" in orrery("sweep", job).stderr
    assert "already finished" in orrery("merge", out).stderr
    assert "--force" in orrery("sweep", job, "-o", out, "--seed", 2, status=2).stderr
    assert stamps() == before
    orrery("sweep", job, "--force")
    assert stamps()["canonical.h5"] > before["canonical.h5"]


@pytest.mark.parametrize("ranks", [None, 2])
def test_failed_runs_are_rows_and_do_not_flood_the_screen(orrery, ranks):
    job = write_job(orrery, **DOOMED)
    done = orrery("sweep", job, "-o", "out", ranks=ranks, env=BRISK, status=3)
    rows = read_results(orrery.folder / "out")
    assert [row["status"] for row in rows] == ["ok"] * 20 + ["failed"] * 20
    assert done.stderr.count("division by zero") == 10
    assert "20 of 40 runs failed" in done.stderr
    assert read_status(orrery, "out")["failed"] == "20"
    orrery("sweep", job, "-o", "out", status=3)


def test_a_shard_exits_by_its_own_runs(orrery):
    job = write_job(orrery, **DOOMED)
    for _ in range(2):
        orrery("sweep", job, "-o", "out", "--shard", "1/2", status=3)
    orrery("sweep", job, "-o", "out", "--shard", "0/2")
    assert "run 20 failed" in orrery("merge", "out", status=3).stderr


def replicates_needed(values, least, half_width):
    for n in range(least, len(values)):
        if stats.t.ppf(0.975, n - 1) * statistics.stdev(values[:n]) / math.sqrt(n) <= half_width:
            return n
    return len(values)


@pytest.mark.threaded
def test_adaptive_replicates_never_depend_on_timing(orrery):
    orrery("sweep", write_job(orrery, "all.yaml", **{**ADAPTIVE, "replicates": 40}), "-o", "all")
    rows = read_results(orrery.folder / "all")
    points = [rows[first:first + 40] for first in range(0, len(rows), 40)]
    counts = [replicates_needed([float(row["position"]) for row in point], 3, 0.4)
              for point in points]
    assert len(set(counts)) > 2 and max(counts) == 40

    job = write_job(orrery, **ADAPTIVE)
    orrery("sweep", job, "-o", "one", "--threads", 1)
    one = orrery.folder / "one"
    assert read_results(one) == [row for point, n in zip(points, counts) for row in point[:n]]

    orrery("sweep", job, "-o", "wide", "--threads", 16)
    orrery("sweep", job, "-o", "ranks", "--threads", 2, ranks=3)
    for shard in range(3):
        orrery("sweep", job, "-o", "shards", "--shard", f"{shard}/3")
    orrery("merge", "shards")
    for threads in (1, 1, 1, 3, 1, 5, 5, 2):  # odd counts leave runs with one partition done
        orrery("sweep", job, "-o", "stops", "--threads", threads, "--time-limit", 0, status=75)
    orrery("sweep", job, "-o", "stops")
    for other in ("wide", "ranks", "shards", "stops"):
        assert_same_output(one, orrery.folder / other)


def test_dry_run_counts_and_writes_nothing(orrery):
    job = write_job(orrery, **{**GRID, "replicates": 20_000_000})
    lines = orrery("sweep", job, "--dry-run").stdout.splitlines()
    plan = dict(line.split(None, 1) for line in lines)
    assert (plan["points"], plan["runs"], plan["tasks"]) == ("6", "120000000", "240000000")
    assert not (orrery.folder / "out").exists()


def test_dry_run_bounds_a_shard_of_an_adaptive_job(orrery):
    job = write_job(orrery, **{**GRID, "replicates": {
        "min": 3, "max": 10, "until": {"result": "position", "half_width": 0.1}}})
    lines = orrery("sweep", job, "--dry-run", "--shard", "1/3").stdout.splitlines()
    plan = dict(line.split(None, 1) for line in lines)
    assert (plan["replicates"], plan["runs"]) == ("3 to 10", "60 at most")
    assert plan["shard"] == "1/3 has 20 of the runs at most, from run 20"


def test_quiet_prints_nothing(orrery):
    done = orrery("sweep", write_job(orrery, **GRID), "--quiet")
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize("job, words", [
    ({"replicates": 3}, b"0/3 runs"),
    ({"replicates": 1}, b"million events/s"),
    ({"replicates": 1, "sweep": {"grid": {"doom": [1, -1]}}}, b"1 failed"),
])
def test_a_terminal_gets_a_bar(orrery, job, words):
    screen, terminal = pty.openpty()
    process = orrery.start("sweep", write_job(orrery, **job), *ENDLESS, stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"left" not in shown:
        assert select.select([screen], [], [], TIMEOUT)[0]
        shown += os.read(screen, 4096)
    process.terminate()
    finish(process, status=75)
    os.close(screen)
    assert b"\r[" in shown and words in shown and b"log " in shown


@pytest.mark.parametrize("arguments, message", [
    (("sweep", "none.yaml"), "none.yaml"),
    (("sweep", "job.yaml", "--treads", 2), "did you mean '--threads'"),
    (("sweep", "job.yaml", "-o", "job.yaml/out"), "job.yaml/out"),
])
def test_ranks_say_a_mistake_once(orrery, arguments, message):
    write_job(orrery)
    done = orrery(*arguments, ranks=3, env=BRISK, status=1 if "-o" in arguments else 2)
    assert done.stderr.count("error:") == 1 and message in done.stderr


def test_unjoined_copies_are_refused(orrery):
    done = orrery("sweep", write_job(orrery), env={"SLURM_STEP_NUM_TASKS": 4}, status=2)
    assert "--mpi=pmix" in done.stderr


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core cannot be pinned")
@pytest.mark.parametrize("binding, warned", [("hwthread", True), ("none", False)])
def test_pinned_threads_are_warned_of(orrery, binding, warned):
    done = run([*mpirun(1, binding), BINARY, "sweep", write_job(orrery), "--threads", 2],
               cwd=orrery.folder)
    assert ("--bind-to none" in done.stderr) == warned


def test_warnings_are_shown_but_do_not_flood_the_screen(orrery):
    job = orrery.write("job.yaml", f"""
        scenario: {json.dumps(str(ROOT / "tests" / "cases" / "cascade-guards.yaml"))}
        replicates: 30
    """)
    stderr = orrery("sweep", job, "--quiet", ranks=2).stderr
    assert stderr.count("warning: run ") == 10 and "warnings in all" in stderr
