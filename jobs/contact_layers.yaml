# How much does distancing at work do? Plot immune against at_work, a line for each turnover.
scenario: ../scenarios/contact_layers.yaml
seed: 1
replicates: 3
set: {n: 300}
sweep:
  grid:
    at_work: [0.0, 0.01, 0.02]
    turnover: [0.0, 0.005]
