"""Classic models, spelt as their papers would have them, against the answers known for them."""

import math

from pytest import approx
from scipy.optimize import brentq

from models import run_model


def test_kermack_mckendrick_final_size(orrery):
    run = run_model(orrery, """
        params: {n: 2e4, r0: 2.0, period: 50}
        turns: 1e6
        stop_when: count(Person.I) == 0
        scheduling: {clock: event, work: event}
        machines:
          Person:
            count: n
            initial_state: I if id < 20 else S
            states:
              S:
                passive_on_entry: true
                messages_accepted:
                  contact: {handlers: [{to: I}]}
              I:
                dwell: {exponential: period / (1 + r0)}
                decision: weighted
                events:
                  - weight: r0
                    actions:
                      - emit_message:
                          message: contact
                          target: Person[uniform_int(0, n - 1)]
                  - to: R
              R: {passive_on_entry: true}
        messages:
          contact:
        observe:
          results: {size: count(Person.R) / n}
        """)
    assert run["size"] == approx(brentq(lambda z: 1 - z - math.exp(-2 * z), 0.1, 1), abs=0.02)


def test_galton_watson_extinction(orrery):
    run = run_model(orrery, """
        params: {families: 3000, m: 1.5}
        turns: 40
        machines:
          Family:
            count: families
            passive_on_entry: true
            on_create:
              - spawn: {machine: Man, set: {family: self}}
          Man:
            count: 0
            max_count: 1e6
            references:
              family: {machine: Family, inverse: men}
            events:
              - when: count(family.men) < 20
                actions:
                  - for: son in range(poisson(m))
                    do:
                      - spawn: {machine: Man, set: {family: family}}
                  - drop
        observe:
          results: {extinct: mean(count(f.men) == 0 for f in Family)}
        """)
    assert run["extinct"] == approx(brentq(lambda q: math.exp(1.5 * (q - 1)) - q, 0, 0.9), abs=0.03)


def test_wright_fisher_fixation(orrery):
    run = run_model(orrery, """
        params: {N: 1e2, s: 0.02}
        turns: 1e4
        stop_when: count(Deme.Drifting) == 0
        machines:
          Deme:
            count: 3e3
            fields: {copies: N // 10}
            states:
              Drifting:
                events:
                  - actions:
                      - let k = binomial(N, copies * (1 + s) / (N + s * copies))
                      - copies = k
                    to: Fixed if k == N else Lost if k == 0 else Drifting
              Fixed: {passive_on_entry: true}
              Lost: {passive_on_entry: true}
        observe:
          results: {fixed: mean(Fixed == d.state for d in Deme)}
        """)
    assert run["fixed"] == approx(math.expm1(-0.4) / math.expm1(-4), abs=0.03)  # Kimura


def test_nagel_schreckenberg_flow(orrery):
    run = run_model(orrery, """
        params: {length: 2000, cars: 600, vmax: 1, p: 0.25}
        turns: 800
        scheduling: {update: sync}
        machines:
          Car:
            count: cars
            fields: {x: id * length // cars, v: 0}
            references: {ahead: Car}
            on_create:
              - ahead = Car[(id + 1) % cars]
            events:
              - actions:
                  - let speed = min(v + 1, vmax, (ahead.x - x - 1) % length)
                  - speed -= speed > 0 and chance(p)
                  - v = speed
                  - x = (x + speed) % length
        observe:
          warmup: 300
          time_averages: {flow: sum(c.v for c in Car) / length}
        """)
    assert run["flow"] == approx((1 - math.sqrt(1 - 4 * 0.75 * 0.3 * 0.7)) / 2, abs=0.002)


def test_sandpile_topplings_by_cascades(orrery):
    run = run_model(orrery, """
        params: {side: 5}
        turns: 20000
        scheduling: {message_cascade_depth: 1000}
        messages: {grain: {}}
        machines:
          Hand:
            events:
              - actions:
                  - emit_message: {message: grain, target: pick(Site)}
          Site:
            topology:
              grid: {width: side, height: side, wrap: false, neighborhood: von_neumann}
            fields: {z: 3, topplings: 0}
            passive_on_entry: true
            messages_accepted:
              grain:
                handlers:
                  - when: z == 3
                    actions:
                      - z = 0
                      - topplings += 1
                      - emit_message: {message: grain, target: neighbors}
                  - actions: [z += 1]
        observe:
          results: {avalanche: sum(s.topplings for s in Site) / turn}
        """)
    angles = [k * math.pi / 12 for k in (1, 3, 5)]
    dhar = sum((math.tan(a) * math.tan(b)) ** -2 / (math.sin(a) ** 2 + math.sin(b) ** 2)
               for a in angles for b in angles) / (25 * 36)
    assert run["avalanche", "cascade_loops_detected"] == approx((dhar, 0), rel=0.01)


