# Plot rally_mean and rally_p95 against miss, on log scales.
scenario: ../scenarios/ping_pong.yaml
seed: 1
replicates: 5
sweep:
  grid:
    miss: {from: 0.01, to: 1, points: 5, scale: log}
