"""Every build, on every CPU, gives the examples the fingerprints in fingerprints.json.

A change breaks the reproduction of published runs, unless it comes from editing the example.
To pin anew: python3 tests/e2e/test_fingerprints.py
"""

import json
import tempfile
from pathlib import Path

import pytest

from harness import ROOT, Orrery
from models import run_file

PINS = Path(__file__).with_name("fingerprints.json")
# The last one uses every function and distribution.
SCENARIOS = [*sorted((ROOT / "scenarios").glob("*.yaml")), ROOT / "tests/cases/every-draw.yaml"]
NATIVE = {"call_centre", "every-draw", "ising", "wolves_and_sheep"}  # each costs a compilation
WITHOUT_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4"}


def fingerprint(orrery, scenario, backend="vm", env=None):
    return run_file(orrery, scenario, "--log", "none", backend=backend, env=env).row["fingerprint"]


@pytest.mark.parametrize("scenario, backend", [
    pytest.param(path, backend, id=f"{path.stem}-{backend}")
    for path in SCENARIOS for backend in ("vm", "native")
    if backend == "vm" or path.stem in NATIVE])
def test_pinned_with_and_without_fma(orrery, scenario, backend):
    pinned = json.loads(PINS.read_text())[scenario.stem]
    assert fingerprint(orrery, scenario, backend) == pinned
    assert fingerprint(orrery, scenario, backend, WITHOUT_FMA) == pinned


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Orrery(Path(scratch)) as program:
        pins = {path.stem: fingerprint(program, path) for path in SCENARIOS}
    PINS.write_text(json.dumps(pins, indent=2) + "\n")
