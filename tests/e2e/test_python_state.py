"""Entities, links and new results of stored runs, with a log and without."""

import csv

import numpy as np
import pandas as pd
import pytest

import orrery as package
from harness import read_results

TOWN = """
    enums: {Mood: [calm, cross]}
    params: {side: 3, people: {file: people.csv}}
    turns: 12
    spaces: {park: {size: [10, 5]}}
    networks:
      kin: {of: Cell, ring: {degree: 2}, fields: {weight: 0.5}}
      friends: {of: Person, fields: {since: 0, tone: Mood.cross}}
    machines:
      Cell:
        topology: {grid: {width: side, height: 2}}
        fields: {seen_x: x, seen_y: y}
      Person:
        from: {file: people, key: name}
        space: park
        fields: {age: 0, mood: Mood.calm, odd: false, time: 0.0}
        references: {pal: Person}
        lists: {marks: float}
        states:
          Young:
            events:
              - when: random() < 0.2
                actions: [mood = Mood.cross, time = 0.0 / 0.0, pal = pick(Person)]
                to: Old
              - actions: [age += 1, x += random(), odd = not odd, "push(marks, 1.0 / (age % 2))"]
          Old:
            events:
              - when: pal != none and pal != self
                actions: ["link(friends, pal, since=turn)", "record(met, age)"]
    observe:
      series: {old: count(Person.Old)}
      results:
        spare: 6 // side
        per: 1 // (side - 4)
"""
JOB = """
    scenario: town.yaml
    replicates: 2
    sweep: {grid: {side: [2, 3, 4], people: [people.csv, more.csv]}}
"""
MEASURES = {"oldest": "max(p.age for p in Person)", "peak": "max(series.old) / 3",
            "both": "count(Person.Old) * count(Cell) + spare + met_count",
            "any_old": "any(Person.Old)", "moods": "{value: count(Person), by: Person.mood}"}


@pytest.fixture(scope="module")
def town(module_orrery):
    """The runs with a side of 4 fail, at their end."""
    module_orrery.write("town.yaml", TOWN)
    module_orrery.write("people.csv", "name,age\nann,1\nbo,2\ncy,3\n")
    module_orrery.write("more.csv", "name,age\n" + "".join(f"p{i},{i}\n" for i in range(7)))
    module_orrery.write("job.yaml", JOB)
    for level in "full", "none":
        module_orrery("sweep", "job.yaml", "--log", level, "-o", level, status=3)
    return module_orrery


@pytest.fixture(params=["full", "none"])
def experiment(request, town):
    with package.open(town.folder / request.param) as opened:
        yield opened


def shown(town, machine, run, turn):
    return town.entities("full", "--run", run, "--turn", turn, machine=machine)


def test_state_has_what_replay_shows_at_each_turn(town, experiment):
    frame = experiment.state("Person", run=3, turns=[12, 0, 5, 5])
    assert list(frame)[:4] == ["turn", "id", "key", "state"]
    assert list(frame["mood"].cat.categories) == ["calm", "cross"]
    assert frame["time"].isna().any() and frame["pal"].isna().any() and frame["odd"].dtype == bool
    expected = [{**{name: entity[name] for name in ("turn", "id", "key", "state")},
                 **entity["fields"], **entity["references"], **entity["lists"]}
                for turn in (0, 5, 12) for entity in shown(town, "Person", 3, turn)]
    expected = pd.DataFrame(expected)[list(frame)]
    expected["marks"] = [[float(mark) for mark in marks] for marks in expected["marks"]]
    pd.testing.assert_frame_equal(frame, expected.astype(frame.dtypes), check_exact=True)


def test_state_agrees_with_a_series_at_every_turn(experiment):
    frame = experiment.state("Person", run=6, turns=(None, None))
    old = (frame["state"] == "Old").groupby(frame["turn"]).sum()
    assert old.tolist() == experiment.series("old", run=6)["value"].tolist()
    assert old.nunique() > 2
    assert set(experiment.state("Person", run=6)["turn"]) == {12}
    assert set(experiment.state("Person", turns=range(0, 12, 5))["turn"]) == {0, 5, 10}
    assert experiment.state("Person", turns=[]).empty


@pytest.mark.parametrize("run, cells", [(0, 4), (5, 6)])
def test_a_grid_gives_x_and_y(experiment, run, cells):
    frame = experiment.state("Cell", run=run)
    assert len(frame) == cells
    assert np.array_equal(frame[["x", "y"]], frame[["seen_x", "seen_y"]])


