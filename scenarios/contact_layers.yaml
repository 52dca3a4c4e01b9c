name: contact_layers
description: An epidemic at home and at work, which births keep going. A turn is a day.
params:
  n: 2000
  at_home: 0.1    # the chance a day of catching it from each ill contact there
  at_work: 0.02   # the same, for each hour together
  recovery: 0.1
  turnover: 0.005 # the chance a day of dying, and of having a child
  first_cases: 10
turns: 365
scheduling: {update: sync}
networks:
  home: {of: Person, ring: {degree: 2}}
  work: {of: Person, erdos_renyi: {mean_degree: 4}, fields: {hours: "uniform_int(1, 3)"}}
machines:
  Person:
    count: n
    max_count: 10 * n + 100
    references: {parent: Person}
    functions:
      escapes(): >-
        (1 - at_home) ** count(p for p in home if p.state == Infected)
        * (1 - at_work) ** sum(l.hours for l in links(work) if l.other.state == Infected)
      live_or_die():
        - if: chance(turnover)
          then: [{spawn: {machine: Person, set: {parent: self}}}]
        - if: chance(turnover)
          then: [drop]  # which removes its links in both layers
    initial_state: Infected if id < first_cases else Susceptible
    on_create:
      # A newcomer joins its parent's household, and works with four people.
      - if: parent != none
        then:
          - link(home, parent)
          - for: relative in parent.home
            do: ["link(home, relative)"]
          - for: i in range(4)
            do: ["link(work, pick(Person))"]
    states:
      Susceptible:
        events: [{actions: [live_or_die()], to: Susceptible if chance(escapes()) else Infected}]
      Infected:
        events: [{actions: [live_or_die()], to: Recovered if chance(recovery) else Infected}]
      Recovered:
        events: [{actions: [live_or_die()]}]
observe:
  series:
    infected: count(Person.Infected)
    susceptible: count(Person.Susceptible)
  results:
    ill: count(Person.Infected)
    immune: count(Person.Recovered)
    work_links: sum(count(p.work) for p in Person) / 2
