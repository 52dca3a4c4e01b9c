"""A sweep that reuses earlier runs gives what a fresh one gives, and executes only the rest."""

import itertools
import os
import shutil
import signal

import h5py
import pytest

from harness import ROOT, read_results, run
from sweeps import ENDLESS, TOWN, read_manifest, read_status, tasks_done, wait_for, write_job

PARTITIONS = 2  # of the town
GRID = {"grid": {"drift": [0.0, 0.5]}}
SMALL = {"n": 4, "length": 25}
FIXTURES = ROOT / "tests" / "fixtures"

RATES = """
    params:
      rates: {file: low.csv}
      n: 3
    tables:
      rate: {from: rates, columns: {value: float}}
      weight: {from: weights.csv, columns: {value: float}}
    turns: 3
    machines:
      M:
        count: n
        fields: {x: 0.0}
        events:
          - actions:
              - x += uniform(0, rate[0].value) * weight[1].value
    observe:
      results:
        total: sum(m.x for m in M)
"""


def sweep(orrery, folder, *words, job="job.yaml", threads=1, **options):
    return orrery("sweep", job, "--backend", "vm", "--threads", threads, "-o", folder, *words,
                  **options)


def datasets(folder):
    """All of canonical.h5 but what tells when it was made, and how long that took."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset) and name not in ("manifest", "timings/cpu_seconds"):
            found[name] = item[:].tobytes()

    with h5py.File(folder / "canonical.h5") as file:
        file.visititems(note)
    return found


def assert_same(first, second):
    assert {path.name for path in first.iterdir()} == {path.name for path in second.iterdir()}
    for path in [*first.glob("*.csv"), *first.glob("metrics.json")]:
        assert path.read_bytes() == (second / path.name).read_bytes(), path.name
    ours, theirs = datasets(first), datasets(second)
    assert ours.keys() == theirs.keys()
    assert not [name for name in ours if ours[name] != theirs[name]]


def assert_as_fresh(orrery, folder, *words, reused, status=0):
    """The folder equals a fresh sweep, and no worker executed any run that counts as reused."""
    sweep(orrery, "fresh", "--force", *words, status=status)
    assert_same(orrery.folder / folder, orrery.folder / "fresh")
    manifest = read_manifest(orrery.folder / folder)
    assert manifest["reused"] == reused
    if not manifest["design"]["adaptive"]:
        executed = manifest["runs"] - reused
        assert tasks_done(orrery.folder / folder) == executed * manifest["partitions"]


def edit(orrery, name, old, new):
    text = (orrery.folder / name).read_text()
    assert old in text
    (orrery.folder / name).write_text(text.replace(old, new))


@pytest.fixture
def old(orrery):
    """Two points of two replicates, finished in the folder `old`."""
    write_job(orrery, replicates=2, sweep=GRID, set=SMALL)
    sweep(orrery, "old")
    return orrery.folder / "old"


@pytest.mark.parametrize("folder", ["old", "new"], ids=["in place", "elsewhere"])
@pytest.mark.parametrize("change, reused", [
    ({"replicates": 3}, 4),
    ({"replicates": 1}, 2),
    ({"sweep": {"grid": {"drift": [0.5, 0.25, 0.0]}}}, 4),
    ({"sweep": {"grid": {"drift": [0.5, 1.0]}}, "replicates": 3}, 2),
    ({"description": "Again", "compare": {"drift": 0.0}}, 0),  # common random numbers
    ({"log": "changes"}, 4),
    ({"log": "none"}, 4),
], ids=str)
def test_a_changed_job(orrery, old, folder, change, reused):
    write_job(orrery, **{"replicates": 2, "sweep": GRID, "set": SMALL, **change})
    loses_runs = folder == "old" and reused < 4
    if loses_runs:
        refused = sweep(orrery, folder, "--reuse", "old", status=2).stderr
        assert f"would lose {4 - reused} of its finished runs" in refused and "--force" in refused
        assert not (old / ".orrery").exists()
    sweep(orrery, folder, "--reuse", "old", *["--force"] * loses_runs)
    assert_as_fresh(orrery, folder, reused=reused)
    assert orrery("diff", folder, "fresh").stdout == "same\n"


def test_comments_layout_and_titles_change_no_run(orrery, old):
    edit(orrery, "town.yaml", "params:", "# A town.\nname: city\ndescription: Gifts\n\nparams:")
    edit(orrery, "town.yaml", "fields: {wealth: 0}", "fields:\n      wealth: 0  # coins")
    edit(orrery, "town.yaml", "x += normal(drift, 1)", '"x+=normal( drift,1 )"')
    assert "4 of the runs were reused, and 0 executed" in sweep(
        orrery, "old", "--reuse", "old/canonical.h5").stdout
    assert_as_fresh(orrery, "old", reused=4)
    orrery("replay", "old", "--rerun")


@pytest.mark.parametrize("before, after", [
    ("normal(drift, 1)", "normal(drift, 2)"),
    ("exponential: 2", "exponential: 2.5"),
    ("max(10, length // 100)", "max(5, length // 100)"),
    ("{x: 0.0, steps_taken: 0}", "{steps_taken: 0, x: 0.0}"),
])
def test_a_change_to_the_model_reuses_nothing(orrery, old, before, after):
    edit(orrery, "town.yaml", before, after)
    assert "none of its runs: its model differs" in sweep(orrery, "old", status=2).stderr
    assert "would lose its runs, since its model differs" in sweep(
        orrery, "old", "--reuse", "old", status=2).stderr
    assert "its model differs" in sweep(orrery, "new", "--reuse", "old").stderr
    assert_as_fresh(orrery, "new", reused=0)


@pytest.mark.parametrize("words, reused, reason", [
    (("--seed", 2), 0, "other params, seeds or last turns"),
    (("--set", "n=5"), 0, "other params, seeds or last turns"),
    (("--turns", 26), 0, "other params, seeds or last turns"),
    (("--clock", "tick"), 0, "its clock differs"),
    (("--metrics",), 0, "lacks each run's metrics"),
    (("--turns", SMALL["length"]), 4, ""),
], ids=str)
def test_options(orrery, old, words, reused, reason):
    assert reason in sweep(orrery, "new", "--reuse", "old", *words).stderr
    assert_as_fresh(orrery, "new", *words, reused=reused)


def test_a_lower_log_level_cannot_serve_a_higher(orrery):
    write_job(orrery, set=SMALL)
    sweep(orrery, "old", "--log", "changes")
    assert "its log level is lower" in sweep(orrery, "new", "--reuse", "old").stderr
    assert_as_fresh(orrery, "new", reused=0)


@pytest.mark.threaded
@pytest.mark.parametrize("level", ["full", "changes"])
@pytest.mark.parametrize("finished", [True, False])
def test_logs_of_several_blocks(orrery, level, finished):
    job = {"sweep": {"grid": {"length": [5, 300]}}, "set": {"n": 40}}
    write_job(orrery, replicates=2, **job)
    sweep(orrery, "old", *([] if finished else ["--shard", "0/1"]))
    write_job(orrery, replicates=3, log=level, **job)
    sweep(orrery, "new", "--reuse", "old", threads=3)
    assert_as_fresh(orrery, "new", reused=4)
    assert read_manifest(orrery.folder / "new")["log_rows"] > 3 * 2 * 16384


@pytest.mark.parametrize("finished", [True, False])
def test_metrics(orrery, finished):
    write_job(orrery, replicates=2, sweep=GRID, set=SMALL, metrics=True)
    sweep(orrery, "old", *([] if finished else ["--shard", "0/1"]))
    assert "its batching differs" in sweep(orrery, "old", "--no-batching", status=2).stderr
    write_job(orrery, replicates=3, sweep=GRID, set=SMALL, metrics=True)
    sweep(orrery, "old", "--reuse", "old")
    assert_as_fresh(orrery, "old", reused=4)


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("trunks, change, reused", [
    (3, {"replicates": 3, "grid": {"drift": [0.0, 1.0, 2.0]}}, 8),
    (2, {"grid": {"drift": [1.0, 0.0]}}, 4),  # A trunk's log moves to its new first branch.
    (2, {"at": 21}, 0),
], ids=str)
def test_branches(orrery, finished, trunks, change, reused):
    branch = {"at": 20, "replicates": 2, "grid": {"drift": [0.0, 1.0]}}
    params = {"n": 100, "length": 25}
    write_job(orrery, replicates=2, branch=branch, set=params)
    sweep(orrery, "out", *([] if finished else ["--shard", "0/1"]))
    write_job(orrery, replicates=trunks, branch={**branch, **change}, set=params)
    assert "trunk" not in sweep(orrery, "out", "--reuse", "out", *["--force"] * (reused < 8)).stderr
    assert_as_fresh(orrery, "out", reused=reused)


def test_several_sources_and_a_single_run(orrery, old):
    write_job(orrery, replicates=3, sweep={"grid": {"drift": [0.5, 1.0]}}, set=SMALL)
    sweep(orrery, "half", "--shard", "0/2")
    write_job(orrery, replicates=3, sweep={"grid": {"drift": [0.0, 0.5, 1.0]}}, set=SMALL)
    sweep(orrery, "fresh")
    orrery("run", "town.yaml", "-o", "one", "--backend", "vm", "--set", "drift=1.0", "--seed",
           read_results(orrery.folder / "fresh")[-1]["seed"],
           *(f"--set={name}={value}" for name, value in SMALL.items()))
    sources = ("--reuse", "old", "--reuse", "half", "--reuse", "one")
    assert "reused      6 of the runs" in sweep(orrery, "new", "--dry-run", *sources).stdout
    sweep(orrery, "new", *sources)
    assert_as_fresh(orrery, "new", reused=6)
    assert read_status(orrery, "half")["done"] == "3"


def test_the_refusal_says_what_reuse_would_keep(orrery, old):
    write_job(orrery, replicates=3, sweep=GRID, set=SMALL)
    assert "`--reuse old` would keep 4 of this job's 6 runs" in sweep(
        orrery, "old", status=2).stderr


def test_adaptive_replicates_to_a_finer_precision(orrery):
    def job(half_width):
        until = {"result": "position", "half_width": half_width}
        write_job(orrery, replicates={"min": 3, "max": 10**12, "until": until}, sweep=GRID,
                  set=SMALL, log="none")

    job(3)
    sweep(orrery, "out")
    before = len(read_results(orrery.folder / "out"))
    job(1)
    sweep(orrery, "out", "--reuse", "out")
    assert_as_fresh(orrery, "out", reused=before)
    assert len(read_results(orrery.folder / "out")) > before


@pytest.mark.parametrize("finished", [True, False])
def test_a_failed_run_is_reused_with_its_new_line_number(orrery, finished):
    write_job(orrery, sweep={"grid": {"doom": [-1, 12]}}, set=SMALL)
    edit(orrery, "town.yaml", "1 // (0 if turn == doom else 1)", "1 // odd(turn - doom)")
    edit(orrery, "town.yaml", "turns:", "functions:\n  odd(k): k // k\nturns:")
    sweep(orrery, "old", *([] if finished else ["--shard", "0/1"]), status=3)
    edit(orrery, "town.yaml", "functions:", "# One.\nfunctions:")
    edit(orrery, "town.yaml", "machines:", "# Two.\nmachines:")
    sweep(orrery, "new", "--reuse", "old", status=3)
    assert_as_fresh(orrery, "new", reused=2, status=3)
    assert "(in the call at town.yaml:" in read_results(orrery.folder / "new")[1]["error"]


def test_a_run_that_timed_out_is_executed_again(orrery):
    write_job(orrery, sweep={"grid": {"length": [5, 10**12]}}, set={"n": 4}, log="none")
    sweep(orrery, "old", "--timeout", 0.3, status=3)
    assert [row["status"] for row in read_results(orrery.folder / "old")] == ["ok", "timeout"]
    assert "reused      1 of the runs" in sweep(orrery, "new", "--reuse", "old", "--dry-run").stdout


def test_data_files(orrery):
    for name, text in {"rates.yaml": RATES, "low.csv": "value\n1\n", "high.csv": "value\n9\n",
                       "more.csv": "value\n5\n", "weights.csv": "value\n1\n2\n"}.items():
        orrery.write(name, text)

    def grow(files, reused):
        orrery.write("job.yaml", f"{{scenario: rates.yaml, sweep: {{grid: {{rates: {files}}}}}}}")
        said = sweep(orrery, "out", "--reuse", "out", "--force").stderr
        assert_as_fresh(orrery, "out", reused=reused)
        return said

    grow(["low.csv", "high.csv"], reused=0)
    grow(["more.csv", "high.csv", "low.csv"], reused=2)
    orrery.write("high.csv", "value\n8\n")
    grow(["more.csv", "high.csv", "low.csv"], reused=2)
    orrery.write("weights.csv", "value\n1\n3\n")
    assert "its data files differ" in grow(["more.csv", "high.csv", "low.csv"], reused=0)


def test_a_change_to_a_base_scenario(orrery):
    orrery.write("base.yaml", TOWN)
    orrery.write("child.yaml", "{extends: base.yaml, params: {n: 3, length: 9}}")
    orrery.write("job.yaml", "scenario: child.yaml")
    sweep(orrery, "old")
    edit(orrery, "base.yaml", "turns:", "# Days.\nturns:")
    assert "would keep 1 of" in sweep(orrery, "old", status=2).stderr
    edit(orrery, "base.yaml", "uniform_int(1, 9)", "uniform_int(1, 8)")
    assert "its model differs" in sweep(orrery, "old", status=2).stderr


def test_a_rebuilt_plugin_reuses_nothing(orrery):
    library = orrery.folder / "libplugins.so"
    run(["cc", "-shared", "-fPIC", "-I", ROOT / "include", ROOT / "tests" / "e2e" / "plugins.c",
         "-o", library])
    orrery.write("bank.yaml", """
        turns: 3
        machines:
          Bank:
            plugin: {library: libplugins.so, type: Bank}
    """)
    orrery.write("job.yaml", "{scenario: bank.yaml, replicates: 1}")
    sweep(orrery, "out")
    orrery.write("job.yaml", "{scenario: bank.yaml, replicates: 2}")
    sweep(orrery, "out", "--reuse", "out")
    assert_as_fresh(orrery, "out", reused=1)
    library.write_bytes(library.read_bytes() + b"\0")
    assert "its plug-in library differs" in sweep(orrery, "out", status=2).stderr


@pytest.mark.parametrize("source, reused", [("finished", 2), ("half-finished", 1)])
def test_output_of_the_first_release(orrery, source, reused):
    shutil.copytree(FIXTURES / "format-1" / source, orrery.folder / "out")
    shutil.copy(FIXTURES / "format-1" / "model.yaml", orrery.folder)
    orrery.write("job.yaml", "{scenario: model.yaml, sweep: {grid: {length: [10, 20, 400]}}}")
    with_metrics = sweep(orrery, "new", "--reuse", "out", "--metrics", "--dry-run").stdout
    assert ("lacks each run's metrics" in with_metrics) == (source == "finished")
    sweep(orrery, "out", "--reuse", "out")
    assert_as_fresh(orrery, "out", reused=reused)


@pytest.mark.parametrize("scenario", [
    RATES, TOWN.replace("    messages:", "    stop_when: turn == 13\n    messages:", 1)],
    ids=["data", "a last sample"])
def test_no_run_is_reused_that_a_later_revision_may_change(orrery, scenario):
    for name, text in {"model.yaml": scenario, "job.yaml": "scenario: model.yaml",
                       "low.csv": "value\n1\n", "weights.csv": "value\n1\n2\n"}.items():
        orrery.write(name, text)
    sweep(orrery, "old")
    with h5py.File(orrery.folder / "old" / "canonical.h5", "r+") as file:
        del file.attrs["revision"]  # as the first release wrote it
    assert "another revision" in sweep(orrery, "new", "--reuse", "old").stderr
    assert_as_fresh(orrery, "new", reused=0)


@pytest.mark.parametrize("dataset, reused", [("log/value", 3), ("runs/position", 0)])
def test_damaged_work_is_done_again(orrery, old, dataset, reused):
    with h5py.File(old / "canonical.h5", "r+") as file:
        file[dataset][0] += 1
    assert "is damaged" in sweep(orrery, "new", "--reuse", "old").stderr
    assert_as_fresh(orrery, "new", reused=reused)


def test_a_run_that_is_half_reused_and_half_executed(orrery, old):
    """The first partition is copied before the second is found to be damaged."""
    with h5py.File(old / "canonical.h5", "r+") as file:
        file["log/value"][file["log_index/start"][1]] += 1
    sweep(orrery, "new", "--reuse", "old")
    sweep(orrery, "fresh")
    assert_same(orrery.folder / "new", orrery.folder / "fresh")
    assert tasks_done(orrery.folder / "new") == 1


@pytest.mark.parametrize("path, message", [
    ("nowhere", "there is no folder"), (".", "not an output folder"), ("job.yaml", "neither")])
def test_a_path_that_is_no_output(orrery, path, message):
    write_job(orrery)
    assert message in sweep(orrery, "new", "--reuse", path, status=2).stderr
    assert not (orrery.folder / "new").exists()


@pytest.mark.parametrize("finished", [True, False])
def test_runs_are_given_up_only_by_force_and_only_once(orrery, finished):
    write_job(orrery, replicates=3, set=SMALL)
    sweep(orrery, "out", *([] if finished else ["--shard", "0/1"]))
    write_job(orrery, replicates=2, set=SMALL)
    assert "would lose 1 of" in sweep(orrery, "out", "--reuse", "out", status=2).stderr
    sweep(orrery, "out", "--reuse", "out", "--force", "--time-limit", 0, status=75)
    sweep(orrery, "out", "--reuse", "out")
    assert_as_fresh(orrery, "out", reused=2)


@pytest.mark.parametrize("finished", [True, False])
def test_shards_grow_a_folder_in_place(orrery, finished):
    write_job(orrery, replicates=2, sweep=GRID, set=SMALL)
    sweep(orrery, "out", *([] if finished else ["--shard", "0/1"]))
    write_job(orrery, replicates=3, sweep=GRID, set=SMALL)
    sweep(orrery, "out", "--reuse", "out", "--shard", "0/2")
    assert read_status(orrery, "out")["left"] == ("3" if finished else "1")
    sweep(orrery, "out", "--reuse", "out", "--shard", "1/2")
    orrery("merge", "out")
    assert_as_fresh(orrery, "out", reused=4)


def test_on_two_ranks(orrery, old):
    write_job(orrery, replicates=4, sweep=GRID, set=SMALL)
    sweep(orrery, "old", "--reuse", "old", ranks=2)
    assert_as_fresh(orrery, "old", reused=4)


def test_a_folder_with_a_live_writer_cannot_grow(orrery):
    write_job(orrery, set={"n": 4})
    writer = orrery.start("sweep", "job.yaml", "-o", "out", "--threads", 1, *ENDLESS)
    assert wait_for(writer, orrery.folder / "out", ".orrery/inputs-*")
    assert "is in use" in sweep(orrery, "out", "--reuse", "out", status=2).stderr
    assert len(list(orrery.folder.glob("out/.orrery/inputs-*"))) == 1


def test_a_growing_folder_changes_course_but_does_not_turn_back(orrery, old):
    write_job(orrery, "more.yaml", replicates=3, sweep=GRID, set=SMALL)
    sweep(orrery, "old", "--reuse", "old", "--shard", "0/2", job="more.yaml")
    assert "cannot grow in place" in sweep(orrery, "old", "--reuse", "old", status=2).stderr
    write_job(orrery, replicates=4, sweep=GRID, set=SMALL)
    sweep(orrery, "old", "--reuse", "old")
    assert_as_fresh(orrery, "old", reused=5)


def test_every_stop_makes_progress(orrery, old):
    write_job(orrery, replicates=2, sweep=GRID, set=SMALL, description="Again")
    for done in range(1, 4):
        sweep(orrery, "old", "--reuse", "old", "--time-limit", 0, status=75)
        assert read_status(orrery, "old")["done"] == str(done)
    sweep(orrery, "old", "--reuse", "old", "--force")
    assert_as_fresh(orrery, "old", reused=4)


@pytest.mark.sampled(2)
@pytest.mark.unsanitized
@pytest.mark.parametrize("finished", [True, False])
def test_a_kill_at_each_step_of_growing_in_place_loses_nothing(orrery, finished):
    shim = orrery.folder / "fail_disk.so"
    run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", shim,
         ROOT / "tests" / "e2e" / "fail_disk.c", "-ldl"])
    old, out, fresh = (orrery.folder / name for name in ("old", "out", "fresh"))
    write_job(orrery, replicates=2, set=SMALL, metrics=True)
    sweep(orrery, old, *([] if finished else ["--shard", "0/1"]))
    write_job(orrery, replicates=3, set=SMALL)
    sweep(orrery, fresh)
    whole = [datasets(old), datasets(fresh)] if finished else None
    for step in itertools.count(1):
        shutil.copytree(old, out)
        killed = sweep(orrery, out, "--reuse", out, status=(0, -signal.SIGKILL),
                       env={"LD_PRELOAD": shim, "KILL_AT": step})
        assert not finished or datasets(out) in whole
        sweep(orrery, out, "--reuse", out)
        assert_same(out, fresh)
        assert read_manifest(out)["reused"] == 2 and tasks_done(out) == PARTITIONS
        if killed.returncode == 0:
            break
        shutil.rmtree(out)
    assert step > len(os.listdir(fresh))
