"""The Python package reads what the program wrote, and agrees with the program's own tables."""

import io
import json
import shutil
import tracemalloc

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import orrery as package
from harness import read_log
from orrery.summary import student_95

# Two partitions. The Walkers' log is long enough to be searched by turn; half the points fail.
SCENARIO = """
    params: {bias: 0.5, divisor: 1, lit: true}
    turns: 600
    scheduling: {clock: event, work: event}
    messages: {ping: {}}
    machines:
      Walker:
        count: 50
        fields: {place: 0.0}
        dwell: 1
        events:
          - name: walk
            actions: ["place += normal(bias, 1)"]
      Lamp:
        count: 2
        fields: {flips: 0}
        states:
          Dark:
            dwell: 7
            events:
              - name: light
                actions:
                  - flips += 1 // divisor
                  - emit_message: {message: ping, target: self}
                to: Éclairé
          Éclairé:
            dwell: 3
            events: [{name: dim, to: Dark}]
    observe:
      every: 10
      series:
        centre: mean(w.place for w in Walker)
      results:
        furthest: max(w.place for w in Walker)
        all_flips: sum(l.flips for l in Lamp)
        any_behind: any(w.place < 0 for w in Walker)
        nothing: mean(w.place for w in Walker if w.place > 1e9)
"""
JOB = """
    scenario: model.yaml
    replicates: 3
    metrics: true
    sweep:
      grid: {divisor: [1, 0], bias: [0.0, 0.25]}
"""


@pytest.fixture(scope="module")
def folder(module_orrery):
    module_orrery.write("model.yaml", SCENARIO)
    module_orrery("sweep", module_orrery.write("job.yaml", JOB), "-o", "out", status=3)
    return module_orrery.folder / "out"


@pytest.fixture(scope="module")
def experiment(folder):
    with package.open(folder) as opened:
        yield opened


@pytest.fixture(scope="module")
def whole_log(experiment):
    return experiment.log()


def test_runs_are_those_of_results_csv(folder, experiment):
    expected = pd.read_csv(folder / "results.csv", dtype={"fingerprint": str, "lit": bool},
                           float_precision="round_trip").fillna({"error": ""})
    assert set(expected["status"]) == {"ok", "failed"}
    pd.testing.assert_frame_equal(experiment.runs.astype({"status": str}), expected,
                                  check_exact=True)


def test_the_summary_is_that_of_summary_csv(folder, experiment):
    expected = pd.read_csv(folder / "summary.csv", dtype={"lit": bool})
    pd.testing.assert_frame_equal(experiment.summary, expected, rtol=1e-9)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 19, 30, 999, 99_999])
def test_student_quantiles_agree_with_scipy(freedom):
    assert student_95(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)


def test_series_of_some_runs(experiment):
    everything = experiment.series("centre")
    assert everything[everything["run"] == 4]["turn"].tolist() == list(range(0, 601, 10))
    for runs in [4], [5, 0, 1, 11], []:
        expected = everything[everything["run"].isin(runs)].reset_index(drop=True)
        pd.testing.assert_frame_equal(experiment.series("centre", run=runs), expected)


def test_the_whole_log_has_the_file_s_columns(folder, whole_log):
    stored = read_log(folder)
    for name in "turn", "entity", "value", "real":
        assert np.array_equal(whole_log[name], stored[name])
    for name in "kind", "machine":
        assert np.array_equal(whole_log[name].cat.codes, stored[name])


def test_names_are_decoded(experiment):
    log = experiment.log(run=0, machine="Lamp", entity=1, turns=7)
    named = log.dropna()
    assert set(zip(named["kind"], named["name"])) == {
        ("event", "light"), ("field", "flips"), ("state", "Éclairé"), ("message_dropped", "ping")}
    assert log["kind"][log["name"].isna()].tolist() == ["wake"]


def test_rows_belong_to_the_run_that_the_program_says(module_orrery, folder, experiment):
    printed = pd.read_csv(io.StringIO(module_orrery("log", folder, "--kind", "state").stdout))
    columns = ["run", "turn", "machine", "entity"]
    assert experiment.log(kind="state")[columns].values.tolist() == printed[columns].values.tolist()


