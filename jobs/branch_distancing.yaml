# An outbreak is 20 days old. What does halving contacts from now on save? See comparison.csv.
scenario: ../scenarios/sir.yaml
seed: 1
set: {n: 2000}
replicates: 5       # five outbreaks, up to day 20
branch:
  at: 20
  replicates: 10    # ten futures of each, with and without distancing
  grid: {beta: [0.05, 0.025]}
compare: {beta: 0.05}
log: changes
