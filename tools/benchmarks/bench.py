"""The workloads of tools/bench. docs/performance.md says what each figure means."""
import argparse
import csv
import json
import os
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable

from data import keyed_rows, large_table
from functions import functions
from measure import Bench, Command, measure, median, read_metrics
from observing import agent_fields, groups
from parallel import PARALLEL
from python_model import python_model
from report import report_series
from resources import resources
from networks import fixed_network, hub
from space import flocking, flocking_corner, flocking_million
from viewer import RUNS as VIEWS, viewer

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BASELINE = ROOT / "build" / "baseline"
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"]


def run_of(bench: Bench, model: str, backend: str, log: str = "none", **params: int) -> Command:
    sets = [word for name, value in params.items() for word in ("--set", f"{name}={value}")]
    return bench.orrery("run", HERE / f"{model}.yaml", "--threads", 1, "--backend", backend,
                        "--log", log, *sets)


def first_result(bench: Bench, column: str) -> float:
    with open(bench.out / "results.csv", newline="") as results:
        return float(next(csv.DictReader(results))[column])


def against_baseline(model: str, params: dict[str, int], bench: Bench, name: str) -> None:
    native = run_of(bench, model, "native", "none", **params)
    bench.once(native)  # fills the cache
    rounds = bench.interleave(name, {"baseline": [BASELINE, model, *params.values()],
                                     "native": native,
                                     "vm": run_of(bench, model, "vm", "none", **params)},
                              partial(bench.metrics, native))
    bench.report(name, baseline_s=median(rounds, lambda t: t["baseline"].cpu),
                 native=median(rounds, lambda t: t["native"].cpu / t["baseline"].cpu),
                 vm=median(rounds, lambda t: t["vm"].cpu / t["baseline"].cpu),
                 peak_mb=median(rounds, lambda t: t["native"].peak_mb))


def logged_phold(bench: Bench, horizon: int) -> tuple[Command, int]:
    """The command, whose output is left in place, and how many rows it logs."""
    command = run_of(bench, "phold", "native", "full", horizon=horizon)
    bench.once(command)
    return command, json.loads((bench.out / "manifest.json").read_text())["log_rows"]


def full_log(bench: Bench, name: str) -> None:
    command, rows = logged_phold(bench, 30_000)
    size = (bench.out / "canonical.h5").stat().st_size
    rounds = bench.interleave(name, {"baseline": [BASELINE, "phold"], "native": command})
    longer = bench.once(run_of(bench, "phold", "native", "full", horizon=153_000))
    bench.report(name, native=median(rounds, lambda t: t["native"].cpu / t["baseline"].cpu),
                 bytes_a_row=size / rows, peak_mb=median(rounds, lambda t: t["native"].peak_mb),
                 peak_mb_at_200m_rows=longer.peak_mb)


def replay(bench: Bench, name: str) -> None:
    _, rows = logged_phold(bench, 30_000)
    log = shutil.move(bench.out / "canonical.h5", bench.scratch / "replayed.h5")
    rounds = bench.interleave(name, {"replay": [bench.program, "replay", log, "--threads", 1]})
    bench.report(name, million_rows_a_second=median(rounds, lambda t: rows / t["replay"].cpu / 1e6),
                 peak_mb=median(rounds, lambda t: t["replay"].peak_mb))


def sleepers(update: str, bench: Bench, name: str) -> None:
    """A run of no turns is the set-up, which is taken off."""
    scenario = bench.scratch / f"{name}.yaml"
    text = (HERE / "sleepers.yaml").read_text()
    scenario.write_text(text.replace("work: event", f"work: event, update: {update}"))
    commands = {f"{n} {turns}": bench.orrery("run", scenario, "--backend", "native", "--threads", 1,
                                             "--log", "none", "--set", f"n={n}", "--turns", turns)
                for n in (10_000, 1_000_000) for turns in (0, 2_000_000)}
    bench.once(commands["10000 2000000"])
    steps = first_result(bench, "steps")
    rounds = bench.interleave(name, commands, partial(bench.metrics, commands["1000000 2000000"]))
    few, many = ([t[f"{n} 2000000"].cpu - t[f"{n} 0"].cpu for t in rounds]
                 for n in (10_000, 1_000_000))
    bench.report(name, ns_a_step=statistics.median(few) / steps * 1e9,
                 million_over_ten_thousand=statistics.median(m / f for m, f in zip(many, few)))


