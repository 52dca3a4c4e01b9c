# The phase transition, at 2.269. Plot magnetisation against temperature, a line for each side.
scenario: ../scenarios/ising.yaml
seed: 1
replicates: 2
sweep:
  grid:
    side: [8, 24]
    temperature: {from: 1.6, to: 3.0, step: 0.2}
log: none
