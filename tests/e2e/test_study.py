"""`orrery study`: its methods against known answers, and its messages."""

import json
import math
import sys

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml
from pytest import approx
from scipy import stats

from harness import BINARY, ROOT, run
from studies import write_study

ISHIGAMI = "sin(x) + 7 * sin(y) ** 2 + 0.1 * z ** 4 * sin(x)"
FIRST, TOTAL = [0.3139, 0.4424, 0], [0.5576, 0.4424, 0.2437]
CIRCLES = {name: [-math.pi, math.pi] for name in "xyz"}
UNIT = {"x": [0, 1]}


def study(orrery, results, table, *options, **job):
    done = orrery("study", write_study(orrery, results, **job), "-o", "out", *options)
    return pd.read_csv(orrery.folder / "out" / table), done.stderr


def report(orrery):
    run([ROOT / "tools/orrery-report", "out", "--figures", "figures"], cwd=orrery.folder)
    return {path.stem: path.read_text() for path in (orrery.folder / "figures").glob("*.svg")}


def test_sobol_indices_of_the_ishigami_function_with_and_without_noise(orrery):
    results = {"clean": ISHIGAMI, "noisy": f"{ISHIGAMI} + 2 * noise", "flat": "1", "luck": "noise"}
    table, said = study(orrery, results, "sensitivity.csv",
                        sensitivity={"method": "sobol", "samples": 4096, "ranges": CIRCLES})
    assert list(table) == ["result", "param", "first", "first_ci95", "total", "total_ci95"]
    table = table.set_index("result")
    clean, noisy = table.loc["clean"], table.loc["noisy"]
    assert list(clean["param"]) == ["x", "y", "z"]
    assert list(clean["first"]) == approx(FIRST, abs=0.02)
    assert list(clean["total"]) == approx(TOTAL, abs=0.02)
    # Counted as an effect, the noise would add 0.1 or more to each total.
    for column, truth in ("first", FIRST), ("total", TOTAL):
        assert (abs(noisy[column] - truth) < 1.5 * noisy[f"{column}_ci95"]).all()
        assert noisy[f"{column}_ci95"].max() < 0.06
    noise = pd.read_csv(orrery.folder / "out/noise.csv", index_col="result")["noise"]
    assert list(noise[["clean", "noisy"]]) == approx([0, 4 / (4 + 13.845)], abs=0.02)
    assert table.loc[["flat", "luck"], ["first", "total"]].isna().all(axis=None)
    assert "'flat' never varies" in said and "on 'luck' stands out from chance" in said
    assert report(orrery).keys() == {"sobol-clean", "sobol-noisy"}


def test_morris_ranks_a_linear_function(orrery):
    ranges = {"x": [0, 1], "y": [0, 10], "z": {"log": [1, 100]}, "n": [1, 4]}
    table, _ = study(orrery, {"f": "2 * x - 0.5 * y + 0 * n + log(z)"}, "sensitivity.csv",
                     sensitivity={"method": "morris", "samples": 8, "ranges": ranges})
    assert list(table) == ["result", "param", "mu_star", "sigma"]
    assert list(table["mu_star"]) == approx([2, 5, np.log(100), 0])
    assert list(table["sigma"]) == approx([0] * 4, abs=1e-6)
    points = pd.read_csv(orrery.folder / "out/round-001/results.csv")
    assert set(points["n"]) == {1, 2, 3, 4}
    assert report(orrery).keys() == {"morris-f"}


def moments(values, weights):
    mean = np.average(values, weights=weights)
    return mean, np.average((values - mean) ** 2, weights=weights) ** 0.5


