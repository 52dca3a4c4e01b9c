"""Stops and kills cost only the work in flight, and never change the output."""

import itertools
import os
import random
import resource
import signal
import subprocess
import time

import pytest

from harness import BINARY, TIMEOUT, assert_same_output, finish, read_results, run
from sweeps import (BRISK, ENDLESS, TOWN, kill, ranks_of, read_status, tasks_done, wait_for,
                    write_job)

CHECKPOINT = "parts/checkpoint-*.h5"


@pytest.mark.threaded
def test_every_attempt_makes_progress_however_small_the_limit(orrery):
    job = write_job(orrery, replicates=2, metrics=True, set={"length": 900})
    orrery("sweep", job, "-o", "clean")
    layouts = itertools.chain([(None, 1), (2, 1)], itertools.cycle([(None, 3), (None, 1)]))
    for attempts, (ranks, threads) in enumerate(layouts):
        assert attempts < 100
        done = orrery("sweep", job, "-o", "out", "--time-limit", 0, "--threads", threads,
                      ranks=ranks, env=BRISK, status=(0, 75))
        if done.returncode == 0:
            break
        assert done.stderr.count("at the time limit") == 1
        if attempts == 0:
            status = read_status(orrery, "out")
            assert (status["done"], status["checkpointed"], status["left"]) == ("0", "1", "2")
    assert attempts > 4
    clean, out = orrery.folder / "clean", orrery.folder / "out"
    assert_same_output(clean, out)
    assert (clean / "metrics.json").read_bytes() == (out / "metrics.json").read_bytes()
    assert tasks_done(out) == 4
    assert not (out / "parts").exists()


@pytest.mark.threaded
@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM, signal.SIGINT,
                                    signal.SIGXCPU])
def test_a_signal_checkpoints(orrery, number):
    out = orrery.folder / "out"
    process = orrery.start("sweep", write_job(orrery, replicates=3), *ENDLESS, "-o", out,
                           "--threads", 4, "--checkpoint-every", 0.05)
    assert wait_for(process, out, CHECKPOINT)
    assert read_status(orrery, out)["state"] == "running"
    for _ in range(2):
        process.send_signal(number)
    assert "by a signal" in finish(process, status=75).stderr
    status = read_status(orrery, out)
    assert status["state"].startswith("stopped") and int(status["checkpointed"]) >= 1


@pytest.mark.parametrize("nohup, ending", [(False, "by a signal"), (True, "at the time limit")])
def test_a_hangup_checkpoints_unless_it_is_ignored(orrery, nohup, ending):
    out = orrery.folder / "out"
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN if nohup else signal.SIG_DFL)
    process = orrery.start("run", orrery.write("town.yaml", TOWN), *ENDLESS, "-o", out,
                           "--checkpoint-every", 0.01, "--time-limit", 1 if nohup else TIMEOUT)
    signal.signal(signal.SIGHUP, before)
    assert wait_for(process, out, CHECKPOINT)
    process.send_signal(signal.SIGHUP)
    assert ending in finish(process, status=75).stderr


def test_the_work_outlives_the_reader_of_its_messages(orrery):
    job = write_job(orrery, sweep={"grid": {"doom": [1, -1]}})
    orrery("sweep", job, "-o", "clean", status=3)
    reading, writing = os.pipe()
    os.close(reading)
    orrery("sweep", job, "-o", "out", stdout=writing, stderr=subprocess.STDOUT, status=3)
    assert_same_output(orrery.folder / "clean", orrery.folder / "out")
    assert orrery("run", "town.yaml", stdout=writing).stderr == ""
    os.close(writing)


def test_no_file_takes_the_place_of_a_closed_stream(orrery):
    """The compiler reports what the program has open."""
    compiler = orrery.write("cc", "#!/bin/sh\nreadlink /proc/$PPID/fd/[012] > open; false\n")
    compiler.chmod(0o755)
    run(["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", BINARY, "run", orrery.write("town.yaml", TOWN),
         "--backend", "native"], cwd=orrery.folder, status=1,
        env={"ORRERY_CC": compiler, "XDG_CACHE_HOME": orrery.folder / "cache"})
    assert (orrery.folder / "open").read_text().split() == ["/dev/null"] * 3


@pytest.mark.parametrize("target", ["mpirun", 0, 2])
def test_a_signal_to_one_rank_stops_them_all(orrery, target):
    out = orrery.folder / "out"
    process = orrery.start("sweep", write_job(orrery, replicates=3), *ENDLESS, "-o", out,
                           "--threads", 1, "--checkpoint-every", 0.05, ranks=3, env=BRISK)
    assert wait_for(process, out, CHECKPOINT)
    os.kill(process.pid if target == "mpirun" else ranks_of(process)[target], signal.SIGUSR1)
    assert finish(process, status=75).stderr.count("the same command resumes") == 1


