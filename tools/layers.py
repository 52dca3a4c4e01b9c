"""Checks that each folder of src/ includes only the folders before it, and its own libraries.

The order is that of the orrery_layer calls in src/CMakeLists.txt.

usage: python3 tools/layers.py FILE...     (from the top of the tree)
"""

import re
import sys
from pathlib import Path
from typing import Iterator

# The start of a library header's name, and the folders that may include it.
LIBRARIES = {
    "xxh": {"base"},
    "sleef": {"numeric"},
    "yaml.h": {"input"},
    "csv.h": {"input"},
    "hdf5": {"store"},
    "H5": {"store"},
    "isa-l": {"store"},
    "pthread.h": {"threads", "runner", "store"},
    "mpi.h": {"cluster"},
}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def objection(layer: str, header: str, order: list[str]) -> str | None:
    folder = header.split("/")[0]
    if folder == "..":
        return "name headers from src/, as in base/error.h"
    if folder in order and order.index(folder) > order.index(layer):
        return f"{layer} comes before {folder}"
    for start, owners in LIBRARIES.items():
        if header.startswith(start) and layer not in owners:
            return f"only {' and '.join(sorted(owners))} may use that library"
    return None


def check(path: Path, order: list[str]) -> Iterator[str]:
    layer = path.parts[1]
    if layer not in order:
        yield f"{path}: src/CMakeLists.txt declares no layer {layer}"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if (match := INCLUDE.match(line)) and (reason := objection(layer, match[1], order)):
            yield f"{path}:{number}: includes {match[1]}: {reason}"


def main() -> int:
    order = re.findall(r"^orrery_layer\((\w+)", Path("src/CMakeLists.txt").read_text(), re.M)
    sources = [path for path in map(Path, sys.argv[1:]) if path.parts[0] == "src"]
    problems = [problem for path in sources for problem in check(path, order)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
