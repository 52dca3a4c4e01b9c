"""The batch scheduler, against a schedule worked out by hand and a second program."""

import numpy
import pytest
from pytest import approx

from harness import ROOT, read_log
from models import run_file

SCENARIO = ROOT / "scenarios" / "batch_scheduler.yaml"
TRACE = ROOT / "scenarios" / "data" / "batch_scheduler.swf"


def start_times(run):
    log = read_log(run.folder)
    starts = ((log["kind"] == run.names("kinds").index("state"))
              & (log["slot"] == run.names("states").index("Running")))
    return dict(zip(log["entity"][starts].tolist(), log["turn"][starts].tolist()))


@pytest.mark.parametrize("policy, starts", [
    ("first_come", [0, 100, 150, 150, 150]),
    # Job 2 would delay job 1. Job 3 ends in time, and job 4 takes the core that job 1 spares.
    ("backfill", [0, 100, 150, 3, 23]),
])
def test_a_short_trace(orrery, policy, starts):
    jobs = [(0, 100, 6), (1, 50, 9), (2, 200, 4), (3, 20, 4), (4, 500, 1)]
    trace = orrery.write("short.swf", "".join(
        f"{number} {submit} -1 {runtime} {size} -1 -1 {size} {runtime}{' -1' * 9}\n"
        for number, (submit, runtime, size) in enumerate(jobs, 1)))
    run = run_file(orrery, SCENARIO, policy=policy, cores=10, trace=trace)
    assert start_times(run) == dict(enumerate(starts))


def schedule(submit, runtime, size, estimate, cores, backfills):
    """The start of each job. A job passes the head if a trial shows that the head is no later."""
    starts = {}

    def earliest(job, running, now):
        ends = {other: starts.get(other, now) + estimate[other] for other in running}
        return min(time for time in (now, *ends.values())
                   if sum(size[other] for other in running if ends[other] > time)
                   + size[job] <= cores)

    jobs, now = numpy.flatnonzero((runtime > 0) & (size > 0) & (size <= cores)).tolist(), 0
    while len(starts) < len(jobs):
        running, head = [job for job in starts if starts[job] + runtime[job] > now], None
        for job in (job for job in jobs if job not in starts and submit[job] <= now):
            fits = sum(size[running]) + size[job] <= cores
            if head is None and not fits:
                head = job
            elif fits and (head is None or backfills and earliest(head, [*running, job], now)
                           == earliest(head, running, now)):
                starts[job] = now
                running.append(job)
        now = min(time for time in (*submit, *(starts[job] + runtime[job] for job in starts))
                  if time > now)
    return starts


@pytest.mark.parametrize("policy, cores", [("first_come", 128), ("backfill", 128),
                                           ("backfill", 100)])
def test_every_job_starts_when_a_second_program_starts_it(orrery, policy, cores):
    submit, runtime, size, asked = numpy.loadtxt(TRACE, int, ";", usecols=(1, 3, 4, 8)).T
    starts = schedule(submit, runtime, size, numpy.maximum(asked, runtime), cores,
                      policy == "backfill")
    run = run_file(orrery, SCENARIO, policy=policy, cores=cores)
    assert start_times(run) == starts
    assert run["skipped"] == len(submit) - len(starts)
    assert run["wait_mean"] == approx(numpy.mean([starts[job] - submit[job] for job in starts]))
