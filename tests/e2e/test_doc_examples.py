"""Follows each page of the manual: saves its files, types its commands, and finds what it shows.
docs/development.md says how to write an example."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy
import pytest
from pytest import approx

from harness import BINARY, ROOT, run

DOCS = ROOT / "docs"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = {str(page.relative_to(DOCS)): text for page in sorted(DOCS.rglob("*.md"))
         if re.search(r"^```(yaml|console)", text := page.read_text(), re.MULTILINE)}
CALIBRATION = "guide/studies.md"
ENV = {"PATH": f"{BINARY.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"}

# A study draws its points with NumPy, whose streams may change between versions.
HAS_SHOWN_STREAMS = numpy.__version__.startswith("1.24.")
DRAWN_BY_NUMPY = ("orrery study", "python3 effect.py")
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)")


def agrees(shown, printed):
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed)


def agrees_within_chance(shown, printed):
    """The words are the same, and the numbers differ no more than between two seeds."""
    ours, theirs = NUMBER.split(shown), NUMBER.split(printed)
    expected, found = ([float(text) for text in parts[1::2]] for parts in (ours, theirs))
    margin = max(0.3 * max(map(abs, expected), default=0), 0.01)
    return ours[::2] == theirs[::2] and found == approx(expected, abs=margin)


def lines(text):
    """The lines that say something, with single spaces between their words."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip() not in ("", "...")]


def type_commands(folder, session):
    """The lines shown after a command must be among those that it prints, in that order."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        status = 2 if "error:" in shown else 3 if "failed:" in shown else 0
        output = run(["sh", "-c", f"exec 2>&1; {command}"], status, cwd=folder, env=ENV).stdout
        assert "Sanitizer:" not in output
        assert "warning:" in shown or "warning:" not in output, f"{command}\n{output}"
        is_exact = HAS_SHOWN_STREAMS or not command.startswith(DRAWN_BY_NUMPY)
        matches = agrees if is_exact else agrees_within_chance
        printed = iter(lines(output))
        for line in lines(shown):
            assert any(matches(line, other) for other in printed), \
                f"{command}\ndoes not print\n{line}\nbut\n{output}"


def follow(orrery, page):
    """A YAML file that no command names must at least pass `orrery check`."""
    for name in ("include", "jobs", "scenarios"):
        shutil.copytree(ROOT / name, orrery.folder / name)
    commands = " ".join(re.findall(r"^\$ (.*)", page, re.MULTILINE)).split()
    for language, text in BLOCK.findall(page):
        if language == "console":
            type_commands(orrery.folder, text)
        elif named := re.match(r"# (\S+\.\w+)\n", text):
            orrery.write(named[1], text)
            if language == "yaml" and named[1] not in commands:
                orrery("check", named[1])
        else:
            assert language != "yaml", f"This example needs a file name in its first line:\n{text}"


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=[pytest.mark.expensive] if "$ orrery study" in page else [])
    for name, page in PAGES.items() if name != CALIBRATION])
def test_the_page_does_what_it_shows(orrery, name):
    follow(orrery, PAGES[name])


@pytest.mark.long
@pytest.mark.expensive
def test_the_calibration_does_what_it_shows(orrery):
    follow(orrery, PAGES[CALIBRATION])
    assert ">data<" in (orrery.folder / "figures" / "predictive-in_bed.svg").read_text()
    example = ROOT / "scenarios/data/boarding_school/in_bed.csv"
    assert (orrery.folder / "in_bed.csv").read_text().endswith(example.read_text())


def test_the_tutorial_agrees_with_theory():
    shown = re.findall(r"^\d boats: (\S+) \+- (\S+), in theory (\S+)$", PAGES["guide/tutorial.md"],
                       re.MULTILINE)
    assert len(shown) == 5
    for mean, margin, exact in shown:
        assert float(mean) == approx(float(exact), abs=2 * float(margin))


def test_the_expressions_for_netlogo_s_reporters_run(orrery):
    table = PAGES["guide/netlogo-mesa-simpy.md"].split("An Orrery expression")[1].split("\n\n")[0]
    expressions = re.findall(r"^\| `.*?` \| `(.*?)`", table, re.MULTILINE)
    assert len(expressions) > 10
    actions = [f"let v{index} = {text}" for index, text in enumerate(expressions)]
    orrery("run", orrery.write("wolves.yaml", f"""
        turns: 1
        spaces: {{forest: {{size: [10, 10]}}}}
        machines:
          Wolf: {{count: 9, space: forest, fields: {{energy: id}}, events: [actions: {actions}]}}
        """))


@pytest.mark.parametrize("page", [
    "```console\n$ echo 12\n1\n```\n",
    "```console\n$ echo a; echo b\nb\na\n```\n",
    "```console\n$ orrery run missing.yaml\n```\n",
    "```yaml\nturns: 1\n```\n",
    "```yaml\n# unused.yaml\nturns: 1\n```\n",
], ids=["other output", "other order", "failed command", "no name", "bad scenario"])
def test_a_wrong_example_is_noticed(orrery, page):
    with pytest.raises(AssertionError):
        follow(orrery, page)