def test_langtons_ant_builds_its_highway(orrery):
    run = run_model(orrery, """
        turns: 11040
        machines:
          Cell:
            topology: {grid: {width: 128, height: 128}}
            fields: {black: false}
            passive_on_entry: true
          Ant:
            fields: {x: 64, y: 64, dx: 0, dy: 1}
            events:
              - actions:
                  - let here = Cell[x, y]
                  - let sense = -1 if here.black else 1
                  - let was = dx
                  - dx = sense * dy
                  - dy = -sense * was
                  - update_reference: {target: here, field: black, set: not here.black}
                  - x += dx
                  - y += dy
        observe:
          series: {x: "Ant[0].x", y: "Ant[0].y", black: sum(c.black for c in Cell)}
          every: 104
        """)
    gains = [abs(run.series(name)[104 * 105] - run.series(name)[104 * 104])
             for name in ("x", "y", "black")]
    assert gains == [2, 2, 12]


def test_nowak_may_cooperators(orrery):
    run = run_model(orrery, """
        params: {b: 1.85}
        turns: 300
        scheduling: {update: sync}
        machines:
          Player:
            topology: {grid: {width: 80, height: 80}}
            fields: {score: 0.0}
            initial_state: D if chance(0.1) else C
            states:
              C: &playing
                events:
                  - when: turn % 2 == 1
                    actions:
                      - let partners = (state == C) + sum(n.state == C for n in neighbors)
                      - score = partners * (1 if state == C else b)
                  - actions:
                      - let best = argmax(n.score for n in neighbors)
                    to: best.state if best.score > score else state
              D: *playing
        observe:
          warmup: 100
          time_averages: {cooperators: count(Player.C) / count(Player)}
        """)
    assert run["cooperators"] == approx(12 * math.log(2) - 8, abs=0.02)


def test_erlang_loss(orrery):
    run = run_model(orrery, """
        params: {lines: 5, load: 4.0, hold: 1e4}
        turns: 1e8
        scheduling: {clock: event, work: event}
        messages:
          seize: {}
        machines:
          Source:
            dwell: {exponential: hold / load}
            events:
              - actions:
                  - record(blocked, count(Line.Free) == 0)
                  - emit_message: {message: seize, target: pick(Line.Free)}
          Line:
            count: lines
            states:
              Free:
                messages_accepted:
                  seize: {handlers: [{to: Busy}]}
              Busy:
                dwell: {uniform: [1, 2 * hold - 1]}
                events: [{to: Free}]
        """)
    terms = [4 ** k / math.factorial(k) for k in range(6)]
    assert run["blocked_mean"] == approx(terms[-1] / sum(terms), abs=0.01)
    assert "warning" not in run.stderr


def test_a_jackson_network_with_feedback(orrery):
    run = run_model(orrery, """
        turns: 4e7
        scheduling: {clock: event, work: event}
        messages:
          arrive: {job: Job}
          leave: {}
        machines:
          Source:
            dwell: {exponential: 1000}
            events:
              - actions:
                  - spawn: {machine: Job, as: job}
                  - emit_message: {message: arrive, target: first(Node), payload: [job]}
          Job:
            count: 0
            fields: {born: turn}
            messages_accepted:
              leave:
                handlers:
                  - actions: ["record(sojourn, turn - born)", drop]
          Node:
            count: 2
            lists: {queue: Job}
            messages_accepted:
              arrive: {handlers: [{actions: ["push(queue, payload.job)"]}]}
            states:
              Idle:
                messages_accepted:
                  arrive: {handlers: [{actions: ["push(queue, payload.job)"], to: Busy}]}
              Busy:
                dwell: {exponential: 250 + 125 * id}
                events:
                  - actions:
                      - let job = pop_first(queue)
                      - if: id == 0 or chance(0.25)
                        then:
                          - emit_message: {message: arrive, target: "Node[1 - id]", payload: [job]}
                        else:
                          - emit_message: {message: leave, target: job}
                    to: Busy if count(queue) > 0 else Idle
        observe:
          time_averages: {jobs: count(Job)}
        """)
    assert run["jobs", "sojourn_mean"] == approx((1.5, 1500), rel=0.05)  # loads of 1/3 and 1/2
