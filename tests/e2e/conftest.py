"""Fixtures and markers of the end-to-end tests. The helpers are in harness.py."""

import math
import os
import signal
import zlib
from collections import defaultdict

import pytest

pytest.register_assert_rewrite("harness", "lanes")

import harness  # noqa: E402 (pytest must hear of the module before it is imported)

SAMPLE = int(os.environ.get("ORRERY_TEST_SAMPLE", 1))  # run one test in this many
MARKERS = {
    "expensive": "costs too much under a sanitizer or as native code to be part of a sample",
    "slurm": "starts a private Slurm cluster",
    "threaded": "exercises threads, so ThreadSanitizer runs it too",
    "unsanitized": "cannot run under a sanitizer (address-space limits, LD_PRELOAD, peak memory)",
}


def pytest_configure(config):
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that fixtures stop their daemons
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def reason_to_skip(item):
    if harness.SANITIZER and item.get_closest_marker("unsanitized"):
        return "cannot run under a sanitizer"
    if harness.SANITIZER == "thread" and not item.get_closest_marker("threaded"):
        return "does not exercise threads"
    if SAMPLE > 1 and item.get_closest_marker("expensive"):
        return "too expensive for a sample"
    return None


def sample(items):
    """One test in SAMPLE from each file, rounded up. A hash of the names makes the choice, so it
    is the same on every machine, and a new test hardly disturbs it."""
    files = defaultdict(list)
    for item in sorted(items, key=lambda item: zlib.crc32(item.name.encode())):
        files[item.path].append(item)
    return {item for tests in files.values() for item in tests[:math.ceil(len(tests) / SAMPLE)]}


def pytest_collection_modifyitems(items):
    chosen = sample(item for item in items if not reason_to_skip(item))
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
