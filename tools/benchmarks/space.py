"""Continuous space: flocking against a cell list, among few birds, many, and many in a corner."""
from pathlib import Path

from measure import Bench, Command, Rounds, median

HERE = Path(__file__).resolve().parent
BASELINE = HERE.parents[1] / "build" / "baseline"


def flock(bench: Bench, n: int, horizon: int, room: int = 1, backend: str = "native") -> Command:
    return bench.orrery("run", HERE / "flocking.yaml", "--threads", 1, "--backend", backend,
                        "--log", "none", "--set", f"n={n}", "--set", f"horizon={horizon}",
                        "--set", f"room={room}")


def with_set_up(bench: Bench, label: str, n: int, horizon: int,
                room: int = 1) -> dict[str, Command]:
    return {label: flock(bench, n, horizon, room), f"{label} set-up": flock(bench, n, 0, room)}


def seconds(rounds: Rounds, label: str) -> float:
    """A run of no turns is the set-up, which is taken off."""
    return median(rounds, lambda t: t[label].cpu - t[f"{label} set-up"].cpu)


def flocking(bench: Bench, name: str) -> None:
    """The run is so short that starting the program is much of it, so both figures are given."""
    bench.once(flock(bench, 400, 0))  # fills the cache
    rounds = bench.interleave(name, {"baseline": [BASELINE, "flocking", 400, 100],
                                     **with_set_up(bench, "native", 400, 100),
                                     "vm": flock(bench, 400, 100, backend="vm")})
    baseline = median(rounds, lambda t: t["baseline"].cpu)
    bench.report(name, baseline_s=baseline, native=seconds(rounds, "native") / baseline,
                 native_with_set_up=median(rounds, lambda t: t["native"].cpu) / baseline,
                 vm_with_set_up=median(rounds, lambda t: t["vm"].cpu) / baseline)


def flocking_million(bench: Bench, name: str) -> None:
    """Flocks grow denser with time, so both sizes run for the same turns. The few birds are 4,000,
    which still fit the nearest caches, since 400 would take too little time to measure."""
    few, many, turns = 4000, 1_000_000, 8
    bench.once(flock(bench, 400, 0))
    rounds = bench.interleave(name, {"baseline": [BASELINE, "flocking", many, turns],
                                     **with_set_up(bench, "few", few, turns),
                                     **with_set_up(bench, "many", many, turns)})
    a_bird = seconds(rounds, "many") / many
    bench.report(name, ns_a_step=a_bird / turns * 1e9,
                 native=seconds(rounds, "many") / median(rounds, lambda t: t["baseline"].cpu),
                 million_over_few=a_bird / (seconds(rounds, "few") / few),
                 peak_mb=median(rounds, lambda t: t["many"].peak_mb))


def flocking_corner(bench: Bench, name: str) -> None:
    """The birds fill a millionth of the sky. The baseline's sky is just that corner."""
    few, many, turns = 10_000, 100_000, 8
    bench.once(flock(bench, 400, 0))
    rounds = bench.interleave(name, {"baseline": [BASELINE, "flocking", many, turns],
                                     **with_set_up(bench, "few", few, turns, room=1000),
                                     **with_set_up(bench, "many", many, turns, room=1000),
                                     **with_set_up(bench, "spread", many, turns)})
    crowded = seconds(rounds, "many")
    bench.report(name, native=crowded / median(rounds, lambda t: t["baseline"].cpu),
                 crowded_over_spread=crowded / seconds(rounds, "spread"),
                 a_bird_among_ten_times_as_many=crowded / many / (seconds(rounds, "few") / few))