@pytest.mark.parametrize("filters, query", [
    ({"run": 3}, "run == 3"),
    ({"run": np.array([7, 1])}, "run in [1, 7]"),
    ({"kind": ["state", "create"]}, "kind in ['state', 'create']"),
    ({"machine": "Lamp", "entity": 0}, "machine == 'Lamp' and entity == 0"),
    ({"turns": (100, 102)}, "100 <= turn <= 102"),
    ({"turns": range(598, 900), "run": range(2)}, "turn >= 598 and run < 2"),
    ({"turns": 0}, "turn == 0"),
    ({"turns": [300, 7]}, "turn in [7, 300]"),
    ({"turns": []}, "turn < 0"),
    ({"turns": (590, None)}, "turn >= 590"),
    ({"turns": (None, 3), "run": 2.0}, "turn <= 3 and run == 2"),
    ({"turns": (700, 800)}, "turn >= 700"),
    ({"kind": "drop"}, "kind == 'drop'"),
])
def test_a_filter_picks_what_pandas_would(experiment, whole_log, filters, query):
    assert experiment.log(**filters).equals(whole_log.query(query))


def test_rows_that_were_not_asked_for_are_not_read(folder, whole_log, tmp_path):
    copy = shutil.copy(folder / "canonical.h5", tmp_path)
    with h5py.File(copy, "r+") as file:  # run 0's first turns
        file["log/real"].id.write_direct_chunk((0,), b"damaged")
    with package.open(copy) as damaged:
        assert damaged.log(run=1).equals(whole_log.query("run == 1"))
        assert damaged.log(run=0, turns=500).equals(whole_log.query("run == 0 and turn == 500"))
        with pytest.raises(OSError):
            damaged.log(run=0, turns=1)


def test_iteration_holds_little_of_the_log(experiment, whole_log):
    tracemalloc.start()
    sizes = [len(piece) for piece in experiment.iter_log(rows=16384)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (sum(sizes), max(sizes)) == (len(whole_log), 16384)
    assert peak < whole_log.memory_usage().sum() / 8


def test_metrics_provenance_and_inputs(folder, experiment):
    metrics = json.loads((folder / "metrics.json").read_text())
    assert experiment.metrics.wheel_slots.tolist() == metrics["aggregate"]
    assert experiment.metrics.runs.to_dict("records") == metrics["runs"]
    assert experiment.metrics.partitions.shape == (24, 5)
    assert experiment.provenance == json.loads((folder / "manifest.json").read_text())
    assert experiment.provenance["orrery_version"] == package.__version__
    assert experiment.inputs == {
        name: (folder.parent / name).read_bytes() for name in ("job.yaml", "model.yaml")}
    assert experiment.swept == ["bias", "divisor"]


def test_a_run_with_no_log_and_no_metrics(module_orrery, folder):
    module_orrery("run", "model.yaml", "-o", "bare", "--log", "none")
    with package.open(str(folder.parent / "bare/canonical.h5")) as bare:
        assert bare.log(run=0).empty and "kind" in bare.log()
        assert bare.runs["any_behind"].dtype == bool
        assert bare.metrics.wheel_slots is None
        assert bare.summary["furthest_ci95"].isna().all()


@pytest.mark.parametrize("ask, message", [
    (lambda it: it.series("center"), "no series 'center'; there are: centre"),
    (lambda it: it.series("centre", run=12), "no run 12"),
    (lambda it: it.log(run=-1), "no run -1"),
    (lambda it: it.iter_log(kind="State"), "no kind 'State'"),
    (lambda it: it.log(machine="walker"), "there are: Walker, Lamp"),
    (lambda it: it.log(turns=range(0, 9, 2)), "step of 1"),
    (lambda it: it.log(turns=(1, 2, 3)), "give a list"),
    (lambda it: it.log(kind=2), "no kind 2"),
    (lambda it: it.iter_log(rows=0), "at least one row"),
])
def test_mistakes_are_named(experiment, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(experiment)


@pytest.mark.parametrize("wrong", [pd.Series([False, True]), "10", 1.5, [np.nan], slice(2)])
def test_what_is_no_whole_number_is_not_taken_for_one(experiment, wrong):
    for name in "run", "entity", "turns":
        with pytest.raises(TypeError, match=f"{name} takes"):
            experiment.log(**{name: wrong})
    with pytest.raises(TypeError, match="run takes"):
        experiment.series("centre", run=wrong)


def test_a_path_may_start_from_home(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder.parent))
    with package.open("~/out") as opened:
        assert opened.path == folder / "canonical.h5"


def test_a_later_format_is_refused(folder, tmp_path):
    copy = shutil.copy(folder / "canonical.h5", tmp_path)
    with h5py.File(copy, "r+") as file:
        file.attrs["format_version"] = 3
    with pytest.raises(package.FormatError, match="has format 3"):
        package.open(copy)
