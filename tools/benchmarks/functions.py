"""What a scenario's own functions cost, against the same model with their bodies written out."""
from measure import Bench, compare_scenarios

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
CALLED = "[earn(utility(wealth * random()) - 0.04)]"
WRITTEN = ("[let v = wealth * random(), let amount = v / (v + 10) - 0.04,"
           " {if: amount > 0, then: [wealth += amount]}]")


def functions(bench: Bench, name: str) -> None:
    compare_scenarios(bench, name, MODEL.replace("ACTIONS", WRITTEN),
                      MODEL.replace("ACTIONS", CALLED))
