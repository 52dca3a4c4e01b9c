"""orrery-report, on real sweeps of each shape."""

import json
import re
import shlex
from itertools import combinations
from xml.etree import ElementTree

import h5py
import matplotlib
import numpy as np
import pytest

import orrery as package
from harness import BINARY, ROOT, read_csv, run
from orrery.report.design import Design
from orrery.report.result_plots import result_plots
from orrery.report.style import SETTINGS
from orrery.report.text import estimate
from reports import Page, report, series_panels

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

SCENARIO = """
    params: {a: 1.0, b: 1, c: 1.0, d: false}
    turns: 20
    stop_when: sum(w.place for w in Walker) > 15
    scheduling: {clock: event, work: event}
    machines:
      Walker:
        fields: {place: 0.0}
        dwell: 1
        events:
          - actions:
              - place += a * uniform(0.6, 1.4) * (1 // b + b) / 2
    observe:
      series:
        distance: sum(w.place for w in Walker)
      results:
        speed: sum(w.place for w in Walker) / turn
"""


@pytest.fixture
def sweep(orrery):
    return lambda job, scenario=SCENARIO, **options: orrery.sweep_model(scenario, job, **options)


def test_the_page_stands_alone_and_figures_are_saved(sweep, tmp_path):
    out = sweep("replicates: 4\nmetrics: true\nsweep: {grid: {a: [1, 2, 3], b: [1, 2]}}", ranks=2)
    run([ROOT / "tools/orrery-report", out / "canonical.h5", "-o", "new/page.html", "--figures",
         "figures"], cwd=tmp_path, env={"DISPLAY": ""})
    page = Page(tmp_path / "new/page.html")
    assert list(page.figures) == ["result-speed", "result-speed-map", "series-distance",
                                  "wheel-occupancy", "wheel-cdf", "rank-load"]
    for name in page.figures:
        assert (tmp_path / f"figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse(tmp_path / f"figures/{name}.svg").getroot().tag.endswith("svg")
    links = [attributes[key] for _, attributes in page.tags for key in ("src", "href")
             if key in attributes]
    assert all(link.startswith("data:") for link in links)
    for fact in "No run failed", "24 runs", "2 ranks", "sweep", "--rerun", "uniform(0.6":
        assert fact in page.text


@pytest.mark.sampled(2)
@pytest.mark.parametrize("design, result_figures, phrase", [
    ("", 1, "in 3 runs"),
    ("sweep: {grid: {a: {from: 0.01, to: 10, points: 30, scale: log}}}", 1, "6 of the 30 points"),
    ("sweep: {grid: {a: [1, 2, 3], b: [1, 2, 3]}, where: a <= b}", 2, "95% confidence"),
    ("sweep: {grid: {a: [1, 2, 3], b: [1, 2], d: [true, false]}}", 2, "Held fixed: d = true"),
    ("sweep: {grid: {a: [1, 2], b: [1, 3], c: [1, 2], d: [true, false]}}", 2, "mean over c, d"),
    ("sweep: {latin_hypercube: {samples: 40, ranges: {a: [1, 2], c: [0, 1]}}}", 2, "A dot is"),
])
def test_each_shape_of_design_is_drawn(sweep, design, result_figures, phrase):
    page = report(sweep(f"replicates: 3\n{design}"))
    drawn = [labels for name, labels in page.figures.items() if name.startswith("result")]
    assert len(drawn) == result_figures and all("speed" in labels for labels in drawn)
    assert "distance" in page.figures["series-distance"]
    assert phrase in page.text


def test_the_marks_are_the_data(sweep):
    out = sweep("replicates: 5\nsweep: {grid: {a: [3, 1, 2]}}")
    points = sorted(read_csv(out / "summary.csv"), key=lambda point: point["a"])
    mean, half = np.array([[point["speed_mean"], point["speed_ci95"]] for point in points], float).T
    with package.open(out) as experiment:
        design = Design.of(experiment)
        (plot,) = result_plots(design, experiment.runs, "speed")
        curves = series_panels(experiment, "distance")[0]
        samples = experiment.series("distance", run=range(5, 10))  # a = 1
    (axes,) = plot.figure.axes
    assert np.allclose(axes.lines[-1].get_xydata(), np.c_[[1, 2, 3], mean])
    assert np.allclose([bar[:, 1] for bar in axes.collections[0].get_segments()],
                       np.c_[mean - half, mean + half])
    by_turn = samples.pivot(index="turn", columns="run", values="value")
    assert by_turn.isna().any(axis=None), "some runs should stop before others"
    assert np.allclose(curves[0].mean, by_turn.ffill().mean(axis=1))


@pytest.mark.parametrize("values, headline", [("0, 1, 2", "3 of 9 runs"), ("0", "3 of 3 runs")])
def test_failed_runs_come_first(sweep, values, headline):
    text = report(sweep(f"replicates: 3\nsweep: {{grid: {{b: [{values}]}}}}", status=3)).text
    assert text.index(f"{headline} failed") < text.index("b = 0") < text.index("What was run")
    assert text.count("division by zero") == 1
    assert "No run failed" not in text


def test_dropped_messages_and_guard_hits_come_first(sweep):
    text = report(sweep("replicates: 2", """
        turns: 1
        messages: {echo: {}, unheard: {}}
        machines:
          Cave:
            events:
              - actions:
                  - emit_message: {message: echo, target: self}
                  - emit_message: {message: unheard, target: self}
            messages_accepted:
              echo:
                handlers:
                  - actions: [emit_message: {message: echo, target: self}]
    """)).text
    for notice in "2 cascade guard hits, in 2 of 2 runs", "2 dropped messages, in 2 of 2 runs":
        assert text.index(notice) < text.index("What was run")


@pytest.mark.parametrize("log", ["full", "changes", "none"])
def test_the_commands_in_a_notice_list_its_rows(orrery, sweep, log):
    text = report(sweep(f"log: {log}", """
        turns: 1
        scheduling: {max_cascade_depth: 3}
        messages: {echo: {}}
        machines:
          Cave:
            events: [actions: [emit_message: {message: echo, target: self}]]
            messages_accepted:
              echo: [actions: [emit_message: {message: echo, target: self}]]
    """)).text
    commands = text[text.index("orrery ", text.index("guard hit")):text.index("What was run")]
    printed = [orrery(*shlex.split(line)[1:]).stdout for line in commands.splitlines()]
    assert printed[-1].count("cascade_depth_exceeded") == 1


def test_names_and_descriptions_stay_text(sweep, tmp_path):
    names = ["<img src=x onerror=alert(1)>", 'cost in $ or \\$ & "€"', "_人口", "..", ".. "]
    description = "</pre></title><script>alert(1)</script> &amp;"
    scenario = {"name": "<b>bold</b>", "description": description, "params": {"größe": 1},
                "turns": 1, "machines": {"Thing": {}},
                "observe": {"results": dict.fromkeys(names, "größe")}}
    out = sweep("sweep: {grid: {größe: [1, 2]}}", json.dumps(scenario, ensure_ascii=False))
    page = report(out, "--figures", tmp_path / "figures")
    assert description in page.text and "<b>bold</b>" in page.text
    assert not [tag for tag, attributes in page.tags
                if tag in ("script", "b") or "onerror" in attributes]
    for name in names:
        assert {name.strip(), "größe"} <= set(page.figures[f"result-{name}"])
    assert len(list(tmp_path.glob("figures/result-*.svg"))) == len(names)


@pytest.mark.sampled(2)
@pytest.mark.parametrize("design, has_pole", [
    ("replicates: 9", False),
    ("replicates: 2\nsweep: {grid: {a: [0, 1], b: [1, 2]}}", True),
    ("sweep: {random: {samples: 9, ranges: {a: [0, 1], b: [1, 3]}}}", False),
])
def test_results_that_are_hard_to_draw(sweep, design, has_pole):
    page = report(sweep(design, """
        params: {a: 1.0, b: 1}
        turns: 0
        machines: {Thing: {fields: {u: 1 + random()}}}
        observe:
          series: {pole: 1 / a}
          results:
            pole: Thing[0].u / a
            undefined: sqrt(-1.0)
            huge: 1e300 * Thing[0].u
            yes: Thing[0].u > 1.5
            tiny: 1e-300 * Thing[0].u
            flat: 2.5
    """))
    assert "No point has a finite mean of undefined" in page.text
    assert {"result-pole", "result-huge", "result-yes", "result-tiny"} <= set(page.figures)
    assert "flat is 2.5 in every run" in page.text and "result-flat" not in page.figures
    assert ("no finite mean: 2 of 4 points" in page.text) == has_pole
    assert ("a gap wherever" in page.text) == has_pole


@pytest.mark.sampled(3)
@pytest.mark.parametrize("axis, labels", [
    ("d: [true, false]", ["false", "true"]),
    ("c: [1.000000001, 1.000000002]", ["1.000000001", "1.000000002"]),
    ("c: [4000, 16000]", ["4000", "16000"]),
    ("c: [1, .inf]", ["1", "inf"]),
    ("c: [-1.5, 0, 2020.25, 2020.5]", ["-1.5", "0", "2020.25", "2020.5"]),
])
def test_each_value_of_a_param_has_a_label_of_its_own(sweep, axis, labels):
    page = report(sweep(f"sweep: {{grid: {{a: [1, 2, 3, 4, 5], {axis}}}}}"))
    assert set(labels) <= set(page.figures["result-speed-map"])
    param = axis[0]
    panels = [text for text in page.figures["series-distance"] if text.startswith(f"{param} = ")]
    assert len(panels) == min(len(labels), 3)
    legend = page.figures["result-speed"]
    assert len(set(legend[legend.index(param) + 1:])) == len(labels)


@pytest.mark.parametrize("axis, ticks", [
    ("b: [1, 2, 4, 8, 16, 32]", "1 2 4 8 16 32"),
    ("c: {from: 1, to: 50, points: 20, scale: log}", "1 2 5 10 20 50"),
    ("c: [5, .inf, 1]", "1 5 inf"),
    ("d: [true, false]", "false true"),
])
def test_an_axis_is_ticked_to_suit_its_param(sweep, axis, ticks):
    texts = report(sweep(f"sweep: {{grid: {{{axis}}}}}")).figures["result-speed"]
    assert texts[:texts.index(axis[0])] == ticks.split()


@pytest.mark.sampled(2)
@pytest.mark.parametrize("grid", [
    "a: {from: 0.001, to: 1, points: 7, scale: log}, b: [1, 2]",
    "c: {from: 1e5, to: 64e5, points: 7, scale: log}, a: [1e-4, 2e-4], b: [1, 2]",
    "c: {from: 0.001, to: 0.1, points: 7, scale: log}, a: [1, 2, 3, 4], b: [1, 2, 3, 4]",
])
def test_labels_do_not_collide(sweep, grid):
    with package.open(sweep(f"sweep: {{grid: {{{grid}}}}}")) as experiment, \
            matplotlib.rc_context(SETTINGS):
        for plot in result_plots(Design.of(experiment), experiment.runs, "speed"):
            plot.figure.draw_without_rendering()
            axes = plot.figure.axes[0]
            boxes = [text.get_window_extent() for text in [*axes.get_xticklabels(), *axes.texts]]
            assert len(boxes) > 1
            assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_the_command_to_repeat_a_plug_in_s_run_asks_for_its_library(orrery):
    example = BINARY.parent / "scenarios/native"
    orrery("run", example / "rumor.yaml", "-o", "out")
    words = re.search("orrery (replay .* PATH)", report(orrery.folder / "out").text)[1].split()
    orrery(*words[:-1], example / "librumor.so")


@pytest.mark.parametrize("mean, half, text", [
    (0.0502737, 0.0072, "0.0503 ± 0.0072"),
    (0.25, 0.0148, "0.250 ± 0.015"),
    (12345.6789, 0.0011, "12,345.6789 ± 0.0011"),
    (12345.6789, 321.0, "12,346 ± 321"),
    (1.23456e-12, 2.5e-15, "1.2346e-12 ± 2.5e-15"),
    (0.0, 2.5e-15, "0 ± 2.5e-15"),
    (1.0, 0.0, "1 ± 0"),
    (0.1185274, np.nan, "0.118527"),
    (np.nan, np.nan, "–"),
])
def test_a_mean_is_as_precise_as_its_interval(mean, half, text):
    assert estimate(mean, half) == text


def test_a_hundred_thousand_runs_make_a_small_page(sweep):
    out = sweep("log: none\nsweep: {random: {samples: 100000, ranges: {a: [5, 9], c: [0, 1]}}}")
    assert "100,000 runs" in report(out).text
    assert (out / "report.html").stat().st_size < 3_000_000


def test_a_link_is_written_through(sweep, tmp_path):
    out = sweep("")
    link = out / "report.html"
    link.symlink_to(tmp_path / "page.html")
    report(out)
    assert link.is_symlink() and "</html>" in (tmp_path / "page.html").read_text()


def test_a_file_that_is_not_a_report_is_replaced(sweep):
    out = sweep("")
    page = out / "report.html"
    page.write_text("coming soon")
    report(out, "-o", page)
    assert "</html>" in page.read_text()


def test_bad_input_is_refused_and_nothing_is_lost(sweep, tmp_path, capsys):
    log = sweep("") / "canonical.h5"
    content = log.read_bytes()
    (tmp_path / "cut.h5").write_bytes(content[:len(content) // 2])
    h5py.File(tmp_path / "foreign.h5", "w").close()
    (tmp_path / "unfinished/parts").mkdir(parents=True)
    for arguments, status, message in [
        ([tmp_path / "absent"], 2, "does not exist"),
        ([tmp_path], 2, f"did you mean {log.parent}?"),
        ([tmp_path / "unfinished"], 2, "is not finished"),
        ([tmp_path / "cut.h5"], 1, "damaged"),
        ([tmp_path / "foreign.h5"], 1, "not a canonical log"),
        ([log.with_name("results.csv")], 1, "not an HDF5 file: name a canonical.h5"),
        ([log, "-o", log], 2, "in the way"),
        ([log, "-o", log.with_name("results.csv")], 2, "in the way"),
        ([log, "--figures", log], 2, "takes a folder"),
    ]:
        report(*arguments, status=status)
        assert message in capsys.readouterr().err
    assert log.read_bytes() == content
