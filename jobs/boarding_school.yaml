# Which rates fit the outbreak? Look for the least misfit on the map of contacts and infectious_days.
scenario: ../scenarios/boarding_school.yaml
seed: 1
replicates: 10
sweep:
  grid:
    contacts: {from: 1.5, to: 3.5, step: 0.5}
    infectious_days: [0.6, 0.8, 1.0, 1.3, 1.6]
common_random_numbers: true
log: none
