# Where does an outbreak become an epidemic? Plot attack_rate against beta, a line for each gamma.
scenario: ../scenarios/sir.yaml
seed: 1
replicates: 10
set: {n: 2000}
sweep:
  grid:
    beta: {from: 0.02, to: 0.1, step: 0.02}
    gamma: [0.1, 0.2]
