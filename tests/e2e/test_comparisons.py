"""A job's `compare`: differences paired by replicate, against SciPy and against known truths."""

import json
import re

import numpy
import pandas
import pytest
from pytest import approx
from scipy import stats

import orrery as package
from harness import ROOT
from reports import report

# `easy` adds `dose` on average. The noise that the policies share is far larger than that. Each
# site has an entity, and so a stream, of its own.
MODEL = """
    enums: {Policy: [fcfs, easy, random]}
    params: {policy: Policy.fcfs, dose: 1.0, site: 0, risk: 0.0}
    turns: 1
    machines:
      Thing:
        count: site + 1
        fields: {y: 0.0}
        events:
          - actions:
              - y = normal(100, 20) + normal(dose, 1) * (1 if policy == Policy.easy else 0)
              - y += 1 // (0 if uniform(0, 1) < risk else 1) - 1
    observe:
      results:
        y: sum(t.y for t in Thing if t.id == site)
"""


def sweep(orrery, status=0, **job):
    orrery.write("model.yaml", MODEL)
    orrery.write("job.yaml", json.dumps({"scenario": "model.yaml", "log": "none", **job}))
    return orrery("sweep", "job.yaml", "-o", "out", "--backend", "vm", "--force", status=status)


def read(orrery, name):
    return pandas.read_csv(orrery.folder / "out" / f"{name}.csv", float_precision="round_trip")


def assert_paired_as_scipy_does(orrery, baseline):
    runs, rows = read(orrery, "results"), read(orrery, "comparison")
    params = ["policy", "dose", "site", "risk"]
    points = runs.drop_duplicates("point").set_index("point")[params]
    others = points[(points[list(baseline)] != pandas.Series(baseline)).any(axis=1)]
    assert list(rows["point"]) == list(others.index)
    y = runs.pivot(index="replicate", columns="point", values="y")
    for row in rows.to_dict("records"):
        own = points.loc[row["point"]].to_dict()
        assert {name: row[name] for name in params} == own
        assert points.loc[row["baseline_point"]].to_dict() == {**own, **baseline}
        differences = (y[row["point"]] - y[row["baseline_point"]]).dropna()
        half = stats.t.ppf(0.975, len(differences) - 1) * stats.sem(differences)
        assert (row["y_diff"], row["y_diff_ci95"], row["replicates_ok"]) == \
            approx((differences.mean(), half, len(differences)))


@pytest.mark.parametrize("baseline", [{"policy": "easy"}, {"policy": "fcfs", "dose": 2}])
def test_each_point_is_paired_with_its_own_baseline(orrery, baseline):
    grid = {"site": [0, 1, 2], "policy": ["random", "easy", "fcfs"], "dose": [1, 2, 3]}
    sweep(orrery, replicates=6, compare=baseline,
          sweep={"grid": grid, "where": "site != 1 and (policy != Policy.random or site == 2)"})
    assert_paired_as_scipy_does(orrery, baseline)
    with package.open(orrery.folder / "out") as experiment:
        pandas.testing.assert_frame_equal(experiment.comparison.astype({"policy": object}),
                                          read(orrery, "comparison"), check_dtype=False)
    orrery("replay", "out", "--rerun")


def test_a_failed_run_makes_no_pair(orrery):
    sweep(orrery, replicates=30, compare={"policy": "fcfs", "risk": 0.2}, status=3,
          sweep={"grid": {"policy": ["fcfs", "easy"], "risk": [0, 0.2, 0.5]}})
    assert_paired_as_scipy_does(orrery, {"policy": "fcfs", "risk": 0.2})
    assert read(orrery, "comparison")["replicates_ok"].between(5, 29).all()


def test_paired_intervals_cover_the_truth_and_are_narrow(orrery):
    sweep(orrery, replicates=4, compare={"policy": "fcfs"},
          sweep={"grid": {"site": list(range(500)), "policy": ["fcfs", "easy"]}})
    rows = read(orrery, "comparison")
    assert ((rows["y_diff"] - 1).abs() <= rows["y_diff_ci95"]).mean() == approx(0.95, abs=0.025)
    assert rows["y_diff_ci95"].mean() < read(orrery, "summary")["y_ci95"].mean() / 10


def test_a_relative_rule_stops_at_a_share_of_the_mean(orrery):
    rule = {"min": 3, "max": 500, "until": {"result": "y", "relative": 0.05}}
    sweep(orrery, replicates=rule, compare={"dose": 0}, set={"policy": "easy"},
          sweep={"grid": {"dose": [0, -300]}})
    counts = []
    for _, y in read(orrery, "results").groupby("point")["y"]:
        counts.append(len(y))
        assert len(y) == next(n for n in range(3, 500) if stats.t.ppf(0.975, n - 1)
                              * stats.sem(y[:n]) <= 0.05 * abs(numpy.mean(y[:n])))
    assert counts[0] > counts[1]
    assert_paired_as_scipy_does(orrery, {"dose": 0})


GRID = {"grid": {"policy": ["fcfs", "easy"], "dose": [1, 2]}}


@pytest.mark.parametrize("job, message", [
    ({"compare": "policy"}, "as in 'compare: {param: value}'"),
    ({"compare": {"polcy": "fcfs"}}, "did you mean 'policy'"),
    ({"compare": {"site": 0}}, "'site' is no axis of a grid"),
    ({"compare": {"policy": "random"}}, "choose from fcfs, easy"),
    ({"compare": {"dose": 1}, "common_random_numbers": False}, "leave this key out"),
    ({"compare": {"dose": 1}, "sweep": {**GRID, "where": "dose > 1"}}, "drops the baseline"),
    ({"replicates": {"min": 2, "max": 3, "until": {"result": "y", "relative": 5}}}, "write 0.01"),
    ({"replicates": {"min": 2, "max": 3, "until": {"result": "y"}}}, "'half_width' or 'relative'"),
])
def test_mistakes_are_named(orrery, job, message):
    assert message in sweep(orrery, status=2, **{"sweep": GRID, **job}).stderr


def test_only_orrery_s_own_comparison_is_replaced(orrery):
    sweep(orrery, sweep=GRID, compare={"dose": 1})
    sweep(orrery, sweep=GRID)
    assert not (orrery.folder / "out/comparison.csv").exists()
    mine = orrery.write("out/comparison.csv", "mine")
    sweep(orrery, sweep=GRID, seed=2)
    assert "did not write" in sweep(orrery, sweep=GRID, compare={"dose": 1}, status=2).stderr
    assert mine.read_text() == "mine"


def test_the_report_has_the_differences(orrery):
    sweep(orrery, replicates=5, compare={"policy": "fcfs"}, set={"dose": 50},
          sweep={"grid": {"policy": ["fcfs", "easy"]}})
    report(orrery.folder / "out")
    page = orrery.folder / "out/report.html"
    section = page.read_text().split("<h2>Comparison</h2>")[1].split("</section>")[0]
    assert "less its value with policy = fcfs" in section
    (shown,) = re.findall(r"<td>easy</td><td>5</td><td>([\d.]+) ± ", section)
    assert float(shown) == approx(read(orrery, "comparison")["y_diff"][0], abs=0.05)


def test_the_example_finds_that_a_doctor_shortens_the_wait(orrery):
    orrery("sweep", ROOT / "jobs/compare_staffing.yaml", "-o", "out", "--backend", "vm")
    rows = read(orrery, "comparison")
    assert len(rows) == 2
    assert (rows["door_to_doctor_mean_diff"] + rows["door_to_doctor_mean_diff_ci95"] < 0).all()
