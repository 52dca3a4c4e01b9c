"""Timing commands against each other, and keeping what was measured."""
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Callable, Sequence

Command = Sequence[object]


@dataclass
class Timing:
    """One whole process, with those that it started."""

    cpu: float
    wall: float
    peak_mb: float


def measure(command: Command) -> Timing:
    with tempfile.TemporaryFile("w+") as said:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                 stdout=said, stderr=said)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            said.seek(0)
            raise SystemExit(f"{child.args!r} exited with {child.returncode}:\n{said.read()}")
    return Timing(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024 / 1e6)


Rounds = list[dict[str, Timing]]


def median(rounds: Rounds, figure: Callable[[dict[str, Timing]], float]) -> float:
    return statistics.median(figure(timings) for timings in rounds)


class Bench:
    """A benchmark run's scratch folder, its figures and its files."""

    def __init__(self, program: Path, scratch: Path, results: Path, rounds: int) -> None:
        self.program = program
        self.scratch = scratch
        self.out = scratch / "out"
        self.results = results
        self.rounds = rounds
        self.summary: dict[str, dict[str, Any]] = {}

    def orrery(self, *words: object) -> Command:
        return [self.program, *words, "--quiet", "-o", self.out]

    def once(self, command: Command) -> Timing:
        shutil.rmtree(self.out, ignore_errors=True)
        return measure(command)

    def metrics(self, command: Command) -> dict[str, Any]:
        """The engine's metrics for a command, from a run of its own that is not timed."""
        self.once([*command, "--metrics"])
        return read_metrics(self.out / "metrics.json")

    def interleave(self, name: str, commands: dict[str, Command],
                   metrics: Callable[[], dict[str, Any]] = dict, rounds: int = 0) -> Rounds:
        """Each command in turn, again and again, so that a drift in speed reaches all alike."""
        timed = []
        for iteration in range(rounds or self.rounds):
            found = metrics()
            timings = {label: self.once(command) for label, command in commands.items()}
            timed.append(timings)
            self.summary.setdefault(name, {}).update(found)
            line = {"workload": name, "iteration": iteration, "time": round(time.time()), **found,
                    "timings": {label: asdict(timing) for label, timing in timings.items()}}
            with open(self.results / "iterations.jsonl", "a") as lines:
                print(json.dumps(line), file=lines)
        return timed

    def report(self, name: str, **figures: float) -> None:
        self.summary.setdefault(name, {}).update({k: round(v, 3) for k, v in figures.items()})
        (self.results / "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")
        print(f"{name:16}", "  ".join(f"{k} {v:.3g}" for k, v in figures.items()), flush=True)


def compare_scenarios(bench: Bench, name: str, plain: str, costly: str) -> None:
    """Reports the CPU time of the second scenario over that of the first, on each back end."""
    commands = {}
    for form, text in {"plain": plain, "costly": costly}.items():
        scenario = bench.scratch / f"{name}-{form}.yaml"
        scenario.write_text(text)
        for backend in ("native", "vm"):
            commands[f"{form} {backend}"] = bench.orrery(
                "run", scenario, "--threads", 1, "--backend", backend, "--log", "none")
        bench.once(commands[f"{form} native"])  # fills the cache
    rounds = bench.interleave(name, commands)
    bench.report(
        name, native=median(rounds, lambda t: t["costly native"].cpu / t["plain native"].cpu),
        vm=median(rounds, lambda t: t["costly vm"].cpu / t["plain vm"].cpu))


def read_metrics(path: Path) -> dict[str, Any]:
    metrics = json.loads(path.read_text())
    return {"processed": sum(run["processed"] for run in metrics["runs"]),
            "peak_queued": max(run["peak_queued"] for run in metrics["runs"]),
            "busiest": metrics["busiest"][:3]}
