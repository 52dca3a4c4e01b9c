description: >
  The keyed order of messages: by depth, by the turn sent, by the sender's rank, and in the sender's
  own order. Two machines send, so their messages are mixed. A `trace` is a running hash of what an
  entity has seen, and changes if any two of those things change places. Entities read only
  themselves, so Time Warp can run this too.
turns: 200
scheduling: {clock: event, work: event, order: keyed}
messages:
  note: {serial: int, hops: int}
machines:
  Left:
    count: 9
    fields: {trace: id}
    dwell: uniform_int(1, 3)
    events: &send
      - actions:
          - for: serial in range(2)
            do:
              emit_message:
                message: note
                target: Hub[trace % 4]
                payload: [trace + serial, 2]
                delay: uniform_int(0, 3)
          - trace = (31 * trace + turn) % 1000003
  Right:
    count: 5
    fields: {trace: 100 + id}
    dwell: 2
    events: *send
  Hub:
    count: 4
    fields: {trace: 0}
    messages_accepted:
      note:
        - actions:
            - trace = (31 * trace + payload.serial) % 1000003
            - if: payload.hops > 0
              then:
                emit_message:
                  message: note
                  target: Hub[trace % 4]
                  payload: [trace, payload.hops - 1]
                  delay: uniform_int(0, 1)
