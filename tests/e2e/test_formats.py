"""Every version must open and resume the folders that earlier ones wrote (see tests/fixtures)."""

import shutil

import h5py
import pytest

from harness import ROOT, assert_same_output, read_table
from sweeps import read_status, tasks_done


@pytest.fixture(params=sorted(path.name for path in ROOT.glob("tests/fixtures/format-*")))
def kept(orrery, request):
    shutil.copytree(ROOT / "tests" / "fixtures" / request.param, orrery.folder, dirs_exist_ok=True)
    return orrery.folder


def test_a_kept_canonical_log_opens(orrery, kept):
    orrery("replay", "finished")
    orrery("replay", "finished", "--rerun")
    assert "model.yaml" in orrery("info", "finished").stdout
    rows = len(read_table(kept / "finished", "log")["turn"])
    assert orrery("log", "finished").stdout.count("\n") == 1 + rows
    assert "already finished" in orrery("sweep", "job.yaml", "-o", "finished").stderr


def test_a_kept_folder_resumes_from_its_checkpoint(orrery, kept):
    status = read_status(orrery, "half-finished")
    assert (status["done"], status["checkpointed"], status["left"]) == ("1", "1", "1")
    done = orrery("sweep", "job.yaml", "-o", "half-finished", "--backend", "vm")
    assert "warning" not in done.stderr and tasks_done(kept / "half-finished") == 4
    assert_same_output(kept / "finished", kept / "half-finished")
    for name in ("summary.csv", "metrics.json"):
        resumed, finished = kept / "half-finished" / name, kept / "finished" / name
        assert resumed.read_bytes() == finished.read_bytes()


def revision_of(folder):
    with h5py.File(folder / "canonical.h5") as file:
        return file.attrs["revision"]


@pytest.mark.parametrize("hidden_folder", ["copied", "left out"])
def test_a_kept_folder_is_finished_under_the_revision_that_began_it(orrery, kept, hidden_folder):
    if hidden_folder == "left out":
        shutil.rmtree(kept / "half-finished" / ".orrery")
    for folder in ("half-finished", "new"):
        orrery("sweep", "job.yaml", "-o", folder, "--backend", "vm")
    assert tasks_done(kept / "half-finished") == 4
    assert (revision_of(kept / "half-finished"), revision_of(kept / "new")) == (1, 2)
    assert_same_output(kept / "finished", kept / "new")


def test_a_later_revision_is_read_but_not_executed(orrery, kept):
    with h5py.File(kept / "finished" / "canonical.h5", "r+") as file:
        file.attrs["revision"] = 99
    assert "revision 99" in orrery("info", "finished").stdout
    assert "revision 99" in orrery("replay", "finished", "--rerun", status=1).stderr
