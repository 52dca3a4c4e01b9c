"""Fixtures and markers of the end-to-end tests. The helpers are in harness.py."""

import compileall
import math
import os
import signal
import sys
import zlib
from collections import defaultdict

import pytest

pytest.register_assert_rewrite("harness", "lanes")

import harness  # noqa: E402 (pytest must hear of the module before it is imported)

SAMPLE = int(os.environ.get("ORRERY_TEST_SAMPLE", 1))  # run one test in this many
MARKERS = {
    "expensive": "costs too much under a sanitizer or as native code to be part of a sample",
    "long": "is left out of the short form, where other tests check the same kind of thing",
    "sampled(n)": "has costly cases that are much alike, so the short form runs one in n",
    "slurm": "starts a private Slurm cluster",
    "threaded": "exercises threads, so ThreadSanitizer runs it too",
    "unsanitized": "cannot run under a sanitizer (address-space limits, LD_PRELOAD, peak memory)",
}


def pytest_configure(config):
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that fixtures stop their daemons
    # The package's commands write no bytecode, so without this each start would compile it again.
    compileall.compile_dir(harness.ROOT / "tools/orrery", quiet=2)
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def reason_to_skip(item):
    if harness.SANITIZER and item.get_closest_marker("unsanitized"):
        return "cannot run under a sanitizer"
    if harness.SANITIZER == "thread" and not item.get_closest_marker("threaded"):
        return "does not exercise threads"
    if SAMPLE > 1 and item.get_closest_marker("expensive"):
        return "too expensive for a sample"
    if harness.SHORT_FORM and item.get_closest_marker("long"):
        return "runs only in the long form"
    return None


def sample(items, group_and_rate):
    """One test in `rate` from each group, rounded up. A hash of the names makes the choice, so it
    is the same on every machine, and a new test hardly disturbs it."""
    groups = defaultdict(list)
    for item in sorted(items, key=lambda item: zlib.crc32(item.name.encode())):
        groups[group_and_rate(item)].append(item)
    return {item for (_, rate), tests in groups.items()
            for item in tests[:math.ceil(len(tests) / rate)]}


def function_and_rate(item):
    marker = item.get_closest_marker("sampled")
    return (item.path, item.originalname), marker.args[0] if marker else 1


def pytest_collection_modifyitems(items):
    chosen = [item for item in items if not reason_to_skip(item)]
    if harness.SHORT_FORM:
        chosen = sample(chosen, function_and_rate)
    chosen = sample(chosen, lambda item: (item.path, SAMPLE))
    for item in items:
        if item not in chosen:
            item.add_marker(pytest.mark.skip(reason=reason_to_skip(item) or "not in the sample"))


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Keeps tests off the user's cache, and out of any job that they are run from.
    ORRERY_TEST_CACHE names a cache of native models for several sessions to share."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("SLURM_", "SBATCH_", "PMI_", "PMIX_", "OMPI_COMM_")):
                patch.delenv(name)
        for name, value in harness.MPI_ENV.items():
            patch.setenv(name, value)
        cache = os.environ.get("ORRERY_TEST_CACHE") or tmp_path_factory.mktemp("cache")
        patch.setenv("XDG_CACHE_HOME", str(cache))
        patch.setenv("ORRERY_PYTHON", sys.executable)  # which spares each command the search
        yield


@pytest.fixture
def orrery(tmp_path):
    """The program, run in tmp_path."""
    with harness.Orrery(tmp_path) as program:
        yield program


@pytest.fixture(scope="module")
def module_orrery(tmp_path_factory):
    """The same, for output that the tests of one file share."""
    with harness.Orrery(tmp_path_factory.mktemp("shared")) as program:
        yield program
