extends: ../../scenarios/emergency_department.yaml
params: {days: 10000}
observe: {every: day}
