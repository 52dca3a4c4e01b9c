"""Faults of the disk and the output folder. Each ends in a resume to the right answer."""

import itertools
import os
import resource
import shutil
import signal

import h5py
import pytest

from harness import BINARY, ROOT, assert_same_output, run
from sweeps import read_manifest, read_status, tasks_done, wait_for, write_job

OUTPUTS = {"canonical.h5", "results.csv", "summary.csv", "manifest.json", "metrics.json",
           "metrics.csv"}
ONE_SLICE = ("--time-limit", 0)
HOURS = ("--set", "length=90000000", "--set", "n=1000", "--log", "none")
SHARDS = 3


@pytest.fixture(scope="module")
def job(module_orrery):
    """Each log has several blocks and a tail."""
    return write_job(module_orrery, replicates=SHARDS, metrics=True, set={"n": 40, "length": 300})


@pytest.fixture(scope="module")
def clean(module_orrery, job):
    module_orrery("sweep", job, "--backend", "vm", "-o", "clean")
    return module_orrery.folder / "clean"


@pytest.fixture(scope="module")
def shim(module_orrery):
    path = module_orrery.folder / "fail_disk.so"
    run(["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", path,
         ROOT / "tests" / "e2e" / "fail_disk.c", "-ldl"])
    return path


class Sweep:
    """The job, run into one folder."""

    def __init__(self, orrery, job, clean):
        self.orrery, self.clean, self.out = orrery, clean, orrery.folder / "out"
        self.words = ("sweep", job, "--threads", 1, "--backend", "vm", "-o", self.out)

    def __call__(self, *words, **options):
        return self.orrery(*self.words, *words, **options)

    def run_shards(self):
        for shard in range(SHARDS):
            self("--shard", f"{shard}/{SHARDS}")

    def checkpoint_after_a_block(self):
        """Stops again and again, until the first task has both a part and a checkpoint."""
        while not self.files("part-*"):
            self(*ONE_SLICE, status=75)
        assert len(self.files("checkpoint-*")) == 1

    def files(self, pattern):
        return sorted(self.out.glob(f"parts/{pattern}"))

    def assert_nothing_half_written(self):
        assert not list(self.out.rglob("*.tmp"))
        assert not (self.out / "canonical.h5").exists()
        for name in OUTPUTS - {"manifest.json"}:
            if (self.out / name).exists():
                assert (self.out / name).read_bytes() == (self.clean / name).read_bytes()
        for path in self.files("*"):
            h5py.File(path, "r").close()

    def resume(self, *words):
        done = self(*words)
        assert_same_output(self.clean, self.out)
        for name in ("summary.csv", "metrics.json", "metrics.csv"):
            assert (self.out / name).read_bytes() == (self.clean / name).read_bytes()
        return done

    def names(self):
        return {str(path.relative_to(self.out)) for path in self.out.rglob("*")}


@pytest.fixture
def sweep(orrery, job, clean):
    return Sweep(orrery, job, clean)


@pytest.mark.unsanitized
@pytest.mark.parametrize("when", [{}, {"FULL_AFTER": "half"}, {"FULL_AT_SYNC": 1}],
                         ids=["at once", "midway", "at the sync"])
@pytest.mark.parametrize("name, half", [
    ("inputs-", 2000), ("part-", 100_000), ("checkpoint-", 20_000), ("canonical.h5", 200_000),
    *(pytest.param(name, 100, marks=pytest.mark.sampled(5)) for name in
      ("results.csv", "summary.csv", "manifest.json", "metrics.json", "metrics.csv"))])
def test_a_full_disk(sweep, shim, name, half, when):
    env = {"LD_PRELOAD": shim, "FULL_FOR": f"/.{name}",
           **{key: half if value == "half" else value for key, value in when.items()}}
    failed = sweep(*(ONE_SLICE if name == "checkpoint-" else ()), env=env, status=1)
    assert name in failed.stderr and "No space left on device" in failed.stderr
    sweep.assert_nothing_half_written()
    sweep.resume()
    assert sweep.names() == OUTPUTS


@pytest.mark.unsanitized
def test_a_long_log_that_is_lost_on_its_way_to_the_disk(orrery, shim):
    orrery.write("noise.yaml", """
        turns: 100
        machines:
          Die: {count: 10000, fields: {x: 0.0}, events: [{actions: x = random()}]}
    """)
    words = ("run", "noise.yaml", "--backend", "vm", "-o", "out")
    for name in "part-", "canonical.h5":
        failed = orrery(*words, status=1,
                        env={"LD_PRELOAD": shim, "FULL_FOR": f"/.{name}", "FULL_BEHIND": 1})
        assert name in failed.stderr and "No space left on device" in failed.stderr
        assert not [*orrery.folder.rglob("*.tmp"), *orrery.folder.rglob("canonical.h5")]
    orrery(*words)
    orrery("replay", "out")


