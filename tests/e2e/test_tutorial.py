"""Follows the tutorials: saves their files, types their commands, and finds what they show."""

import operator
import os
import re

import numpy
import pytest
from pytest import approx

from harness import BINARY, ROOT, run

PAGE = (ROOT / "docs/guide/tutorial.md").read_text()

# A study draws its points with NumPy, whose streams may change between versions.
HAS_SHOWN_STREAMS = numpy.__version__.startswith("1.24.")
DRAWN_BY_NUMPY = ("orrery study", "python3 effect.py")
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")


def agrees_within_chance(shown, printed):
    """The words are the same, and the numbers differ no more than between two seeds."""
    ours, theirs = (NUMBER.split(" ".join(words)) for words in (shown, printed))
    expected, found = ([float(text) for text in parts[1::2]] for parts in (ours, theirs))
    margin = 0.3 * max(map(abs, expected), default=0)
    return ours[::2] == theirs[::2] and found == approx(expected, abs=margin)


def type_commands(folder, session):
    """Each line shown after a command must be among those that it prints, spaces aside."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
        done = run(["sh", "-c", command], cwd=folder, status=2 if "error:" in shown else 0,
                   env={"PATH": f"{BINARY.parent}:{os.environ['PATH']}"})
        printed = [line.split() for line in (done.stdout + done.stderr).splitlines()]
        is_exact = HAS_SHOWN_STREAMS or not command.startswith(DRAWN_BY_NUMPY)
        agrees = operator.eq if is_exact else agrees_within_chance
        for line in shown.replace("  ...\n", "").splitlines():
            assert any(agrees(line.split(), words) for words in printed), \
                f"{command}\n{done.stdout}{done.stderr}"


def follow(orrery, page):
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "console":
            type_commands(orrery.folder, text)
        else:
            orrery.write(re.match(r"# (\S+)\n", text)[1], text)


def test_the_tutorial_does_what_it_shows(orrery):
    follow(orrery, PAGE)
    assert (orrery.folder / "out" / "boats" / "canonical.h5").exists()


@pytest.mark.expensive
def test_the_calibration_tutorial_does_what_it_shows(orrery):
    follow(orrery, (ROOT / "docs/guide/studies.md").read_text())
    assert ">data<" in (orrery.folder / "figures" / "predictive-in_bed.svg").read_text()
    example = ROOT / "scenarios/data/boarding_school/in_bed.csv"
    assert (orrery.folder / "in_bed.csv").read_text().endswith(example.read_text())


def test_what_it_shows_agrees_with_theory():
    lines = re.findall(r"^\d boats: (\S+) \+- (\S+), in theory (\S+)$", PAGE, re.MULTILINE)
    assert len(lines) == 5
    for mean, margin, exact in lines:
        assert float(mean) == approx(float(exact), abs=2 * float(margin))
