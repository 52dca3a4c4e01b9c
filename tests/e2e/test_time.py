"""Real time, and the warnings about durations: see docs/reference/time.md."""

import json

import pandas as pd
import pytest
from pytest import approx

import orrery as package
from harness import assert_same_output
from models import run_model, write_model
from orrery.report.series_figure import shared_axes
from reports import series_chart
from sweeps import BRISK

CLOCK = """
    time: {unit: Hours, until: 2 * day, resolution: 0.001, start: 2024-02-28T12:00}
    messages: {ring: {}}
    machines:
      Clock:
        fields: {strikes: 0, rang: -1.0, woke: -1.0}
        on_create: {emit_message: {message: ring, target: self, delay: 90 * minute}}
        dwell: 6
        events: [{actions: [strikes += 1]}]
        messages_accepted: {ring: [{actions: [rang = time]}]}
      Alarm:
        fields: {woke: -1.0}
        on_create: {set_next_wake: {at: 7.25}}
        dwell: forever
        events: [{actions: [woke = time]}]
    observe:
      every: day / 2
      warmup: day
      series: {strikes: "Clock[0].strikes"}
      results: {rang: "Clock[0].rang", woke: "Alarm[0].woke", end: time, last: turn}
      time_averages: {late: "Clock[0].strikes >= 6"}
    """


def test_every_duration_is_in_units(orrery):
    run = run_model(orrery, CLOCK)
    assert run["rang", "woke", "end", "last"] == (1.5, 7.25, 48, 48000)
    assert run.series("strikes") == {12000 * i: 2 * i for i in range(5)}
    assert run["late"] == approx(0.5, abs=1e-4)
    assert "warning" not in run.stderr


def test_the_laws_of_a_dwell_are_continuous(orrery):
    run = run_model(orrery, """
        time: {unit: year, until: 20000}
        machines:
          Even: {fields: {t: 0.0}, dwell: {uniform: [1, 2]},
                 events: [{actions: ["record(even, time - t)", t = time]}]}
          Memoryless: {fields: {t: 0.0}, dwell: {exponential: 0.5},
                       events: [{actions: ["record(short, time - t)", t = time]}]}
        """, "--log", "none")
    assert run["even_mean", "even_sd"] == approx((1.5, 12 ** -0.5), rel=0.02)
    assert run["short_mean", "short_sd"] == approx((0.5, 0.5), rel=0.03)


@pytest.mark.parametrize("backend", ["vm", "native"])
def test_a_duration_that_outlasts_any_run_never_ends(orrery, backend):
    run = run_model(orrery, """
        time: {unit: day, until: 10}
        tables: {long: [.inf, 1e13, 4.0]}
        messages: {ring: {}}
        machines:
          A:
            count: 3
            dwell: long[id]
            events: [{actions: ["record(dwelt, id)", drop]}]
          B:
            count: 3
            on_create:
              - set_next_wake: {at: "long[id]"}
              - emit_message: {message: ring, target: self, delay: "long[id]"}
            dwell: forever
            events: [{actions: "record(woke, id)"}]
            messages_accepted: {ring: [{actions: "record(rang, id)"}]}
        """, backend=backend)
    for tally in ("dwelt", "woke", "rang"):
        assert run[f"{tally}_count", f"{tally}_mean"] == (1, 2)
    assert "warning" not in run.stderr


def test_a_scenarios_own_names_come_first(orrery):
    run = run_model(orrery, """
        params: {day: 7}
        time: {unit: minute, until: day, resolution: 0.5}
        machines:
          A: {fields: {time: 3, seen: time + hour}}
        observe: {results: {seen: "A[0].seen", now: time}}
        """)
    assert run["seen", "now", "turns"] == (63, 7, 14)


def test_the_commands_take_the_unit(orrery):
    run = run_model(orrery, CLOCK, "--until", "30.5")
    assert_same_output(run.folder, run_model(orrery, CLOCK, "--turns", "30500").folder)
    orrery("replay", run.folder, "--rerun")
    clock = json.loads(orrery("replay", run.folder, "--time", "17.9").stdout.splitlines()[0])
    assert (clock["turn"], clock["fields"]["strikes"]) == (17900, 2)
    rows = orrery("log", run.folder, "--kind", "event", "--from-time", "7.25", "--to-time", "12",
                  "--format", "jsonl").stdout.splitlines()
    assert sorted(json.loads(row)["turn"] for row in rows) == [7250, 12000]
    dump = json.loads(orrery("run", "model.yaml", "--dump").stdout)
    assert dump["time"] == {"unit": "hour", "resolution": 0.001, "until": 48,
                            "start": "2024-02-28T12:00"}


def test_those_options_need_a_time(orrery):
    run = run_model(orrery, "{turns: 3, machines: {A: {}}}")
    assert "give --turns" in orrery("run", "model.yaml", "--until", "2", status=2).stderr
    assert "give --turn" in orrery("replay", run.folder, "--time", "2", status=2).stderr


