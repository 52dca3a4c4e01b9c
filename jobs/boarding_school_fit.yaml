# Which rates fit the outbreak, and how surely? Run with `orrery study`.
scenario: ../scenarios/boarding_school.yaml
seed: 1
calibrate:
  distance: misfit
  particles: 200
  generations: 9
  ranges: {contacts: [1, 5], infectious_days: [0.3, 3], bed_days: [1, 5]}
