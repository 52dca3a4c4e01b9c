"""What each series adds to the time of orrery-report."""
import json
from pathlib import Path

from measure import Bench, Command, measure, median

SERIES = 100
REPORT = Path(__file__).resolve().parents[1] / "orrery-report"


def report_command(bench: Bench, series: int, rates: list[float]) -> Command:
    """Sweeps a model with so many series over the rates, and gives the command for its report."""
    folder = bench.scratch / f"report-{series}-{len(rates)}"
    scenario, job = bench.scratch / "walkers.yaml", bench.scratch / "walkers_job.yaml"
    walker = {"count": 10, "fields": {"x": 0.0}, "events": [{"actions": ["x += normal(rate, 1)"]}]}
    scenario.write_text(json.dumps({
        "params": {"rate": 0.1}, "turns": 200, "machines": {"Walker": walker},
        "observe": {"series": {f"s{n}": f"{n + 1} * sum(w.x for w in Walker)"
                               for n in range(series)}}}))
    job.write_text(json.dumps({"scenario": scenario.name, "replicates": 5, "log": "none",
                               "sweep": {"grid": {"rate": rates}}}))
    measure([bench.program, "sweep", job, "--quiet", "--backend", "vm", "-o", folder])
    return [REPORT, folder]


def report_series(bench: Bench, name: str) -> None:
    rounds = bench.interleave(name, {
        "one series": report_command(bench, 1, [0.1]),
        "one point": report_command(bench, SERIES, [0.1]),
        "three points": report_command(bench, SERIES, [0.1, 0.2, 0.3])})
    bench.report(name, one_point_s=median(rounds, lambda t: t["one point"].cpu),
                 three_points_s=median(rounds, lambda t: t["three points"].cpu),
                 over_one_series=median(rounds, lambda t: t["one point"].cpu / t["one series"].cpu))
