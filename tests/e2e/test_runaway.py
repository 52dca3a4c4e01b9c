"""One bad run costs only itself: a stuck turn, an endless log, a timeout, or too much memory."""

import json
import os
import resource
import signal
import time
from pathlib import Path

import h5py
import pytest

from harness import BINARY, TIMEOUT, finish, read_csv, read_results, read_table, run
from sweeps import read_manifest, read_status, wait_for

BACKENDS = ["vm", pytest.param("native", marks=pytest.mark.expensive)]

# With n = 1000000, turn 1 would take hours.
LOOP = """
    params: {n: 10}
    turns: 3
    machines:
      A:
        fields: {s: 0}
        events:
          - actions:
              - for: i in range(n)
                do:
                  - for: j in range(n)
                    do: ["s = (s + j) % 1000"]
    observe:
      series: {level: "A[0].s"}
      results: {s: "A[0].s"}
"""
LOOP_JOB = "scenario: loop.yaml\nsweep: {grid: {n: [1, 2, 1000000, 3]}}\n"

# Each is stuck somewhere else, for a day or more.
STUCK = {
    "while": """
        limits: {iterations: 1e18}
        machines: {A: {fields: {s: 0}, events: [{actions: [{while: s >= 0, do: [s = 1 - s]}]}]}}""",
    "aggregate": """
        machines:
          A: {count: 200000, fields: {x: 0.0}, events: [{actions: ["x = sum(a.x for a in A)"]}]}""",
    "function": """
        functions: {spin(n): "sum(sum(i % 2 for i in range(n)) for j in range(n))"}
        machines: {A: {fields: {s: 0}, events: [{actions: ["s = spin(99999999)"]}]}}""",
    "creation": """
        machines: {A: {count: 1000, fields: {x: "sum(random() for i in range(999999999))"}}}""",
    "result": """
        machines: {A: {count: 1000}}
        observe: {results: {x: "sum(sum(i % 2 for i in range(999999999)) for a in A)"}}""",
}


@pytest.fixture
def loop_job(orrery):
    orrery.write("loop.yaml", LOOP)
    return orrery.write("job.yaml", LOOP_JOB)


def read_json_status(orrery, folder):
    return json.loads(orrery("status", folder, "--json").stdout)


def await_status(orrery, process, condition):
    assert wait_for(process, orrery.folder / "out", ".orrery/running-*")
    deadline = time.monotonic() + TIMEOUT
    while not condition(status := read_json_status(orrery, "out")):
        assert time.monotonic() < deadline and process.poll() is None
        time.sleep(0.1)
    return status


def statuses(folder):
    return [row["status"] for row in read_results(folder)]


@pytest.mark.threaded
@pytest.mark.parametrize("backend", BACKENDS)
def test_the_time_limit_reaches_into_a_turn(orrery, loop_job, backend):
    stopped = orrery("sweep", loop_job, "-o", "out", "--threads", 1, "--log", "none",
                     "--backend", backend, "--time-limit", 0.3, status=75)
    assert "run 2 was stopped inside turn 1" in stopped.stderr
    assert read_status(orrery, "out")["missing"] == "2-3"


@pytest.mark.threaded
def test_status_shows_a_stuck_run_and_a_signal_ends_it(orrery, loop_job):
    process = orrery.start("sweep", loop_job, "-o", "out", "--threads", 1, "--log", "none",
                           "--backend", "vm", "--checkpoint-every", 0.1)
    status = await_status(orrery, process, lambda status: status["done"] == 2 and status["running"])
    (stuck,) = status["running"]
    assert (status["state"], stuck["run"], stuck["last_turn"]) == ("running", 2, 3)
    assert stuck["seconds"] > 0
    assert read_status(orrery, "out")["running"].startswith("run 2: turn 1 of 3, after")
    process.send_signal(signal.SIGTERM)
    finish(process, status=75)
    status = read_json_status(orrery, "out")
    assert (status["state"], status["running"], status["seconds_left"]) == ("stopped", [], None)


def test_status_forecasts_from_the_pace_of_the_turns(orrery):
    orrery.write("long.yaml", "{turns: 1e11, machines: {A: {events: [{actions: []}]}}}")
    job = orrery.write("job.yaml", "{scenario: long.yaml, replicates: 3, log: none}")
    process = orrery.start("sweep", job, "-o", "out", "--threads", 1, "--backend", "vm")
    status = await_status(orrery, process, lambda status: status["running"])
    (first,) = status["running"]
    assert status["seconds_left"] == pytest.approx(3e11 * first["seconds"] / first["turn"], 0.01)