def api_phold(bench: Bench, name: str) -> None:
    command = [bench.program, "phold", 1024, 10_000, "--remote", 0.25, "--fanout", 4, "--stim", 0.5]
    file = bench.scratch / "phold.json"

    def metrics() -> dict[str, object]:
        measure([*command, "--metrics", "--metrics-json", file])
        return read_metrics(file)

    rounds = bench.interleave(name, {"api": command}, metrics)
    millions: float = bench.summary[name]["processed"] / 1e6
    bench.report(name, million_entries_a_second=median(rounds, lambda t: millions / t["api"].cpu),
                 peak_mb=median(rounds, lambda t: t["api"].peak_mb))


def write_job(bench: Bench, scenario: str, settings: str) -> Path:
    (bench.scratch / "model.yaml").write_text(scenario)
    job = bench.scratch / "job.yaml"
    job.write_text(f"scenario: model.yaml\n{settings}\n")
    return job


TINY = """
turns: 3
machines:
  Coin: {fields: {heads: 0}, events: [actions: [heads += chance(0.5)]]}
observe:
  results:
    heads: Coin[0].heads
"""


def tiny_runs(bench: Bench, name: str) -> None:
    sweep = bench.orrery("sweep", write_job(bench, TINY, "replicates: 1000000"), "--threads", 1)
    alone = bench.orrery("run", bench.scratch / "model.yaml")
    rounds = bench.interleave(name, {"sweep": sweep, "alone": alone})
    huge = write_job(bench, TINY, "replicates: 100000000")
    dry = measure([bench.program, "sweep", huge, "--dry-run"])
    bench.report(name, microseconds_a_run=median(rounds, lambda t: t["sweep"].wall),
                 peak_mb=median(rounds, lambda t: t["sweep"].peak_mb),
                 one_run_ms=median(rounds, lambda t: t["alone"].wall * 1e3),
                 dry_run_of_100m_ms=dry.wall * 1e3)


def scaling(bench: Bench, name: str) -> None:
    """Runs that differ in length by a factor of 100."""
    job = write_job(bench, (HERE / "wealth.yaml").read_text(),
                    "set: {n: 5000}\nlog: none\nreplicates: 12\n"
                    "sweep: {grid: {horizon: {from: 50, to: 5000, points: 3, scale: log}}}")
    sweep = bench.orrery("sweep", job, "--backend", "vm")
    rounds = bench.interleave(name, {"one": [*sweep, "--threads", 1],
                                     "threads": [*sweep, "--threads", 2],
                                     "ranks": [*MPIRUN, "-np", 2, *sweep, "--threads", 1]})
    bench.report(name, one_thread_s=median(rounds, lambda t: t["one"].wall),
                 two_threads=median(rounds, lambda t: t["one"].wall / t["threads"].wall),
                 two_ranks=median(rounds, lambda t: t["one"].wall / t["ranks"].wall))


def root_seconds_of_merge(bench: Bench, job: Path) -> float:
    """The CPU time of rank 0's main thread, which no number of ranks can share."""
    file = bench.scratch / "seconds"
    rank = [bench.program, "merge", bench.out, "--threads", 1, "--quiet"]
    seconds = []
    for _ in range(bench.rounds):
        bench.once(bench.orrery("sweep", job, "--shard", "0/1"))
        measure([*MPIRUN, "-np", 1, sys.executable, HERE / "main_thread.py", file, *rank,
                 ":", "-np", 1, *rank])
        seconds.append(float(file.read_text()))
    return statistics.median(seconds)


def merge(bench: Bench, name: str) -> None:
    many_runs = write_job(bench, TINY, "replicates: 1000000\nlog: none")
    microseconds_a_run = root_seconds_of_merge(bench, many_runs)
    long_log = write_job(bench, (HERE / "phold.yaml").read_text(), "replicates: 4")
    seconds = root_seconds_of_merge(bench, long_log)
    bench.report(name, microseconds_a_run=microseconds_a_run,
                 log_mb_a_second=(bench.out / "canonical.h5").stat().st_size / 1e6 / seconds)


def cold_compile(bench: Bench, name: str) -> None:
    """Each example's first run, less its second. Some need all their turns for their results."""
    seconds = []
    for scenario in sorted((ROOT / "scenarios").glob("*.yaml")):
        shutil.rmtree(bench.scratch / "cache", ignore_errors=True)
        command = bench.orrery("run", scenario, "--backend", "native")
        seconds.append(bench.once(command).wall - bench.once(command).wall)
    bench.report(name, median_s=statistics.median(seconds), slowest_s=max(seconds))