def test_a_finished_run_is_sealed_though_the_next_never_ends_a_turn(orrery):
    orrery.write("slow.yaml", """
        params: {draws: 1}
        turns: 1
        machines:
          Drawer:
            count: 10000
            fields: {x: 0}
            events:
              - actions:
                  - x += sum(uniform_int(0, 1) for i in range(draws))
    """)
    job = orrery.write("job.yaml", "{scenario: slow.yaml, sweep: {grid: {draws: [300, 1e7]}}}")
    process = orrery.start("sweep", job, "-o", "out", "--threads", 1, "--backend", "vm",
                           "--log", "none", "--checkpoint-every", 0.001)
    assert wait_for(process, orrery.folder / "out", "parts/part-*")
    process.kill()
    assert read_status(orrery, "out")["done"] == "1"


def test_a_killed_rank_ends_the_job(orrery):
    out = orrery.folder / "out"
    process = orrery.start("sweep", write_job(orrery, replicates=3), *ENDLESS, "-o", out,
                           "--checkpoint-every", 0.05, ranks=2, env=BRISK)
    assert wait_for(process, out, CHECKPOINT)
    kill(ranks_of(process)[1:])
    assert finish(process, status=None).returncode != 0
    assert read_status(orrery, out)["state"].startswith("stopped")


def test_ranks_save_their_work_when_mpirun_is_killed(orrery):
    out = orrery.folder / "out"
    process = orrery.start("sweep", write_job(orrery, replicates=3), *ENDLESS, "-o", out,
                           "--threads", 1, "--log", "full", ranks=2)
    assert wait_for(process, out, "parts/*tmp*")
    process.kill()
    deadline = time.monotonic() + TIMEOUT
    while read_status(orrery, out)["state"] == "running":
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert any(out.glob(CHECKPOINT))


def test_a_resume_waits_for_the_survivor_of_a_killed_job(orrery):
    out = orrery.folder / "out"
    command = ("sweep", write_job(orrery, replicates=3), *ENDLESS, "-o", out, "--threads", 1)
    process = orrery.start(*command, "--checkpoint-every", 0.05, ranks=2)
    assert wait_for(process, out, CHECKPOINT)
    kill([process.pid, ranks_of(process)[1]])
    orrery(*command, "--time-limit", 0, status=75)


def test_a_second_writer_is_refused(orrery):
    out = orrery.folder / "out"
    command = ("run", orrery.write("town.yaml", TOWN), *ENDLESS, "-o", out)
    process = orrery.start(*command, "--checkpoint-every", 0.05)
    assert wait_for(process, out, CHECKPOINT)
    orrery(*command, status=2)
    orrery(*command, "--force", status=2)
    orrery("merge", out, status=2)
    assert process.poll() is None


def kill_an_attempt(orrery, job, out, dice):
    """Gives the stage at which it was killed, or None if it finished first."""
    ranks = dice.choice([None] * 8 + [2, 3])
    process = orrery.start("sweep", job, "-o", out, "--threads", dice.randint(1, 3),
                           "--checkpoint-every", 0.01, "--backend", "vm", ranks=ranks, env=BRISK)
    stage, sign, delay = dice.choice([("start", "*", 0.02), ("run", "parts/*tmp*", 0.1),
                                      ("run", "parts/*tmp*", 0.02),
                                      ("merge", "*canonical*", 0.02)])
    wait_for(process, out, sign)
    time.sleep(dice.uniform(0, delay))
    if ranks:
        pids = ranks_of(process)
        kill(dice.sample(pids, dice.randint(1, len(pids))) if pids else [])
    else:
        process.kill()
    return stage if finish(process, status=None).returncode != 0 else None


def test_thirty_kills(orrery):
    job = write_job(orrery, replicates=6, sweep={"grid": {"length": [20, 2500, 100]}})
    orrery("sweep", job, "-o", "clean")
    dice = random.Random(5)
    kills = []
    for folder in itertools.count():
        assert folder < 100
        out = orrery.folder / f"out{folder}"
        while len(kills) < 30 and not (out / "canonical.h5").exists():
            kills += filter(None, [kill_an_attempt(orrery, job, out, dice)])
        orrery("sweep", job, "-o", out)
        assert_same_output(orrery.folder / "clean", out)
        assert tasks_done(out) == 2 * len(read_results(out))
        assert not (out / "parts").exists()
        if len(kills) == 30:
            break
    assert set(kills) == {"start", "run", "merge"}


def test_a_fault_on_one_rank_ends_the_job_with_one_message(orrery):
    out = orrery.folder / "out"
    process = orrery.start("sweep", write_job(orrery, replicates=3), *ENDLESS, "-o", out,
                           "--log", "changes", "--threads", 1, "--checkpoint-every", 0.05, ranks=3,
                           env=BRISK)
    assert wait_for(process, out, CHECKPOINT)
    resource.prlimit(ranks_of(process)[1], resource.RLIMIT_FSIZE, (100, 100))
    stderr = finish(process, status=1).stderr
    assert stderr.count("error:") == 1 and "rank 1: " in stderr and "too large" in stderr
