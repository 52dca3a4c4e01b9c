"""Networks: a hub's cost as it grows, and the memory of a fixed network."""
from pathlib import Path

from measure import Bench, Command, median

HERE = Path(__file__).resolve().parent
BASELINE = HERE.parents[1] / "build" / "baseline"


def native_run(bench: Bench, scenario: Path, *flags: object) -> Command:
    return bench.orrery("run", scenario, "--threads", 1, "--backend", "native", "--log", "none",
                        *flags)


def hub(bench: Bench, name: str) -> None:
    """A run of one turn is the set-up, which is taken off."""
    turns = 3_000_000
    commands: dict[str, Command] = {}
    for n in (1000, 1_000_000):
        for horizon in (1, turns):
            commands[f"baseline {n} {horizon}"] = [BASELINE, "hub", n, horizon]
            commands[f"native {n} {horizon}"] = native_run(
                bench, HERE / "hub.yaml", "--set", f"n={n}", "--set", f"horizon={horizon}")
    bench.once(commands["native 1000 1"])  # fills the cache
    rounds = bench.interleave(name, commands)

    def ns_a_turn(label: str) -> float:
        seconds = median(rounds, lambda t: t[f"{label} {turns}"].cpu - t[f"{label} 1"].cpu)
        return seconds / turns * 1e9

    bench.report(name, ns_a_turn=ns_a_turn("native 1000000"),
                 native=ns_a_turn("native 1000000") / ns_a_turn("baseline 1000000"),
                 million_over_thousand=ns_a_turn("native 1000000") / ns_a_turn("native 1000"))


def fixed_network(bench: Bench, name: str) -> None:
    """Building a network takes room that is then given back. So what one keeps is the rise in peak
    memory from one network to several, and what building takes is the rise from none to one."""
    n, degree, several = 1_000_000, 8, 5
    commands: dict[str, Command] = {}
    for count in (0, 1, several):
        scenario = bench.scratch / f"fixed{count}.yaml"
        networks = ", ".join(f"net{i}: {{of: Node, ring: {{degree: {degree}}}}}"
                             for i in range(count))
        scenario.write_text(f"turns: 0\nnetworks: {{{networks}}}\n"
                            f"machines: {{Node: {{count: {n}}}}}\n")
        commands[f"{count}"] = bench.orrery("run", scenario, "--backend", "vm", "--log", "none")
        commands[f"baseline {count}"] = [BASELINE, "fixed-network", n, count]
    rounds = bench.interleave(name, commands)

    def bytes_a_link(more: str, fewer: str, networks: int) -> float:
        megabytes = median(rounds, lambda t: t[more].peak_mb - t[fewer].peak_mb)
        return megabytes * 1e6 / (networks * n * degree / 2)

    bench.report(name, bytes_a_link=bytes_a_link(f"{several}", "1", several - 1),
                 baseline_bytes_a_link=bytes_a_link(f"baseline {several}", "baseline 1",
                                                    several - 1),
                 bytes_a_link_while_building=bytes_a_link("1", "0", 1))
