# How far a rumor gets as its spreaders grow more patient: 20.3%, 6.0%, 2.0% and 0.7% never hear it.
scenario: rumor.yaml
seed: 1
replicates: 10
sweep:
  grid:
    patience: [1, 2, 3, 4]
metrics: true
