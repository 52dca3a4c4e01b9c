"""Looking at a job before it has finished, and before it has begun."""

import json
import re
import shlex
import shutil
import tracemalloc

import pandas as pd
import pytest

import orrery as package
from harness import (BINARY, ROOT, assert_same_output, read_csv, read_log, read_results, read_table,
                     run)
from sweeps import ENDLESS, read_manifest, read_status, wait_for, write_job

VM = ("--backend", "vm")
DONE = [2, 3, 6, 7]  # the runs of shards 1 and 3 of 6


@pytest.fixture(autouse=True)
def program(monkeypatch):
    monkeypatch.setenv("ORRERY_BINARY", str(BINARY))


@pytest.fixture(scope="module")
def folders(module_orrery):
    """Four points of three runs: all of them, and a folder that has only those of DONE."""
    job = write_job(module_orrery, replicates=3, metrics=True, sweep={"grid": {"n": [2, 3, 4, 5]}})
    module_orrery("sweep", job, *VM, "-o", "whole")
    for shard in "1/6", "3/6":
        module_orrery("sweep", job, *VM, "-o", "begun", "--shard", shard)
    return module_orrery.folder / "whole", module_orrery.folder / "begun"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_partial_merge_has_the_runs_that_are_done_and_changes_nothing(orrery, folders, ranks):
    whole, begun = folders
    before, out = contents(begun), orrery.folder / "out"
    assert "8 more runs" in orrery("merge", begun, "--partial", "-o", out, ranks=ranks).stdout
    assert contents(begun) == before
    assert read_results(out) == [read_results(whole)[run] for run in DONE]
    assert [(row["point"], row["replicates_ok"]) for row in read_csv(out / "summary.csv")] == [
        ("0", "1"), ("1", "1"), ("2", "2")]
    index = read_table(whole, "log_index")
    is_done = pd.Series(index["run"]).isin(DONE).to_numpy().repeat(index["rows"])
    assert (read_log(out)["real"] == read_log(whole)["real"][is_done]).all()
    assert (read_manifest(out)["partial"], read_manifest(whole)["partial"]) == (True, False)
    assert read_status(orrery, out)["state"].startswith("partial")
    assert "ok: 4 runs" in orrery("replay", out, "--rerun").stdout


def test_each_look_replaces_the_last_until_the_job_is_whole(orrery, folders):
    whole, begun = folders
    work, out = shutil.copytree(begun, orrery.folder / "work"), orrery.folder / "out"
    sweep = ("sweep", whole.with_name("job.yaml"), *VM)
    orrery("merge", work, "--partial", "-o", out)
    assert "holds a partial merge" in orrery(*sweep, "-o", out, status=2).stderr
    orrery(*sweep, "-o", work, "--shard", "0/6")
    orrery("merge", work, "--partial", "-o", out)
    assert len(read_results(out)) == 6
    orrery(*sweep, "-o", work)
    orrery("merge", work, "--partial", "-o", out)
    assert_same_output(whole, out)
    assert not read_manifest(out)["partial"]


def test_a_partial_merge_never_replaces_work(orrery, folders):
    _, begun = folders
    other = shutil.copytree(begun, orrery.folder / "other")
    before = contents(other)
    for words, message in [(["--partial"], "-o OUT"), (["-o", "x"], "go with --partial"),
                           (["--partial", "-o", f"{begun}/."], "another folder"),
                           (["--partial", "-o", other, "--force"], "holds unfinished work")]:
        assert message in orrery("merge", begun, *words, status=2).stderr
    assert contents(other) == before


def test_a_partial_merge_of_adaptive_replicates_keeps_what_the_whole_would(orrery):
    rule = {"min": 2, "max": 30, "until": {"result": "position", "half_width": 3}}
    job = write_job(orrery, replicates=rule, log="none", sweep={"grid": {"n": [9, 10, 11]}})
    orrery("sweep", job, *VM, "-o", "whole")
    orrery("sweep", job, *VM, "-o", "begun", "--shard", "1/3")
    orrery("merge", "begun", "--partial", "-o", "out")
    middle = [row for row in read_results(orrery.folder / "whole") if row["point"] == "1"]
    assert read_results(orrery.folder / "out") == middle and len(middle) < 30


def test_a_live_job_can_be_opened(orrery):
    job = write_job(orrery, log="none", sweep={"grid": {"length": [5, 1e12]}})
    process = orrery.start("sweep", job, *VM, "-o", "out", "--threads", 1,
                           "--checkpoint-every", 0.2)
    assert wait_for(process, orrery.folder / "out", "parts/part-*")
    with pytest.warns(UserWarning, match="not finished"), \
            package.open(orrery.folder / "out") as experiment:
        assert experiment.is_partial and list(experiment.runs["length"]) == [5]
    assert process.poll() is None


def test_a_folder_with_no_run_done_says_so(orrery):
    orrery("sweep", write_job(orrery), *ENDLESS, "-o", "out", "--time-limit", 0, status=75)
    with pytest.raises(FileNotFoundError, match="no run of .* is done yet"):
        package.open(orrery.folder / "out")


