"""A job's `branch`: futures that share a trunk. The second method is `replay --rerun`, which
executes each branch from turn 0 and never loads a trunk's state."""

import io
import json

import numpy
import pandas
import pytest
from pytest import approx
from scipy import stats

import orrery as package
from harness import ROOT, assert_same_output, read_table
from reports import report, series_chart
from sweeps import TOWN, kill, read_manifest, wait_for

# Each turn adds a normal step about `drift`. `ballast` makes the trunk slow enough to be saved.
WALK = """
    params: {drift: 0.0, gain: 2 * drift, n: 1, site: 0, ballast: 0, length: 8, wall: 1.0e+9}
    turns: length
    tables: {pull: [drift, 0.0]}
    stop_when: turn >= wall
    machines:
      Walker:
        count: n
        fields: {x: 0.0, gained: 0.0}
        events:
          - actions:
              - x += normal(pull[0], 1)
              - gained += gain
              - if: turn == 1
                then:
                  - for: i in range(ballast)
                    do:
                      - gained += 0 * i
    observe:
      series: {x: sum(w.x for w in Walker)}
      results:
        end: sum(w.x for w in Walker if w.id == site)
        gained: sum(w.gained for w in Walker)
"""
ARMS = {"at": 5, "replicates": 3, "grid": {"drift": [0, 10]}}
UNTIL = {"result": "end", "relative": 0.1}


def write(orrery, model=WALK, **job):
    orrery.write("model.yaml", model)
    orrery.write("job.yaml", json.dumps({"scenario": "model.yaml", **job}))


def sweep(orrery, *options, folder="out", **how):
    return orrery("sweep", "job.yaml", "-o", folder, "--backend", "vm", *options, **how)


def read(orrery, name, folder="out"):
    return pandas.read_csv(orrery.folder / folder / f"{name}.csv", float_precision="round_trip")


def series(orrery, name, folder="out"):
    """A row a run, and a column a turn."""
    table = pandas.DataFrame(read_table(orrery.folder / folder, f"series/{name}"))
    return table.pivot(index="run", columns="turn", values="value").to_numpy()


@pytest.mark.parametrize("at", [0, 5])
@pytest.mark.parametrize("ballast", [0, 100000])
def test_branches_share_a_past_differ_in_futures_and_pair_across_arms(orrery, at, ballast):
    job = {"replicates": 2, "set": {"ballast": ballast}, "sweep": {"grid": {"n": [1, 2]}}}
    write(orrery, **job)
    sweep(orrery, folder="plain")
    write(orrery, **job, branch={**ARMS, "at": at})
    sweep(orrery, "--threads", 3)
    runs = read(orrery, "results")
    assert list(runs["replicate"]) == [0, 0, 0, 1, 1, 1] * 4
    assert list(runs["future"]) == [0, 1, 2] * 8
    x = series(orrery, "x").reshape(2, 2, 2, 3, 9)  # by n, arm, trunk, future and turn
    plain = series(orrery, "x", "plain").reshape(2, 1, 2, 1, 9)
    assert (x[..., :at + 1] == plain[..., :at + 1]).all()
    steps = numpy.diff(x[:, 0], axis=-1)[..., at:]
    assert len(numpy.unique(steps)) == steps.size
    since = numpy.maximum(numpy.arange(9) - at, 0)
    for n in 1, 2:
        assert x[n - 1, 1] - x[n - 1, 0] == approx(numpy.broadcast_to(10 * n * since, (2, 3, 9)))
    assert list(runs["gained"]) == list(2 * runs["drift"] * runs["n"] * (8 - at))
    orrery("replay", "out")
    orrery("replay", "out", "--rerun")


def test_set_gives_the_trunk_its_value_and_the_end_may_be_branched(orrery):
    write(orrery, set={"drift": 1, "length": 2},
          branch={"at": 5, "grid": {"drift": [3], "length": [6, 20]}})
    sweep(orrery)
    assert list(read(orrery, "results")["gained"]) == [2 * (5 + 3), 2 * (5 + 3 * 15)]
    sweep(orrery, "--set", "drift=2", folder="option")
    assert read(orrery, "results", "option")["gained"][0] == 2 * (10 + 3)
    orrery("replay", "option", "--rerun")


