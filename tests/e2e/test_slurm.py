"""`orrery submit` and the scripts in slurm/, on a private Slurm of two nodes on loopback."""

import json
import os
import pty
import random
import shlex
import socket
import tempfile
import time

import pytest

from harness import (BINARY, RANK_ENV, ROOT, TIMEOUT, assert_same_output, finish, mpirun,
                     read_results, run, start)
from studies import assert_same_study, write_slow_fit, write_study

SCENARIO = """
    params: {length: 20, divisor: 1}
    turns: length
    machines:
      Walker:
        count: 500
        fields: {at: 0}
        events:
          - actions:
              - at += uniform_int(-1, 1) // divisor
    observe:
      results:
        spread: mean(w.at * w.at for w in Walker)
"""
ODD_NAME = "it's \"a\" $(touch hacked) `b` %j *;é"


def write_job(orrery, body="replicates: 12", name="job.yaml"):
    orrery.write("walk.yaml", SCENARIO)
    return orrery.write(name, f"scenario: walk.yaml\n{body}\n")


@pytest.fixture
def fake_sbatch(orrery):
    """The environment in which sbatch only adds its arguments to calls.txt, and no job waits."""
    orrery.write("bin/sbatch", """
        #!/bin/sh
        printf '%s\\n' "$@" "" >> calls.txt
        echo "Welcome to cluster 9"
        [ -z "$REFUSE" ] && echo "41;cluster" || { echo; echo "no such account"; exit 1; }
    """).chmod(0o755)
    orrery.write("bin/squeue", "#!/bin/sh\n").chmod(0o755)
    return {"PATH": f"{orrery.folder / 'bin'}:{os.environ['PATH']}"}


def test_submit_passes_options_on_and_chains_the_merge(orrery, fake_sbatch):
    done = orrery("submit", write_job(orrery), "-o", "out", "--array", 3, "--",
                  "--comment", "two words", env=fake_sbatch)
    assert done.stdout == "Submitted batch job 41\n" * 2
    array, merge, _ = (orrery.folder / "calls.txt").read_text().split("\n\n")
    out = orrery.folder / "out"
    assert array.endswith(f"--comment\ntwo words\n{out}/sweep.sbatch")
    assert merge.endswith(f"two words\n--dependency=afterany:41\n{out}/merge.sbatch")
    assert "#SBATCH --array=0-2\n" in (out / "sweep.sbatch").read_text()


def test_a_dry_run_prints_the_script_and_does_nothing(orrery, fake_sbatch):
    job = write_job(orrery, name=f"{ODD_NAME}\n#SBATCH --hold.yaml")
    script = orrery("submit", job.name, "-o", ODD_NAME, "--log", "none", "--dry-run",
                    env=fake_sbatch).stdout
    words = script[script.index("\nset -- "):script.index("\nset -u")]
    assert shlex.split(words)[2:] == [str(job), "-o", str(orrery.folder / ODD_NAME),
                                      "--log", "none"]
    assert "\n#SBATCH --hold" not in script[:script.index("\nORRERY=")]
    assert script.endswith((ROOT / "slurm/sweep.sbatch").read_text().split("\n\n", 1)[1])
    assert {path.name for path in orrery.folder.iterdir()} == {job.name, "walk.yaml", "bin"}


def test_a_script_finds_a_file_that_was_set_wherever_it_is_submitted(orrery, fake_sbatch):
    orrery.write("crowd.yaml", "params: {who: {file: none.csv}}\nturns: 0\n"
                               "machines: {M: {from: who, fields: {age: 0}}}")
    orrery.write("job.yaml", "scenario: crowd.yaml")
    orrery.write("ages.csv", "age\n30\n")
    orrery("submit", "job.yaml", "-o", "out", "--set", "who=ages.csv", env=fake_sbatch)
    preamble = (orrery.folder / "out/sweep.sbatch").read_text().split("\nset -u")[0]
    run(["bash", "-c", f'{preamble}\n"$ORRERY" sweep "$@"'], cwd=orrery.folder / "bin")
    assert [row["who"] for row in read_results(orrery.folder / "out")] == ["ages.csv"]


def test_what_cannot_work_is_not_submitted(orrery, fake_sbatch):
    job = write_job(orrery)
    bad = write_job(orrery, "replicates: none", "bad.yaml")
    other = write_job(orrery, "", "other.yaml")
    orrery("sweep", job, "-o", "out")
    orrery("submit", bad, env=fake_sbatch, status=2)
    orrery("submit", other, "-o", "out", env=fake_sbatch, status=2)
    orrery("submit", job, "--", "--array=0-3", env=fake_sbatch, status=2)
    assert "finished" in orrery("submit", job, "-o", "out", env=fake_sbatch).stderr
    assert not (orrery.folder / "calls.txt").exists()


