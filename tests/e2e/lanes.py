"""Runs a scenario on several lanes, and compares all that it gives with what one thread gives."""

from functools import cache

import h5py

from models import run_file

COMPARED = ("series", "metrics", "log_index", "log")


def on_one_thread(orrery, path, *flags, **options):
    return on_lanes(orrery, path, "off", 1, *flags, **options)


def on_lanes(orrery, path, method, lanes, *flags, **options):
    return run_file(orrery, path, "--quiet", "--threads", lanes, "--parallel", method, *flags,
                    **options)


@cache
def datasets(folder, group):
    """Their bytes, by path. Time Warp's metrics depend on timing, and are left out."""
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset) and not name.startswith("time_warp/"):
            found[f"{group}/{name}"] = item[:].tobytes()

    with h5py.File(folder / "canonical.h5", "r") as file:
        file[group].visititems(note)
    return found


def assert_alike(expected, run, groups=COMPARED):
    """What a model prints goes to the standard error, with the warnings."""
    assert run.row == expected.row
    assert run.stderr == expected.stderr
    for group in groups:
        wanted, found = datasets(expected.folder, group), datasets(run.folder, group)
        assert [path for path in wanted | found if wanted.get(path) != found.get(path)] == []
