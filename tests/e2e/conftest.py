"""Fixtures and markers of the end-to-end tests. The helpers are in harness.py."""

import os
import signal

import pytest

pytest.register_assert_rewrite("harness")

import harness  # noqa: E402 (pytest must hear of the module before it is imported)

MARKERS = {
    "slurm": "starts a private Slurm cluster",
    "threaded": "exercises threads, so ThreadSanitizer runs it too",
    "unsanitized": "cannot run under a sanitizer (address-space limits, LD_PRELOAD, peak memory)",
}


def pytest_configure(config):
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that fixtures stop their daemons
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_runtest_setup(item):
    if harness.SANITIZER and item.get_closest_marker("unsanitized"):
        pytest.skip("cannot run under a sanitizer")
    if harness.SANITIZER == "thread" and not item.get_closest_marker("threaded"):
        pytest.skip("does not exercise threads")


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Keeps tests off the user's cache, and out of any job that they are run from."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("SLURM_", "SBATCH_", "PMI_", "PMIX_", "OMPI_COMM_")):
                patch.delenv(name)
        for name, value in harness.MPI_ENV.items():
            patch.setenv(name, value)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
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
