"""Resources against queueing theory, and against a second simulation on random workloads."""

import json
import math
import random

import pytest
from pytest import approx

from harness import assert_same_output
from models import run_model
from queue_simulation import Customer, Need, Pool, Simulation

QUEUE = """
time: {unit: minute, until: 60000}
resources: RESOURCES
machines:
  Source:
    dwell: exponential(1 / RATE)
    events: [{actions: [{spawn: {machine: Job, activation: instant}}]}]
  Job:
    count: 0
    fields: {born: time, urgent: chance(0.4)}
    states:
      Served:
        hold: HOLD
        dwell: DWELL
        events: [{actions: ["record(stay, time - born, urgent)", "record(lost, 0)", drop]}]
      Lost: {dwell: 0, events: [{actions: ["record(lost, 1)", drop]}]}
observe: {warmup: 100, batches: 20}
"""


def queue(orrery, **parts):
    text = QUEUE
    for name, value in {"DWELL": "exponential(1)", **parts}.items():
        text = text.replace(name, str(value))
    run = run_model(orrery, text, "--log", "none")
    assert "warning" not in run.stderr
    return run


def assert_agrees(run, name, expected, group=""):
    """Within twice the run's own 95% interval, which must itself be narrow."""
    mean = run[f"{name}{group}"] if f"{name}{group}" in run.row else run[f"{name}_mean{group}"]
    half_width = run[f"{name}_batch_ci95{group}"]
    assert abs(mean - expected) < 2 * half_width < 0.25 * expected


def erlang_b(servers, load):
    lost = 1
    for count in range(1, servers + 1):
        lost = load * lost / (count + load * lost)
    return lost


@pytest.mark.parametrize("capacity, amount", [(3, 1), (7, 2)])
def test_erlang_c(orrery, capacity, amount):
    lost = erlang_b(3, 2)
    wait = lost / (1 - 2 / 3 * (1 - lost)) / (3 - 2)
    run = queue(orrery, RATE=2, RESOURCES={"desk": capacity},
                HOLD={"resource": "desk", "amount": amount})
    assert_agrees(run, "desk_wait", wait)
    assert_agrees(run, "desk_queue", 2 * wait)
    assert_agrees(run, "desk_in_use", 2 * amount)


def test_no_patience_gives_erlang_b(orrery):
    run = queue(orrery, RATE=2, RESOURCES={"desk": 3}, DWELL="uniform(0, 2)",
                HOLD="{resource: desk, patience: 0, else: Lost}")
    assert_agrees(run, "lost", erlang_b(3, 2))
    assert run["desk_wait_max", "desk_queue"] == (0, 0)


@pytest.mark.parametrize("preempt", [False, True])
def test_priorities_follow_cobham(orrery, preempt):
    """Service takes exactly 1, so a pre-empted job that started again would stay far longer."""
    high, both = 0.4 * 0.7, 0.7
    if preempt:
        stays = 1 + high / 2 / (1 - high), 1 / (1 - high) + both / 2 / (1 - high) / (1 - both)
    else:
        stays = 1 + both / 2 / (1 - high), 1 + both / 2 / (1 - high) / (1 - both)
    run = queue(orrery, RATE=both, DWELL=1, HOLD="{resource: desk, priority: not urgent}",
                RESOURCES={"desk": {"capacity": 1, "preempt": preempt}})
    assert_agrees(run, "stay", stays[0], "[true]")
    assert_agrees(run, "stay", stays[1], "[false]")


def test_a_fixed_patience_follows_barrer(orrery):
    rate, patience = 0.9, 2
    beyond = math.exp(-(1 - rate) * patience)
    run = queue(orrery, RATE=rate, RESOURCES={"desk": 1},
                HOLD={"resource": "desk", "patience": patience, "else": "Lost"})
    assert_agrees(run, "lost", (1 - rate) * rate * beyond / (1 - rate ** 2 * beyond))
    assert run["desk_wait_max"] <= patience


END, WARDS, CUSTOMERS, STAGES, SHIFTS = 10 ** 12, 2, 120, 3, 12
NAMES = ["bed", "doctor", "scanner"]  # each ward has the first two


