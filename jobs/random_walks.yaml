# Each run is three tasks, one a partition. Plot runner_spread against persistence.
scenario: ../scenarios/random_walks.yaml
seed: 1
replicates: 4
set: {n: 250}
sweep:
  grid:
    persistence: [0.1, 0.3, 0.5, 0.7, 0.9]
log: changes
