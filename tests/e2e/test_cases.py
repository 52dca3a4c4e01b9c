"""Each scenario in tests/cases says in its `x-expect` block what running it must give: `exact`
{column: value}, `near` {column: [value, tolerance]}, `says` [text on stderr] and `exit`."""

import pytest
import yaml

from harness import ROOT, assert_same_output
from models import Run, run_file

CASES = sorted((ROOT / "tests" / "cases").glob("*.yaml"))
DATA = ROOT / "tests" / "cases" / "data"
VARIANTS = {
    "wheel": ["--backend", "vm"],
    "heap": ["--backend", "vm", "--wake-queue", "heap"],
    "native": ["--backend", "native"],
}


@pytest.mark.parametrize("variant", [
    "wheel", "heap", pytest.param("native", marks=pytest.mark.sampled(5))])
@pytest.mark.parametrize("case", [*CASES, DATA / "enums-keys-and-tables.yaml"],
                         ids=lambda path: path.stem)
def test_case(orrery, case, variant):
    check_case(orrery, case, variant)


@pytest.mark.parametrize("case", sorted(DATA.glob("*.yaml")), ids=lambda path: path.stem)
def test_case_of_reading_a_file(orrery, case):
    """These take no turns, so one back end shows all that there is to see."""
    check_case(orrery, case, "wheel")


def check_case(orrery, case, variant):
    expect = yaml.safe_load(case.read_text())["x-expect"]
    status = expect.get("exit", 0)
    done = orrery("run", case, "-o", "out", "--log", "none", *VARIANTS[variant], status=status)
    for words in expect.get("says", []):
        assert words in done.stderr.replace(str(case), "")
    if status == 0:
        run = Run(orrery.folder / "out", done.stderr)
        assert {name: run[name] for name in expect.get("exact", {})} == expect.get("exact", {})
        for name, (value, tolerance) in expect.get("near", {}).items():
            assert run[name] == pytest.approx(value, abs=tolerance), name


def test_wakes_are_armed_alike_under_both_clocks(orrery):
    case = ROOT / "tests" / "cases" / "arming.yaml"
    assert_same_output(run_file(orrery, case).folder,
                       run_file(orrery, case, "--clock", "tick").folder)
