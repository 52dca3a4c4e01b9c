# How many cores is backfilling worth? Plot wait_mean against cores, for each policy.
scenario: ../scenarios/batch_scheduler.yaml
replicates: 1   # The trace settles everything, so every replicate would be the same.
sweep:
  grid:
    policy: [first_come, backfill]
    cores: [128, 160, 192, 256]
log: none
