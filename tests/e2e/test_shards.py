"""Shards that share a folder: which runs each takes, and which files it leaves alone."""

import re

import pytest

from harness import ROOT, assert_same_output, finish, run
from sweeps import wait_for

COIN = """
    params: {length: 3, bias: 0.5}
    turns: length
    machines:
      Coin: {count: 1, fields: {sum: 0.0}, events: [{actions: ["sum += uniform(0, bias)"]}]}
    observe: {results: {total: "Coin[0].sum"}}
"""
ADAPTIVE = """
sweep: {grid: {bias: [1, 2, 3, 4, 5, 6]}}
replicates: {min: 3, max: 10, until: {result: total, half_width: 1000}}
"""


def write_job(orrery, body="replicates: 12"):
    orrery.write("coin.yaml", COIN)
    return orrery.write("job.yaml", f"scenario: coin.yaml\n{body}")


@pytest.fixture
def stale(orrery):
    shim = orrery.folder / "stale.so"
    run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", shim, ROOT / "tests/e2e/stale_files.c"])
    return lambda name: {"LD_PRELOAD": shim, "STALE": f"/parts/{name}"}


@pytest.mark.unsanitized
def test_a_shard_reads_no_part_of_another(orrery, stale):
    """A shard that is starting fails on a stale file, so success shows that it read none."""
    sweep = ("sweep", write_job(orrery), "-o", "out", "--shard")
    orrery(*sweep, "0/2")
    orrery(*sweep, "1/2", env=stale("part-0-"))
    assert "Stale" in orrery(*sweep, "1/3", env=stale("part-0-"), status=1).stderr


@pytest.mark.unsanitized
def test_a_replaced_checkpoint_stops_no_reader(orrery, stale):
    job = write_job(orrery, "log: none\nsweep: {grid: {length: [1000000000000, 3]}}")
    sweep = ("sweep", job, "-o", "out", "--backend", "vm", "--shard")
    endless = orrery.start(*sweep, "0/2", "--checkpoint-every", 0.05)
    assert wait_for(endless, orrery.folder / "out", "parts/checkpoint-*")
    orrery(*sweep, "1/2", env=stale("checkpoint-"))
    assert orrery("status", "out", env=stale("checkpoint-"), status=None).stderr == ""
    endless.terminate()
    finish(endless, status=75)


@pytest.mark.parametrize("body, starts", [
    ("replicates: 12", [0, 8, 10, 12]),
    (ADAPTIVE, [0, 40, 50, 60]),
], ids=["fixed", "adaptive"])
def test_submit_divides_the_runs_that_are_left(orrery, body, starts):
    job = write_job(orrery, body)
    orrery("sweep", job, "-o", "out", "--shard", "0/2")
    script = orrery("submit", job, "-o", "out", "--array", 3, "--dry-run").stdout
    assert re.search(r"STARTS='(.*)'", script)[1].split() == [str(run) for run in starts]
    for shard, (first, end) in enumerate(zip(starts, starts[1:])):
        orrery("sweep", job, "-o", "out", "--shard", f"{shard}/3", "--shard-runs", f"{first}:{end}")
    orrery("merge", "out")
    orrery("sweep", job, "-o", "whole")
    assert_same_output(orrery.folder / "out", orrery.folder / "whole")


@pytest.mark.parametrize("words, message", [
    ("--shard-runs 0:10", "needs --shard"),
    ("--shard 0/2 --shard-runs 0:70", "within 0:60"),
    ("--shard 0/2 --shard-runs 20:10", "within 0:60"),
    ("--shard 0/2 --shard-runs 0:15", "multiples of 10"),
])
def test_impossible_runs_are_refused(orrery, words, message):
    assert message in orrery("sweep", write_job(orrery, ADAPTIVE), *words.split(), status=2).stderr