def test_a_trunk_that_stops_early_ends_all_its_branches(orrery):
    write(orrery, set={"ballast": 100000}, sweep={"grid": {"wall": [3, 5, 6]}}, branch=ARMS)
    sweep(orrery, "--threads", 2)
    walls = read(orrery, "results").groupby("wall")
    assert list(walls["fingerprint"].nunique()) == [1, 1, 6]
    assert list(walls["turns"].max()) == [3, 5, 6]
    orrery("replay", "out")
    orrery("replay", "out", "--rerun")


def test_a_trunk_is_logged_once_and_every_reader_starts_at_turn_0(orrery):
    write(orrery, TOWN, replicates=2, set={"n": 60},
          branch={"at": 40, "replicates": 2, "grid": {"drift": [0.5, 2]}})
    sweep(orrery)
    orrery("replay", "out", "--rerun", "--run", 7, "-o", "one")
    assert read(orrery, "results", "one")["future"][0] == 1
    with package.open(orrery.folder / "out") as out, package.open(orrery.folder / "one") as one:
        whole, alone = out.log(), one.log()
        for log in out.log(run=7), whole[whole["run"] == 7]:
            pandas.testing.assert_frame_equal(log.drop(columns="run").reset_index(drop=True),
                                              alone.drop(columns="run").reset_index(drop=True))
    past = whole[whole["turn"] <= 40]
    assert len(past) == 4 * (read_table(orrery.folder / "out", "log")["turn"] <= 40).sum()
    assert orrery("log", "out", "--run", 7).stdout.count("\n") == \
        orrery("log", "one").stdout.count("\n") >= len(alone)
    for turn in 20, 45:
        branch, whole = (orrery("replay", folder, "--run", run, "--turn", turn, "--state").stdout
                         for folder, run in (("out", 7), ("one", 0)))
        assert branch.replace('"run": 7', '"run": 0').replace('"run":7', '"run":0') == whole


def test_a_grown_job_reuses_its_branches_and_no_others(orrery):
    write(orrery, replicates=2, branch=ARMS)
    sweep(orrery, folder="old")
    grown = {"at": 5, "replicates": 4, "grid": {"drift": [0, 10, 20]}}
    turned = {**ARMS, "grid": {"drift": [10, 0]}}
    jobs = [({"branch": grown}, 12), ({"branch": turned}, 8), ({"branch": {**ARMS, "at": 4}}, 0),
            ({"branch": ARMS, "set": {"drift": 1}}, 0), ({}, 0)]
    for number, (job, reused) in enumerate(jobs):
        write(orrery, replicates=3, **job)
        sweep(orrery, folder=f"fresh{number}")
        sweep(orrery, "--reuse", "old", folder=f"grown{number}")
        assert_same_output(orrery.folder / f"fresh{number}", orrery.folder / f"grown{number}")
        assert read_manifest(orrery.folder / f"grown{number}")["reused"] == reused


def test_new_measures_and_the_report_follow_the_branches(orrery):
    write(orrery, replicates=2, branch=ARMS, compare={"drift": 0})
    sweep(orrery)
    measured = orrery("replay", "out", "--measure", "again=sum(w.x for w in Walker)").stdout
    assert list(pandas.read_csv(io.StringIO(measured))["again"]) == \
        approx(list(read(orrery, "results")["end"]))
    text = report(orrery.folder / "out").text
    assert "3 futures of each replicate for each drift, from turn 5 on" in text
    assert "end: the mean of 6 futures" in text
    with package.open(orrery.folder / "out") as experiment:
        chart = series_chart(experiment, experiment.series_names[0])
    assert (len(chart.panels), chart.marked_time) == (1, 5)


EXAMPLES = [("sir", 10, {"n": 3000}, {"beta": [0.05, 0.1]}),
            ("call_centre", 600, {"hours": 11}, {"servers": [5, 20]}),
            ("adaptive_voter", 5, {"n": 300}, {"rewiring": [0.4, 0.9]}),
            ("contact_layers", 5, {"n": 400}, {"at_work": [0.02, 0.2]}),
            ("flocking", 8, {"n": 100, "horizon": 12}, {"vision": [10, 20]}),
            ("emergency_department", 2000, {"days": 2}, {"extra_doctors": [0, 1]})]


