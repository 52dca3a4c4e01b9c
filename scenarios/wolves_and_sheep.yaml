name: wolves_and_sheep
description: >
  Sheep graze, wolves hunt, and both breed and starve. A bite lands before the next animal steps,
  so nothing is eaten twice.
params:
  side: 50
  first_sheep: 100
  first_wolves: 50
  regrowth: 20      # the turns that grass takes to grow back
  grass_energy: 4.0
  sheep_energy: 20.0
  sheep_birth: 0.04
  wolf_birth: 0.05
  horizon: 500
turns: horizon
scheduling:
  work: frame      # entities step only when their dwell is up
  delivery: step   # each animal finds the world as the last one left it
messages:
  bite: {}
functions:
  settle():   # The young start on their parent's patch.
    - if: patch == none
      then: [patch = pick(Patch)]
machines:
  Patch:
    topology:
      grid: {width: side, height: side}
    initial_state: Grass if chance(0.5) else Bare
    states:
      Grass:
        dwell: forever
        messages_accepted:
          bite: [{to: Bare}]
      Bare:
        dwell: regrowth if turn > 0 else uniform_int(1, regrowth)
        events:
          - {name: regrow, to: Grass}
  Sheep:
    count: first_sheep
    max_count: 1000000   # a machine that spawns itself needs a ceiling
    fields:
      energy: uniform(1, 2 * grass_energy)
      born: turn
    references:
      patch: {machine: Patch, inverse: flock}
    on_create: [settle()]
    events:
      - &starve {name: starve, when: energy < 1, actions: [drop]}
      - name: graze
        actions:
          - energy -= 1
          - patch = pick(patch.neighbors)
          - if: patch.state == Grass
            then:
              - energy += grass_energy
              - emit_message: {message: bite, target: patch}
          - if: chance(sheep_birth)
            then:
              - energy = energy / 2
              - spawn: {machine: Sheep, set: {energy: energy, patch: patch}, activation: instant}
    messages_accepted:
      bite:
        - actions:
            - record(age_when_eaten, turn - born)
            - drop
  Wolf:
    count: first_wolves
    max_count: 1000000
    fields:
      energy: uniform(1, 2 * sheep_energy)
    references: {patch: Patch}
    on_create: [settle()]
    events:
      - *starve
      - name: hunt
        actions:
          - energy -= 1
          - patch = pick(patch.neighbors)
          - if: any(patch.flock)
            then:
              - record(energy_at_kill, energy)
              - energy += sheep_energy
              - emit_message: {message: bite, target: pick(patch.flock)}
          - if: chance(wolf_birth)
            then:
              - energy = energy / 2
              - spawn: {machine: Wolf, set: {energy: energy, patch: patch}, activation: instant}
observe:
  warmup: 100
  series:
    sheep: count(Sheep)
    wolves: count(Wolf)
    grass: count(Patch.Grass)
  time_averages:
    mean_sheep: count(Sheep)
    mean_wolves: count(Wolf)
