name: phold
description: >
  PHOLD, the standard benchmark of discrete-event simulators. Each message makes one more, so their
  number never changes, and n * population * horizon / mean_delay of them arrive on average.
params:
  n: 1024
  population: 4   # messages a node at the start
  remote: 0.25    # the share that go to a random node; the rest come back
  mean_delay: 100.0
  horizon: 5000
turns: horizon
scheduling: {clock: event, work: event}
messages:
  ping: {}
machines:
  Node:
    count: n
    fields: {received: 0}
    dwell: forever
    functions:
      send():
        - emit_message:
            message: ping
            target: pick(Node) if chance(remote) else self
            delay: geometric(mean_delay)
    on_create:
      - for: each in range(population)
        do: [send()]
    messages_accepted:
      ping:
        handlers:
          - actions: [received += 1, send()]
observe:
  results:
    arrivals: sum(node.received for node in Node)
    busiest: max(node.received for node in Node)
