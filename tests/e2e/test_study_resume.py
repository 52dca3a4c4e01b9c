"""A study's folder: kills, stops, launchers, and what may not be mixed."""

import json
import os
import shlex
import signal
import time

import pytest

from harness import TIMEOUT, finish, mpirun
from studies import SLOW_FIT, assert_same_study, write_slow_fit, write_study
from sweeps import read_status

SOBOL = {"samples": 8, "ranges": {"x": [0, 1]}}


@pytest.fixture(scope="module")
def whole(module_orrery):
    """The slow calibration, never interrupted."""
    module_orrery("study", write_slow_fit(module_orrery), "-o", "whole", "--backend", "vm")
    return module_orrery.folder / "whole"


def freeze_in_mid_round(process, folder, sealed):
    """Stops the driver and its sweep when the round has such a file, but no output."""
    deadline = time.monotonic() + TIMEOUT
    while True:
        os.killpg(process.pid, signal.SIGSTOP)
        if any(folder.glob(sealed)) and not (folder / "canonical.h5").exists():
            return
        os.killpg(process.pid, signal.SIGCONT)
        assert process.poll() is None and time.monotonic() < deadline, "the round was missed"
        time.sleep(0.002)


def start_study(orrery, *options):
    return orrery.start("study", write_slow_fit(orrery), "-o", "out", "--backend", "vm",
                        "--threads", 1, "--checkpoint-every", 0.01, *options)


def test_a_study_killed_in_mid_round_resumes_to_the_same_files(orrery, whole):
    out = orrery.folder / "out"
    process = start_study(orrery)
    freeze_in_mid_round(process, out / "round-002", "parts/part-*.h5")
    assert "another study is writing" in orrery("study", "job.yaml", "-o", "out", status=2).stderr
    assert read_status(orrery, "out")["state"] == "running"
    os.killpg(process.pid, signal.SIGKILL)
    finish(process, status=-signal.SIGKILL)
    status = json.loads(orrery("status", "out", "--json").stdout)
    assert (status["state"], status["round"]) == ("stopped", "round-002")
    assert status["done"] > SLOW_FIT["particles"]
    written = (out / "round-001/canonical.h5").stat().st_mtime_ns
    assert not (out / "posterior.csv").exists()
    orrery("study", "job.yaml", "-o", "out", "--threads", 2)
    assert_same_study(whole, out)
    assert (out / "round-001/canonical.h5").stat().st_mtime_ns == written


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 75), (signal.SIGKILL, -9)])
def test_a_signal_to_the_driver_alone_stops_its_sweep_too(orrery, number, status):
    process = start_study(orrery, "--turns", 10**9)
    freeze_in_mid_round(process, orrery.folder / "out/round-001", "parts/*.h5")
    os.kill(process.pid, number)
    os.killpg(process.pid, signal.SIGCONT)
    assert "the same command resumes" in finish(process, status=status).stderr
    assert "stopped" in orrery("status", "out/round-001").stdout


def test_the_time_limit_stops_a_study_that_can_then_be_moved(orrery, whole):
    job = write_slow_fit(orrery)
    stopped = orrery("study", job, "-o", "out", "--time-limit", 0, status=75)
    assert "stopped at the time limit" in stopped.stderr
    (orrery.folder / "deep").mkdir()
    (orrery.folder / "out").rename(orrery.folder / "deep/out")
    orrery("study", job, "-o", "deep/out")
    assert_same_study(whole, orrery.folder / "deep/out")


def test_rounds_under_mpirun_give_the_same_files(orrery):
    job = write_study(orrery, {"f": "x + noise"}, sensitivity=SOBOL, replicates=3)
    orrery("study", job, "-o", "alone")
    orrery("study", job, "-o", "out", "--launcher", shlex.join(mpirun(2)))
    assert json.loads((orrery.folder / "out/round-001/manifest.json").read_text())["ranks"] == 2
    assert_same_study(orrery.folder / "alone", orrery.folder / "out")
    assert "--launcher" in orrery("study", job, ranks=2, status=2).stderr
    assert "cannot run 'mpirnu'" in orrery("study", job, "--launcher", "mpirnu", status=2).stderr


def test_a_folder_takes_one_study(orrery):
    job = write_study(orrery, {"f": "x + y"}, sensitivity=SOBOL)
    own = orrery.write("out/sensitivity.csv", "mine")
    assert "in the way" in orrery("study", job, "-o", "out", "--force", status=2).stderr
    kept = own.rename(own.with_name("notes.txt"))
    orrery("study", job, "-o", "out")
    assert "name one of its rounds" in orrery("replay", "out", status=2).stderr
    assert read_status(orrery, "out").items() >= {"state": "finished", "done": "32"}.items()
    assert "already finished" in orrery("study", job, "-o", "out").stderr
    assert "another study" in orrery("study", job, "-o", "out", "--set", "y=2", status=2).stderr
    orrery("study", job, "-o", "out", "--set", "y=2", "--force")
    assert '"y": "2' in (orrery.folder / "out/round-001/job.yaml").read_text()
    assert kept.read_text() == "mine"


def test_a_scenario_edited_in_mid_study_is_not_mixed_in(orrery):
    job = write_study(orrery, {"d": "x"}, calibrate=SLOW_FIT)
    editor = orrery.write("edit", '#!/bin/sh\n"$@"\necho "seed: 3" >> model.yaml\n')
    editor.chmod(0o755)
    refused = orrery("study", job, "-o", "out", "--launcher", editor, status=2)
    assert "'model.yaml' has changed" in refused.stderr


@pytest.mark.parametrize("script, status", [("{edit}; {sweep}", 2), ("{sweep}; {edit}", 0)])
def test_a_scenario_edited_in_the_last_round(orrery, script, status):
    job = write_study(orrery, {"f": "x"}, sensitivity=SOBOL)
    orrery.write("edit", script.format(edit='echo "seed: 3" >> model.yaml', sweep='"$@"'))
    done = orrery("study", job, "-o", "out", "--launcher", "sh edit", status=status)
    assert "'model.yaml' has changed" in done.stderr
    assert (orrery.folder / "out/round-001").exists() == (status == 0)


def test_files_are_found_from_a_round_as_from_the_job(orrery):
    orrery.write("models/model.yaml", """
        params: {x: 0.0, first: {file: none.csv}, second: {file: none.csv}}
        turns: 0
        tables:
          a: {from: first, columns: {v: float}}
          b: {from: second, columns: {v: float}}
        machines: {M: {}}
        observe: {results: {f: "x * a[0].v * b[0].v"}}
    """)
    orrery.write("jobs/déjà vu.csv", "v\n3\n")
    orrery.write("b.csv", "v\n5\n")
    orrery.write("jobs/job.yaml", """
        scenario: ../models/model.yaml
        set: {first: déjà vu.csv}
        sensitivity: {method: morris, samples: 2, ranges: {x: [0, 1]}}
    """)
    done = orrery("study", "jobs/job.yaml", "--set", "second=b.csv", "--turns", 1)
    assert done.stdout.splitlines()[2].split()[:3] == ["f", "x", "15"]