def many_states(bench: Bench, name: str) -> None:
    """A cold compile of one machine whose states form a ring."""
    def seconds(count: int) -> float:
        states = {f"S{i}": {"dwell": {"exponential": 2 + i % 7},
                            "events": [{"actions": [f"x += {i}"], "to": f"S{(i + 1) % count}"}]}
                  for i in range(count)}
        scenario = bench.scratch / "states.yaml"
        scenario.write_text(json.dumps({"turns": 1, "scheduling": {"work": "frame"}, "machines": {
            "M": {"fields": {"x": 0}, "states": states}}}))
        return bench.once(bench.orrery("run", scenario, "--backend", "native")).cpu

    bench.report(name, of_1000_s=seconds(1000), of_2000_s=seconds(2000))


def many_partitions(bench: Bench, name: str) -> None:
    commands = {}
    for count in (250, 1000):
        machine = {"fields": {"x": 0}, "events": [{"actions": ["x += 1"]}]}
        scenario = bench.scratch / f"{count}.yaml"
        scenario.write_text(json.dumps({"turns": 3,
                                        "machines": {f"M{i}": machine for i in range(count)}}))
        commands[str(count)] = bench.orrery("run", scenario, "--threads", 1, "--backend", "vm")
    rounds = bench.interleave(name, commands)
    bench.report(name, of_1000_s=median(rounds, lambda t: t["1000"].cpu),
                 over_250=median(rounds, lambda t: t["1000"].cpu / t["250"].cpu))


def report_headline(bench: Bench) -> None:
    ratios = [figures["native"] for figures in bench.summary.values()
              if {"baseline_s", "vm"} <= set(figures)]
    if len(ratios) > 1:
        bench.report("all-baselines", models=len(ratios),
                     geometric_mean=statistics.geometric_mean(ratios), worst=max(ratios))


WORKLOADS: dict[str, Callable[[Bench, str], None]] = {
    "phold-1k": partial(against_baseline, "phold", {"n": 1024, "horizon": 1_950_000}),
    "phold-64k": partial(against_baseline, "phold", {"n": 65_536, "horizon": 30_000}),
    "phold-1m": partial(against_baseline, "phold", {"n": 1_048_576, "horizon": 1900}),
    **{model: partial(against_baseline, model, {})
       for model in ("mm1", "wealth", "schelling", "life", "voter", "heat", "ising", "wolves",
                     "calls", "emergency")},
    "flocking-20k": partial(against_baseline, "flocking", {"n": 20_000, "horizon": 30}),
    **PARALLEL,
    "functions": functions,
    "large-table": large_table,
    "keyed-rows": keyed_rows,
    "groups": groups,
    "agent_fields": agent_fields,
    "resources": resources,
    "hub": hub,
    "fixed-network": fixed_network,
    "flocking-400": flocking,
    "flocking-1m": flocking_million,
    "flocking-corner": flocking_corner,
    "full-log": full_log,
    "replay": replay,
    "sleepers-async": partial(sleepers, "async"),
    "sleepers-sync": partial(sleepers, "sync"),
    "api-phold": api_phold,
    "python-model": python_model,
    "report-series": report_series,
    **dict.fromkeys(VIEWS, viewer),
    "tiny-runs": tiny_runs,
    "scaling": scaling,
    "merge": merge,
    "cold-compile": cold_compile,
    "many-states": many_states,
    "many-partitions": many_partitions,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="tools/bench",
        description="Times Orrery. `native` and `vm` are its CPU time over the baseline's.")
    parser.add_argument("names", nargs="*", metavar="WORKLOAD",
                        help=f"any start of: {' '.join(WORKLOADS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5, help="of which the median is taken (5)")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "out" / "bench",
                        help="the folder for iterations.jsonl and summary.json (out/bench)")
    options = parser.parse_args()
    chosen = [name for name in WORKLOADS if name.startswith(tuple(options.names or [""]))]
    for start in options.names:
        if not any(name.startswith(start) for name in chosen):
            parser.error(f"no workload starts with '{start}'")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(XDG_CACHE_HOME=f"{scratch}/cache", OMPI_ALLOW_RUN_AS_ROOT="1",
                          OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        bench = Bench(ROOT / "build" / "orrery", Path(scratch), options.output, options.rounds)
        for name in chosen:
            WORKLOADS[name](bench, name)
        report_headline(bench)
    print(f"The figures are in {options.output}.")


if __name__ == "__main__":
    main()
