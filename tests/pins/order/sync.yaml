description: >
  The order in which writes, spawns and drops land under `update: sync`. Each group of machines is
  a partition, so it has hashes of its own. A `trace` is a running hash of what an entity has seen,
  and changes if any two of those things change places.
turns: 40
scheduling: {update: sync}
messages:
  offer: {amount: float}
  cull: {}
machines:
  # No write is seen before the end of the turn. Then the last `=` wins, floats round as they are
  # added, and a list keeps the order of its pushes.
  Account:
    count: 8
    fields: {trace: id, latest: 0, balance: 0.0}
    lists: {senders: int}
    events:
      - actions:
          - trace = (31 * trace + Account[(id + 1) % 8].trace + latest + sum(senders)) % 1000003
          - emit_message:
              message: offer
              target: Account[id % 2]
              payload: ["normal(0, 1) * exp(uniform(0, 8))"]
              delay: uniform_int(0, 2)
    messages_accepted:
      offer:
        - actions:
            - latest = sender.id
            - balance += payload.amount
            - push(senders, sender.id)

  # Spawns and drops change the members of a machine, a state and an inverse at the end of the turn.
  # An entity may be dropped twice in one turn, or be written to after its drop.
  Bird:
    count: 14
    max_count: 100
    fields: {trace: id}
    references:
      nest: {machine: Nest, inverse: birds}
    on_create: nest = pick(Nest)
    states:
      Young:
        events:
          - when: chance(0.4)
            actions: nest = pick(Nest)
            to: Grown
      Grown:
        events:
          - when: count(Bird) < 20 and chance(0.5)
            actions:
              - spawn: {machine: Bird, set: {trace: trace}, activation: instant}
              - spawn: {machine: Bird, as: chick}
              - if: chance(0.2)
                then:
                  emit_message: {message: cull, target: chick}
          - when: chance(0.2)
            actions: drop
          - actions:
              - trace = (31 * trace + pick(Bird).id + 7 * pick(Bird.Grown).id) % 1000003
              - emit_message: {message: cull, target: pick(Bird)}
    messages_accepted:
      cull:
        - when: chance(0.5)
          actions: drop
        - actions: nest = sender.nest
  Nest:
    count: 3
    fields: {trace: 0}
    events:
      - when: any(birds)
        actions: trace = (31 * trace + first(birds).id + 7 * pick(birds).id) % 1000003
