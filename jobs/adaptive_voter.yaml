# When does the network split into two camps that no longer talk? Plot discordant against rewiring.
scenario: ../scenarios/adaptive_voter.yaml
seed: 1
replicates: 5
set: {n: 300}
sweep:
  grid:
    rewiring: {from: 0.1, to: 0.9, step: 0.2}
