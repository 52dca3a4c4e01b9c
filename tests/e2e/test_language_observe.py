"""Series, results, time averages, tallies and stop_when; partitions and their random streams."""

import json
import math

import numpy
import pytest
from pytest import approx

from harness import read_table
from models import run_model, write_model
from scenario_parts import counter

CLOCKS = ["{clock: event, work: event}", "{work: event}",
          "{clock: event, work: frame, update: sync}"]


@pytest.fixture(params=CLOCKS)
def timed(request, orrery):
    return lambda model, **options: run_model(orrery, model, scheduling=request.param, **options)


@pytest.mark.parametrize("every", [1, 4, 5, 30])
def test_a_series_has_each_multiple_though_the_clock_skips_it(timed, every):
    run = timed(counter({"every": every, "series": {"n": "M[0].n", "now": "turn + M[0].n"}}))
    turns = range(0, 26, every)
    assert run.series("n") == {turn: turn // 10 for turn in turns}
    assert run.series("now") == {turn: turn + turn // 10 for turn in turns}
    alone = timed(counter({"every": every, "series": {"n": "M[0].n"}}))
    assert alone.series("n") == run.series("n")


@pytest.mark.parametrize("warmup", [0, 9, 10, 24])
def test_a_time_average_covers_the_closes_after_the_warmup(timed, warmup):
    run = timed(counter({"warmup": warmup, "time_averages": {"average": "M[0].n + 0.5"}}))
    assert run["average"] == approx(numpy.mean([t // 10 + 0.5 for t in range(warmup + 1, 26)]))


@pytest.mark.parametrize("turns, warmup", [(0, 0), (25, 25), (25, 99)])
def test_an_average_of_no_turns_is_nan(timed, turns, warmup):
    run = timed(counter({"warmup": warmup, "time_averages": {"average": "M[0].n"}}, turns))
    assert math.isnan(run["average"])


def test_a_value_that_no_counted_turn_has_cannot_spoil_an_average(timed):
    run = timed(counter({"warmup": 9, "time_averages": {"average": "1 / M[0].n"}}, 29))
    assert run["average"] == 0.75


@pytest.mark.parametrize("condition, last", [("M[0].n == 2", 20), ("M[0].n == 0", 0),
                                             ("M[0].n == 9", 25)])
def test_stop_when_ends_the_run_at_that_close(timed, condition, last):
    run = timed(counter({"results": {"end": "turn"}, "series": {"n": "M[0].n"},
                         "time_averages": {"average": "M[0].n"}}, stop_when=condition))
    assert run["end", "turns"] == (last, last)
    assert run.series("n") == {turn: turn // 10 for turn in range(last + 1)}
    assert run["average"] == approx(sum(t // 10 for t in range(last + 1)) / last if last
                                    else math.nan, nan_ok=True)


def test_with_nothing_ahead_the_event_clock_goes_to_the_end_at_once(orrery):
    model = counter({"results": {"end": "turn"}, "time_averages": {"average": "M[0].n"}}, 10 ** 15,
                    ["n += 1", {"set_next_wake": "forever"}])
    run = run_model(orrery, model, scheduling=CLOCKS[0])
    assert run["end", "steps"] == (10 ** 15, 1) and run["average"] == (10 ** 15 - 9) / 10 ** 15


TALLY = [f"wait_{name}" for name in ("count", "mean", "sd", "min", "max", "p50", "p95", "p99")]


@pytest.mark.parametrize("warmup, first", [(0, 0), (1, 2), (900, 901)])
def test_a_tally_summarises_the_turns_after_the_warmup(orrery, warmup, first):
    record = ["record(wait, (turn - 300) ** 3)"]
    run = run_model(orrery, {
        "turns": 1000, "observe": {"warmup": warmup},
        "machines": {"M": {"on_create": record, "events": [{"actions": record}]}}})
    values = (numpy.arange(first, 1001) - 300.0) ** 3
    assert run[tuple(TALLY[:5])] == approx(
        (len(values), values.mean(), values.std(ddof=1), values.min(), values.max()), rel=1e-12)
    assert run[tuple(TALLY[5:])] == approx(
        tuple(numpy.quantile(values, [0.5, 0.95, 0.99], method="inverted_cdf")), rel=0.01)


def test_an_empty_tally_has_only_its_count(orrery):
    run = run_model(orrery, counter({"warmup": 99}, actions=["record(wait, 1)"]))
    assert run["wait_count"] == 0 and all(map(math.isnan, run[tuple(TALLY[1:])]))


@pytest.mark.parametrize("observe, top, turn", [
    ({"results": {"bad": "M[1].n"}}, {}, 25),
    ({"series": {"bad": "1 // (1 - M[0].n)"}}, {}, 10),
    ({"time_averages": {"bad": "1 // (2 - M[0].n)"}}, {}, 20),
    ({}, {"stop_when": "min(m.n for m in M if m.n > 0) > 5"}, 0)])
def test_an_observer_can_fail_the_run(timed, observe, top, turn):
    run = timed(counter(observe, **top), status=3)
    assert f"turn {turn}" in run["error"] and "model.yaml:" in run["error"]


def walker(*actions, **more):
    return {"count": 3, "fields": {"v": 0.0},
            "events": [{"actions": ["v += random()", *actions]}], **more}


def test_a_machines_draws_depend_on_the_seed_its_name_and_its_ids_alone(orrery):
    def draws(machines, *flags, name="A"):
        results = {f"v{i}": f"{name}[{i}].v" for i in range(3)}
        model = {"turns": 5, "machines": machines, "observe": {"results": results}}
        return run_model(orrery, model, *flags)["v0", "v1", "v2"]

    alone = draws({"A": walker()})
    assert draws({"B": walker("v += count(A)"), "A": walker(count=50)}) == alone
    others = [*draws({"A": walker()}, "--seed", 0), *draws({"A": walker()}, "--seed", 2),
              *draws({"C": walker()}, name="C")]
    assert len({*alone, *others}) == 12


@pytest.mark.parametrize("a, b, top, partitions", [
    (walker(), walker(), {}, 2),
    (walker(), walker(), {"observe": {"results": {"a": "count(A)", "b": "count(B)", "c": 1}}}, 2),
    (walker("record(x, 1)"), walker("record(y, 1)"), {}, 2),
    (walker("record(x, 1)"), walker("record(x, 1)"), {}, 1),
    (walker("v += count(B)"), walker(), {}, 1),
    (walker({"spawn": {"machine": "B"}}), walker(), {}, 1),
    (walker(references={"other": "B"}), walker(), {}, 1),
    (walker(), walker(lists={"others": "A"}), {}, 1),
    (walker(), walker(dwell="count(A)"), {"scheduling": {"work": "event"}}, 1),
    (walker(), walker(), {"observe": {"series": {"both": "count(A) + count(B)"}}}, 1),
    (walker(), walker(), {"stop_when": "count(A) == 0"}, 1)])
def test_what_joins_machines_into_one_partition(orrery, a, b, top, partitions):
    run = run_model(orrery, {"turns": 2, "machines": {"A": a, "B": b}, **top})
    assert len(read_table(run.folder, "log_index")["partition"]) == partitions
    plan = json.loads(orrery("run", write_model(orrery, {
        "turns": 2, "machines": {"A": a, "B": b}, **top}), "--dump").stdout)["plan"]
    assert plan["executor"] == ("serial" if partitions == 1 else "parallel")


@pytest.mark.parametrize("turns, reported",
                         [((7, 3, 5), ", B "), ((4, 4, 4), ", A "), ((99, 6, 6), ", B ")])
def test_the_earliest_failure_is_reported_and_the_other_partitions_finish(orrery, turns, reported):
    machines = {name: walker(f"v += 1 // ({turn} - turn)") for name, turn in zip("ABC", turns)}
    run = run_model(orrery, {"turns": 9, "machines": machines}, status=3)
    assert f"turn {min(turns)}" in run["error"] and reported in run["error"]
    assert read_table(run.folder, "log_index")["turn"].tolist() == [min(9, t) for t in turns]