def test_python_and_the_report_use_the_unit(orrery):
    with package.open(run_model(orrery, CLOCK).folder) as experiment:
        series, log = experiment.series("strikes"), experiment.log(kind="event", machine="Alarm")
        chart = series_chart(experiment, "strikes")
    assert list(series["time"]) == [0, 12, 24, 36, 48]
    assert series["date"].iloc[-1] == pd.Timestamp("2024-03-01 12:00")  # It was a leap year.
    assert (list(log["time"]), list(log["date"])) == ([7.25], [pd.Timestamp("2024-02-28 19:15")])
    assert (len(chart.panels), chart.time_label) == (1, "time (hour) since 2024-02-28 12:00")
    time_axis, _ = shared_axes(chart)
    assert (time_axis.low, time_axis.high) == (0, 48)


@pytest.mark.parametrize("top, words", [
    ("time: {unit: day, until: 3}\nturns: 3", "'time' takes the place of 'turns'"),
    ("time: 100", "write 'time' as in {unit: minute"),
    ("time: {unit: day}", "until"),
    ("time: {until: 3}", "unit"),
    ("time: {unit: day, until: 3, resolution: 0}", "'resolution' is the length of a turn"),
    ("time: {unit: day, until: time}", "may use params alone"),
    ("time: {unit: year, until: 3 * day}", "unknown name 'day'"),
    ("time: {unit: day, until: 3, start: 2023-02-29}", "'start' must be a date that exists"),
    ("time: {unit: day, until: 3, start: 31/03/2024}", "written as 2024-03-31"),
    ("time: {unit: year, until: 3, start: 2024-01-01}", "needs a unit of known length"),
    ("time: {unit: day, until: 3}\nobserve: {series: {n: count(A)}}", "series need 'every'"),
    ("time: {unit: day, until: 3 * weeks}", "did you mean 'week'?"),
    ("time: {unit: day, until: 1e14}", "`until` must be below 4.61e+12; shorten it"),
    ("time: {unit: day, until: -1}", "`until` must be at least 0"),
    ("time: {unit: day, until: 3}\nobserve: {every: 1e-7}", "at least 1e-06, the 'resolution'"),
    ("turns: 3\nobserve: {results: {t: time}}", "it comes with a top-level 'time'"),
])
def test_a_mistake_is_refused(orrery, top, words):
    path = write_model(orrery, f"{top}\nmachines: {{A: {{}}}}")
    assert words in orrery("check", path, status=2).stderr


NEGATIVE, ROUNDED = "this dwell was negative", "moved the total of this duration by more than 2%"


@pytest.mark.parametrize("dwell, delay, warnings", [
    ("normal(5, 3)", 1, [f"model.yaml:6:12: {NEGATIVE}"]),
    ("id - 1", 1, [f"model.yaml:6:15: {NEGATIVE}"]),
    ("exponential(2)", 1, [f"model.yaml:6:12: rounding to whole turns {ROUNDED}"]),
    ("exponential(20)", "uniform(0, 0.6)", [f"model.yaml:9:57: rounding to whole turns {ROUNDED}"]),
    ("round(exponential(2))", "exponential(9)", []),
    ("0.0", 2.0, []),
])
def test_a_run_warns_once_of_a_distorted_duration(orrery, dwell, delay, warnings):
    run = run_model(orrery, f"""
        turns: 20000
        messages: {{tick: {{}}}}
        machines:
          A:
            count: 2
            dwell: {dwell}
            messages_accepted: {{tick: [{{to: Active, when: false}}]}}
            events:
              - actions: {{emit_message: {{message: tick, delay: "{delay}", target: self}}}}
        """, "--log", "none", scheduling="{clock: event, work: event}")
    shown = [line for line in run.stderr.splitlines() if "warning" in line]
    assert len(shown) == len(warnings)
    assert all(words in line for words, line in zip(warnings, shown))


def test_a_resumed_run_warns_of_what_came_before_its_checkpoint(orrery):
    """Both dwells are over long before the first attempt stops."""
    path = write_model(orrery, """
        turns: 600
        scheduling: {work: frame}
        machines:
          A:
            count: 1000
            states:
              Negative: {dwell: id - 1000, events: [{to: Rounded}]}
              Rounded: {dwell: random(), events: [{to: Busy}]}
              Busy: {dwell: 1, events: [{to: Busy}]}
        """)
    command = ("run", path, "-o", "out", "--log", "none", "--backend", "vm")
    orrery(*command, "--time-limit", 0, status=75, env=BRISK)
    said = orrery(*command).stderr
    assert f"model.yaml:7:28: {NEGATIVE}" in said
    assert f"model.yaml:8:24: rounding to whole turns {ROUNDED}" in said


def test_a_failure_and_a_print_give_the_time(orrery):
    run = run_model(orrery, """
        time: {unit: hour, until: 9, resolution: 0.01}
        machines:
          A: {dwell: 2.25, events: [{actions: ['print("up")', assert(time < 4)]}]}
        """, status=3)
    assert "time 2.25, turn 225, A 0: up" in run.stderr
    assert "time 4.5, turn 450, A 0: assertion failed" in run["error"]