def test_calibration_recovers_a_normal_posterior(orrery):
    """The mean of 16 draws of sd 2 was 1.5. Under a flat prior, that gives N(1.5, 0.5)."""
    job = {"distance": "d", "particles": 1500, "generations": 7, "ranges": {"x": [-5, 5]}}
    posterior, said = study(orrery, {"d": "abs(x + 0.5 * noise - 1.5)"}, "posterior.csv",
                            calibrate=job)
    assert list(posterior) == ["x", "weight", "distance"] and "warning" not in said
    assert len(posterior) == 1500 and posterior["weight"].sum() == approx(1)
    # Without the weights, the sd would be 0.41.
    assert moments(posterior["x"], posterior["weight"]) == approx((1.5, 0.5), abs=0.04)
    predictive = pd.read_csv(orrery.folder / "out/predictive/results.csv")
    assert predictive["x"].std() == approx(0.5, abs=0.04)
    assert (predictive["d"] ** 2).mean() == approx(2 * 0.5 ** 2, rel=0.15)


def test_calibration_recovers_a_beta_posterior_from_tied_distances(orrery):
    """2 successes in 20 give Beta(3, 19), which leans on the prior's edge."""
    job = {"distance": "d", "particles": 1500, "generations": 20, "ranges": UNIT}
    posterior, said = study(orrery, {"d": "abs(M[0].successes - 2)"}, "posterior.csv",
                            calibrate=job)
    assert "every particle has the distance 0" in said
    exact = stats.beta(3, 19)
    assert moments(posterior["x"], posterior["weight"]) == approx((exact.mean(), exact.std()),
                                                                  abs=0.006)


def test_a_posterior_that_is_still_narrowing_gets_a_warning(orrery):
    job = {"distance": "d", "particles": 100, "generations": 2, "ranges": UNIT}
    _, said = study(orrery, {"d": "abs(x - 0.5)"}, "posterior.csv", calibrate=job)
    assert "still narrowed 'x'" in said


def test_optimisation_finds_the_minimum_of_a_noisy_function(orrery):
    job = {"minimize": "f", "evaluations": 600, "ranges": {"x": [-5, 5], "y": [-5, 5]}}
    best, _ = study(orrery, {"f": "3 + (x - 1) ** 2 + 2 * (y + 2) ** 2 + noise"}, "best.csv",
                    optimize=job)
    assert list(best) == ["x", "y", "f_mean", "f_ci95"]
    truth = 3 + (best["x"] - 1) ** 2 + 2 * (best["y"] + 2) ** 2
    assert truth[0] < 3.05  # a twentieth of the noise
    assert (abs(best["f_mean"] - truth) < 1.5 * best["f_ci95"]).all()
    search = pd.read_csv(orrery.folder / "out/search.csv")
    assert len(search) == 600 and search["f_mean"].min() < 1.5  # what luck alone would report
    assert report(orrery).keys() == {"search", "search-params"}


@pytest.mark.long
def test_the_interval_of_the_best_point_is_not_biased_by_the_search(orrery):
    """All points are equally good, so a mean that had any say in the ranking would look too good.
    The sine gives each point noise of its own, even from a seed that they share."""
    job = {"maximize": "f", "evaluations": 20, "fresh_replicates": 8, "ranges": UNIT}
    path = write_study(orrery, {"f": "sin(1e6 * x * noise)"}, optimize=job)
    script = """if True:
        import json, sys, tempfile
        from orrery.study import optimize, plan, rounds
        from dataclasses import replace
        request = plan.Plan.read(json.load(open("out/study.json")))
        for seed in range(24):
            with tempfile.TemporaryDirectory(dir=".") as folder:
                each = replace(request, seed=seed)
                attempt = plan.Attempt(folder, "model.yaml", [], [], "none", False, 0, [], "",
                                       1e300, False, True, False, False)
                best = optimize.optimize(each, rounds.Rounds(each, attempt)).table
                print(best["f_mean"][0], best["f_ci95"][0])
    """
    orrery("study", path, "-o", "out")
    lines = run([sys.executable, "-c", script], cwd=orrery.folder,
                env={"PYTHONPATH": ROOT / "tools", "ORRERY_BINARY": BINARY}).stdout.splitlines()
    means, margins = np.array([line.split() for line in lines], float).T
    # The best of eight such means would be 0.36 on average, and their standard error is 0.05.
    assert abs(means.mean()) < 0.15
    assert (abs(means) < margins).sum() >= 20


