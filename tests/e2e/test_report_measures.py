"""Groups, increases, the last sample and ignored messages, in Python and in the report."""

import numpy as np
import pytest

import orrery as package
from harness import ROOT
from orrery.report.design import Design
from orrery.report.figure_writer import FigureWriter
from orrery.report.group_plots import grouped_result_plot
from orrery.report.measures import result_measures
from orrery.report.page import build_page
from orrery.report.trouble import trouble
from reports import series_panels

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

# Person i falls ill at turn `pace` * (i + 1). The labels are not in alphabetical order.
PEOPLE = """
    params: {pace: 1}
    enums: {Band: [young, "old, <b>"]}
    turns: 6
    scheduling: {clock: event, work: event}
    machines:
      Person:
        count: 5
        fields: {band: "Band[id >= 2]", value: id == 4}
        states:
          Well:
            dwell: pace * (id + 1)
            events: [{actions: ["record(at, turn, band)"], to: Ill}]
          Ill: {}
    observe:
      every: 3
      series:
        cases: {increase: entered(Person.Ill), by: [Person.band, Person.value]}
      results:
        ill: {value: count(Person.Ill), by: Person.band}
"""
RECOVERY = """
    turns: 100
    stop_when: count(Person.Ill) == 0
    machines:
      Person: {states: {Ill: {events: [{when: chance(0.1), to: Well}]}, Well: {}}}
    observe:
      every: 7
      series: {ill: count(Person.Ill), recoveries: {increase: entered(Person.Well)}}
"""


def sweep(orrery, scenario, job):
    return package.open(orrery.sweep_model(scenario, job, "--backend", "vm"))


@pytest.fixture(scope="module")
def people(module_orrery):
    with sweep(module_orrery, PEOPLE, "sweep: {grid: {pace: [1, 2]}}") as experiment:
        yield experiment


def test_a_series_has_a_column_for_each_key(people):
    cases = people.series("cases", run=0)
    assert list(cases) == ["run", "turn", "band", "by_value", "value"]
    assert list(cases["band"].cat.categories) == ["young", "old, <b>"]
    assert cases[cases["value"] > 0].values.tolist() == [
        [0, 3, "young", "false", 2], [0, 3, "old, <b>", "false", 1],
        [0, 6, "old, <b>", "false", 1], [0, 6, "old, <b>", "true", 1]]
    assert people.series("cases[young,false]")["value"].tolist() == [0, 2, 0, 0, 1, 1]


def test_a_result_has_a_column_for_each_key(people):
    assert people.result("ill").values.tolist() == [
        [0, 0, "young", 2], [0, 0, "old, <b>", 3], [1, 1, "young", 2], [1, 1, "old, <b>", 1]]
    assert people.result("at_mean")["value"].tolist() == [1.5, 4, 3, 6]
    assert people.result("ill[young]").values.tolist() == [[0, 0, 2], [1, 1, 2]]


def test_the_groups_share_one_figure(people):
    first, _ = series_panels(people, "cases")
    assert [line.mean.tolist() for line in first] == [
        [0, 2, 0], [0, 0, 0], [0, 1, 1], [0, 0, 1]]
    (axes,) = grouped_result_plot(Design.of(people), result_measures(people)[0]).figure.axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["young", "old, <b>"]
    assert [bars.lines[0].get_ydata().tolist() for bars in axes.containers] == [[2, 3], [2, 1]]
    page = build_page(people, FigureWriter(None))
    assert page.count('alt="series-') == page.count('alt="result-ill') == 1 and "<b>" not in page


def test_runs_that_stop_between_samples_are_drawn_to_their_end(orrery):
    """Everyone recovers once, so none is ill in the end, and the recoveries add up to 1."""
    with sweep(orrery, RECOVERY, "replicates: 200") as experiment:
        ill, recoveries = (series_panels(experiment, name)[0][0] for name in ("ill", "recoveries"))
        ends = experiment.runs["turns"].to_numpy()
    turns = ill.times
    assert ill.mean == pytest.approx(np.mean(ends[:, None] > turns, axis=0))
    assert ill.mean[-1] == 0 and recoveries.mean.sum() == pytest.approx(1)


def test_only_messages_that_the_model_does_not_ignore_are_warned_of(orrery):
    model = """
        turns: 4
        messages: {ping: {}}
        machines:
          A:
            count: 3
            initial_state: Deaf if id > 0 else Rude
            states:
              Deaf: {ignores: [ping]}
              Rude: {events: [{actions: [{emit_message: {message: ping, target: A}}]}]}
          B: {}
    """
    with sweep(orrery, model, "replicates: 2") as experiment:
        assert experiment.ignored_messages.tolist() == [8, 8]
        assert "8 dropped messages, in 2 of 2 runs" in trouble(experiment)


def test_the_quick_start_opens_with_no_warning(orrery):
    orrery("sweep", ROOT / "jobs/sir.yaml", "-o", "out", "--backend", "vm", "--log", "none")
    with package.open(orrery.folder / "out") as experiment:
        assert experiment.runs["messages_dropped"].any()
        assert "notice fine" in trouble(experiment) and "warning" not in trouble(experiment)