def test_a_stop_does_not_wait_for_a_slice_that_was_sized_on_cheap_turns(orrery):
    scenario = orrery.write("phase.yaml", """
        turns: 1000000000
        scheduling: {clock: event, work: event}
        machines:
          Shop: {count: 100000, fields: {price: "random()"}, passive_on_entry: true}
          Buyer:
            fields: {best: 0.0}
            dwell: 1
            events: [{when: turn > 300000, actions: ["best = min(s.price for s in Shop)"]}]
    """)
    stopped = orrery("run", scenario, "-o", "out", "--log", "none", "--backend", "vm",
                     "--time-limit", 0.5, status=75)
    assert "inside turn" not in stopped.stderr
    assert read_status(orrery, "out")["checkpointed"] == "1"


@pytest.mark.parametrize("backend", [
    "vm", pytest.param("native", marks=[pytest.mark.expensive, pytest.mark.sampled(2)])])
@pytest.mark.parametrize("place", STUCK)
def test_a_timeout_reaches_any_loop(orrery, place, backend):
    scenario = orrery.write("stuck.yaml", "        turns: 2" + STUCK[place])
    orrery("run", scenario, "-o", "out", "--log", "none", "--backend", backend, "--timeout", 0.2,
           status=3)
    (row,) = read_results(orrery.folder / "out")
    turn = {"creation": "0", "result": "2"}.get(place, "1")
    assert (row["status"], row["turns"]) == ("timeout", turn)
    assert row["error"].partition(" (in the call at")[0].endswith("timed out")


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("slow", ["near(B, 1)", "sample(B, 200000)"])
def test_a_timeout_reaches_a_slow_step_that_has_no_loop(orrery, slow, backend):
    """The engine itself asks only every so many steps, and would name no line."""
    scenario = orrery.write("slow.yaml", """
        turns: 1
        spaces: {field: {size: [1]}}
        machines: {B: {count: 200000, space: field, events: [{actions: ["let k = count(%s)"]}]}}
    """.replace("%s", slow))
    orrery("run", scenario, "-o", "out", "--log", "none", "--backend", backend, "--timeout", 0.5,
           status=3)
    (row,) = read_results(orrery.folder / "out")
    assert row["status"] == "timeout"
    assert row["turns"] == "0" or row["error"].startswith("slow.yaml:")


@pytest.mark.parametrize("words", ["job 3: timed out", "turn 3: out of memory"])
def test_a_models_own_words_make_no_cutoff(orrery, words):
    scenario = orrery.write("turn 1.yaml", json.dumps({
        "turns": 1,
        "machines": {"A": {"events": [{"actions": [f'assert(turn < 0, "{words}")']}]}}}))
    orrery("run", scenario, "-o", "out", status=3)
    assert statuses(orrery.folder / "out") == ["failed"]
    assert "no rerun could repeat" not in orrery("replay", "out", "--rerun", status=None).stderr


@pytest.mark.threaded
def test_a_run_that_times_out_costs_only_itself(orrery, loop_job):
    out = orrery.folder / "out"
    orrery("sweep", loop_job, "-o", out, "--backend", "vm", "--timeout", 0.3, status=3)
    assert statuses(out) == ["ok", "ok", "timeout", "ok"]
    assert [row["replicates_failed"] for row in read_csv(out / "summary.csv")] == list("0010")
    manifest = read_manifest(out)
    assert (manifest["format_version"], manifest["failed"], manifest["timed_out"]) == (2, 1, 1)
    assert read_json_status(orrery, out)["timed_out"] == 1
    orrery("replay", out)
    rerun = orrery("replay", out, "--rerun", "--threads", 1)
    assert "ok: 3 runs" in rerun.stdout and "passed over 1 run that timed out" in rerun.stderr
    cpu = read_table(out, "timings")["cpu_seconds"]
    assert cpu[2] > 10 * max(cpu[[0, 1, 3]]) and (cpu >= 0).all()
    again = orrery("sweep", loop_job, "-o", out, "--timeout", 9, "--reuse", out, status=3)
    assert f"into a new folder with `--reuse {out}`" in again.stderr


def test_a_timeout_counts_every_attempt(orrery, loop_job):
    """Each attempt gives the stuck run a second or so, and none of them a checkpoint."""
    words = ("sweep", loop_job, "-o", "out", "--threads", 1, "--log", "none", "--backend", "vm",
             "--time-limit", 0.2, "--timeout", 2)
    codes = [orrery(*words, status=(3, 75)).returncode]
    while codes[-1] == 75 and len(codes) < 6:
        codes.append(orrery(*words, status=(3, 75)).returncode)
    assert codes[0] == 75 and statuses(orrery.folder / "out") == ["ok", "ok", "timeout", "ok"]


