# A mild preference is enough. Plot segregation against wanted, and colour it by density.
scenario: ../scenarios/schelling.yaml
seed: 1
replicates: 1
set: {side: 30}
sweep:
  latin_hypercube:
    samples: 60
    ranges:
      wanted: [0, 0.7]
      density: [0.6, 0.95]
log: changes
