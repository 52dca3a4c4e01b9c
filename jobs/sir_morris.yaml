# A cheap screening of every param, to find those that deserve Sobol indices. Run with `orrery study`.
scenario: ../scenarios/sir.yaml
seed: 1
replicates: 2
common_random_numbers: true
sensitivity:
  method: morris
  samples: 16
  ranges:
    n: [500, 1500]
    beta: [0.02, 0.1]
    gamma: [0.1, 0.3]
    rewire: {log: [0.01, 1]}
    first_cases: [5, 20]
