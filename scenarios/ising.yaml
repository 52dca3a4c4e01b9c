name: ising
description: >
  The Ising magnet on a torus, by Metropolis updates; a turn is one sweep, in random order. Below
  T = 2.269 the magnetisation of a large grid is (1 - sinh(2 / T)^-4)^(1/8), and above it 0.
params:
  side: 32
  temperature: 2.0
  sweeps: 500
turns: sweeps
machines:
  Site:
    topology:
      grid: {width: side, height: side, neighborhood: von_neumann}
    fields: {spin: 1}
    events:
      - name: flip
        when: random() < exp(-2 * spin * sum(s.spin for s in neighbors) / temperature)
        actions: [spin = -spin]
observe:
  warmup: sweeps // 5
  batches: 10   # gives each time average an interval from this one run
  series:
    mean_spin: mean(s.spin for s in Site)
  time_averages:
    magnetisation: abs(mean(s.spin for s in Site))
    energy: -mean(s.spin * sum(t.spin for t in s.neighbors) for s in Site) / 2
