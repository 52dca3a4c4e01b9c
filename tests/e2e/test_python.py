"""`orrery.run` and `Model` give the bits that the program gives, and raise its messages."""

import io
import json
import math
import os
import pickle
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import orrery as package
from harness import BINARY, ROOT, finish, read_results, start

in_process = pytest.mark.unsanitized  # Python cannot load a library that has a sanitizer

# It has every kind of param, real time, two partitions, and a last sample off the grid.
SHOP = """
    enums: {Pace: [slow, fast]}
    params:
      load: 0.5
      gap: 1 / load
      pace: Pace.slow
      rush: false
      tills: 2
      cap: .inf
      staff: {file: staff.csv}
    time: {unit: minute, until: 45.5, resolution: 1e-3}
    machines:
      Clerk:
        from: staff
        fields: {skill: 1.0, sold: 0.0, mood: Pace.slow}
        dwell: exponential(gap)
        events:
          - actions:
              - sold += min(skill * tills, cap)
              - mood = pace
              - record(sale, skill * random())
      Bell: {count: 3, fields: {rung: 0}, dwell: exponential(2), events: [{actions: [rung += 1]}]}
    observe:
      every: 10
      series:
        takings: sum(c.sold for c in Clerk)
        moods: {value: count(Clerk), by: Clerk.mood}
        rings: sum(b.rung for b in Bell)
      results:
        total: sum(c.sold for c in Clerk)
        per_till: 100 // tills
        hurried: rush
"""
ENDLESS = "{turns: 1e15, machines: {A: {fields: {n: 0}, events: [{actions: [n += 1]}]}}}"


@pytest.fixture
def shop(orrery, monkeypatch):
    """The working folder is beside the scenario's, so that a path shows what it is relative to."""
    orrery.write("model/shop.yaml", SHOP)
    orrery.write("model/staff.csv", "skill\n1.5\n2.5\n")
    orrery.write("data/many.csv", "skill\n1.0\n2.0\n3.0\n")
    orrery.write("work/one.csv", "skill\n7.0\n")
    orrery.folder /= "work"
    monkeypatch.chdir(orrery.folder)
    return "../model/shop.yaml"


def bits(values):
    return np.array(list(values), float).tobytes()


def assert_is_the_run(run, experiment):
    (row,) = experiment.runs.to_dict("records")
    assert (run.seed, run.turns, run.fingerprint) == (row["seed"], row["turns"], row["fingerprint"])
    assert list(run.results) == experiment.results
    assert bits(run.results.values()) == bits(row[name] for name in run.results)
    assert [type(row[name]) for name in run.results] == [*map(type, run.results.values())]
    assert list(run.series) == experiment.series_names
    for name, series in run.series.items():
        stored = experiment.series(name)
        assert bits(series) == bits(stored["value"])
        assert bits(series.index) == bits(stored[series.index.name])


@in_process
@pytest.mark.parametrize("params", [
    {},
    {"load": 0.1 + 0.2, "pace": "fast", "rush": True, "cap": 2.0},
    {"gap": np.float32(0.5), "tills": np.int64(3), "rush": np.True_, "cap": math.inf},
    {"staff": "../data/many.csv", "tills": 4.0},
])
def test_a_model_gives_the_bits_of_the_program(orrery, shop, params):
    sets = [f"--set={name}={'.inf' if value == math.inf else value}"
            for name, value in params.items()]
    orrery("run", shop, "--seed", 7, *sets, "-o", "out")
    model = package.Model(shop)
    model.run(seed=1, load=0.9, gap=9, tills=9, staff="one.csv")  # which must leave no trace
    run = model.run(seed=7, **params)
    with package.open("out") as experiment:
        assert_is_the_run(run, experiment)
        names = [name for name in experiment.params if name != "staff"]
        assert [run.params[name] for name in names] == experiment.runs[names].iloc[0].tolist()
        assert_is_the_run(package.Model(shop, set=params).run(seed=7), experiment)
        assert_is_the_run(model.run(params, seed=7), experiment)