def test_an_infinite_cost_rules_a_point_out(orrery):
    job = {"minimize": "f", "evaluations": 100, "ranges": {"n": [0, 30]}}
    best, _ = study(orrery, {"f": ".inf if n < 12 else float(n)"}, "best.csv", optimize=job)
    assert list(best["n"][:2]) == [12, 13]


SOBOL = {"samples": 16, "ranges": UNIT}
FIT = {"distance": "f", "particles": 20, "generations": 2, "ranges": UNIT}
SEARCH = {"minimize": "f", "evaluations": 20, "ranges": UNIT}


@pytest.mark.parametrize("job, message", [
    ({"sensitivity": {**SOBOL, "ranges": {}}}, "'ranges' is empty"),
    ({"sensitivity": {**SOBOL, "ranges": {"x": [1, 1]}}}, "the range of 'x' is empty"),
    ({"sensitivity": {**SOBOL, "ranges": {"x": [2, 1]}}}, "goes backward"),
    ({"sensitivity": {**SOBOL, "ranges": {"x": [0, ".inf"]}}}, "must be finite"),
    ({"sensitivity": {**SOBOL, "ranges": {"x": {"log": [0, 1]}}}}, "must be above 0"),
    ({"sensitivity": {**SOBOL, "ranges": {"x": 3}}}, "must be [low, high]"),
    ({"sensitivity": {**SOBOL, "ranges": {"xx": [0, 1]}}}, "unknown param 'xx'"),
    ({"sensitivity": {**SOBOL, "ranges": {"n": [0, 1.5]}}}, "not a whole number"),
    ({"sensitivity": {**SOBOL, "results": ["f", "g"]}}, "unknown result 'g'"),
    ({"sensitivity": {**SOBOL, "method": "fast"}}, "morris"),
    ({"sensitivity": SOBOL, "set": {"x": 1}}, "is set, and has a range"),
    ({"sensitivity": SOBOL, "optimize": SEARCH}, "a job of its own"),
    ({"sensitivity": SOBOL, "sweep": {"grid": {"y": [1, 2]}}}, "a job of its own"),
    ({"calibrate": {**FIT, "distance": "g"}}, "unknown result 'g'"),
    ({"calibrate": FIT, "common_random_numbers": True}, "too narrow"),
    ({"optimize": {**SEARCH, "minimize": "g"}}, "unknown result 'g'"),
    ({"optimize": {**SEARCH, "maximize": "f"}}, "either 'minimize' or 'maximize'"),
    ({}, "use 'orrery sweep'"),
])
def test_a_mistake_in_the_job_is_refused_before_anything_runs(orrery, job, message):
    said = orrery("study", write_study(orrery, {"f": "x"}, **job), "-o", "out", status=2).stderr
    assert message in said and "job.yaml:" in said
    assert not (orrery.folder / "out").exists()


@pytest.mark.parametrize("method, keys", [("sensitivity", SOBOL), ("calibrate", FIT),
                                          ("optimize", SEARCH)])
def test_a_narrow_range_for_an_int_is_warned_of(orrery, method, keys):
    job = write_study(orrery, {"f": "n"}, **{method: {**keys, "ranges": {"n": [0, 3]}}})
    said = orrery("check", job).stderr
    assert "warning: 'n' is an int" in said
    assert "write it as `0.0`" in said and "`int(0.0)`" in said


@pytest.mark.parametrize("value, count, bounds, warns", [
    ("1", 1, "[0, 10]", True), ("1", 1, "{log: [1, 10]}", True), ("1", 1, "[0, 11]", False),
    ("1.0", 1, "[0, 3]", False), ("int(1.0)", 1, "[0, 3]", False), ("1", "k", "[0, 3]", False)])
def test_an_int_that_seems_meant_is_not_warned_of(orrery, value, count, bounds, warns):
    orrery.write("model.yaml", f"params: {{k: {value}}}\nturns: 0\nobserve: {{results: {{f: k}}}}\n"
                               f"machines: {{M: {{count: {count}}}}}")
    orrery.write("job.yaml", "scenario: model.yaml\n"
                             f"optimize: {{minimize: f, evaluations: 20, ranges: {{k: {bounds}}}}}")
    assert ("'k' is an int" in orrery("check", "job.yaml").stderr) == warns


