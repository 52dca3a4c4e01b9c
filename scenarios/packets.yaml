name: packets
description: Routers learn their quickest way to a gateway over one-way links, and send it packets.
params:
  gateway: 0
  interval: 20.0  # the mean time between a router's packets
  noise: 1.0      # scales the share of packets that each link loses
turns: 5000
scheduling: {clock: event, work: event}
networks:
  wires: {of: Router, edges: packets.csv, directed: true, fields: {delay: 1, loss: 0.0}}
messages:
  beacon: {}
  packet: {sent: int}
machines:
  Router:
    references: {next_hop: Router}
    functions:
      forward(sent):
        - let wire = links(wires)[next_hop]
        - let lost = chance(noise * wire.loss)
        - record(hop_lost, lost)
        - if: not lost
          then:
            - emit_message: {message: packet, target: next_hop, delay: wire.delay, payload: {sent: sent}}
      # Beacons go against the links, so the first to arrive has come along the quickest route.
      announce():
        - for: wire in links(incoming(wires))
          do: [{emit_message: {message: beacon, target: wire.other, delay: wire.delay}}]
    initial_state: Gateway if id == gateway else Lost
    on_create:
      - if: id == gateway
        then: [announce()]
    states:
      Lost:
        dwell: forever
        messages_accepted:
          beacon: [{actions: [next_hop = sender, announce()], to: Routing}]
      Routing:
        dwell: {exponential: interval}
        events: [{name: send, actions: [forward(turn)]}]
        messages_accepted:
          packet: [{actions: [forward(payload.sent)]}]
      Gateway:
        dwell: forever
        messages_accepted:
          packet: [{actions: ["record(latency, turn - payload.sent)"]}]
observe:
  results:
    unreachable: count(Router.Lost)