def random_workload(draw):
    """Times are large and random, so that no two events fall together."""
    def duration(mean):
        return 1 + int(draw.expovariate(1 / mean))

    holds = [draw.sample(NAMES, draw.randint(1, 3)) for _ in range(STAGES)]
    rows = []
    for _ in range(CUSTOMERS):
        row = {"arrives": draw.randrange(1, END // 2), "w": draw.randrange(WARDS)}
        for stage, names in enumerate(holds):
            row[f"dwell{stage}"] = duration(END / 150)
            for name in names:
                row[f"{name}_priority{stage}"] = draw.randrange(3)
                row[f"{name}_amount{stage}"] = draw.choice([0, 1, 1, 1, 1, 2, 3])
                row[f"{name}_patience{stage}"] = duration(END / 15)
        rows.append(row)
    shifts = [{"lasts": duration(END / SHIFTS), "doctors": draw.randint(1, 5)}
              for _ in range(SHIFTS)]
    return holds, rows, shifts, {name: draw.random() < 0.6 for name in NAMES}


def scenario_for(holds, rows, shifts, preempts):
    def hold(name, stage):
        terms = {key: f"{name}_{key}{stage}" for key in ("priority", "amount", "patience")}
        owner = "" if name == "scanner" else "Ward[w]."
        return {"resource": owner + name, "else": "Gone", **terms}

    states = {"Away": {"dwell": "arrives", "events": [{"to": "Stage0"}]}}
    for stage, names in enumerate(holds):
        states[f"Stage{stage}"] = {
            "hold": [hold(name, stage) for name in names], "dwell": f"dwell{stage}",
            "events": [{"to": f"Stage{stage + 1}" if stage + 1 < STAGES else "Home"}]}
    capacities = {"bed": 4, "doctor": "doctors[shift]", "scanner": 5}
    resources = {name: {"capacity": capacities[name], "preempt": preempts[name]} for name in NAMES}
    return {
        "turns": END,
        "tables": {key: [shift[key] for shift in shifts] for key in shifts[0]},
        "resources": {"scanner": resources.pop("scanner")},
        "machines": {
            "Ward": {"count": WARDS, "fields": {"shift": 0}, "resources": resources,
                     "dwell": "lasts[0] + id",
                     "events": [{"actions": [{"set_next_wake": {"after": "lasts[shift + 1] + id"}},
                                             "shift += 1"], "when": f"shift < {SHIFTS - 1}"}]},
            "Patient": {"from": "patients.csv", "fields": dict.fromkeys(rows[0], 0),
                        "states": {**states, "Home": {}, "Gone": {}}}}}


def simulate(holds, rows, shifts, preempts):
    scanner = Pool(5, preempts["scanner"])
    pools = {"bed": [Pool(4, preempts["bed"]) for _ in range(WARDS)],
             "doctor": [Pool(shifts[0]["doctors"], preempts["doctor"]) for _ in range(WARDS)],
             "scanner": [scanner] * WARDS}
    changes = [(sum(shift["lasts"] + ward for shift in shifts[:number]), pools["doctor"][ward],
                shifts[number]["doctors"]) for ward in range(WARDS) for number in range(1, SHIFTS)]
    customers = [Customer([([], row["arrives"])] + [
        ([Need(pools[name][row["w"]], *(row[f"{name}_{key}{stage}"]
                                        for key in ("priority", "amount", "patience")))
          for name in names], row[f"dwell{stage}"]) for stage, names in enumerate(holds)])
        for row in rows]
    pools["scanner"] = [scanner]
    Simulation(sum(pools.values(), []), customers, changes).run(END)
    return pools, customers


def run_workload(orrery, workload, *flags, update="async", **options):
    rows = workload[1]
    orrery.write("patients.csv", "\n".join([",".join(rows[0])] + [
        ",".join(map(str, row.values())) for row in rows]))
    return run_model(orrery, scenario_for(*workload), *flags, **options,
                     scheduling=json.dumps({"clock": "event", "work": "event", "update": update}))


@pytest.mark.parametrize("seed", range(12))
def test_random_workloads_agree_with_a_second_simulation(orrery, seed):
    workload = random_workload(random.Random(seed))
    run = run_workload(orrery, workload, update=["async", "sync"][seed % 2])
    pools, customers = simulate(*workload)
    ends = {row.entity: row.turn for row in run.rows("state", "Patient")}
    departures = {number: c.departure[0] for number, c in enumerate(customers) if c.departure}
    assert len(departures) > CUSTOMERS / 2
    assert {number: ends[number] for number in departures} == departures
    for name, of_owners in pools.items():
        waits = sum((pool.waits for pool in of_owners), [])
        assert run[f"{name}_wait_count"] == len(waits)
        assert not waits or run[f"{name}_wait_mean"] == approx(sum(waits) / len(waits))
        assert run[f"{name}_in_use"] == approx(sum(pool.busy_time for pool in of_owners) / END)
        assert run[f"{name}_queue"] == approx(sum(pool.queue_time for pool in of_owners) / END)


@pytest.mark.expensive
def test_both_back_ends_give_one_log_which_replays(orrery):
    workload = random_workload(random.Random(0))
    runs = [run_workload(orrery, workload, backend=backend) for backend in ("vm", "native")]
    assert_same_output(runs[0].folder, runs[1].folder)
    orrery("replay", runs[1].folder)
    orrery("replay", runs[1].folder, "--rerun")