@pytest.mark.parametrize("name, at, fixed, grid", EXAMPLES, ids=[row[0] for row in EXAMPLES])
def test_all_that_was_made_survives_a_branch(orrery, name, at, fixed, grid):
    orrery.write("job.yaml", json.dumps({
        "scenario": str(ROOT / f"scenarios/{name}.yaml"), "set": fixed,
        "branch": {"at": at, "replicates": 2, "grid": grid}}))
    sweep(orrery)
    assert read(orrery, "results")["fingerprint"].nunique() == 4
    orrery("replay", "out")
    orrery("replay", "out", "--rerun")


@pytest.mark.parametrize("clock", ["tick", "event"])
def test_a_branched_capacity_serves_the_queue_in_the_next_turn(orrery, clock):
    write(orrery, f"""
        params: {{beds: 1}}
        turns: 10
        scheduling: {{clock: {clock}, work: event}}
        resources: {{bed: beds}}
        machines:
          Patient:
            count: 5
            states:
              Ill: {{hold: bed, dwell: forever}}
        observe:
          series: {{waiting: count(waiters(bed))}}
          time_averages: {{provided: beds}}
        """, branch={"at": 4, "grid": {"beds": [1, 3]}})
    sweep(orrery)
    assert series(orrery, "waiting").tolist() == [[4] * 11, [4] * 5 + [2] * 6]
    assert read(orrery, "results")["provided"][1] == approx((4 * 1 + 6 * 3) / 10)


def test_any_ranks_shards_and_back_end_give_the_same_output(orrery):
    write(orrery, TOWN, replicates=2, set={"n": 400}, compare={"drift": 0.5},
          branch={"at": 40, "replicates": 2, "grid": {"drift": [0.5, 2]}})
    sweep(orrery, "--threads", 1)
    sweep(orrery, "--threads", 2, folder="ranks", ranks=2)
    orrery("sweep", "job.yaml", "-o", "native", "--backend", "native")
    for shard in 2, 1:
        sweep(orrery, "--shard", f"{shard}/3", folder="shards")
    orrery("merge", "shards", "--partial", "-o", "partial")
    assert "first branch is not done" in orrery("replay", "partial").stderr
    orrery("replay", "partial", "--rerun")
    for saved in (orrery.folder / "shards/.orrery").glob("trunk-*.h5"):
        saved.write_bytes(saved.read_bytes()[:-9])
    assert "executes its trunk again" in sweep(orrery, "--shard", "0/3", folder="shards").stderr
    orrery("merge", "shards")
    for folder in "ranks", "native", "shards":
        assert_same_output(orrery.folder / "out", orrery.folder / folder)
        assert read(orrery, "comparison").equals(read(orrery, "comparison", folder))
        assert not (orrery.folder / folder / ".orrery").exists()


def test_stops_and_kills_lose_nothing(orrery):
    write(orrery, TOWN, set={"n": 30, "length": 300}, log="changes",
          branch={"at": 150, "replicates": 2, "grid": {"drift": [0.5, 2]}})
    sweep(orrery, folder="whole")
    command = ["sweep", "job.yaml", "--backend", "vm", "--threads", 3, "-o"]

    def finish_by_stops(folder):
        """Each attempt does a little, so checkpoints fall before, at and after the branch."""
        attempts = 1
        while orrery(*command, folder, "--time-limit", "0.001", status=(0, 75)).returncode:
            attempts += 1
            assert attempts < 60
        assert_same_output(orrery.folder / "whole", orrery.folder / folder)
        return attempts

    assert finish_by_stops("stopped") > 1
    # On a busy machine the kill may come so late that one attempt is enough.
    process = orrery.start(*command, "killed", "--checkpoint-every", "0.001")
    wait_for(process, orrery.folder / "killed", "parts/checkpoint-*")
    kill([process.pid])
    process.wait()
    finish_by_stops("killed")


