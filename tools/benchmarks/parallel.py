"""One run on several threads, against one thread."""
import json
import os
import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Callable

from measure import Bench, Command, Rounds, measure, median

HERE = Path(__file__).resolve().parent
THREADS = len(os.sched_getaffinity(0))
COPIES = min(THREADS, 16)  # Each takes up to a few hundred megabytes.

Params = dict[str, int]


def amdahl(serial_share: float, cores: int) -> float:
    return 1 / (serial_share + (1 - serial_share) / cores)


def run_words(scenario: Path, threads: int, params: Params, log: str) -> list[object]:
    sets = [word for name, value in params.items() for word in ("--set", f"{name}={value}")]
    return ["run", scenario, "--threads", threads, "--backend", "native", "--log", log, *sets]


def in_default_order(bench: Bench, scenario: Path) -> Path:
    if "order: keyed" not in scenario.read_text():
        return scenario
    changed = bench.scratch / scenario.name
    changed.write_text(json.dumps({"extends": str(scenario), "scheduling": {"order": "random"}}))
    return changed


def warmed_commands(bench: Bench, one: list[object], shared: list[object]) -> dict[str, Command]:
    """Each has been run once, which fills the cache of native code."""
    commands = {"one": bench.orrery(*one), "all": bench.orrery(*shared)}
    for each in commands.values():
        bench.once(each)
    return commands


def gains(rounds: Rounds) -> dict[str, float]:
    return {"threads": THREADS, "one_thread_s": median(rounds, lambda t: t["one"].wall),
            "speed_up": median(rounds, lambda t: t["one"].wall / t["all"].wall)}


def copies_gain(bench: Bench, words: list[object], alone: float) -> float:
    """How much faster than one run the machine does several copies of it. Cores that share a cache,
    memory or a host gain less than their number, even with nothing to wait for."""
    folders = [bench.scratch / f"copy-{number}" for number in range(COPIES)]
    with ThreadPoolExecutor(COPIES) as pool:
        copies = list(pool.map(measure, ([bench.program, *words, "--quiet", "-o", folder]
                                         for folder in folders)))
    for folder in folders:
        shutil.rmtree(folder)
    return sum(alone / copy.wall for copy in copies)


def scaling(model: str, params: Params, bench: Bench, name: str) -> None:
    """Against the best serial run, which is under the default order. The serial share is the time
    in which some lane had no work, over the time on one thread."""
    scenario = HERE / f"{model}.yaml"
    one = run_words(in_default_order(bench, scenario), 1, params, "none")
    commands = warmed_commands(bench, one, run_words(scenario, THREADS, params, "none"))
    rounds, shares, side_by_side = [], [], []
    for _ in range(bench.rounds):
        rounds += bench.interleave(name, commands, rounds=1)
        together = json.loads((bench.out / "manifest.json").read_text())["parallel_seconds"]
        shares.append(min((rounds[-1]["all"].wall - together) / rounds[-1]["one"].wall, 1))
        side_by_side.append(copies_gain(bench, one, rounds[-1]["one"].wall))
    share = statistics.median(shares)
    bench.report(name, **gains(rounds), copies_gain=statistics.median(side_by_side),
                 serial_share=share, allows_on_16=amdahl(share, 16), allows_on_64=amdahl(share, 64))


def under_auto(model: str, params: Params, log: str, bench: Bench, name: str) -> None:
    """What a user gains or loses by giving a scenario, as it is, all the cores."""
    scenario = HERE / f"{model}.yaml"
    commands = warmed_commands(bench, run_words(scenario, 1, params, log),
                               run_words(scenario, THREADS, params, log))
    bench.report(name, **gains(bench.interleave(name, commands)))


LARGE: dict[str, tuple[str, Params]] = {
    "life": ("life", {"side": 2048}),
    "heat": ("heat", {}),
    "heat-2048": ("heat", {"side": 2048}),
    "wealth": ("wealth", {"n": 1_000_000, "horizon": 100}),
    "phold": ("phold", {"n": 1_048_576, "horizon": 1900}),
    "phold-keyed": ("phold_keyed", {"n": 1_048_576, "horizon": 1900}),
    "epidemic": ("epidemic", {}),
    "torus": ("torus", {}),
    "sparse": ("sparse", {}),
    "sparse-grain": ("sparse", {"grain": 400, "horizon": 15_000_000}),
}
# These are small or serial, and show what `auto` costs where it has little to gain.
SMALL: dict[str, tuple[str, Params]] = {
    "phold-1k": ("phold", {"n": 1024, "horizon": 1_950_000}),
    "phold-64k": ("phold", {}),
    "flocking": ("flocking", {"n": 20_000, "horizon": 30}),
    **{model: (model, {}) for model in ("mm1", "wealth", "schelling", "life", "voter", "ising",
                                        "wolves", "calls", "emergency")},
}
LOGGED = ("life", "wealth", "schelling", "wolves", "epidemic", "torus", "sparse")

PARALLEL: dict[str, Callable[[Bench, str], None]] = {
    **{f"threads-{name}": partial(scaling, *model) for name, model in LARGE.items()},
    **{f"threads-auto-{name}": partial(under_auto, *model, "none")
       for name, model in SMALL.items()},
    **{f"threads-log-{model}": partial(under_auto, model, {}, "full") for model in LOGGED},
}
