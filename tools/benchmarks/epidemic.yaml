description: >
  SIR on a small world. Each day, whoever is ill meets every neighbour, and may pass it on.
params: {n: 1000000, beta: 0.04, gamma: 0.1}
turns: 150
scheduling: {clock: event, work: event}
messages: {cough: {}}
machines:
  Person:
    count: n
    topology:
      watts_strogatz: {degree: 10, rewire: 0.1}
    initial_state: Ill if chance(0.001) else Well
    ignores: [cough]
    states:
      Well:
        dwell: forever
        messages_accepted:
          cough:
            handlers: [{to: Ill}]
      Ill:
        dwell: 1
        events:
          - actions:
              - for: other in neighbors
                do:
                  - if: chance(beta)
                    then:
                      - emit_message: {message: cough, target: other}
            to: Immune if chance(gamma) else Ill
      Immune: {passive_on_entry: true}
observe:
  series: {ill: count(Person.Ill)}
  results: {share_infected: count(Person.Immune) / n}
