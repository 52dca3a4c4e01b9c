name: rumor
description: >-
  A rumor spreads by telephone, and each spreader gives up after `patience` calls to people who
  know it already. The share u that never hears it solves u = exp(-(patience + 1) (1 - u)).
  The agents are in rumor.c, which says how to build the library.
params: {n: 5000, sources: 5, patience: 1, pause: 5.0}
turns: 1000
scheduling: {clock: event, work: event}
machines:
  Person:
    count: n
    plugin: {library: librumor.so, type: Gossip}
observe:
  every: 10
  series:
    informed: count(p for p in Person if p.knows)
  results:
    never_heard: mean(not p.knows for p in Person)
    calls_each: mean(p.calls for p in Person)
