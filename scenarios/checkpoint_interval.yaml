name: checkpoint_interval
description: >
  How often should a long computation save its work? A save takes minutes, a stretch of work hours,
  and a node fails once in years. The event clock skips the idle time between.
  The best interval is near the root of 2 * save_time * the mean time between crashes.
params:
  nodes: 4000
  node_years: 5.0   # the mean time between one node's failures
  interval: 3600.0  # seconds of work between saves
  save_time: 300
  restart_time: 600
  years: 2
time: {unit: second, until: years * 365 * day}
messages:
  crash: {}
machines:
  Node:
    count: nodes
    dwell: exponential(node_years * 365 * day)
    events:
      - name: fail
        actions:
          - emit_message: {message: crash, target: Computation}
  Computation:
    fields: {saved: 0.0}
    states:
      Working:
        dwell: interval
        events:
          - to: Saving
      Saving:
        dwell: save_time
        events:
          - actions: [saved += interval]
            to: Working
      Restarting:
        dwell: restart_time
        events:
          - to: Working
    # This holds in every state. Entering Restarting again starts its dwell again.
    messages_accepted:
      crash:
        handlers:
          - to: Restarting
observe:
  every: week
  series:
    days_saved: Computation[0].saved / day
  results:
    efficiency: Computation[0].saved / time
  time_averages:
    saving: count(Computation.Saving)
    restarting: count(Computation.Restarting)
