# How much does it matter whether people keep to the closures? See peak_beds, and cases by age.
scenario: ../scenarios/age_epidemic.yaml
seed: 1
replicates: 10
sweep:
  grid:
    compliance: [0, 0.5, 1]
log: none
