"""The report on tallies, labels, derived params, comparisons by group, timeouts and studies."""

import shlex
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.text import Text

import orrery as package
from harness import read_results
from orrery.report.curves import Runs, read_curves
from orrery.report.design import Design
from orrery.report.measures import series_measures
from orrery.report.point_choice import choose_points
from orrery.report.result_plots import result_plots
from orrery.report.series import SeriesPlotter
from orrery.report.series_figure import SeriesChart, Trace, draw_series
from orrery.report.style import SETTINGS
from reports import report
from studies import write_study

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

CLINIC = """
    enums: {Policy: [first_come, shortest, random], Triage: [urgent, minor]}
    params: {policy: Policy.first_come, doctors: 1, wages: 100 * doctors, days: 4}
    turns: days
    machines:
      Patient:
        count: 4
        fields: {triage: "Triage[id % 2]", luck: random(), waited: 0.0}
        events:
          - actions:
              - waited += (luck + int(policy) + int(triage)) / doctors
              - record(wait, waited, triage)
    observe:
      series:
        small: -0.00025 * sum(p.waited for p in Patient)
        a series with a name that takes two lines of text: 9999 * sum(p.waited for p in Patient)
        gap: sqrt(-1.0)
      results:
        luck: mean(p.luck for p in Patient)
"""
POLICIES = "policy: [first_come, shortest, random]"


def sweep(orrery, job, scenario=CLINIC, status=0):
    return orrery.sweep_model(scenario, f"replicates: 3\n{job}", "--backend", "vm", status=status)


@pytest.fixture(scope="module")
def clinic(module_orrery):
    return sweep(module_orrery, f"sweep: {{grid: {{{POLICIES}, doctors: [1, 2]}}}}\n"
                 "compare: {doctors: 1}")


@pytest.fixture(scope="module")
def page(clinic):
    return report(clinic)


def test_a_tally_is_drawn_by_its_mean_and_p95_and_the_table_has_the_rest(page):
    assert [name for name in page.figures if name.startswith("result-wait")] == [
        "result-wait_mean", "result-wait_mean-map", "result-wait_p95", "result-wait_p95-map",
        "result-wait_mean-groups", "result-wait_p95-groups"]
    assert "wait_p99[minor]" in page.text


def test_the_groups_of_a_comparison_share_one_figure(page):
    assert [name for name in page.figures if name.startswith("comparison-wait_mean")] == [
        "comparison-wait_mean", "comparison-wait_mean-groups"]
    assert {"urgent", "minor", "policy = shortest"} <= set(
        page.figures["comparison-wait_mean-groups"])
    assert "wait_mean with doctors = 2, less its value with doctors = 1" in page.text


def test_a_result_that_no_param_reaches_gets_a_sentence(page):
    assert not [name for name in page.figures if "luck" in name]
    assert "luck is 0." in page.text and " at every point." in page.text


def test_a_param_that_follows_a_swept_one_is_not_called_fixed(page):
    assert "Fixeddays = 4Derived from the sweptwages" in page.text


def test_a_few_labels_are_lines_and_numbers_are_the_axis(page):
    texts = page.figures["result-wait_mean"]
    assert texts.index("doctors") < texts.index("wait_mean") < texts.index("policy")


def test_labels_alone_are_not_joined_by_a_line(orrery):
    with package.open(sweep(orrery, f"sweep: {{grid: {{{POLICIES}}}}}")) as experiment:
        (plot,) = result_plots(Design.of(experiment), experiment.runs, "wait_mean")
    assert plot.figure.axes[0].lines[-1].get_linestyle() == "None"


def assert_legible(drawing):
    figure = drawing.figure()
    boxes = [(text.get_text(), text.get_window_extent())
             for text in figure.artists if isinstance(text, Text)]
    assert [text for text, box in boxes if min(box.min) < 0 or any(box.max > figure.bbox.max)] == []
    assert [(one, other) for (one, box), (other, next_box) in combinations(boxes, 2)
            if box.overlaps(next_box)] == []


@pytest.mark.parametrize("panels", [1, 6])
@pytest.mark.parametrize("lines, label, end", [(2, "a", 5e6), (17, "a ward of words " * 3, 4e9)])
def test_long_names_and_large_numbers_find_room(panels, lines, label, end):
    look = {"color": "red"}
    trace = Trace(np.array([0, end]), np.array([0, 1.5e12]), None, look)
    traces = {f"doctors = {n}, policy = shortest_first": [trace] for n in range(panels)}
    with matplotlib.rc_context(SETTINGS):
        assert_legible(draw_series(SeriesChart(
            "y", traces, "ward", {f"{n} {label}": look for n in range(lines)}, 0,
            "time (minute) since 2024-03-31 08:00", False, None)))


def test_no_text_of_a_series_is_cut_off_or_covers_another(clinic):
    with package.open(clinic) as experiment, matplotlib.rc_context(SETTINGS):
        design = Design.of(experiment)
        plotter = SeriesPlotter(experiment, design, choose_points(design))
        for measure in series_measures(experiment):
            assert_legible(plotter.plot(measure).figure)


