name: flocking
description: >
  Boids on a torus, at 400 birds to 150 x 150 however many there are. With a `room` above 1 they start
  in one corner of a sky that is so many times as wide.
params: {n: 400, horizon: 100, room: 1, vision: 15.0}
turns: horizon
spaces:
  sky:
    size: [room * 150 * sqrt(n / 400), room * 150 * sqrt(n / 400)]
machines:
  Bird:
    count: n
    space: sky
    fields:
      x: uniform(0, 150 * sqrt(n / 400))
      y: uniform(0, 150 * sqrt(n / 400))
      vx: uniform(-1, 1)
      vy: uniform(-1, 1)
    events:
      - actions:
          - let flock = near(Bird, vision)
          - let ax = 0.0
          - let ay = 0.0
          - for: b in flock
            do:
              - let pull = 0.015 if distance(b) < 1 else 0.03
              - ax += pull * dx(b) + 0.05 * b.vx
              - ay += pull * dy(b) + 0.05 * b.vy
          - let ux = vx + ax / max(count(flock), 1)
          - let uy = vy + ay / max(count(flock), 1)
          - let speed = sqrt(ux * ux + uy * uy)
          - vx = ux / speed
          - vy = uy / speed
          - x += vx
          - y += vy
observe:
  results:
    work: n * horizon
    order: sqrt(mean(b.vx for b in Bird) ** 2 + mean(b.vy for b in Bird) ** 2)