@pytest.mark.unsanitized
def test_a_full_disk_in_a_resumed_job_gets_one_line(sweep, shim):
    """The main thread of a resumed job has not used HDF5, whose settings are each thread's own."""
    sweep(*ONE_SLICE, status=75)
    failed = sweep(env={"LD_PRELOAD": shim, "FULL_FOR": "/.part-", "FULL_AFTER": 1000}, status=1)
    assert len(failed.stderr.splitlines()) == 1 and "No space left" in failed.stderr


def test_damage_that_the_merge_finds_gets_its_advice_once(sweep):
    sweep.run_shards()
    largest = max(sweep.files("part-*"), key=lambda path: path.stat().st_size)
    with h5py.File(largest) as part:
        first_block = part["parcel000000"].id.get_offset()
    with largest.open("r+b") as part:
        part.seek(first_block + 100)
        part.write(b"damage")
    failed = sweep.orrery("merge", sweep.out, status=1)
    assert largest.name in failed.stderr and failed.stderr.lower().count("sweep again") == 1


@pytest.mark.unsanitized
def test_a_full_disk_spares_the_last_checkpoint(sweep, shim):
    sweep(*ONE_SLICE, status=75)
    (checkpoint,) = sweep.files("checkpoint-*")
    before = checkpoint.read_bytes()
    sweep(*ONE_SLICE, env={"LD_PRELOAD": shim, "FULL_FOR": "/.checkpoint-"}, status=1)
    assert checkpoint.read_bytes() == before
    assert "warning" not in sweep.resume().stderr


@pytest.mark.parametrize("name", ["part-", "checkpoint-", "canonical.h5"])
def test_a_file_size_limit(sweep, name):
    if name == "canonical.h5":
        sweep.run_shards()
    failed = sweep(*(ONE_SLICE if name == "checkpoint-" else ()), status=1,
                   limits={resource.RLIMIT_FSIZE: 40_000})
    assert name in failed.stderr and "File too large" in failed.stderr
    sweep.assert_nothing_half_written()
    sweep.resume()


def test_a_file_size_limit_that_only_the_csv_passes(orrery):
    job = write_job(orrery, replicates=5000, log="none", set={"n": 1, "length": 1})
    words = ("sweep", job, "--backend", "vm", "-o")
    orrery(*words, "clean")
    orrery(*words, "out", "--shard", "0/1")
    failed = orrery("merge", "out", limits={resource.RLIMIT_FSIZE: 250_000}, status=1)
    assert "results.csv" in failed.stderr and "File too large" in failed.stderr
    assert not (orrery.folder / "out" / "results.csv").exists()
    orrery(*words, "out")
    assert_same_output(orrery.folder / "clean", orrery.folder / "out")
    assert tasks_done(orrery.folder / "out") == 10_000


@pytest.mark.unsanitized
def test_a_kill_before_each_rename_and_removal(sweep, shim):
    for step in itertools.count(1):
        killed = sweep(env={"LD_PRELOAD": shim, "KILL_AT": step}, status=(0, -signal.SIGKILL))
        sweep.resume()
        assert sweep.names() == OUTPUTS and tasks_done(sweep.out) == 2 * SHARDS
        if killed.returncode == 0:
            break
        shutil.rmtree(sweep.out)
    assert step > len(OUTPUTS)


@pytest.mark.unsanitized
@pytest.mark.parametrize("step", [2, len(OUTPUTS)])
def test_a_kill_while_another_experiment_is_removed(sweep, shim, step):
    sweep("--seed", 99, "--log", "none")
    sweep("--force", env={"LD_PRELOAD": shim, "KILL_AT": step}, status=-signal.SIGKILL)
    assert "canonical.h5" not in sweep.names()
    assert "holds another experiment" in sweep(status=2).stderr
    sweep.resume("--force")


@pytest.mark.parametrize("locked", ["..", ".", "parts"])
def test_a_folder_that_cannot_be_written(sweep, locked):
    if locked != "..":
        sweep(*ONE_SLICE, status=75)
    folder = sweep.orrery.folder if locked == ".." else sweep.out / locked
    # Root writes anywhere, unless it gives that power up.
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    folder.chmod(0o555)
    try:
        failed = run([*(as_user if os.geteuid() == 0 else []), BINARY, *sweep.words], status=1)
    finally:
        folder.chmod(0o755)
    assert str(sweep.out) in failed.stderr and "Permission denied" in failed.stderr
    sweep.resume()


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


HARMS = {
    "changed": flip_a_bit,
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
    "removed": os.remove,
}


