description: >
  The order of wakes and of messages that fall due in the same turn. Each group of machines is a
  partition, so it has hashes of its own. A `trace` is a running hash of what an entity has seen,
  and changes if any two of those things change places.
turns: 2 ** 36
scheduling: {clock: event, work: event}
messages:
  fixed: {serial: int}
  drawn: {serial: int}
  relayed: {hops: int}
  paired: {serial: int}
  distant: {serial: int}
  nudge: {}
machines:
  # Fixed delays. Messages from several turns arrive together, and ahead of those with no delay.
  Regular:
    count: 8
    fields: {trace: id}
    events:
      - actions:
          - let next = Regular[(id + 1) % 8]
          - emit_message: {message: fixed, target: next, payload: [1], delay: 3}
          - emit_message: {message: fixed, target: next, payload: [2], delay: 3}
          - emit_message: {message: fixed, target: "Regular[0]", payload: [trace], delay: 1}
          - emit_message: {message: fixed, target: next, payload: [3]}
    dwell: 1 if turn < 30 else 2 ** 40
    messages_accepted:
      fixed:
        - actions: trace = (31 * trace + 7 * sender.id + payload.serial) % 1000003

  # Random delays, of which some are 0, and random dwells. Handlers send messages in their turn.
  Erratic:
    count: 12
    fields: {trace: id}
    events:
      - actions:
          - emit_message:
              {message: drawn, target: "Erratic[id % 3]", payload: [trace], delay: poisson(2)}
    dwell: uniform_int(1, 3) if turn < 60 else 2 ** 40
    messages_accepted:
      drawn:
        - actions:
            - trace = (31 * trace + payload.serial) % 1000003
            - emit_message: {message: relayed, target: pick(Erratic), payload: [2]}
      relayed:
        - actions:
            - trace = (31 * trace + sender.trace) % 1000003
            - if: payload.hops > 0
              then:
                emit_message:
                  message: relayed
                  target: pick(Erratic)
                  payload: [payload.hops - 1]
                  delay: uniform_int(0, 1)

  # A queue that is nearly empty, which the engine keeps in another form, and now and then is not.
  Loner:
    fields: {trace: 0}
    events:
      - actions:
          - for: serial in range(9 if chance(0.2) else 2)
            do:
              emit_message: {message: paired, target: self, payload: [serial], delay: 2}
    dwell: 3 if turn < 90 else 2 ** 40
    messages_accepted:
      paired:
        - actions: trace = (31 * trace + payload.serial) % 1000003

  # Messages for one distant turn, sent from ever closer to it. They enter every tier of the timing
  # wheel, and the heap beyond its reach.
  Distant:
    count: 4
    fields: {trace: id, arrival: 2 ** 35 + 2 ** 25 + 2 ** 17 + 2 ** 9 + 5}
    events:
      - actions:
          - emit_message:
              {message: distant, target: "Distant[0]", payload: [turn], delay: arrival - turn}
    dwell: (arrival - turn) // 2 if arrival - turn > 1 else 2 ** 40
    messages_accepted:
      distant:
        - actions: trace = (31 * trace + 7 * sender.id + payload.serial) % 1000003

  # Wakes that are replaced so often that the queue is rebuilt while messages wait in it. Spawned
  # entities reuse the storage of dropped ones, and become active in the order of their spawns.
  Restless:
    count: 16
    max_count: 100
    fields: {trace: id}
    events:
      - when: turn > 80
      - when: chance(0.2)
        actions:
          - spawn: {machine: Restless, set: {trace: trace}}
          - drop
      - actions:
          - emit_message: {message: nudge, target: pick(Restless), delay: "uniform_int(1, 4)"}
          - emit_message: {message: nudge, target: Sleeper, delay: 2}
    dwell: uniform_int(1, 2) if turn <= 80 else 2 ** 40
    messages_accepted:
      nudge:
        - when: sender != none
          actions:
            - trace = (31 * trace + sender.trace) % 1000003
            - set_next_wake: {after: 1 + trace % 3}
  Sleeper:
    count: 2
    fields: {trace: id}
    dwell: forever
    events:
      - actions: trace += turn
    messages_accepted:
      nudge:
        - when: sender != none
          actions:
            - trace = (31 * trace + sender.id) % 1000003
            - set_next_wake: {after: 500 + trace % 500}
