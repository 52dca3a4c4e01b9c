# A little of everything that a log or a checkpoint can hold, for the replay tests and the fuzzers.
name: menagerie
params: {n: 6, rate: 0.5}
turns: 40
scheduling: {clock: event, work: event, update: async, message_cascade_depth: 2}
limits: {entities: 2000, messages: 2000, elements: 20000, iterations: 1000}
messages:
  visit: {weight: float, guest: Bird}
  echo: {}
machines:
  Nest:
    topology:
      grid: {width: 2, height: 2}
    fields: {visits: 0, load: 0.0, busy: false}
    lists: {guests: Bird, weights: float}
    dwell: {uniform: [1, 4]}
    events:
      - name: tidy
        actions:
          - busy = count(tenants) > 1
          - if: count(guests) > 3
            then:
              - pop_first(guests)
              - remove(guests, pick(tenants))
          - if: count(weights) > 4
            then:
              - pop_last(weights)
              - load = sum(weights)
              - clear(weights)
          - if: chance(rate)
            then:
              - spawn:
                  machine: Bird
                  set: {home: self}
          - if: chance(0.1)
            then:
              - emit_message: {message: echo, target: self}
    messages_accepted:
      visit:
        handlers:
          - actions:
              - visits += 1
              - push(guests, payload.guest)
              - push(weights, payload.weight)
              - record(weight, payload.weight)
      echo:
        handlers:
          - actions:
              - emit_message: {message: echo, target: self}
  Bird:
    count: n
    fields:
      mass: uniform(1, 2)
    references:
      home: {machine: Nest, inverse: tenants}
      friend: Bird
    states:
      Flying:
        dwell: {exponential: 2}
        events:
          - name: land
            actions:
              - home = pick(Nest)
              - friend = pick(Bird.Resting)
              - emit_message:
                  message: visit
                  target: home
                  payload: [mass, self]
                  delay: uniform_int(0, 6)
            to: Resting
      Resting:
        dwell: 3
        decision: weighted
        events:
          - {name: take_off, weight: 2, to: Flying}
          - name: die
            actions: [drop]
  Bell:
    fields: {chimes: 0}
    dwell: 7
    events:
      - actions:
          - chimes += 1
observe:
  series:
    birds: count(Bird)
  results:
    visited: sum(nest.visits for nest in Nest)
    chimed: sum(bell.chimes for bell in Bell)
  time_averages:
    resting: count(Bird.Resting)