@pytest.mark.parametrize("log", ["none", "full"])
def test_each_trunk_is_executed_once(orrery, log):
    """A trunk takes a thousand times as long as a future, so a run that executed one stands out."""
    write(orrery, replicates=2, log=log, set={"ballast": 5000000}, branch={**ARMS, "replicates": 5})
    sweep(orrery, "--threads", 2, ranks=2)
    seconds = read_table(orrery.folder / "out", "timings")["cpu_seconds"]
    # With a log, another branch may take the trunk up before the first, which must log it.
    assert 2 <= (seconds > seconds.max() / 4).sum() <= (2 if log == "none" else 4)


def test_intervals_allow_for_the_shared_past_and_cover_the_truth(orrery):
    # The arm's effect, 1 + x, depends on the past. Each site reads a walker of its own.
    sites = 300
    write(orrery, WALK.replace("normal(pull[0], 1)", "normal(drift, 1) + drift * x"),
          replicates=4, log="none", set={"length": 4, "n": sites},
          sweep={"grid": {"site": list(range(sites))}}, compare={"drift": 0},
          branch={"at": 3, "replicates": 3, "grid": {"drift": [0, 1]}})
    sweep(orrery)
    runs, summary, rows = (read(orrery, name) for name in ("results", "summary", "comparison"))
    trunks = runs["end"].to_numpy().reshape(sites * 2, 4, 3).mean(axis=2)
    half = stats.t.ppf(0.975, 3) * stats.sem(trunks, axis=1)
    assert summary["end_ci95"].to_numpy() == approx(half)
    errors = (summary["end_mean"] - summary["drift"]).abs()
    assert (errors <= summary["end_ci95"]).mean() == approx(0.95, abs=0.035)
    assert (errors <= stats.t.ppf(0.975, 11) * summary["end_sd"] / 12 ** 0.5).mean() < 0.85
    assert ((rows["end_diff"] - 1).abs() <= rows["end_diff_ci95"]).mean() == approx(0.95, abs=0.035)
    with package.open(orrery.folder / "out") as experiment:
        pandas.testing.assert_frame_equal(experiment.summary, summary)


def test_with_one_trunk_the_interval_is_of_its_futures(orrery):
    write(orrery, branch={"at": 5, "replicates": 6})
    sweep(orrery)
    assert read(orrery, "summary")["end_ci95"][0] == \
        approx(stats.t.ppf(0.975, 5) * stats.sem(read(orrery, "results")["end"]))
    assert read_manifest(orrery.folder / "out")["design"]["branch"] == \
        {"turn": 5, "futures": 6, "params": []}


@pytest.mark.parametrize("job, message", [
    ({"branch": {"replicates": 2}}, "'at'"),
    ({"branch": {"at": 8}}, "a branch at turn 8 has no future"),
    ({"branch": {"at": 5, "grid": {"length": [9, 4]}}}, "length = 4"),
    ({"branch": {"at": 5, "grid": {"n": [1, 2]}}}, "`count` is fixed when a run starts"),
    ({"branch": {"at": 5, "grid": {"drfit": [1]}}}, "did you mean 'drift'"),
    ({"branch": ARMS, "sweep": {"grid": {"drift": [1]}}}, "both swept and branched"),
    ({"branch": ARMS, "sweep": {"where": "drift > 0"}}, "'where' chooses trunks"),
    ({"branch": ARMS, "replicates": {"min": 2, "max": 3, "until": UNTIL}}, "must be a number here"),
    ({"branch": ARMS, "model": WALK.replace("end:", "future:")}, "a column 'future'"),
])
def test_mistakes_are_named(orrery, job, message):
    write(orrery, **job)
    assert message in orrery("check", "job.yaml", status=2).stderr


def test_the_example_finds_that_distancing_saves_cases(orrery):
    orrery("sweep", ROOT / "jobs/branch_distancing.yaml", "-o", "out", "--backend", "vm")
    (row,) = read(orrery, "comparison").to_dict("records")
    assert row["attack_rate_diff"] + row["attack_rate_diff_ci95"] < 0
