# Which params decide the size of an epidemic? Run with `orrery study`.
scenario: ../scenarios/sir.yaml
seed: 1
set: {n: 1000}
sensitivity:
  method: sobol
  samples: 256
  ranges: {beta: [0.02, 0.1], gamma: [0.1, 0.3], rewire: {log: [0.01, 1]}}