@in_process
def test_a_run_that_stops_early_has_its_last_sample(orrery):
    path = orrery.write("count.yaml", """
        turns: 100
        seed: 5
        machines: {A: {fields: {n: 0}, events: [{actions: [n += 1]}]}}
        stop_when: turn == 25
        observe: {every: 10, series: {level: sum(a.n for a in A)}}
    """)
    run = package.Model(path).run()
    assert (run.seed, run.results) == (5, {})
    assert run.series["level"].to_dict() == {0: 0, 10: 10, 20: 20, 25: 25}


@in_process
def test_threads_and_pickles_give_the_same_runs(shop, monkeypatch):
    model = package.Model(shop, set={"staff": "one.csv"})

    def run(seed, of=model):
        return of.run(seed=seed, load=1 / seed, pace=["slow", "fast"][seed % 2])

    runs = [run(seed) for seed in range(1, 100)]
    with ThreadPoolExecutor(4) as pool:
        assert repr(list(pool.map(run, range(1, 100)))) == repr(runs)  # as NaN is not == NaN
    monkeypatch.chdir("/")
    assert run(3, pickle.loads(pickle.dumps(model))).fingerprint == runs[2].fingerprint
    assert pickle.loads(pickle.dumps(runs[2])).series["rings"].equals(runs[2].series["rings"])


@in_process
def test_a_file_that_is_replaced_need_not_exist(shop):
    os.remove("../model/staff.csv")
    assert package.Model(shop, set={"staff": "one.csv"}).run().results["total"] % 14 == 0


@in_process
@pytest.mark.parametrize("arguments, error, message", [
    ({"lod": 1}, package.InputError, "did you mean 'load'"),
    ({"tills": 0.5}, package.InputError, "not a whole number"),
    ({"pace": "quick"}, package.InputError, "slow"),
    ({"load": [1, 2]}, package.InputError, "takes one number"),
    ({"staff": "absent.csv"}, package.InputError, "absent.csv"),
    ({"seed": -1}, package.InputError, "a seed is from 0"),
    ({"tills": 0}, package.RunError, r"shop.yaml:\d+.*zero"),
])
def test_a_model_raises_the_message_and_goes_on(shop, arguments, error, message):
    model = package.Model(shop)
    before = model.run()
    with pytest.raises(error, match=message):
        model.run(**arguments)
    assert model.run() == before


@in_process
def test_a_model_loads_a_plugin(orrery):
    scenario = BINARY.parent / "scenarios/native/rumor.yaml"
    orrery("run", scenario, "--set", "n=50", "-o", "out")
    with package.open(orrery.folder / "out") as experiment:
        assert_is_the_run(package.Model(scenario).run(n=50), experiment)


@in_process
def test_ctrl_c_reaches_a_model(orrery):
    script = f"""if True:
        import os, signal, threading, orrery
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = orrery.Model({str(orrery.write("endless.yaml", ENDLESS))!r})
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        model.run()"""
    process = start([sys.executable, "-c", script], env={"PYTHONPATH": ROOT / "tools"})
    assert "KeyboardInterrupt" in finish(process, status=-signal.SIGINT).stderr


def test_run_gives_what_a_job_gives(orrery, shop):
    points = pd.DataFrame({"load": [0.1 + 0.2, 1 / 3], "pace": ["fast", "slow"],
                           "staff": ["one.csv", "../data/many.csv"], "cap": [math.inf, 2]})
    orrery.write("points.csv", points.to_csv(index=False).replace("inf", ".inf"))
    orrery.write("job.yaml", json.dumps({
        "scenario": shop, "seed": 4, "replicates": 3, "set": {"tills": 5},
        "sweep": {"table": "points.csv", "grid": {"rush": [True, False]}}}))
    orrery("sweep", "job.yaml", "-o", "out")
    with package.open("out") as swept:
        with package.run(shop, set={"tills": 5}, points=points, grid={"rush": [True, False]},
                         replicates=np.int64(3), seed=4) as experiment:
            pd.testing.assert_frame_equal(experiment.runs, swept.runs, check_exact=True)
            assert experiment.log().empty and experiment.run_count == 12
        assert not experiment.path.parent.exists()
        with package.run("job.yaml", log="full", output="kept") as experiment:
            assert experiment.log().equals(swept.log())
    assert read_results("kept") == read_results("out")


