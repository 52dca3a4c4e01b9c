description: >
  Every distribution and inexact function, with arguments in the right order. Each tolerance is
  about four standard errors. Hashing every value makes this a fine probe of a CPU's arithmetic.
x-expect:
  near:
    unit: [0.5, 0.009]
    coin: [0.3, 0.013]
    flat: [3.5, 0.025]
    die: [3.5, 0.05]
    bell: [10, 0.06]
    bell_variance: [4, 0.16]
    skewed: [3.0802, 0.047]      # exp(mu + sigma^2 / 2)
    waiting: [7, 0.2]
    gamma: [6, 0.12]
    gamma_variance: [18, 1.2]
    wear: [4.4311, 0.066]        # scale * Gamma(1 + 1 / shape)
    guess: [4, 0.05]
    rare: [2.5, 0.045]
    common: [400, 0.57]
    hits: [60, 0.19]
    tries: [4, 0.1]
    grown: [1.7183, 0.014]       # the integrals of these functions over [0, 1]
    shrunk: [0.3863, 0.006]
    wave: [0.4597, 0.007]
    crest: [0.8415, 0.004]
    angle: [0.4388, 0.007]
    root: [0.6667, 0.007]
    power: [0.2857, 0.009]
turns: 0
machines:
  Sample:
    count: 20000
    fields:
      u: random()
      coin: chance(0.3)
      flat: uniform(2, 5)
      die: uniform_int(1, 6)
      bell: normal(10, 2)
      skewed: lognormal(1, 0.5)
      waiting: exponential(7)
      gamma: gamma_dist(2, 3)
      wear: weibull(2, 5)
      guess: triangular(1, 2, 9)
      rare: poisson(2.5)
      common: poisson(400)
      hits: binomial(200, 0.3)
      tries: geometric(4)
      grown: exp(u)
      shrunk: log(1 + u)
      wave: sin(u)
      crest: cos(u)
      angle: atan2(u, 1)
      root: sqrt(u)
      power: u ** 2.5
observe:
  results:
    unit: mean(s.u for s in Sample)
    bell_variance: mean((s.bell - 10) ** 2 for s in Sample)
    gamma_variance: mean((s.gamma - 6) ** 2 for s in Sample)
    coin: mean(s.coin for s in Sample)
    flat: mean(s.flat for s in Sample)
    die: mean(s.die for s in Sample)
    bell: mean(s.bell for s in Sample)
    skewed: mean(s.skewed for s in Sample)
    waiting: mean(s.waiting for s in Sample)
    gamma: mean(s.gamma for s in Sample)
    wear: mean(s.wear for s in Sample)
    guess: mean(s.guess for s in Sample)
    rare: mean(s.rare for s in Sample)
    common: mean(s.common for s in Sample)
    hits: mean(s.hits for s in Sample)
    tries: mean(s.tries for s in Sample)
    grown: mean(s.grown for s in Sample)
    shrunk: mean(s.shrunk for s in Sample)
    wave: mean(s.wave for s in Sample)
    crest: mean(s.crest for s in Sample)
    angle: mean(s.angle for s in Sample)
    root: mean(s.root for s in Sample)
    power: mean(s.power for s in Sample)
