# What does one more doctor save, with each number of beds? See door_to_doctor_mean_diff in comparison.csv.
scenario: ../scenarios/emergency_department.yaml
seed: 1
replicates: 8
sweep:
  grid:
    beds: [12, 20]
    extra_doctors: [0, 1]
compare: {extra_doctors: 0}
log: none