def test_a_users_own_script_is_not_replaced(orrery, fake_sbatch):
    job = write_job(orrery)
    for _ in range(2):
        orrery("submit", job, "-o", "out", env=fake_sbatch)
    script = orrery.write("out/sweep.sbatch", "#!/bin/bash\nmodule load mpi\n")
    refused = orrery("submit", job, "-o", "out", "--force", env=fake_sbatch, status=2)
    assert "did not write" in refused.stderr
    assert "module load" in script.read_text()


def test_a_job_edited_while_it_waits_is_refused(orrery, fake_sbatch):
    orrery("submit", write_job(orrery), "-o", "out", "--force", env=fake_sbatch)
    assert "--force" not in (orrery.folder / "out/sweep.sbatch").read_text()
    orrery("sweep", write_job(orrery, "replicates: 13"), "-o", "out", status=2)


def test_submit_says_when_sbatch_is_missing_or_refuses(orrery, fake_sbatch):
    job = write_job(orrery)
    assert "cannot run sbatch" in orrery("submit", job, env={"PATH": "/none"}, status=1).stderr
    assert "did not submit" in orrery("submit", job, env={**fake_sbatch, "REFUSE": 1},
                                      status=1).stderr


def test_an_enclosing_job_is_hidden_from_sbatch(orrery, fake_sbatch):
    orrery.write("bin/sbatch", "#!/bin/sh\nenv > env.txt; echo 41")
    inherited = {"SLURM_JOB_ID": 7, "SLURM_ARRAY_TASK_ID": 1, "SLURM_CPUS_PER_TASK": 64}
    orrery("submit", write_job(orrery), env={**fake_sbatch, **inherited, "SLURM_HINT": "x"})
    lines = (orrery.folder / "env.txt").read_text().splitlines()
    assert [line for line in lines if line.startswith("SLURM_")] == ["SLURM_HINT=x"]


def free_ports(count):
    """The first of `count` ports in a row, below those that the kernel hands out."""
    while True:
        first = random.SystemRandom().randrange(20000, 30000)
        try:
            for port in range(first, first + count):
                with socket.socket() as probe:
                    probe.bind(("127.0.0.1", port))
            return first
        except OSError:
            continue


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


class Cluster:
    def __init__(self, env):
        self.env = env

    def __call__(self, *command, **options):
        return run(command, env=self.env, **options).stdout.strip()

    def state(self, job):
        return self("squeue", "--noheader", "--states=all", "--format=%T", "--jobs", job)

    def wait(self, job):
        wait_for(lambda: self.state(job) not in ("PENDING", "RUNNING", "COMPLETING"))
        return self.state(job)

    def resume_after_requeue(self, job):
        wait_for(lambda: "Restarts=1" in self("scontrol", "show", "job", job)
                 and self.state(job) == "PENDING")
        # Not at once: a credential made in the second in which the last was revoked is refused.
        self("scontrol", "update", f"job={job}", "StartTime=now+2")


@pytest.fixture(scope="module")
def slurm():
    script = ROOT / "tests/slurm/private-slurm"
    # Not under pytest's folder: a socket's path must be short, and munge wants it open to all.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as folder:
        try:
            run([script, "start", folder], env={"PORT": free_ports(3)})
            with open(f"{folder}/env") as file:
                env = dict(word.split("=", 1) for word in file.read().split() if "=" in word)
            yield Cluster({**env, **RANK_ENV, "ORRERY": BINARY})
        finally:
            run([script, "stop", folder])


def submit(orrery, slurm, *arguments):
    return [line.split()[-1]
            for line in orrery("submit", *arguments, env=slurm.env).stdout.splitlines()]


def job_output(folder):
    return "".join(path.read_text() for path in folder.glob("slurm-*.out"))


def assert_as_if_run_alone(orrery, job, folder, status=0):
    orrery("sweep", job, "-o", "alone", status=status)
    assert_same_output(orrery.folder / "alone", orrery.folder / folder)


