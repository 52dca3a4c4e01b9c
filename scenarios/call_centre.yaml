name: call_centre
description: An M/M/c queue whose customers hang up when their patience runs out (Erlang's A model).
params:
  servers: 10
  gap: 0.3        # the mean time between calls
  service: 3.0    # the mean length of a call
  patience: 2.0   # the mean wait before hanging up
  hours: 100
time: {unit: minute, until: hours * hour}
resources: {server: servers}
machines:
  Town:
    dwell: exponential(gap)
    events:
      - name: arrival
        actions:
          - spawn: {machine: Customer, activation: instant}
  Customer:
    count: 0
    states:
      Calling:
        hold: {resource: server, patience: exponential(patience), else: HungUp}
        on_hold:
          - record(lost, false)
        dwell: exponential(service)   # It starts when a server answers.
        events:
          - name: finish
            actions: [drop]
      HungUp:
        dwell: 0
        events:
          - actions:
              - record(lost, true)
              - drop
observe:
  warmup: hour   # The first hour, which starts empty, does not count.
  every: 10
  series:
    waiting: count(waiters(server))
  results:
    utilisation: server_in_use / servers
