# How do longer delays spread over the timing wheel's tiers? See metrics.csv.
scenario: ../scenarios/phold.yaml
seed: 1
replicates: 2
set: {n: 256, horizon: 100000}
sweep:
  grid:
    mean_delay: [100, 1000, 10000, 100000]
log: none
metrics: true
