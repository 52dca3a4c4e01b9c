description: >
  A failure in mid-turn. What came before it is in the log and the counters, and what would have
  come after it is not. Two partitions fail in the same turn, and the third runs to the end.
params:
  step_fails: 0      # the turn in which a step divides by zero; 0 is never
  handler_fails: 0   # the same for a handler
  write_fails: 0     # the turn in which a write overflows: under sync, at the end of the turn
turns: 12
messages:
  note: {}
machines:
  First: &fallible
    count: 12
    fields: {trace: id, total: 2 ** 62}
    events:
      - actions:
          - trace = (31 * trace + id) % 1000003
          - emit_message: {message: note, target: self, delay: id % 2}
          - let share = 1 // (0 if turn == step_fails and id % 4 == 1 else 1)
          - total += 2 ** 62 if turn == write_fails and id % 4 == 1 else share
    messages_accepted:
      note:
        - actions:
            - trace = (31 * trace + turn) % 1000003
            - total += 1 // (0 if turn == handler_fails and id % 4 == 2 else 1)
  Second: *fallible
  Survivor:
    count: 3
    fields: {trace: id}
    events:
      - actions: trace = (31 * trace + Survivor[(id + 1) % 3].trace) % 1000003
