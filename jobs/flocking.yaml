# Birds that see too little never form flocks. Plot final_order against vision.
scenario: ../scenarios/flocking.yaml
seed: 1
replicates: 3
sweep:
  grid:
    vision: [0.5, 1, 2, 4]
log: none
