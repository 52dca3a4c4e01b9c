# How often is it best to save? Theory says about every 4,700 seconds. Run with `orrery study`.
scenario: ../scenarios/checkpoint_interval.yaml
seed: 1
common_random_numbers: true   # each interval meets the same failures
optimize:
  maximize: efficiency
  evaluations: 100
  fresh_replicates: 10
  ranges: {interval: {log: [600, 38400]}}