@pytest.mark.slurm
def test_one_job_spans_two_nodes_whatever_its_name(orrery, slurm):
    job = write_job(orrery, name=f"{ODD_NAME}.yaml")
    id, = submit(orrery, slurm, job, "-o", ODD_NAME, "--", "--nodes=2", "--cpus-per-task=2")
    out = orrery.folder / ODD_NAME
    assert slurm.wait(id) == "COMPLETED", job_output(out)
    manifest = json.loads((out / "manifest.json").read_text())
    assert manifest["ranks"] == 2 and id in json.dumps(manifest["slurm_job"])
    assert (out / f"slurm-{id}.out").exists() and not (orrery.folder / "hacked").exists()
    assert_as_if_run_alone(orrery, job, ODD_NAME)


@pytest.mark.slurm
def test_an_array_is_merged_though_some_runs_fail(orrery, slurm):
    job = write_job(orrery, "replicates: 4\nsweep: {grid: {divisor: [1, 0]}}")
    _, merge = submit(orrery, slurm, job, "-o", "out", "--array", 3)
    slurm.wait(merge)
    out = orrery.folder / "out"
    assert (out / "canonical.h5").exists(), job_output(out)
    assert [row["status"] for row in read_results(out)] == ["ok"] * 4 + ["failed"] * 4
    assert_as_if_run_alone(orrery, job, "out", status=3)


@pytest.mark.slurm
def test_the_array_scripts_work_as_they_are(orrery, slurm):
    job = write_job(orrery)
    _, merge = slurm(ROOT / "slurm/submit-array", 2, "job.yaml", "out", cwd=orrery.folder).split()
    assert slurm.wait(merge) == "COMPLETED", job_output(orrery.folder)
    assert_as_if_run_alone(orrery, job, "out")


@pytest.mark.slurm
@pytest.mark.parametrize("by_script", [False, True])
def test_a_resumed_array_shares_out_what_is_left(orrery, slurm, by_script):
    job = write_job(orrery, "replicates: 24")
    for shard in 0, 2, 3:
        orrery("sweep", job, "-o", "out", "--shard", f"{shard}/4")
    if by_script:
        _, merge = slurm(ROOT / "slurm/submit-array", 3, job, "out", cwd=orrery.folder).split()
    else:
        _, merge = submit(orrery, slurm, job, "-o", "out", "--array", 3)
    out = orrery.folder / "out"
    assert slurm.wait(merge) == "COMPLETED", job_output(out) + job_output(orrery.folder)
    load = json.loads((out / "manifest.json").read_text())["load"]
    assert [entry["tasks"] for entry in load if entry["slurm_job"]] == [2, 2, 2]
    assert_as_if_run_alone(orrery, job, "out")


@pytest.mark.slurm
def test_an_array_grows_a_folder_in_place(orrery, slurm):
    orrery("sweep", write_job(orrery, "replicates: 4"), "-o", "out")
    job = write_job(orrery, "replicates: 6")
    _, merge = submit(orrery, slurm, job, "-o", "out", "--reuse", "out", "--array", 2)
    out = orrery.folder / "out"
    assert slurm.wait(merge) == "COMPLETED", job_output(out)
    assert json.loads((out / "manifest.json").read_text())["reused"] == 4
    assert_as_if_run_alone(orrery, job, "out")


@pytest.mark.slurm
def test_a_job_submitted_from_an_array_task_runs_whole(orrery, slurm):
    job = write_job(orrery)
    inner = "sbatch --parsable " + shlex.join([f"{ROOT}/slurm/sweep.sbatch", str(job), "-o", "out"])
    slurm.wait(slurm("sbatch", "--parsable", "--array=0", "--wrap", f"{inner} > id",
                     cwd=orrery.folder))
    slurm.wait((orrery.folder / "id").read_text().strip())
    assert (orrery.folder / "out/canonical.h5").exists(), job_output(orrery.folder)


@pytest.mark.slurm
def test_a_waiting_job_is_not_submitted_twice(orrery, slurm):
    job = write_job(orrery)
    id, = submit(orrery, slurm, job, "-o", "out", "--", "--hold")
    refused = orrery("submit", job, "-o", "./out/", env={**slurm.env, "SQUEUE_NAMES": "none"},
                     status=2)
    assert f"scancel {id}" in refused.stderr
    other, = submit(orrery, slurm, job, "-o", "other", "--", "--hold")
    chained, = submit(orrery, slurm, job, "-o", "out", "--", f"--dependency=afterany:{id}")
    slurm("scancel", chained, other, id)
    slurm("scancel", *submit(orrery, slurm, job, "-o", "out", "--", "--hold"))


