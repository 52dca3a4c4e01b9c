name: sir
description: An epidemic on a small-world network. A turn is a day.
params:
  n: 10000
  beta: 0.05    # the chance a day of infecting each neighbour
  gamma: 0.1    # the chance a day of recovering
  rewire: 0.1   # the share of contacts that are far away
  first_cases: 10
turns: 365
stop_when: count(Person.Infected) == 0
# Only the infected ever step, so a day costs nothing for everyone else.
scheduling: {clock: event, work: event}
messages:
  contact: {}
machines:
  Person:
    count: n
    topology:
      watts_strogatz: {degree: 8, rewire: rewire}
    initial_state: Infected if id < first_cases else Susceptible
    ignores: [contact]   # only the susceptible accept it, and that is meant
    states:
      Susceptible:
        dwell: forever
        messages_accepted:
          contact:
            handlers:
              - to: Infected
      Infected:
        dwell: 1
        events:
          - name: spread
            actions:
              # One entity changes another only by message.
              - for: other in neighbors
                do:
                  - if: chance(beta)
                    then:
                      - emit_message: {message: contact, target: other}
            to: Recovered if chance(gamma) else Infected
      Recovered: {passive_on_entry: true}
observe:
  series:
    infected: count(Person.Infected)
    recovered: count(Person.Recovered)
  results:
    attack_rate: count(Person.Recovered) / n
