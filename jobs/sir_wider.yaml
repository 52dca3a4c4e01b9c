# sir.yaml with two more values of beta and two more replicates. To execute only the new runs:
#   orrery sweep jobs/sir_wider.yaml --reuse FOLDER_OF_SIR
scenario: ../scenarios/sir.yaml
seed: 1
replicates: 12
set: {n: 2000}
sweep:
  grid:
    beta: {from: 0.02, to: 0.14, step: 0.02}
    gamma: [0.1, 0.2]
