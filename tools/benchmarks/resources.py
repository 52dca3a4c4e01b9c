"""What an operation on a resource costs with 100,000 waiting, over what it costs with 100."""
from measure import Bench, Timing, median

# One job is served each turn, and joins the queue again, so the queue keeps its length.
MODEL = """
params: {waiting: 100, horizon: 0}
turns: horizon
scheduling: {clock: event, work: event}
resources: {desk: 1}
machines:
  Job:
    count: waiting + 1
    hold: {resource: desk, priority: PRIORITY}
    dwell: 1
    events: [{to: Active}]
"""
# A deadline puts each arrival at a random place in the queue.
PRIORITIES = {"first_come": "0", "by_deadline": "turn + waiting * random()"}
SHORT, LONG, OPERATIONS = 100, 100_000, 3_000_000


def resources(bench: Bench, name: str) -> None:
    commands = {}
    for order, priority in PRIORITIES.items():
        scenario = bench.scratch / f"{order}.yaml"
        scenario.write_text(MODEL.replace("PRIORITY", priority))
        for waiting in (SHORT, LONG):
            for horizon in (0, OPERATIONS):
                commands[f"{order} {waiting} {horizon}"] = bench.orrery(
                    "run", scenario, "--threads", 1, "--backend", "native", "--log", "none",
                    "--set", f"waiting={waiting}", "--set", f"horizon={horizon}")
        bench.once(commands[f"{order} {SHORT} 0"])  # fills the cache
    rounds = bench.interleave(name, commands)

    def cost(timings: dict[str, Timing], order: str, waiting: int) -> float:
        return timings[f"{order} {waiting} {OPERATIONS}"].cpu - timings[f"{order} {waiting} 0"].cpu

    def ratio(order: str) -> float:
        return median(rounds, lambda t: cost(t, order, LONG) / cost(t, order, SHORT))

    bench.report(name, **{order: ratio(order) for order in PRIORITIES})
