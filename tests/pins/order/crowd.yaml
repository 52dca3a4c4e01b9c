description: >
  Enough entities for the engine to scan for the due and to screen messages. Machines turn busy and
  idle, wakes are moved and cancelled, and inverses grow and shrink past every length at which
  their form changes.
params:
  handler_fails: 0   # the turn in which a handler divides by zero; 0 is never
turns: 40
scheduling: {work: frame}
messages:
  bite: {}
  meal: {size: int}
  nudge: {}
machines:
  Plot:
    count: 300
    fields: {trace: id}
    initial_state: Ripe if id % 3 == 0 else Bare
    states:
      Ripe:
        dwell: forever
        messages_accepted:
          bite:
            - actions:
                - trace = (31 * trace + turn) // (0 if turn == handler_fails and id % 2 == 1 else 1)
                - trace = trace % 1000003
                - emit_message: {message: meal, target: sender, payload: [trace % 7]}
              to: Bare
      Bare:
        dwell: 1
        events:
          - {actions: [trace += 1], to: Ripe if chance(0.1) else Bare}
  Den:
    count: 12
    max_count: 100
    events:
      - when: chance(0.02)
        actions: [{spawn: {machine: Den}}, drop]
  Grazer:
    count: 200
    max_count: 2000
    fields: {trace: id}
    references: {den: {machine: Den, inverse: guests}}
    dwell: 3 if turn % 15 == 14 or trace % 5 == 0 else 1
    events:
      - {when: chance(0.04), actions: [drop]}
      - actions:
          - if: den == none or chance(0.3)
            then: ["den = first(Den) if turn % 20 < 8 and chance(0.5) else pick(Den)"]
          - if: den != none and count(den.guests) > 0
            then:
              - trace += pick(den.guests).id + first(den.guests).id + 3 * last(den.guests).id
              - trace += count(g for g in den.guests if g.id < id)
          - emit_message: {message: bite, target: none if chance(0.01) else pick(Plot)}
          - if: turn % 4 == 0 and chance(0.2)
            then: [{emit_message: {message: nudge, target: pick(Grazer), delay: id % 2}}]
          - if: chance(0.03)
            then: [{spawn: {machine: Grazer, set: {den: den}, activation: instant}}]
          - if: chance(0.02)
            then: [{spawn: {machine: Grazer}}]
    messages_accepted:
      meal:
        - actions: [trace = (31 * trace + payload.size) % 1000003]
      nudge:
        - {when: chance(0.1), actions: [drop]}
        - actions: [{set_next_wake: {after: "uniform_int(1, 3)"}}]