@pytest.mark.parametrize("plain, bounded", [
    ("scenario: loop.yaml\n", "scenario: loop.yaml\ntimeout: 60  # a minute\n"),
    ("scenario: loop.yaml\n", "scenario: loop.yaml\ntimeout: 60"),
    ("\ufeffscenario: loop.yaml\r\n", "\ufefftimeout : 1e3\r\nscenario: loop.yaml\r\n"),
    ("{scenario: loop.yaml}", "{timeout: 0.5, scenario: loop.yaml}"),
    ("{scenario: loop.yaml}", "{scenario: loop.yaml, timeout: 9}"),
    ('{\n  "scenario": "loop.yaml"\n}', '{\n  "scenario": "loop.yaml",\n  "timeout": 9\n}')])
def test_a_jobs_timeout_is_no_part_of_its_identity(orrery, loop_job, plain, bounded):
    plans = [orrery("sweep", orrery.write("job.yaml", text.encode()), "--dry-run").stdout
             for text in (plain, bounded)]
    assert "out/job-" in plans[0] and plans[0] == plans[1]


def test_a_job_has_a_timeout_and_the_command_overrides_it(orrery, loop_job):
    orrery.write("job.yaml", LOOP_JOB + "log: none\ntimeout: 0.1\n")
    words = ("sweep", loop_job, "-o", "out", "--backend", "vm")
    orrery(*words, "--timeout", 0, "--time-limit", 0.3, status=75)
    orrery(*words, status=3)
    assert "ok: 3 runs" in orrery("replay", "out", "--rerun").stdout


@pytest.mark.parametrize("value", ["-1", "1h", "[1]", "nan"])
def test_a_bad_timeout_is_refused(orrery, loop_job, value):
    orrery.write("job.yaml", f"{LOOP_JOB}timeout: {value}\n")
    assert "job.yaml:3:10: error: 'timeout'" in orrery("sweep", loop_job, status=2).stderr


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_limit_on_work_fails_the_turn_that_passes_it(orrery, backend):
    """Each turn has 7 steps and 7 deliveries, so the work is 14 times the turn."""
    orrery.write("work.yaml", """
        params: {end: 1}
        turns: end
        limits: {work: 14000}
        messages: {ping: {}}
        machines:
          A:
            count: 7
            events: [{actions: [{emit_message: {message: ping, target: self}}]}]
            messages_accepted: {ping: {handlers: [{actions: []}]}}
    """)
    job = orrery.write("job.yaml", "{scenario: work.yaml, sweep: {grid: {end: [1000, 1001, 1e9]}}}")
    orrery("sweep", job, "-o", "out", "--backend", backend, status=3)
    rows = read_results(orrery.folder / "out")
    assert [(row["status"], row["turns"], row["steps"]) for row in rows] == [
        ("ok", "1000", "7000"), ("failed", "1001", "7007"), ("failed", "1001", "7007")]
    assert "limits: {work: N}" in rows[2]["error"]
    assert "ok: 3 runs" in orrery("replay", "out", "--rerun").stdout


@pytest.mark.parametrize("threads", [1, 2])
def test_an_endless_log_that_fills_the_disk_spares_the_finished_runs(orrery, threads):
    orrery.write("chatty.yaml", """
        params: {end: 10}
        turns: end
        machines: {A: {count: 100, fields: {x: 0.0}, events: [{actions: ["x = random()"]}]}}
    """)
    job = orrery.write("job.yaml", "{scenario: chatty.yaml, sweep: {grid: {end: [1, 2, 3, 1e9]}}}")
    failed = orrery("sweep", job, "-o", "out", "--threads", threads, "--backend", "vm", status=1,
                    limits={resource.RLIMIT_FSIZE: 3 << 20})
    assert "The log of run 3" in failed.stderr and "HDF5" not in failed.stderr
    assert read_status(orrery, "out")["done"] == "3"
    assert not list((orrery.folder / "out").rglob("*.tmp"))


def test_a_checkpoint_that_fails_ends_nothing(orrery):
    scenario = orrery.write("big.yaml", """
        turns: 200
        machines: {P: {count: 20000, fields: {a: 0.0}, events: [{actions: ["a += random()"]}]}}
    """)
    done = orrery("run", scenario, "-o", "out", "--log", "none", "--backend", "vm",
                  "--checkpoint-every", 1e-6, limits={resource.RLIMIT_FSIZE: 200_000})
    assert "run 0 could not be checkpointed" in done.stderr and "HDF5" not in done.stderr
    assert statuses(orrery.folder / "out") == ["ok"]