@pytest.mark.parametrize("harm", HARMS)
def test_only_a_harmed_parts_work_is_redone(sweep, harm):
    sweep.run_shards()
    part = sweep.files("part-*")[1]
    HARMS[harm](part)
    refused = sweep.orrery("merge", sweep.out, status=1)
    assert ("is damaged" if harm == "changed" else "1 of 3 runs missing: 1.") in refused.stderr
    assert "Run the sweep again" in refused.stderr and not OUTPUTS & sweep.names()
    done = sweep.resume()
    assert done.stderr.count("warning") == 1 and part.name in done.stderr
    assert tasks_done(sweep.out) == 2 * SHARDS


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("victim", ["checkpoint-*", "part-*"])
def test_a_task_whose_checkpoint_or_log_is_harmed_starts_again(sweep, victim, harm):
    sweep.checkpoint_after_a_block()
    (path,) = sweep.files(victim)
    HARMS[harm](path)
    done = sweep.resume()
    assert done.stderr.count("warning") == 1 and path.name in done.stderr


def test_an_older_checkpoint_repeats_no_row(sweep):
    sweep(*ONE_SLICE, status=75)
    (checkpoint,) = sweep.files("checkpoint-*")
    older = checkpoint.read_bytes()
    sweep.checkpoint_after_a_block()
    checkpoint.write_bytes(older)
    assert read_status(sweep.orrery, sweep.out)["checkpointed"] == "1"
    assert "warning" not in sweep.resume().stderr


def test_another_experiments_part_is_not_taken_in(sweep):
    sweep("--seed", 99, "--shard", "0/2", "-o", "other")
    sweep(*ONE_SLICE, status=75)
    shutil.copytree(sweep.orrery.folder / "other/parts", sweep.out / "parts", dirs_exist_ok=True)
    assert "another experiment's" in sweep.resume().stderr


def test_a_copy_without_its_hidden_files_loses_no_work(sweep):
    sweep.run_shards()
    shutil.rmtree(sweep.out / ".orrery")
    before = sweep.names()
    assert "hidden .orrery/" in sweep.orrery("merge", sweep.out, status=2).stderr
    assert "holds another experiment" in sweep("--seed", 99, status=2).stderr
    assert sweep.names() == before
    sweep.resume()
    assert read_manifest(sweep.out)["backend"] is None


def test_a_finished_folder_without_its_table_is_warned_of(sweep):
    sweep()
    assert "warning" not in sweep().stderr
    (sweep.out / "results.csv").unlink()
    assert "results.csv' is missing" in sweep().stderr


def test_a_dead_writers_lock_is_not_in_the_way(sweep):
    first = sweep.orrery.start(*sweep.words, *HOURS, "--checkpoint-every", 0.01)
    assert wait_for(first, sweep.out, "parts/checkpoint-*")
    for words in (HOURS, (*HOURS, "--shard", "1/2"), ("--force",)):
        assert "is in use" in sweep(*words, status=2).stderr
    assert "is in use" in sweep.orrery("merge", sweep.out, status=2).stderr
    first.kill()
    first.wait()
    assert "warning" not in sweep(*HOURS, *ONE_SLICE, status=75).stderr
    sweep.resume("--force")


@pytest.mark.parametrize("finished", [False, True])
def test_force_removes_only_what_is_ours(sweep, finished):
    sweep("--seed", 99, *(() if finished else ONE_SLICE), status=(0, 75))
    theirs = {"notes.txt", ".results.csv.tmp", "parts/mine.h5", "parts/part-1.h5",
              "parts/checkpoint-1.h5.old", "plots/results.csv"}
    for name in theirs:
        sweep.orrery.write(f"out/{name}", name)
    before = sweep.names()
    assert "holds another experiment" in sweep(status=2).stderr
    assert sweep.names() == before
    sweep.resume("--force")
    assert sweep.names() == OUTPUTS | theirs | {"parts", "plots"}
    assert all((sweep.out / name).read_text() == name for name in theirs)


@pytest.mark.parametrize("name", sorted(OUTPUTS))
def test_a_users_file_of_one_of_our_names_is_never_replaced(sweep, name):
    path = sweep.orrery.write(f"out/{name}", "{}")
    assert f"{name} that Orrery did not write" in sweep("--force", status=2).stderr
    assert sweep.names() == {name} and path.read_text() == "{}"


def test_a_damaged_canonical_log_is_not_taken_for_finished(sweep):
    sweep()
    HARMS["cut short"](sweep.out / "canonical.h5")
    assert "canonical.h5' is damaged" in sweep(status=1).stderr
    sweep.resume("--force")


def test_a_file_is_not_an_output_folder(sweep):
    sweep.out.write_text("mine")
    assert "is not a folder" in sweep("--force", status=2).stderr
    assert sweep.out.read_text() == "mine"


def test_a_file_in_the_place_of_the_parts_is_found_before_the_work(sweep):
    mine = sweep.orrery.write("out/parts", "mine")
    assert "parts/': Not a directory" in sweep("--force", status=1).stderr
    assert mine.read_text() == "mine"