@pytest.mark.sampled(3)
@pytest.mark.parametrize("job, result, message", [
    ({"sensitivity": SOBOL}, "1 // int(x > 0.5)", "32 of the 64 runs in out/round-001 failed"),
    ({"calibrate": FIT}, "1 // int(x > 0.5)", "would bias the study"),
    ({"sensitivity": SOBOL}, "sqrt(x - 0.5)", "the result 'f' is NaN in run"),
    ({"calibrate": FIT}, "sqrt(x - 0.5)", "the result 'f' is NaN in run"),
    ({"optimize": SEARCH}, "sqrt(x - 0.5)", "the result 'f' is NaN in run"),
    ({"calibrate": FIT}, "x - 0.5", "a distance must be 0 or more"),
    ({"calibrate": FIT}, ".inf", "cannot tell them apart"),
    ({"optimize": SEARCH}, ".inf", "infinite at all"),
])
def test_runs_that_go_wrong_give_no_answer(orrery, job, result, message):
    said = orrery("study", write_study(orrery, {"f": result}, **job), "-o", "out", status=3).stderr
    assert message in said and "Traceback" not in said
    assert not list((orrery.folder / "out").glob("*.csv"))


def test_a_nan_result_that_was_not_asked_for_is_left_out(orrery):
    table, said = study(orrery, {"f": "x", "g": "sqrt(x - 0.5)"}, "sensitivity.csv",
                        sensitivity=SOBOL)
    assert list(table["result"]) == ["f"] and "'g' is NaN in run" in said


def test_only_a_study_needs_python(orrery):
    job = write_study(orrery, {"f": "x"}, sensitivity=SOBOL)
    without = {"ORRERY_PYTHON": "/bin/false"}
    assert "a study of 1 param" in orrery("check", job, env=without).stdout
    assert "use 'orrery study'" in orrery("sweep", job, status=2).stderr
    for command in "study", "submit":
        assert "python3-scipy" in orrery(command, job, env=without, status=1).stderr
    orrery("sweep", write_study(orrery, {"f": "x"}), env={**without, "PATH": "/none"})


@pytest.mark.parametrize("observed, message", [
    ("{table: dat, at: t, value: v}", "unknown table 'dat'"),
    ("{table: data, at: day, value: v}", "has no column 'day'"),
    ("{table: data, at: t}", "'value'"),
    ("{table: listed, at: t, value: v}", "with named columns"),
])
def test_a_series_observed_data_must_exist(orrery, observed, message):
    orrery.write("data.csv", "t,v\n0,1\n")
    model = orrery.write("model.yaml", f"""
        turns: 1
        tables: {{data: {{from: data.csv, columns: {{t: int, v: float}}}}, listed: [1, 2]}}
        machines: {{M: {{}}}}
        observe: {{series: {{s: {{value: turn, observed: {observed}}}}}}}
    """)
    assert message in orrery("check", model, status=2).stderr


def test_the_schema_takes_a_log_range_and_refuses_two_goals():
    schema = jsonschema.Draft7Validator(json.loads((ROOT / "tools/schemas/job.json").read_text()))
    job = yaml.safe_load((ROOT / "jobs/checkpoint_interval_best.yaml").read_text())
    assert schema.is_valid(job)
    job["optimize"]["minimize"] = "efficiency"
    assert not schema.is_valid(job)


@pytest.mark.long
@pytest.mark.expensive
def test_the_best_checkpoint_interval_is_dalys(orrery):
    orrery("study", ROOT / "jobs/checkpoint_interval_best.yaml", "-o", "out")
    between_crashes = 5 * 365 * 86400 / 4000
    best = pd.read_csv(orrery.folder / "out/best.csv")["interval"][0]
    assert best == approx((2 * 300 * between_crashes) ** 0.5 - 200, rel=0.15)


@pytest.mark.parametrize("name", ["sir_sobol", "sir_morris", "boarding_school_fit"])
def test_the_other_example_studies_are_valid(orrery, name):
    assert orrery("check", ROOT / "jobs" / f"{name}.yaml").stderr == ""
