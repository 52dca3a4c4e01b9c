# Slow grass starves the wolves before the sheep. Plot mean_sheep and mean_wolves against regrowth,
# and the series of one run for its cycles.
scenario: ../scenarios/wolves_and_sheep.yaml
seed: 1
replicates: 4
sweep:
  grid:
    regrowth: [10, 15, 20, 25, 30]
log: none
