"""Measures by group, increases, results that read results, batches and the last sample."""

import json
import math

import numpy
import pytest
from pytest import approx

from harness import assert_same_output, read_table
from models import run_file, run_model, write_model
from scenario_parts import counter

REGIMES = ["{clock: event, work: event}", "{work: event}",
           "{clock: event, work: event, update: sync}"]

# People are born, change sex, age, fall ill again and again, and die. Some are below every bin.
CHURN = """
enums: {Sex: [F, M, X]}
turns: 40
machines:
  Town:
    lists: {born: Person}
    dwell: 3
    events:
      - actions:
          - spawn: {machine: Person, as: child, activation: instant}
          - push(born, child)
  Person:
    count: 40
    fields: {sex: pick(Sex), age: 0.0, rich: chance(0.5), met: false}
    references: {town: {machine: Town, inverse: people}}
    initial_state: Ill if chance(0.3) else Well
    on_create: ["age = uniform(0, 80)", "town = Town[0] if chance(0.7) else none"]
    states:
      Well:
        dwell: uniform_int(1, 4)
        events:
          - {when: chance(0.04), actions: [drop]}
          - {when: chance(0.2), actions: [sex = pick(Sex), rich = not rich]}
          - {actions: [age += 3], to: Ill if chance(0.4) else Well}
      Ill: {dwell: 2, events: [{to: Well if chance(0.5) else Ill}]}
"""
BINS = {"10": "10 <= p.age < 30.5", "30.5": "30.5 <= p.age < 60", "60": "60 <= p.age"}
SEXES = {sex: f"p.sex == {sex}" for sex in "FMX"}
STATES = {state: f"p.state == {state}" for state in ("Well", "Ill")}
GROUPINGS = {
    "Person.sex": SEXES,
    "Person.state": STATES,
    "{Person.age: [10, 30.5, 60]}": BINS,
    "[Person.state, {Person.age: [10, 30.5, 60]}, Person.rich]": {
        f"{state},{end},{rich}": f"{STATES[state]} and {BINS[end]} and p.rich == {rich}"
        for state in STATES for end in BINS for rich in ("false", "true")},
}
# Each as it is measured by group, and as it is written out for the group that passes TEST.
EXPRESSIONS = {
    "all": ("count(Person)", "count(p for p in Person if TEST)"),
    "ill": ("count(Person.Ill)", "count(p for p in Person.Ill if TEST)"),
    "ages": ("sum(p.age / 7 for p in Person)", "sum(p.age / 7 for p in Person if TEST)"),
    "well": ("sum(p.age / 7 for p in Person.Well)", "sum(p.age / 7 for p in Person.Well if TEST)"),
    "inverse": ("count(Town[0].people)", "count(p for p in Town[0].people if TEST)"),
    "list": ("count(Town[0].born)", "count(p for p in Town[0].born if p != none and TEST)"),
    "around": ("sum(count(p.town.people) for p in Person if p.town != none)",
               "sum(count(p.town.people) for p in Person if p.town != none and TEST)"),
}


def with_series(series):
    return CHURN + "observe:\n  series:\n" + "".join(f"    {line}\n" for line in series)


@pytest.mark.parametrize("regime", REGIMES)
@pytest.mark.parametrize("by", GROUPINGS)
def test_a_group_gives_the_bits_of_a_filter(orrery, by, regime):
    groups = GROUPINGS[by]
    run = run_model(orrery, with_series([
        *(f"{name}: {{value: '{code}', by: {by}}}" for name, (code, _) in EXPRESSIONS.items()),
        *(f"{name} {group}: {code.replace('TEST', test)}"
          for name, (_, code) in EXPRESSIONS.items() for group, test in groups.items()),
    ]), "--log", "none", scheduling=regime)
    for name in EXPRESSIONS:
        grouped = [run.series(f"{name}[{group}]") for group in groups]
        assert grouped == [run.series(f"{name} {group}") for group in groups]
        assert any(any(series.values()) for series in grouped)


