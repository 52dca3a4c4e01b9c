description: >
  The order of steps, and of the members of each kind of collection. Each group of machines is a
  partition, so it has hashes of its own. A `trace` is a running hash of what an entity has seen,
  and changes if any two of those things change places.
turns: 40
messages:
  note: {}
machines:
  # The shuffle, the order of the machines, and the order of messages that have no delay.
  Writer:
    count: 9
    fields: {trace: id}
    events:
      - actions:
          - trace = (31 * trace + Writer[(id + 1) % 9].trace + Reader[id % 3].trace) % 1000003
          - emit_message: {message: note, target: Reader}
  Reader:
    count: 3
    fields: {trace: 0}
    events:
      - actions: trace = (31 * trace + Writer[id].trace) % 1000003
    messages_accepted:
      note:
        - actions: trace = (31 * trace + sender.id) % 1000003

  # `pick` of a state, whose members come and go. A loop over a state goes by id.
  Switch:
    count: 12
    fields: {trace: 0}
    states:
      Up:
        events:
          - {when: chance(0.3), to: Down}
          - actions:
              - trace = (31 * trace + pick(Switch.Up).id) % 1000003
              - for: other in Switch.Down
                do: trace = (31 * trace + other.id) % 1000003
      Down:
        events:
          - {when: chance(0.4), to: Up}

  # `pick` of a machine whose entities are dropped. The first is never dropped, so the gaps behind
  # it build up until they are closed. New entities reuse storage, which must not affect the order.
  Mortal:
    count: 12
    max_count: 100
    fields: {trace: 0}
    events:
      - when: id > 0 and chance(0.3)
        actions:
          - spawn: {machine: Mortal, set: {trace: trace}}
          - drop
      - actions: trace = (31 * trace + pick(Mortal).id) % 1000003

  # `first`, `last` and `pick` of an inverse, whose members arrive, stay, move and are dropped.
  Guest:
    count: 12
    max_count: 100
    references:
      room: {machine: Room, inverse: guests}
    events:
      - when: chance(0.1)
        actions:
          - spawn: {machine: Guest, set: {room: room}}
          - drop
      - when: chance(0.5)
        actions: room = pick(Room)
  Room:
    count: 3
    fields: {first_trace: 0, last_trace: 0, pick_trace: 0}
    events:
      - when: any(guests)
        actions:
          - first_trace = (31 * first_trace + first(guests).id) % 1000003
          - last_trace = (31 * last_trace + last(guests).id) % 1000003
          - pick_trace = (31 * pick_trace + pick(guests).id) % 1000003

  # Tallies and sums of floats of very different sizes, whose rounding depends on their order.
  # Nothing else here depends on the order of the steps.
  Gauge:
    count: 30
    fields: {reading: 0.0}
    events:
      - actions:
          - reading = normal(0, 1) * exp(uniform(0, 8))
          - record(reading, reading)
observe:
  results:
    total: sum(gauge.reading for gauge in Gauge)
  time_averages:
    level: mean(gauge.reading for gauge in Gauge)