def test_links_need_no_log_and_may_be_fixed(town, experiment):
    with package.open(town.folder / "full") as logged:
        friends = logged.links("friends", run=3, turn=9)
    assert len(friends) > 1
    pd.testing.assert_frame_equal(experiment.links("friends", run=3, turn=9), friends)
    assert experiment.links("kin", run=0).values.tolist() == [
        [0, 1, 0.5], [0, 3, 0.5], [1, 2, 0.5], [2, 3, 0.5]]


@pytest.mark.parametrize("arguments, message", [
    (("Persons",), "there is no machine 'Persons'"),
    (("Person", 99), "there is no run 99"),
    (("Person", 0, [3, 13]), "there is no turn 13"),
])
def test_state_refuses(experiment, arguments, message):
    with pytest.raises(ValueError, match=message):
        experiment.state(*arguments)


def test_real_time_has_times(orrery):
    path = orrery.write("clock.yaml", """
        time: {unit: hour, until: 10, start: 2024-03-01}
        machines: {Clock: {fields: {struck: 0}, dwell: 1.0, events: [{actions: [struck += 1]}]}}
    """)
    with package.run(path) as experiment:
        frame = experiment.state("Clock", times=[0.7, 4.1])
    assert frame[["time", "struck"]].values.tolist() == [[0.7, 0], [4.1, 4]]
    assert frame["date"][1] == pd.Timestamp("2024-03-01 04:06")


def test_measures_are_what_the_scenario_would_have_given(town):
    town.write("wider.yaml", "extends: town.yaml\nobserve:\n results:\n" + "".join(
        f"  {name}: {expression}\n" for name, expression in MEASURES.items()))
    town.write("wider_job.yaml", JOB.replace("town", "wider"))
    town("sweep", "wider_job.yaml", "-o", "wider", status=3)
    words = [f"--measure={name}={expression}" for name, expression in MEASURES.items()]
    rows = list(csv.DictReader(town("replay", "none", *words).stdout.splitlines()))
    assert list(rows[0]) == ["run", "point", "replicate", "oldest", "peak", "both", "any_old",
                             "moods[calm]", "moods[cross]"]
    assert rows == [{name: row[name] for name in rows[0]}
                    for row in read_results(town.folder / "wider")]


@pytest.mark.parametrize("level", ["full", "none"])
def test_a_branch_is_followed_from_turn_0(town, level):
    job = town.write("branched.yaml", "scenario: town.yaml\nset: {people: more.csv}\n"
                                      "replicates: 2\nbranch: {at: 2, replicates: 3}")
    with package.run(job, log=level) as experiment:
        frame = experiment.state("Person", run=4, turns=(None, None))
        old = experiment.series("old")
        measured = experiment.measure(old_at_end="count(Person.Old)")
        assert measured["future"].tolist() == experiment.runs["future"].tolist()
    assert (frame["state"] == "Old").groupby(frame["turn"]).sum().tolist() == \
        old["value"][old["run"] == 4].tolist()
    assert measured["old_at_end"].tolist() == old["value"][old["turn"] == 12].tolist()


def test_a_measure_that_fails_leaves_its_cells_empty(experiment):
    with pytest.warns(UserWarning, match="run 0 could not be measured: --measure.*zero"):
        frame = experiment.measure(share="6 // (side - 2)")
    assert frame["share"].fillna(-1).tolist() == [-1] * 4 + [6] * 4 + [-1] * 4
    assert experiment.measure(n="count(Person)", run=2).values.tolist() == [[2, 1, 0, 7]]


@pytest.mark.parametrize("words, message", [
    (["--measure", "count(Person)"], "takes NAME=EXPRESSION"),
    (["--measure", "spare=1"], "a result 'spare' already"),
    (["--measure", "n=count(Persn)"], "did you mean 'Person'"),
    (["--measure", "n=random()"], "draw"),
    (["--measure", "n=1", "--state"], "only one of"),
    (["--entities", "Persn"], "did you mean 'Person'"),
    (["--links", "kin", "--turns", "1;2"], "commas between"),
    (["--links", "kin", "--turns", "13"], "there is no turn 13"),
    (["--turns", "1"], "needs --entities, --links or --arrays"),
])
def test_replay_refuses(town, words, message):
    assert message in town("replay", "none", *words, status=2).stderr
