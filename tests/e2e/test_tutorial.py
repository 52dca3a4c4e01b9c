"""Follows docs/tutorial.md: saves its files, types its commands, and finds what it shows."""

import os
import re

from pytest import approx

from harness import BINARY, ROOT, run

PAGE = (ROOT / "docs" / "tutorial.md").read_text()


def type_commands(folder, session):
    """Each line shown after a command must be among those that it prints, spaces aside."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
        done = run(["sh", "-c", command], cwd=folder, status=2 if "error:" in shown else 0,
                   env={"PATH": f"{BINARY.parent}:{os.environ['PATH']}"})
        printed = [line.split() for line in (done.stdout + done.stderr).splitlines()]
        for line in shown.replace("  ...\n", "").splitlines():
            assert line.split() in printed, f"{command}\n{done.stdout}{done.stderr}"


def test_the_tutorial_does_what_it_shows(orrery):
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        if language == "console":
            type_commands(orrery.folder, text)
        else:
            orrery.write(re.match(r"# (\S+)\n", text)[1], text)
    assert (orrery.folder / "out" / "boats" / "canonical.h5").exists()


def test_what_it_shows_agrees_with_theory():
    lines = re.findall(r"^\d boats: (\S+) \+- (\S+), in theory (\S+)$", PAGE, re.MULTILINE)
    assert len(lines) == 5
    for mean, margin, exact in lines:
        assert float(mean) == approx(float(exact), abs=2 * float(margin))
