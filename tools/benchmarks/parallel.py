"""One run on several threads, against one thread under the default order."""
import json
import os
import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Callable

from measure import Bench, Command, measure, median

HERE = Path(__file__).resolve().parent
THREADS = len(os.sched_getaffinity(0))


def amdahl(serial_share: float, cores: int) -> float:
    return 1 / (serial_share + (1 - serial_share) / cores)


def command(bench: Bench, scenario: Path, threads: int, params: dict[str, int]) -> Command:
    sets = [word for name, value in params.items() for word in ("--set", f"{name}={value}")]
    return bench.orrery("run", scenario, "--threads", threads, "--backend", "native", "--log",
                        "none", *sets)


def copies_gain(bench: Bench, one: Command, alone: float) -> float:
    """How much faster than one run the machine does a copy of it on every core. Cores that share a
    cache, memory or a host gain less than their number, even with nothing to wait for."""
    folders = [bench.scratch / f"copy-{number}" for number in range(THREADS)]
    with ThreadPoolExecutor(THREADS) as pool:
        copies = list(pool.map(measure, ([*one[:-1], folder] for folder in folders)))
    for folder in folders:
        shutil.rmtree(folder)
    return sum(alone / copy.wall for copy in copies)


def speed_up(model: str, params: dict[str, int], bench: Bench, name: str) -> None:
    """The serial share is the time in which some lane had no work, over the time on one thread."""
    scenario = in_default_order = HERE / f"{model}.yaml"
    if "order: keyed" in scenario.read_text():
        in_default_order = bench.scratch / f"{model}.yaml"
        in_default_order.write_text(json.dumps({"extends": str(scenario),
                                                "scheduling": {"order": "random"}}))
    commands = {"one": command(bench, in_default_order, 1, params),
                "all": command(bench, scenario, THREADS, params)}
    for each in commands.values():
        bench.once(each)  # fills the cache
    rounds, shares, gains = [], [], []
    for _ in range(bench.rounds):
        rounds += bench.interleave(name, commands, rounds=1)
        together = json.loads((bench.out / "manifest.json").read_text())["parallel_seconds"]
        shares.append(min((rounds[-1]["all"].wall - together) / rounds[-1]["one"].wall, 1))
        gains.append(copies_gain(bench, commands["one"], rounds[-1]["one"].wall))
    share = statistics.median(shares)
    bench.report(name, threads=THREADS, one_thread_s=median(rounds, lambda t: t["one"].wall),
                 speed_up=median(rounds, lambda t: t["one"].wall / t["all"].wall),
                 copies_gain=statistics.median(gains), serial_share=share,
                 allows_on_16=amdahl(share, 16), allows_on_64=amdahl(share, 64))


MODELS: dict[str, tuple[str, dict[str, int]]] = {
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
    # These are small or serial, and show what `auto` costs where it has little to gain.
    "auto-phold-1k": ("phold", {"n": 1024, "horizon": 1_950_000}),
    "auto-phold-64k": ("phold", {}),
    "auto-flocking": ("flocking", {"n": 20_000, "horizon": 30}),
    **{f"auto-{model}": (model, {})
       for model in ("mm1", "wealth", "schelling", "life", "voter", "ising", "wolves", "calls",
                     "emergency")},
}
PARALLEL: dict[str, Callable[[Bench, str], None]] = {
    f"threads-{name}": partial(speed_up, *model) for name, model in MODELS.items()}