@pytest.mark.parametrize("regime", REGIMES)
def test_entries_are_those_of_the_log(orrery, regime):
    """An entity's first state counts for the group that on_create leaves it in."""
    run = run_model(orrery, with_series([
        "total: entered(Person.Ill)",
        "new: {increase: entered(Person.Ill), by: {Person.age: [0, 40]}}",
    ]), scheduling=regime)
    log, person = read_table(run.folder, "log"), run.names("machines").index("Person")
    ill, age = run.names("states").index("Ill"), run.names("fields").index("age")
    ages, expected = {}, numpy.zeros((2, 41))
    for turn in range(41):
        rows = [at for at, row in enumerate(run.log)
                if row.turn == turn and log["machine"][at] == person]
        ages |= {log["entity"][at]: log["real"][at] for at in rows
                 if run.log[at].kind == "field" and log["slot"][at] == age}
        for at in rows:
            if run.log[at].kind == "state" and log["slot"][at] == ill:
                expected[int(ages[log["entity"][at]] >= 40), turn] += 1
    assert expected[:, 0].all()
    assert [list(run.series(f"new[{end}]").values()) for end in (0, 40)] == expected.tolist()
    assert list(run.series("total").values()) == expected.sum(axis=0).cumsum().tolist()


def test_a_key_that_sync_would_write_to_a_copy_still_moves_its_entity(orrery):
    run = run_model(orrery, """
        turns: 3
        machines: {Cell: {count: 5, fields: {lit: id < 2}, events: [{actions: [lit = not lit]}]}}
        observe: {series: {cells: {value: count(Cell), by: Cell.lit}}}
    """, "--log", "none", scheduling="{update: sync}")
    assert run.series("cells[true]") == {0: 2, 1: 3, 2: 2, 3: 3}


EVERYTHING = CHURN.replace("[age += 3]", '["age += 3", "record(older, age, sex)"]') + """
scheduling: {clock: event, work: event}
observe:
  every: 3
  warmup: 4
  batches: 6
  invariants: {whole: count(Person.Ill) + count(Person.Well) == count(Person)}
  series:
    cases: {increase: entered(Person.Ill), by: [Person.sex, {Person.age: [10, 50]}]}
    age: {value: mean(p.age for p in Person), by: Person.rich}
  time_averages:
    ill: {value: count(Person.Ill), by: Person.sex}
  results:
    total: {value: sum(series.cases), by: [Person.sex, {Person.age: [10, 50]}]}
"""


def test_the_back_ends_and_a_rerun_agree(orrery):
    path = write_model(orrery, EVERYTHING)
    interpreted, native = (run_file(orrery, path, backend=backend) for backend in ("vm", "native"))
    assert_same_output(interpreted.folder, native.folder)
    for name in interpreted.names("series"):
        assert interpreted.series(name) == native.series(name)
    orrery("replay", native.folder, "--rerun")


def test_the_dump_shows_the_measures(orrery):
    observe = json.loads(orrery("run", write_model(orrery, EVERYTHING), "--dump").stdout)["observe"]
    assert observe["series"]["cases[X,50]"] == {"partition": 0, "increase": True}
    assert (observe["batches"], list(observe["invariants"])) == (6, ["whole"])


@pytest.fixture(params=REGIMES)
def timed(request, orrery):
    return lambda model, **options: run_model(orrery, model, scheduling=request.param, **options)


def test_an_increase_is_zero_over_skipped_turns(timed):
    run = timed(counter({"every": 4, "series": {"rise": {"increase": "5 + M[0].n"}}}))
    assert run.series("rise") == {0: 5, 4: 0, 8: 0, 12: 1, 16: 0, 20: 1, 24: 0}


@pytest.mark.parametrize("every, turns", [(7, [0, 7, 14, 20]), (5, [0, 5, 10, 15, 20]),
                                          (99, [0, 20])])
