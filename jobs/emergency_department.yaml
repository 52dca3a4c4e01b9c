# What shortens the way to a doctor more, beds or doctors? Plot door_to_doctor_mean against both.
scenario: ../scenarios/emergency_department.yaml
seed: 1
replicates: 8
sweep:
  grid:
    beds: [12, 16, 20]
    extra_doctors: [0, 1]
log: none
