name: schelling
description: >
  Schelling's model of segregation. Residents who merely want 30% of their neighbours to be like
  them end up with about 75%.
params:
  side: 50
  density: 0.9   # below 1, or nobody could move
  wanted: 0.3    # the least share of like neighbours that a resident accepts
turns: 100
stop_when: count(Resident.Restless) == 0
machines:
  House:
    topology:
      grid: {width: side, height: side}
    passive_on_entry: true   # houses never step
  Resident:
    count: floor(density * side * side)
    fields: {group: id % 2, likeness: 0.0}
    references:
      # The inverse gives each house `occupants`: the residents whose home it is.
      home: {machine: House, inverse: occupants}
    functions:
      move():
        - let house = pick(House)
        - while: any(house.occupants)
          do:
            - house = pick(House)
        - home = house
    on_create: [move()]
    states:
      Restless: &look_around
        events:
          - actions:
              - let around = sum(count(h.occupants) for h in home.neighbors)
              - let alike = count(r for h in home.neighbors for r in h.occupants if r.group == group)
              - likeness = alike / around if around > 0 else 1
              - if: likeness < wanted
                then: [move()]
            to: Restless if likeness < wanted else Content
      Content: *look_around
observe:
  series:
    restless: count(Resident.Restless)
  results:
    segregation: mean(r.likeness for r in Resident)