def test_a_run_that_stops_between_samples_takes_one_more(orrery, timed, every, turns):
    run = timed(counter({"every": every, "series": {"n": "M[0].n"},
                         "results": {"end": "last(series.n)"}}, stop_when="M[0].n == 2"))
    assert run.series("n") == {turn: turn // 10 for turn in turns} and run["end"] == 2
    orrery("replay", run.folder, "--rerun")


def test_results_read_series_statistics_and_each_other(timed):
    run = timed(counter({"every": 5, "series": {"n": "M[0].n"}, "time_averages": {"held": "M[0].n"},
                         "results": {"peak": "max(series.n)", "third": "series.n[2]",
                                     "cost": "3 * wait_mean + peak + held", "n": "wait_count",
                                     "odd": "n % 2 == 1", "twice": "2 * n + odd"}},
                        actions=["n += 1", "record(wait, turn)"]))
    assert run["peak", "third", "twice"] == (2, 1, 4)
    assert run["cost"] == approx(3 * 15 + 2 + (10 + 2 * 6) / 25)


PEOPLE = """
enums: {Band: ["0-17", "18-64", "65+"]}
turns: 2
machines:
  Clock: {}
  Person:
    count: 6
    fields: {age: 15 * id - 5, band: "Band[(age >= 18) + (age >= 65)]"}
    initial_state: Ill if id % 2 == 0 else Well
    references: {friend: Person}
    on_create: ["record(years, age, band)", "record(years, 100)", "record(ids, id, age > 30)"]
    states: {Well: {}, Ill: {}}
observe:
  series:
    size: {value: count(Person), by: Person.band}
  results:
    oldest: {value: max(p.age for p in Person), by: Person.band}
    n: {value: count(Person), by: [{Person.age: [-5, 20]}, Person.state]}
"""


@pytest.mark.parametrize("code, value", [
    ('oldest["18-64"]', 55), ('oldest[Band["65+"]]', 70), ("sum(oldest[b] for b in Band)", 135),
    ("n[-5, Ill]", 1), ("n[20, Well]", 2), ('series.size["18-64"][1]', 3),
    ('years_mean["0-17"]', 2.5), ("years_count", 12), ("ids_max[false]", 2)])
def test_a_result_names_a_group_by_its_labels(orrery, code, value):
    assert run_model(orrery, f"{PEOPLE}    read: {code}\n")["read"] == value


def test_a_result_by_group_reads_its_own_group(orrery):
    run = run_model(orrery, PEOPLE + """\
    own: {value: "oldest + series.size[0] / 10", by: [Person.state, Person.band]}
    Ill: count(Person.Ill)
    still_a_state: count(p for p in Person if p.state == Ill) + Ill
""")
    assert run["own[Well,0-17]", "own[Ill,18-64]", "own[Ill,65+]"] == (10.2, 55.3, 70.1)
    assert run["still_a_state"] == 6


def test_reading_a_measure_joins_their_partitions(orrery):
    run = run_model(orrery, f"{PEOPLE}    both: count(Clock) + years_count\n")
    assert run["both"] == 13 and len(read_table(run.folder, "log_index")["partition"]) == 1


def test_a_scenarios_own_names_win(orrery):
    run = run_model(orrery, """
        turns: 0
        functions: {entered(x): x + 1}
        machines: {series: {count: 2, states: {n: {}}}}
        observe: {series: {n: 7}, results: {own: entered(count(series.n))}}
    """)
    assert run["own"] == 3


@pytest.mark.parametrize("line, words", [
    ("a: b\n    b: 1", "move 'b' up"),
    ("a: a + 1", "only the results above it"),
    ("a: oldest", 'as in oldest["0-17"]'),
    ("a: n[20]", "as in n[-5, Well]"),
    ("a: n[21, Ill]", "by its lower end"),
    ("a: max(series.sise)", "did you mean 'size'"),
    ("a: {increase: count(Person)}", "it is for 'series'"),
    ("a: {by: Person.band}", "a measure has a 'value'"),
    ("a: {value: count(Person), by: Person.age}", "{Person.age: [0, 18, 65]}"),
    ("a: {value: count(Person), by: {Person.age: [5, 5]}}", "must rise"),
    ("a: {value: count(Person), by: {Person.band: [0]}}", "only a number takes bins"),
    ("a: {value: count(Person), by: band}", "as in Person.band"),
    ("a: {value: count(Person), by: Person.friend}", "keep the group in a field"),
    ("a: {value: count(Person), by: [Person.band, Clock.state]}", "of one machine"),
    ("a: {value: count(Person), by: [Person.band, Person.band]}", "twice"),
    ("a: {value: count(Clock), by: Person.band}", "the same for every group"),
    ("a: max(size)", "as series.size"),
    ("a: entered(Person)", "as in entered(Person.Ill)"),
    ("'oldest[65+]': 1", "two columns named 'oldest[65+]'"),
    ("a: 1\n  time_averages: {b: a}", "only 'results' can read it"),
    ("a: 1\n  batches: 1", "must be at least 2")])
def test_a_mistake_says_what_to_write(orrery, line, words):
    assert words in orrery("check", write_model(orrery, f"{PEOPLE}    {line}\n"), status=2).stderr


@pytest.mark.parametrize("record, words", [
    ("record(other, 1, age)", "a label of an enum or a bool"),
    ("record(years, 1, true)", "as in this tally's other records")])
def test_a_records_group_has_one_type(orrery, record, words):
    model = PEOPLE.replace("record(years, 100)", record)
    assert words in orrery("check", write_model(orrery, model), status=2).stderr


def test_a_label_with_a_slash_cannot_name_a_group(orrery):
    model = write_model(orrery, PEOPLE.replace("65+", "n/a").split("observe")[0])
    assert "the label 'n/a' would be in the name" in orrery("check", model, status=2).stderr


def test_a_sample_past_the_end_fails_the_run(orrery):
    run = run_model(orrery, counter({"series": {"n": 1}, "results": {"a": "series.n[26]"}}),
                    status=3)
    assert "outside the series 'n', which has 26 samples" in run["error"]


STUDENT_95 = {1: 12.7062047362, 3: 3.1824463053, 4: 2.7764451052, 6: 2.4469118511}


def half_width(means):
    return STUDENT_95[len(means) - 1] * numpy.std(means, ddof=1) / math.sqrt(len(means))


@pytest.mark.parametrize("warmup, batches", [(0, 4), (15, 5), (3, 7)])
def test_batches_give_the_interval_of_their_means(timed, warmup, batches):
    actions = ["n += 1", "record(late, turn * turn, turn > 60)"]
    observe = {"warmup": warmup, "time_averages": {"held": "M[0].n ** 2 / 3"}}
    run = timed(counter({**observe, "batches": batches}, 100, actions))
    ends = [warmup + (100 - warmup) * k // batches for k in range(batches + 1)]
    stretches = [numpy.arange(start + 1, end + 1) for start, end in zip(ends, ends[1:])]
    assert run["held_batch_ci95"] == approx(
        half_width([numpy.mean((turns // 10) ** 2 / 3) for turns in stretches]))
    recorded = [turns[turns % 10 == 0] for turns in stretches]
    assert run["late_batch_ci95"] == approx(half_width([numpy.mean(t ** 2) for t in recorded]))
    if batches == 4:  # Two of the batches have no late value, and so no mean.
        assert run["late_batch_ci95[true]"] == approx(half_width([4900, 24500 / 3]))
    assert run["held", "late_mean"] == timed(counter(observe, 100, actions))["held", "late_mean"]


@pytest.mark.parametrize("stop, means", [(5, [0.88, 3.32]), (4, [])])
def test_a_batch_that_stop_when_cuts_short_is_left_out(timed, stop, means):
    run = timed(counter({"batches": 4, "time_averages": {"held": "M[0].n"}}, 100,
                        stop_when=f"M[0].n == {stop}"))
    assert run["held_batch_ci95"] == approx(half_width(means) if means else math.nan, nan_ok=True)


def test_batches_cover_a_resource(orrery):
    """An M/M/1 queue at a load of 0.5 has a mean wait of 1, and 0.5 waiting."""
    run = run_model(orrery, """
        time: {unit: minute, until: 40000}
        resources: {server: 1}
        machines:
          Door:
            dwell: exponential(2)
            events: [{actions: [{spawn: {machine: Guest, activation: instant}}]}]
          Guest:
            count: 0
            states: {Served: {hold: server, dwell: exponential(1), events: [{actions: [drop]}]}}
        observe: {warmup: 100, batches: 20}
    """, "--log", "none")
    for name, mean, exact in [("server_wait", "server_wait_mean", 1),
                              ("server_queue", "server_queue", 0.5),
                              ("server_in_use", "server_in_use", 0.5)]:
        assert abs(run[mean] - exact) < 2 * run[f"{name}_batch_ci95"] < 0.3 * exact
