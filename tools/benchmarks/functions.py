"""What a scenario's own functions cost, against the same model with their bodies written out."""
from measure import Bench, median

MODEL = """
turns: 300
functions:
  utility(v): v / (v + 10)
  earn(amount):
    - if: amount > 0
      then: [wealth += amount]
machines:
  Person:
    count: 100000
    fields: {wealth: 1.0}
    events:
      - actions: ACTIONS
"""
ACTIONS = {
    "called": "[earn(utility(wealth * random()) - 0.04)]",
    "written": "[let v = wealth * random(), let amount = v / (v + 10) - 0.04,"
               " {if: amount > 0, then: [wealth += amount]}]",
}


def functions(bench: Bench, name: str) -> None:
    commands = {}
    for form, actions in ACTIONS.items():
        scenario = bench.scratch / f"{form}.yaml"
        scenario.write_text(MODEL.replace("ACTIONS", actions))
        for backend in ("native", "vm"):
            commands[f"{form} {backend}"] = bench.orrery(
                "run", scenario, "--threads", 1, "--backend", backend, "--log", "none")
        bench.once(commands[f"{form} native"])  # fills the cache
    rounds = bench.interleave(name, commands)
    bench.report(
        name, native=median(rounds, lambda t: t["called native"].cpu / t["written native"].cpu),
        vm=median(rounds, lambda t: t["called vm"].cpu / t["written vm"].cpu))
