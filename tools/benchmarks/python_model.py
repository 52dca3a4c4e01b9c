"""What Python's Model.run adds to a run, against the same runs in a sweep."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

from measure import Bench, Command, median

RUNS = 10_000
MODEL = """
params: {n: 100, stake: 1.0, chance: 0.5, pot: n * stake}
turns: 100
machines:
  Gambler:
    count: n
    fields: {purse: 0.0}
    events: [{when: random() < chance, actions: [purse += stake]}]
observe:
  every: 10
  series: {total: sum(g.purse for g in Gambler), best: max(g.purse for g in Gambler)}
  results: {mean_purse: mean(g.purse for g in Gambler), rounds_won: max(series.total) / pot}
"""
LOOP = """
import sys
sys.path.insert(0, sys.argv[1])
import orrery
model, n = orrery.Model(sys.argv[2]), int(sys.argv[3])
for seed in range(int(sys.argv[4])):
    model.run(seed=seed, n=n, stake=1.5, chance=0.5).results["mean_purse"]
"""


def find_python() -> str:
    """The one that runs the benchmarks need not have the package's libraries."""
    for python in os.environ.get("ORRERY_PYTHON", ""), sys.executable, "/usr/bin/python3":
        if shutil.which(python) and subprocess.run([python, "-c", "import h5py, pandas"],
                                                   stderr=subprocess.DEVNULL).returncode == 0:
            return python
    raise SystemExit("this workload needs a Python with h5py and pandas; name it in ORRERY_PYTHON")


def python_model(bench: Bench, name: str) -> None:
    scenario, job = bench.scratch / "gamblers.yaml", bench.scratch / "gamblers_job.yaml"
    scenario.write_text(MODEL)
    job.write_text(f"scenario: {scenario.name}\nreplicates: {RUNS}\nlog: none\n")
    loop: Command = [find_python(), "-B", "-c", LOOP, Path(__file__).resolve().parents[1], scenario]
    rounds = bench.interleave(name, {
        "start": [*loop, 100, 0], "python": [*loop, 100, RUNS], "one entity": [*loop, 1, RUNS],
        "sweep": bench.orrery("sweep", job, "--threads", 1, "--backend", "vm")})
    scale = 1e6 / RUNS
    bench.report(
        name, run_us=median(rounds, lambda t: t["sweep"].cpu * scale),
        added_us=median(
            rounds, lambda t: (t["python"].cpu - t["start"].cpu - t["sweep"].cpu) * scale),
        one_entity_us=median(rounds, lambda t: (t["one entity"].cpu - t["start"].cpu) * scale))
