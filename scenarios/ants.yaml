name: ants
description: >
  Ants carry food home, and leave a scent that leads others to it. The scent spreads over all
  patches at once, while the ants walk on it one by one.
params:
  side: 41
  n: 80
  diffusion: 0.3
  evaporation: 0.05
  deposit: 60.0
  horizon: 400
turns: horizon
scheduling: {delivery: step}   # the next ant finds the crumb gone
machines:
  Patch:
    update: sync   # every patch reads its neighbours' scent as it was
    topology:
      grid: {width: side, height: side}
    fields:
      from_nest: hypot(x - side // 2, y - side // 2)
      food: 40 if hypot(x - side // 5, y - side // 4) < 3 else 0
      scent: 0.0
    events:
      - actions:
          - let around = mean(p.scent for p in neighbors)
          - scent = (1 - evaporation) * (scent + diffusion * (around - scent))
  Ant:
    count: n
    fields: {trips: 0}
    references: {at: Patch}
    on_create:
      - at = Patch[side // 2, side // 2]
    states:
      Searching:
        events:
          - name: take
            when: at.food > 0
            actions:
              - update_reference: {target: at, field: food, add: -1}
            to: Carrying
          - name: follow   # the scent that leads away from the nest
            when: at.scent > 0.05 and chance(0.8)
            actions:
              - at = argmax(p.scent * (p.from_nest > at.from_nest) for p in at.neighbors)
          - name: wander
            actions: [at = pick(at.neighbors)]
      Carrying:
        events:
          - {name: unload, when: at.from_nest < 2, actions: [trips += 1], to: Searching}
          - name: walk_home
            actions:
              - update_reference: {target: at, field: scent, add: deposit}
              - at = argmin(p.from_nest + random() for p in at.neighbors)
observe:
  series:
    food_left: sum(p.food for p in Patch)
    carrying: count(Ant.Carrying)
  results:
    delivered: sum(a.trips for a in Ant)