def test_one_run_has_the_seed_itself(orrery, shop):
    orrery("run", shop, "--seed", 9, "--until", 20, "--set", "staff=one.csv", "-o", "out")
    package.run(shop, seed=9, until=20, set={"staff": "one.csv"}, output="kept").close()
    assert read_results("kept") == read_results("out")


def test_a_folder_knows_its_experiment(shop):
    package.run(shop, points={"load": [1, 2]}, output="kept").close()
    with pytest.warns(UserWarning, match="already finished"):
        package.run(shop, points={"load": [1, 2]}, output="kept").close()
    with pytest.raises(package.InputError, match="--force"):
        package.run(shop, points={"load": [1, 3]}, output="kept")
    with package.run(shop, points={"load": [1, 3]}, output="kept", force=True) as experiment:
        assert experiment.runs["load"].tolist() == [1, 3]


@pytest.mark.parametrize("arguments, error, message", [
    ({"set": {"lod": 1}}, package.InputError, "did you mean 'load'"),
    ({"points": {"lod": [1]}}, package.InputError, "^in `points`: .*did you mean 'load'.$"),
    ({"points": {"tills": {"a": 1, "b": 1.5}}}, package.InputError, "^in `points`, row b: '1.5'"),
    ({"grid": {"lod": [1]}}, package.InputError, "^in `grid`: .*did you mean 'load'.$"),
    ({"replicates": 0}, package.InputError, "^'replicates' must be at least 1$"),
    ({"points": {"load": [1, None]}}, package.InputError, "row 1 has no value for 'load'"),
    ({"points": {"load": []}}, package.InputError, "no rows"),
    ({"grid": {"load": 1}}, package.InputError, "a list of values"),
    ({"grid": {"staff": ["absent.csv"]}}, package.InputError, "[ ']absent.csv"),
    ({"set": {"tills": 0}, "replicates": 2}, package.RunError, r"shop.yaml:\d+.*zero"),
])
def test_run_raises_the_message(shop, arguments, error, message):
    with pytest.raises(error, match=message):
        package.run(shop, **arguments)


def test_a_study_grows_in_place(shop):
    package.run(shop, grid={"load": [1, 2]}, replicates=2, output="kept").close()
    wider = {"grid": {"load": [1, 2, 3]}, "replicates": 3}
    with package.run(shop, **wider, output="kept", reuse="kept") as grown:
        assert grown.provenance["reused"] == 4
        with package.run(shop, **wider) as fresh:
            assert grown.runs.equals(fresh.runs)
    with package.run(shop, **wider, reuse=["kept", "kept/canonical.h5"]) as again:
        assert again.provenance["reused"] == again.run_count


def test_a_job_keeps_its_own_design(orrery, shop):
    orrery.write("job.yaml", f"scenario: {shop}")
    with pytest.raises(package.InputError, match="job.yaml is a job"):
        package.run("job.yaml", replicates=2)


def test_some_failed_runs_give_a_warning(shop):
    with pytest.warns(UserWarning, match="1 of 2 runs failed"):
        experiment = package.run(shop, grid={"tills": [0, 1]})
    with experiment:
        assert experiment.runs["status"].tolist() == ["failed", "ok"]


def test_progress_is_drawn_and_an_interrupt_stops_the_program(orrery, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def flush(self):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(KeyboardInterrupt):
        package.run(orrery.write("endless.yaml", ENDLESS), backend="vm", output=orrery.folder / "o")
    assert "0%" in sys.stderr.getvalue()
    assert list(orrery.folder.glob("o/parts/checkpoint-*"))
