name: flocking
description: >
  Reynolds's boids. Each bird turns towards those it sees, matches their heading, and keeps away
  from the closest. Flocks form with no leader.
params:
  n: 300
  side: 150.0
  vision: 10.0
  elbow_room: 2.0
  cohesion: 0.005
  alignment: 0.2
  separation: 0.2
  horizon: 300
turns: horizon
spaces:
  sky: {size: [side, side]}   # it wraps round
functions:
  # 1 if all fly the same way, and about 1 / sqrt(n) if each flies its own.
  order(): hypot(mean(b.vx for b in Bird), mean(b.vy for b in Bird))
machines:
  Bird:
    count: n
    space: sky   # gives each bird an x and a y, at random
    fields:
      vx: normal(0, 1)
      vy: normal(0, 1)
    events:
      - actions:
          - let flock = near(Bird, vision)
          - if: any(flock)
            then:
              - vx += mean(cohesion * dx(b) + alignment * b.vx for b in flock)
              - vy += mean(cohesion * dy(b) + alignment * b.vy for b in flock)
              - let closest = argmin(distance(b) for b in flock)
              - if: distance(closest) < elbow_room
                then:
                  - vx -= separation * dx(closest)
                  - vy -= separation * dy(closest)
          - let speed = hypot(vx, vy)
          - vx /= speed
          - vy /= speed
          - x += vx
          - y += vy
observe:
  every: 10
  series:
    order: order()
  results:
    final_order: order()
    spacing: mean(distance(b, nearest(Bird, b)) for b in Bird)
