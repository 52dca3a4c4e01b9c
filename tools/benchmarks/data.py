"""Workloads that read large data files."""
import csv
import json
from pathlib import Path

from measure import Bench, Command, median

LOOKUPS = """
params: {rates: {file: 1000.csv}}
turns: 100
tables:
  rate: {from: rates, key: code, columns: {code: int, value: float}}
machines:
  Reader:
    count: 100
    fields: {total: 0.0}
    events: [actions: ["total += rate[7 * (id + turn)].value"]]
observe:
  results:
    total: sum(r.total for r in Reader)
"""

KEYED = """
params: {rows: {file: 1000.csv}}
turns: 0
machines:
  Row: {from: {file: rows, key: code}, fields: {value: 0.0}, references: {next: Row}}
"""


def write_rows(bench: Bench, count: int) -> Path:
    """Each row has a key, a float, and the key of a row far from it."""
    path = bench.scratch / f"{count}.csv"
    with open(path, "w") as file:
        file.write("code,value,next\n")
        file.writelines(f"{7 * i},{i % 64 / 16},{7 * (i * 7919 % count)}\n" for i in range(count))
    return path


def stored(bench: Bench, command: Command) -> tuple[int, list[str]]:
    """The rows of the command's log, and its results."""
    bench.once(command)
    with open(bench.out / "results.csv", newline="") as results:
        totals = [row["total"] for row in csv.DictReader(results)]
    return json.loads((bench.out / "manifest.json").read_text())["log_rows"], totals


def large_table(bench: Bench, name: str) -> None:
    """The same runs beside 1,000 rows and a million. The shorter sweep takes off the loading."""
    (bench.scratch / "model.yaml").write_text(LOOKUPS)
    commands: dict[str, Command] = {}
    for rows in (1000, 1_000_000):
        table = write_rows(bench, rows)
        for runs in (200, 1200):
            job = bench.scratch / f"{rows}-{runs}.yaml"
            job.write_text(f"scenario: model.yaml\nreplicates: {runs}\n"
                           f"set: {{rates: {table.name}}}\n")
            commands[f"{rows} {runs}"] = bench.orrery("sweep", job, "--backend", "vm",
                                                      "--threads", 1)
    small, large = (stored(bench, commands[f"{rows} 200"]) for rows in (1000, 1_000_000))
    if small[1] != large[1]:
        raise SystemExit(f"the two tables give {small[1]} and {large[1]}")
    rounds = bench.interleave(name, commands)
    bench.report(name,
                 time_a_run=median(rounds, lambda t: (
                     (t["1000000 1200"].cpu - t["1000000 200"].cpu)
                     / (t["1000 1200"].cpu - t["1000 200"].cpu))),
                 log_rows=large[0] / small[0],
                 added_mb_for_1000_runs=median(rounds, lambda t: (
                     t["1000000 1200"].peak_mb - t["1000000 200"].peak_mb)),
                 load_s=median(rounds, lambda t: t["1000000 200"].cpu - t["1000 200"].cpu))


def keyed_rows(bench: Bench, name: str) -> None:
    """Loads a population whose references hold keys, at two sizes."""
    commands: dict[str, Command] = {}
    for rows in (1_000_000, 10_000_000):
        scenario = bench.scratch / f"{rows}.yaml"
        scenario.write_text(KEYED.replace("1000.csv", write_rows(bench, rows).name))
        commands[str(rows)] = [bench.program, "check", scenario]
    rounds = bench.interleave(name, commands)
    bench.report(name, million_rows_s=median(rounds, lambda t: t["1000000"].cpu),
                 time_of_ten_million=median(rounds, lambda t: t["10000000"].cpu / t["1000000"].cpu),
                 memory_of_ten_million=median(rounds, lambda t: (
                     t["10000000"].peak_mb / t["1000000"].peak_mb)),
                 peak_mb=median(rounds, lambda t: t["10000000"].peak_mb))
