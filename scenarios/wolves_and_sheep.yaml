name: wolves_and_sheep
description: >
  Sheep graze, wolves hunt, and both breed and starve. An animal asks for its meal by message, and
  the meal answers just one asker, so nothing is eaten twice.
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
scheduling: {work: frame}   # entities step only when their dwell is up
messages:
  bite: {}
  meal: {energy: float}
machines:
  Patch:
    topology:
      grid: {width: side, height: side}
    initial_state: Grass if chance(0.5) else Bare
    states:
      Grass:
        dwell: forever
        messages_accepted:
          bite:
            handlers:
              - actions:
                  - emit_message: {message: meal, target: sender, payload: [grass_energy]}
                to: Bare
      Bare:
        ignores: [bite]   # there is nothing to eat
        dwell: regrowth if turn > 0 else uniform_int(1, regrowth)
        events:
          - {name: regrow, to: Grass}
  Sheep:
    count: first_sheep
    max_count: 1000000   # a machine that spawns itself needs a ceiling
    ignores: [bite, meal]   # which may come after it has been eaten
    fields:
      energy: uniform(1, 2 * grass_energy)
      born: turn
    references:
      patch: {machine: Patch, inverse: flock}
    on_create: &settle
      - if: patch == none
        then:
          - patch = pick(Patch)
    events:
      - &starve {name: starve, when: energy < 1, actions: [drop]}
      - name: graze
        actions:
          - energy -= 1
          - patch = pick(patch.neighbors)
          - emit_message: {message: bite, target: patch}
          - if: chance(sheep_birth)
            then:
              - energy = energy / 2
              - spawn: {machine: Sheep, set: {energy: energy, patch: patch}, activation: instant}
    messages_accepted:
      meal:
        handlers:
          - actions: [energy += payload.energy]
      bite:
        handlers:
          - actions:
              - record(age_when_eaten, turn - born)
              - emit_message: {message: meal, target: sender, payload: [sheep_energy]}
              - drop   # a second wolf's bite finds nobody
  Wolf:
    count: first_wolves
    max_count: 1000000
    fields:
      energy: uniform(1, 2 * sheep_energy)
    references: {patch: Patch}
    on_create: *settle
    events:
      - *starve
      - name: hunt
        actions:
          - energy -= 1
          - patch = pick(patch.neighbors)
          - if: count(patch.flock) > 0
            then:
              - emit_message: {message: bite, target: pick(patch.flock)}
          - if: chance(wolf_birth)
            then:
              - energy = energy / 2
              - spawn: {machine: Wolf, set: {energy: energy, patch: patch}, activation: instant}
    messages_accepted:
      meal:
        handlers:
          - actions:
              - record(energy_at_kill, energy)
              - energy += payload.energy
observe:
  warmup: 100
  series:
    sheep: count(Sheep)
    wolves: count(Wolf)
    grass: count(Patch.Grass)
  time_averages:
    mean_sheep: count(Sheep)
    mean_wolves: count(Wolf)
