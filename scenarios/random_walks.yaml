name: random_walks
description: >
  Three ways to wander, and how far each gets. No machine reads or messages another, so the planner
  makes three partitions, and even a single run spreads over threads and ranks.
  `orrery run random_walks.yaml --dump` shows the plan.
params:
  n: 1000
  persistence: 0.8   # the chance that a runner keeps its heading
  pull: 0.05         # the share of its distance from home that a tether takes back each turn
  horizon: 100
turns: horizon
machines:
  Drifter:
    count: n
    fields: {x: 0}
    events:
      - actions:
          - x += 1 if chance(0.5) else -1
  Runner:
    count: n
    fields: {x: 0, heading: 1 if chance(0.5) else -1}
    events:
      - actions:
          - heading = heading if chance(persistence) else -heading
          - x += heading
  Tethered:
    count: n
    fields: {x: 0.0}
    events:
      - actions:
          - x += normal(0, 1) - pull * x
observe:
  # Mean squared distances. An expression that read two machines would join their partitions.
  series:
    drifter: mean(w.x ** 2 for w in Drifter)
    runner: mean(w.x ** 2 for w in Runner)
    tethered: mean(w.x ** 2 for w in Tethered)
  results:
    drifter_spread: last(series.drifter)
    runner_spread: last(series.runner)
    tethered_spread: last(series.tethered)
