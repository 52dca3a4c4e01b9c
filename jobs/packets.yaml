# Which router makes the best gateway? Compare latency_mean and unreachable.
scenario: ../scenarios/packets.yaml
seed: 1
replicates: 3
sweep:
  grid:
    gateway: {from: 0, to: 8, step: 1}
