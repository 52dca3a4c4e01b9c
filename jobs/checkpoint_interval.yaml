# Saving too often wastes as much as saving too seldom. Plot efficiency against interval, on a log
# scale, a line for each size of cluster.
scenario: ../scenarios/checkpoint_interval.yaml
seed: 1
replicates: 4
sweep:
  grid:
    nodes: [1000, 4000, 16000]
    interval: {from: 600, to: 38400, points: 7, scale: log}
common_random_numbers: true   # each interval meets the same failures
log: none