@pytest.mark.expensive
def test_the_report_of_an_unfinished_folder_says_that_it_is_partial(orrery, folders):
    run([ROOT / "tools" / "orrery-report", folders[1], "-o", orrery.folder / "page.html"])
    assert "Partial: 8 runs not done yet" in (orrery.folder / "page.html").read_text()


@pytest.mark.sampled(2)
@pytest.mark.expensive
@pytest.mark.parametrize("sweep", ["{grid: {a: [0, 1.7e308], b: [-1.7e308, 1e-320, 1]}}", "{}"])
def test_the_report_takes_the_largest_numbers(orrery, sweep):
    orrery.write("huge.yaml", """
        params: {a: 1.7e308, b: 1.0}
        turns: 2
        machines: {A: {fields: {u: "uniform(-1, 1)"}}}
        observe: {results: {x: "a * A[0].u", y: b}, series: {z: a * (turn - 1)}}
    """)
    job = orrery.write("job.yaml", f"{{scenario: huge.yaml, replicates: 3, sweep: {sweep}}}")
    orrery("sweep", job, *VM, "-o", "out")
    run([ROOT / "tools" / "orrery-report", orrery.folder / "out"])
    assert "too large to draw" in (orrery.folder / "out" / "report.html").read_text()


@pytest.mark.expensive
def test_reading_one_run_does_not_read_them_all(orrery):
    runs = 100_000
    orrery.write("tiny.yaml", "{turns: 0, machines: {A: {}}, observe: {series: {n: count(A)}}}")
    job = orrery.write("job.yaml", f"{{scenario: tiny.yaml, replicates: {runs}}}")
    orrery("sweep", job, *VM, "-o", "out")
    with package.open(orrery.folder / "out") as experiment:
        experiment.log(run=4), experiment.series("n", run=4)
    with package.open(orrery.folder / "out") as experiment:
        tracemalloc.start()
        assert list(experiment.series("n", run=5)["run"]) == [5]
        assert set(experiment.log(run=5)["run"]) == {5}
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 8 * runs  # one column
        assert len(experiment.timings) == runs


def test_a_dry_run_lists_the_axes_and_a_step_that_misses_its_end(orrery):
    job = write_job(orrery, sweep={"grid": {
        "drift": {"from": 0, "to": 1, "step": 0.3}, "n": {"from": 2, "to": 200, "step": 2}}})
    lines = orrery("sweep", job, "--dry-run").stdout.splitlines()
    assert [line.split(None, 1)[1] for line in lines if line.startswith("axis")] == [
        "drift: 0, 0.3, 0.6, 0.9 (4 values; the step misses the end, 1)",
        "n: 2, 4, 6, 8, ..., 198, 200 (100 values)"]


def read_estimate(orrery, *words):
    lines = orrery("sweep", *words, "--estimate").stdout.splitlines()
    return dict(line.split(None, 1) for line in lines)


def as_bytes(text):
    amount, unit = re.match(r"([\d.]+) (\w?)B", text).groups()
    return float(amount) * 1000 ** " kMGT".index(unit or " ")


def test_an_estimate_writes_nothing_and_forecasts_the_disk(orrery):
    job = write_job(orrery, "my job.yaml", replicates=20, sweep={"grid": {"n": [10, 50]}})
    estimate = read_estimate(orrery, job, *VM, "-o", "out")
    assert not (orrery.folder / "out").exists()
    orrery("sweep", job, *VM, "-o", "out")
    size = sum(map(len, contents(orrery.folder / "out").values()))
    assert size / 2 < as_bytes(estimate["disk"]) < size * 2
    _, *words = shlex.split(estimate["submit"])
    assert "#SBATCH" in orrery(words[0], "--dry-run", *words[1:]).stdout


def test_an_estimate_counts_a_trunk_once(orrery):
    orrery.write("noise.yaml", """
        turns: 402
        machines: {A: {count: 100, fields: {x: 0.0}, events: [{actions: ["x = random()"]}]}}
    """)
    job = orrery.write("job.yaml", json.dumps({
        "scenario": "noise.yaml", "log": "changes", "branch": {"at": 400, "replicates": 40}}))
    estimate = read_estimate(orrery, job, *VM)
    orrery("sweep", job, *VM, "-o", "out")
    size = sum(map(len, contents(orrery.folder / "out").values()))
    assert size / 1.3 < as_bytes(estimate["disk"]) < size * 1.3


@pytest.mark.expensive
def test_an_estimate_extrapolates_a_long_run(orrery):
    """A turn logs 100 random floats, which cannot be stored in less than 6 bytes each."""
    orrery.write("long.yaml", """
        turns: 1000000000
        machines: {A: {count: 100, fields: {x: 0.0}, events: [{actions: ["x = random()"]}]}}
    """)
    job = orrery.write("job.yaml", json.dumps({"scenario": "long.yaml", "log": "changes"}))
    estimate = read_estimate(orrery, job, *VM)
    assert "1 cut short" in estimate["sampled"]
    assert 6e11 < as_bytes(estimate["disk"]) < 12e11
