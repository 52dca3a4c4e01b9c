"""The `orrery` program that goes with this package: where it is, and its exit statuses."""

import os
import shutil
from pathlib import Path

FAULT, USAGE, RUNS_FAILED, STOPPED = 1, 2, 3, 75


def find_program() -> str:
    """ORRERY_BINARY, or else the one installed or built beside this package, or else on PATH."""
    package = Path(__file__).resolve().parent
    beside = package / "../../../../bin/orrery", package / "../../build/orrery"
    for choice in [os.environ.get("ORRERY_BINARY", ""), *map(str, beside), "orrery"]:
        if found := shutil.which(choice):
            return found
    raise FileNotFoundError("the program `orrery` is not on PATH; ORRERY_BINARY can name it")
