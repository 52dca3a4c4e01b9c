"""When the program joins an MPI job. Those under a real srun are in test_slurm.py."""

import pytest

from harness import BINARY, mpirun, run

pytestmark = pytest.mark.unsanitized

# MPI_Init only reports that it was called, since most of these launchers are not installed.
SPY = "#include <stdlib.h>\nint MPI_Init_thread(void) { _Exit(42); }"
JOINS, ALONE, REFUSED = 42, 0, 2
SRUN_PMIX = "PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0"
IDLE = "{turns: 1, machines: {Idle: {count: 1}}}"


@pytest.fixture(scope="module")
def spy(module_orrery):
    path = module_orrery.folder / "spy.so"
    run(["cc", "-shared", "-fPIC", "-o", path, module_orrery.write("spy.c", SPY)])
    return path


@pytest.mark.parametrize("variables, decision", [
    ("", ALONE),
    ("OMPI_COMM_WORLD_SIZE=2 SLURM_STEP_NUM_TASKS=1", JOINS),
    ("OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=3", ALONE),
    ("PMI_ID=0 PMI_SIZE=1 SLURM_STEP_NUM_TASKS=1", JOINS),
    ("MPI_LOCALNRANKS=1 PMI_RANK=0 PMI_SIZE=2 SLURM_STEP_NUM_TASKS=1", JOINS),
    ("MPI_LOCALNRANKS=1 PMI_RANK=0 PMI_SIZE=1 SLURM_STEP_NUM_TASKS=2", ALONE),
    ("PALS_RANKID=0", JOINS),
    ("PMIX_RANK=0 PMIX_NAMESPACE=prte@1 SLURM_STEP_NUM_TASKS=1", JOINS),
    ("PMI_RANK=0 PMI_SIZE=2 SLURM_STEP_NUM_TASKS=2", JOINS),
    (f"{SRUN_PMIX} SLURM_STEP_NUM_TASKS=1", ALONE),
    (f"{SRUN_PMIX} SLURM_STEP_NUM_TASKS=2", JOINS),
    (f"{SRUN_PMIX} SLURM_STEP_NUM_TASKS=2 SLURM_PTY_PORT=1", JOINS),
    ("SLURM_STEP_NUM_TASKS=2", REFUSED),
    ("SLURM_STEP_NUM_TASKS=2 ORRERY_MPI=0", ALONE),
    ("ORRERY_MPI=1", JOINS),
    ("ORRERY_MPI=perhaps", REFUSED),
])
def test_the_innermost_launcher_decides(orrery, spy, variables, decision):
    env = dict(word.split("=") for word in variables.split())
    orrery("run", orrery.write("idle.yaml", IDLE), env={**env, "LD_PRELOAD": spy}, status=decision)


@pytest.mark.parametrize("ranks, env", [(1, {}), (2, {"ORRERY_MPI": 0})])
def test_a_launched_script_may_run_the_program_twice(orrery, ranks, env):
    script = 'for n in 1 2; do "$0" run idle.yaml -o "out-$OMPI_COMM_WORLD_RANK-$n" || exit; done'
    orrery.write("idle.yaml", IDLE)
    run([*mpirun(ranks), "sh", "-c", script, BINARY], cwd=orrery.folder, env=env)
    assert len(list(orrery.folder.glob("out-*/results.csv"))) == 2 * ranks


def test_the_launcher_of_another_mpi_is_refused(orrery):
    done = orrery("run", orrery.write("idle.yaml", IDLE), status=REFUSED,
                  env={"MPI_LOCALNRANKS": 2, "PMI_RANK": 0, "PMI_SIZE": 2})
    assert "the mpirun of the MPI that Orrery was built with" in done.stderr