@pytest.mark.unsanitized
@pytest.mark.parametrize("hungry", [
    "machines: {A: {count: n}}",
    """limits: {elements: 1e9}, functions: {drawn(k): "count(sample(range(k), k))"},
       machines: {A: {fields: {s: drawn(n)}}}""",
], ids=["entities", "function"])
def test_a_run_that_ran_out_of_memory_is_neither_rerun_nor_reused(orrery, hungry):
    orrery.write("mem.yaml", "{params: {n: 1}, turns: 1, " + hungry + "}")
    job = orrery.write("job.yaml", "{scenario: mem.yaml, sweep: {grid: {n: [1, 9e7, 2]}}}")
    orrery("sweep", job, "-o", "out", "--backend", "vm", "--log", "none", status=3,
           limits={resource.RLIMIT_AS: 600 << 20})
    rerun = orrery("replay", "out", "--rerun")
    assert "ok: 2 runs" in rerun.stdout and "ran out of memory" in rerun.stderr
    again = orrery("sweep", job, "-o", "out", "--log", "none", "--reuse", "out", "--dry-run")
    assert "reused      2 of the runs" in again.stdout


def peak_memory(orrery, *words, status=0):
    """In kilobytes. A small parent starts the program, whose peak begins at its parent's size."""
    script = ("import resource, subprocess, sys; code = subprocess.run(sys.argv[1:]).returncode; "
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)")
    done = run(["python3", "-c", script, BINARY, *words], status=status, cwd=orrery.folder)
    return int(done.stdout.split()[-1])


@pytest.mark.unsanitized
def test_a_checkpoint_and_a_resume_need_no_more_memory_than_the_run(orrery):
    scenario = orrery.write("big.yaml", """
        turns: 2
        machines:
          P:
            count: 800000
            fields: {a: 0.0, b: 0.0, c: 0.0, d: 0.0}
            events: [{actions: ["a += random()"]}]
    """)
    words = ("run", scenario, "--log", "none", "--backend", "vm", "-q")
    alone = peak_memory(orrery, *words, "-o", "plain")
    assert peak_memory(orrery, *words, "-o", "out", "--time-limit", 0, status=75) < 1.2 * alone
    assert read_status(orrery, "out")["checkpointed"] == "1"
    assert peak_memory(orrery, *words, "-o", "out") < 1.2 * alone
    assert read_results(orrery.folder / "out") == read_results(orrery.folder / "plain")


@pytest.mark.unsanitized
def test_a_rerun_of_many_series_needs_no_more_memory_than_the_sweep(orrery):
    series = {f"s{i}": f"A[0].x + {i}" for i in range(100)}
    orrery.write("many.yaml", json.dumps({
        "turns": 2000, "observe": {"series": series},
        "machines": {"A": {"fields": {"x": 0}, "events": [{"actions": ["x += 1"]}]}}}))
    job = orrery.write("job.yaml", "{scenario: many.yaml, log: none, replicates: 9}")
    sweep = peak_memory(orrery, "sweep", job, "-o", "out", "--threads", 4, "--backend", "vm")
    assert peak_memory(orrery, "replay", "out", "--rerun", "--threads", 4) < sweep


def test_the_parts_of_a_long_series_are_no_larger_than_the_result(orrery):
    orrery.write("long.yaml", "{turns: 2e5, machines: {A: {}}, observe: {series: {n: turn // 9}}}")
    job = orrery.write("job.yaml", "{scenario: long.yaml, log: none, replicates: 2}")
    orrery("sweep", job, "-o", "out", "--shard", "0/1", "--backend", "vm")
    parts = read_json_status(orrery, "out")["bytes"]
    orrery("merge", "out")
    assert parts < (orrery.folder / "out" / "canonical.h5").stat().st_size
    with h5py.File(orrery.folder / "out" / "canonical.h5") as file:
        assert (file["series/n/value"][:] == file["series/n/turn"][:] // 9).all()
        assert len(file["series/n/value"]) == 400002


def test_a_kill_during_a_compile_leaves_no_compiler_and_no_folder(orrery, loop_job):
    compiler = orrery.write("slow-cc", "#!/bin/sh\nsleep 600 &\necho $! >new; mv new pass; wait\n")
    compiler.chmod(0o755)
    scratch = orrery.folder / "scratch"
    scratch.mkdir()
    process = orrery.start("sweep", loop_job, "-o", "out", "--backend", "native", env={
        "ORRERY_CC": compiler, "TMPDIR": scratch, "XDG_CACHE_HOME": orrery.folder / "cache"})
    assert wait_for(process, orrery.folder, "pass") and os.listdir(scratch)
    command_line = Path("/proc", (orrery.folder / "pass").read_text().strip(), "cmdline")
    process.kill()

    def is_running():
        try:
            return bool(command_line.read_text())
        except OSError:
            return False

    deadline = time.monotonic() + TIMEOUT
    while is_running() or os.listdir(scratch):
        assert time.monotonic() < deadline
        time.sleep(0.01)
