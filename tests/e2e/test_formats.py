"""Every version must open and resume the folders that earlier ones wrote (see tests/fixtures)."""

import shutil
from typing import NamedTuple

import h5py
import pytest

from harness import ROOT, assert_same_output, read_results, read_table
from reports import report
from sweeps import read_status, tasks_done


class Facts(NamedTuple):
    version: int
    revision: int
    tasks: int
    runs_left: int  # in the half-finished folder, which also has one that is done
    trunk_end: int = -1  # its rows are stored once, and shown for each of three branches


FORMATS = {"format-1": Facts(version=1, revision=1, tasks=4, runs_left=1),
           "format-2": Facts(version=2, revision=2, tasks=3, runs_left=2, trunk_end=1280)}


@pytest.fixture(params=sorted(path.name for path in ROOT.glob("tests/fixtures/format-*")))
def name(request):
    return request.param


@pytest.fixture
def facts(name):
    return FORMATS[name]


@pytest.fixture
def kept(orrery, name):
    shutil.copytree(ROOT / "tests" / "fixtures" / name, orrery.folder, dirs_exist_ok=True)
    return orrery.folder


def test_a_kept_canonical_log_opens(orrery, kept, facts):
    orrery("replay", "finished")
    orrery("replay", "finished", "--rerun")
    info = orrery("info", "finished").stdout
    assert "model.yaml" in info and f"format_version {facts.version}" in info
    turns = read_table(kept / "finished", "log")["turn"]
    rows = len(turns) + 2 * (turns <= facts.trunk_end).sum()
    assert orrery("log", "finished").stdout.count("\n") == 1 + rows
    assert "already finished" in orrery("sweep", "job.yaml", "-o", "finished").stderr


def test_a_kept_folder_resumes_from_its_checkpoint(orrery, kept, facts):
    """A checkpoint or a trunk that could not be loaded would be warned of."""
    status = read_status(orrery, "half-finished")
    assert (status["done"], status["checkpointed"]) == ("1", "1")
    assert int(status["left"]) == facts.runs_left
    done = orrery("sweep", "job.yaml", "-o", "half-finished", "--backend", "vm")
    assert "warning" not in done.stderr and tasks_done(kept / "half-finished") == facts.tasks
    assert_same_output(kept / "finished", kept / "half-finished")
    for finished in [*kept.glob("finished/*.csv"), kept / "finished" / "metrics.json"]:
        assert (kept / "half-finished" / finished.name).read_bytes() == finished.read_bytes()


@pytest.mark.parametrize("name", ["format-2"])
def test_a_kept_trunk_is_loaded(orrery, kept):
    trunk = kept / "half-finished" / ".orrery" / "trunk-0.h5"
    trunk.write_bytes(trunk.read_bytes()[:-1])
    said = orrery("sweep", "job.yaml", "-o", "half-finished", "--backend", "vm").stderr
    assert "run 2 executes its trunk again" in said


@pytest.mark.parametrize("name", ["format-2"])
def test_a_kept_log_gives_back_each_kind_of_state(orrery, kept):
    """The results were worked out by the run, and the state is rebuilt from the log's rows."""
    last = read_results(kept / "finished")[1]
    people = orrery.entities("finished", "--run", 1)
    assert [person["key"] for person in people] == [f"P{number}" for number in range(12)]
    assert sum(len(person["links"]["friends"]) for person in people) == int(last["friendships"])
    for band in "young", "old":
        visits = [one["lists"]["visits"][1] for one in people if one["fields"]["band"] == band]
        assert sum(visits) == int(last[f"visits[{band}]"])
    assert all(0 <= person["fields"]["x"] < 10 for person in people)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ["format-2"])
def test_a_kept_folder_gets_a_report_though_a_point_has_no_value(kept):
    report(kept / "finished")
    assert "visits" in (kept / "finished" / "report.html").read_text()


def revision_of(folder):
    with h5py.File(folder / "canonical.h5") as file:
        return file.attrs["revision"]


@pytest.mark.parametrize("hidden_folder", ["copied", "left out"])
def test_a_kept_folder_is_finished_under_the_revision_that_began_it(orrery, kept, facts,
                                                                    hidden_folder):
    if hidden_folder == "left out":
        shutil.rmtree(kept / "half-finished" / ".orrery")
    for folder in ("half-finished", "new"):
        orrery("sweep", "job.yaml", "-o", folder, "--backend", "vm")
    assert tasks_done(kept / "half-finished") == facts.tasks
    assert (revision_of(kept / "half-finished"), revision_of(kept / "new")) == (facts.revision, 2)
    assert_same_output(kept / "finished", kept / "new")


def test_a_later_revision_is_read_but_not_executed(orrery, kept):
    with h5py.File(kept / "finished" / "canonical.h5", "r+") as file:
        file.attrs["revision"] = 99
    assert "revision 99" in orrery("info", "finished").stdout
    assert "revision 99" in orrery("replay", "finished", "--rerun", status=1).stderr
