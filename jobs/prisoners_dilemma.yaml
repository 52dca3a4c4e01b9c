# Which strategies survive mistakes? See each one's payoff as the noise grows.
scenario: ../scenarios/prisoners_dilemma.yaml
seed: 1
replicates: 10
sweep:
  grid:
    noise: [0, 0.01, 0.02, 0.05, 0.1, 0.2]
common_random_numbers: true   # every point gets the same ten seeds, which steadies comparisons
log: changes
