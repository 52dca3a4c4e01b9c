# How many servers keep lost calls under 5%? Plot lost_mean against servers.
scenario: ../scenarios/call_centre.yaml
seed: 1
# Each point gets as many replicates as its 95% interval needs to be this narrow.
replicates:
  min: 4
  max: 40
  until: {result: lost_mean, half_width: 0.003}
sweep:
  grid:
    servers: {from: 8, to: 16, step: 2}
log: none
