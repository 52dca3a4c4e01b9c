name: call_centre
description: >
  An M/M/c queue whose customers hang up when their patience runs out (Erlang's A model).
  A turn is a tenth of a second.
params:
  servers: 10
  gap: 180.0        # the mean time between calls
  service: 1800.0   # the mean length of a call
  patience: 1200.0  # the mean wait before hanging up
  horizon: 3600000  # 100 hours
turns: horizon
scheduling: {clock: event, work: event}
messages: {ring: {}, answer: {}, goodbye: {}}
machines:
  # The centre alone hands out servers, so no two customers can take the same one.
  Centre:
    fields: {busy: 0}
    lists: {queue: Customer}
    dwell: {exponential: gap}
    events:
      - name: arrival
        actions:
          - spawn: {machine: Customer, activation: instant}
    messages_accepted:
      ring:
        handlers:
          - when: busy < servers
            actions:
              - busy += 1
              - emit_message: {message: answer, target: sender}
          - actions:
              - push(queue, sender)
      goodbye:
        handlers:
          - actions:
              - while: count(queue) > 0
                do:
                  - let caller = pop_first(queue)
                  - if: caller != none   # one who has hung up reads as none
                    then:
                      - emit_message: {message: answer, target: caller}
                      - return
              - busy -= 1
  Customer:
    count: 0
    fields: {arrived: turn}
    on_create:
      - emit_message: {message: ring, target: first(Centre)}
    states:
      Waiting:
        dwell: {exponential: patience}   # a time-out: an answer cancels it
        events:
          - name: hang_up
            actions:
              - record(lost, true)
              - drop
        messages_accepted:
          answer:
            handlers:
              - actions:
                  - record(lost, false)
                  - record(wait, turn - arrived)
                to: Talking
      Talking:
        dwell: {exponential: service}
        events:
          - name: finish
            actions:
              - emit_message: {message: goodbye, target: first(Centre)}
              - drop
observe:
  warmup: 36000   # the first hour, which starts empty, does not count
  every: 6000
  series:
    waiting: count(Customer.Waiting)
  time_averages:
    queue_length: count(Customer.Waiting)
    utilisation: count(Customer.Talking) / servers
