name: ping_pong
description: >
  Two players and one message, the smallest model with a delay, a payload and a reply.
  A rally lasts 1 / miss strokes on average.
params:
  miss: 0.1    # the chance of missing a ball
  flight: 5    # the turns that a ball is in the air
  horizon: 100000
turns: horizon
# The event clock jumps from one arrival to the next.
scheduling: {clock: event, work: event}
messages:
  ball: {strokes: int}
machines:
  Player:
    count: 2
    fields: {misses: 0}
    dwell: forever   # a player never steps, and only answers
    on_create:
      - if: id == 0
        then:
          - emit_message: {message: ball, target: last(Player), payload: [1], delay: flight}
    messages_accepted:
      ball:
        decision: probability
        handlers:
          - name: hit
            probability: 1 - miss
            actions:
              - emit_message:
                  message: ball
                  target: sender
                  payload: [payload.strokes + 1]
                  delay: flight
          - name: miss_and_serve
            probability: miss
            actions:
              - misses += 1
              - record(rally, payload.strokes)   # gives rally_mean, rally_p95 and more
              - emit_message: {message: ball, target: sender, payload: [1], delay: flight}
observe:
  every: 1000
  series:
    lead: Player[1].misses - Player[0].misses