def test_a_series_is_drawn_where_its_axes_say_and_breaks_at_a_gap():
    mean = np.array([20, 40, np.nan, 60, np.nan, 80, 100])
    trace = Trace(np.arange(7), mean, None, {"color": "red"})
    svg = ElementTree.fromstring(
        draw_series(SeriesChart("y", {"": [trace]}, "", {"": {}}, 0, "turn", True, None)).svg())

    def points(color):
        return [np.array([pair.split(",") for pair in line.get("points").split()], float)
                for line in svg.iterfind(f"{{*}}polyline[@stroke='{color}']")]

    numbers = [int(text.text) for text in svg.iterfind("{*}text") if text.text.isdigit()]
    assert numbers == [0, 2, 4, 6, 20, 40, 60, 80, 100]
    grid = {number: line[0] for number, line in zip(numbers, points(SETTINGS["grid.color"]))}
    assert grid[0][0] < grid[6][0] and grid[20][1] > grid[100][1]
    first, last = points("#ff0000")
    assert first[0].tolist() == [grid[0][0], grid[20][1]] and first[1, 1] == grid[40][1]
    assert last[0, 1] == grid[80][1] and last[1].tolist() == [grid[6][0], grid[100][1]]
    assert float(svg.find("{*}circle").get("cy")) == grid[60][1]


def test_runs_of_several_points_that_stop_between_samples_share_their_turns(orrery):
    """As in a posterior predictive sweep. A run's last sample must not break the others' lines."""
    out = sweep(orrery, "sweep: {grid: {end: [5, 12]}}", """
        params: {end: 1}
        turns: 12
        stop_when: turn == end
        machines: {Clock: {}}
        observe: {every: 4, series: {ticks: {increase: turn}}}
    """)
    with package.open(out) as experiment:
        (curves,) = read_curves(experiment, "ticks", [Runs.read(experiment)])
    assert curves.times.tolist() == [0, 4, 8, 12]
    assert np.unique(curves.values, axis=0).tolist() == [[0, 4, 1, 0], [0, 4, 4, 4]]


def test_timeouts_are_told_from_failures_with_the_command_that_runs_them_again(orrery):
    out = sweep(orrery, "timeout: 0.2\nlog: none\nsweep: {grid: {n: [0, 1, 2, 1000000000000]}}", """
        params: {n: 1}
        turns: n + 1
        machines: {Clock: {fields: {x: 0}, events: [actions: [x += n // n]]}}
        observe: {results: {x: "Clock[0].x"}}
    """, status=3)
    text = report(out).text
    assert text.index("3 of 12 runs failed") < text.index("3 of 12 runs timed out") \
        < text.index("n = 1000000000000") < text.index("What was run")
    assert "Left out, with no run that finished: 2 of 4 points" in text
    command = text[text.index("orrery sweep JOB"):text.index("What was run")]
    words = shlex.split(command.replace("JOB", "job.yaml").replace("SECONDS", "0.01"))
    orrery(*words[1:], "--backend", "vm", status=3)
    before, after = read_results(out), read_results(orrery.folder / "out-again")
    assert before[:9] == after[:9] and after[-1]["turns"] != before[-1]["turns"]


def test_a_study_s_log_axis_has_plain_numbers(orrery):
    job = write_study(orrery, {"cost": "abs(x - 30)"}, optimize={
        "minimize": "cost", "evaluations": 20, "fresh_replicates": 2,
        "ranges": {"x": {"log": [1, 10000]}}})
    orrery("study", job, "-o", "out", "--backend", "vm")
    texts = report(orrery.folder / "out").figures["search-params"]
    assert {"10", "100", "1000"} <= set(texts[:texts.index("x")])


def test_a_study_of_data_with_a_gap_warns_once_and_names_its_inputs_plainly(orrery):
    orrery.write("seen.csv", "day,size\n0,1\n1,\n")
    orrery.write("model.yaml", """
        params: {x: 0.0}
        turns: 0
        tables: {seen: {from: seen.csv, columns: {size: float}}}
        machines: {Cell: {count: 1}}
        observe: {results: {misfit: sum(abs(x - r.size) for r in seen if r.size == r.size)}}
    """)
    orrery.write("job.yaml", """
        scenario: model.yaml
        calibrate: {distance: misfit, particles: 20, generations: 1, ranges: {x: [0, 2]}}
    """)
    said = orrery("study", "job.yaml", "-o", "out", "--backend", "vm").stderr
    assert said.count("the empty cells of 'size'") == 1
    text = report(orrery.folder / "out").text
    assert "seen.csv" in text and "../" not in text


def test_the_groups_of_a_prediction_share_one_figure(orrery):
    orrery.write("model.yaml", """
        params: {x: 0.0}
        turns: 2
        machines: {Cell: {count: 2, fields: {odd: id == 1}}}
        observe:
          series: {size: {value: x * turn * count(Cell), by: Cell.odd}}
          results: {misfit: abs(x - 0.5)}
    """)
    orrery.write("job.yaml", """
        scenario: model.yaml
        calibrate: {distance: misfit, particles: 20, generations: 1, ranges: {x: [0, 1]}}
    """)
    orrery("study", "job.yaml", "-o", "out", "--backend", "vm")
    figures = report(orrery.folder / "out").figures
    assert list(figures) == ["posterior", "predictive-size"]
    assert {"odd = false", "odd = true"} <= set(figures["predictive-size"])
