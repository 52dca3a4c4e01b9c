# A trail helps only if it lasts until the next ant comes by. Plot delivered against evaporation.
scenario: ../scenarios/ants.yaml
seed: 1
replicates: 3
sweep:
  grid:
    evaporation: [0.02, 0.2, 0.6, 0.9]
log: none