def type_under_srun(orrery, slurm, options, line):
    keyboard, terminal = pty.openpty()
    shell = start(["srun", *options.split(), "--pty", "bash", "--norc"], cwd=orrery.folder,
                  env={**slurm.env, "HISTFILE": ""}, stdin=terminal, stdout=terminal)
    os.write(keyboard, f"{line}; exit\n".encode())
    finish(shell)
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.slurm
@pytest.mark.parametrize("options", ["--mpi=pmix -n1", "-n4", "--mpi=pmix -n4"])
def test_commands_typed_under_srun_run_alone(orrery, slurm, options):
    command = f"{shlex.quote(str(BINARY))} sweep {write_job(orrery).name} -o"
    type_under_srun(orrery, slurm, options, f"{command} first && {command} second")
    assert_same_output(orrery.folder / "first", orrery.folder / "second")


@pytest.mark.slurm
def test_ranks_launched_from_such_a_shell_are_joined(orrery, slurm):
    command = f"{shlex.quote(str(BINARY))} sweep {write_job(orrery).name} -o"
    type_under_srun(orrery, slurm, "-n2", "export SLURM_OVERLAP=1; "
                                          f"srun --mpi=pmix -n2 {command} srun && "
                                          f"{shlex.join(mpirun(2))} {command} mpirun")
    for name in "srun", "mpirun":
        assert json.loads((orrery.folder / name / "manifest.json").read_text())["ranks"] == 2


def start_long_job(orrery, slurm, turns, *options):
    """Submits slurm/sweep.sbatch as it is, and waits until its runs are under way."""
    job = write_job(orrery, f"replicates: 2\nlog: none\nset: {{length: {turns}}}")
    id = slurm("sbatch", "--parsable", "--nodes=2", "--time=60", *options,
               ROOT / "slurm/sweep.sbatch", job, "-o", "out", "--backend", "vm",
               "--checkpoint-every", 0.05, cwd=orrery.folder)
    wait_for(lambda: any(orrery.folder.glob("out/parts/*")))
    return job, id


@pytest.mark.slurm
def test_a_warned_job_requeues_itself_and_resumes(orrery, slurm):
    job, id = start_long_job(orrery, slurm, 200_000, "--export=ALL,SQUEUE_STATES=PENDING")
    slurm("scancel", "--batch", "--signal=USR1", id)
    slurm.resume_after_requeue(id)
    assert slurm.wait(id) == "COMPLETED", job_output(orrery.folder)
    assert "stopped by a signal" in job_output(orrery.folder)
    command = json.loads((orrery.folder / "out/manifest.json").read_text())["command"]
    assert 3000 < int(command[command.index("--time-limit") + 1]) <= 3600 - 120
    assert_as_if_run_alone(orrery, job, "out")


@pytest.mark.slurm
def test_a_cancelled_job_stays_cancelled(orrery, slurm):
    _, id = start_long_job(orrery, slurm, 10**9)
    slurm("scancel", id)
    assert slurm.wait(id) == "CANCELLED"
    assert "requeueing" not in job_output(orrery.folder)


@pytest.mark.slurm
def test_a_study_runs_its_rounds_over_two_nodes(orrery, slurm):
    fit = {"distance": "d", "particles": 20, "generations": 1, "ranges": {"x": [0, 1]}}
    job = write_study(orrery, {"d": "abs(x + y + noise)"}, calibrate=fit)
    orrery("submit", job, "--array", 2, env=slurm.env, status=2)
    id, = submit(orrery, slurm, job, "-o", ODD_NAME, "--set", "y=1", "--", "--nodes=2")
    out = orrery.folder / ODD_NAME
    assert slurm.wait(id) == "COMPLETED", job_output(out)
    assert json.loads((out / "predictive/manifest.json").read_text())["ranks"] == 2
    orrery("study", job, "-o", "alone", "--set", "y=1")
    assert_same_study(orrery.folder / "alone", out)
    assert submit(orrery, slurm, job, "-o", ODD_NAME, "--set", "y=1") == []  # It is finished.


@pytest.mark.slurm
def test_a_warned_study_requeues_itself_and_resumes(orrery, slurm):
    job, out = write_slow_fit(orrery), orrery.folder / "out"
    id, = submit(orrery, slurm, job, "-o", "out")
    wait_for((out / "round-001").exists)
    slurm("scancel", "--batch", "--signal=USR1", id)
    slurm.resume_after_requeue(id)
    assert slurm.wait(id) == "COMPLETED", job_output(out)
    assert "stopped by a signal" in job_output(out)
    orrery("study", job, "-o", "alone")
    assert_same_study(orrery.folder / "alone", out)
