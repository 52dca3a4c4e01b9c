"""The models in scenarios/ against their known answers, and their jobs."""

import math

import numpy
import pytest
from pytest import approx

from harness import ROOT, read_csv, read_results
from models import run_file

SCENARIOS = ROOT / "scenarios"


def example(orrery, name, *flags, log="none", **params):
    return run_file(orrery, SCENARIOS / f"{name}.yaml", "--log", log, *flags, **params)


@pytest.mark.sampled(3)
@pytest.mark.parametrize("scenario", sorted(SCENARIOS.glob("*.yaml")), ids=lambda path: path.stem)
def test_its_job_runs_without_a_warning(orrery, scenario):
    done = orrery("sweep", ROOT / "jobs" / scenario.name, "-o", "out", "--backend", "vm")
    assert "warning" not in done.stderr
    assert {row["status"] for row in read_results(orrery.folder / "out")} == {"ok"}
    assert len(read_csv(orrery.folder / "out" / "summary.csv")) > 1


def outbreak_by_percolation(rng, n, beta, gamma, first_cases):
    """The attack rate with no clock: someone ill for d days reaches each neighbour with the chance
    1 - (1 - beta)^d. The network is an unrewired ring of degree 8."""
    reached, frontier = set(range(first_cases)), list(range(first_cases))
    while frontier:
        person, chance = frontier.pop(), 1 - (1 - beta) ** rng.geometric(gamma)
        for offset in (-4, -3, -2, -1, 1, 2, 3, 4):
            other = (person + offset) % n
            if other not in reached and rng.random() < chance:
                reached.add(other)
                frontier.append(other)
    return len(reached) / n


def test_sir_agrees_with_percolation(orrery):
    params = {"n": 200, "beta": 0.08, "gamma": 0.2, "first_cases": 3}
    orrery.write("job.yaml", f"""
        scenario: {SCENARIOS / "sir.yaml"}
        replicates: 1500
        set: {({**params, "rewire": 0})}
        log: none
    """)
    orrery("sweep", "job.yaml", "-o", "out", "--backend", "vm")
    ours = [float(row["attack_rate"]) for row in read_results(orrery.folder / "out")]
    rng = numpy.random.default_rng(1)
    theirs = [outbreak_by_percolation(rng, **params) for _ in range(len(ours))]
    error = math.sqrt((numpy.var(ours) + numpy.var(theirs)) / len(ours))
    assert numpy.mean(ours) == approx(numpy.mean(theirs), abs=4 * error)


def payoffs(run, *strategies):
    return [run[f"payoff[{strategy}]"] for strategy in strategies]


def test_prisoners_dilemma_without_noise(orrery):
    """The defector wins one round against the two that retaliate for good, and every other round
    against win-stay, lose-shift. All the rest cooperate throughout."""
    run = example(orrery, "prisoners_dilemma", noise=0, rounds=100)
    assert payoffs(run, "cooperator", "tit_for_tat", "grudger", "win_stay", "defector") == approx(
        (900 / 400, 999 / 400, 999 / 400, 950 / 400, (500 + 104 + 104 + 300) / 400))


def test_prisoners_dilemma_is_a_coin_toss_in_pure_noise(orrery):
    run = example(orrery, "prisoners_dilemma", noise=0.5, rounds=2000)
    assert payoffs(run, "defector", "cooperator", "win_stay") == approx(
        [(5 + 3 + 1 + 0) / 4] * 3, abs=0.09)


def test_ping_pong_rallies_are_geometric(orrery):
    run = example(orrery, "ping_pong", horizon=2000000)
    assert run["messages_delivered", "steps"] == (400000, 0)
    assert run["rally_mean", "rally_sd"] == approx((10, math.sqrt(90)), abs=0.25)
    assert run["rally_p50", "rally_p95"] == (7, 29)  # the least k with 1 - 0.9^k >= p


def test_phold_arrivals_are_binomial(orrery):
    expected = 1024 * 4 * 5000 / 100
    assert example(orrery, "phold")["arrivals"] == approx(expected, abs=4 * math.sqrt(expected))


def test_call_centre_agrees_with_erlang_a(orrery):
    servers, gap, service, patience = 10, 0.3, 3, 2
    present = numpy.arange(200)
    talking, waiting = numpy.minimum(present, servers), numpy.maximum(present - servers, 0)
    leaving = talking / service + waiting / patience
    share = numpy.cumprod([1, *(1 / gap / leaving[1:])])
    share /= share.sum()
    run = example(orrery, "call_centre", hours=2500)
    assert run["server_queue"] == approx(share @ waiting, rel=0.03)
    assert run["lost_mean"] == approx(share @ waiting / patience * gap, rel=0.03)
    assert run["utilisation"] == approx(share @ talking / servers, rel=0.005)


def emergency_table(name, column):
    rows = read_csv(SCENARIOS / "data" / f"emergency_{name}.csv")
    return numpy.array([float(row[column]) for row in rows])


def test_emergency_department_obeys_the_laws_of_flow(orrery):
    """With beds for all, nobody leaves unseen, so a resource's use is rate times work."""
    per_hour = emergency_table("arrivals", "per_hour")
    run = example(orrery, "emergency_department", days=400, beds=1000)
    arrivals = numpy.array(list(run.series("arrivals").values()))[1:].reshape(-1, 24)
    assert arrivals.mean(axis=0) == approx(per_hour, abs=4 * math.sqrt(per_hour.max() / 400))
    rate = per_hour.mean() / 60
    assert run["nurse_in_use"] == approx(rate * (2 + 4 + 9) / 3, rel=0.015)
    assert run["doctor_in_use"] == approx(rate * math.exp(3 + 0.5 ** 2 / 2), rel=0.015)
    in_bed = run["stay_mean"] - run["nurse_wait_mean"] - 5
    assert run["bed_in_use"] == approx(rate * in_bed, rel=0.015)
    # Pre-emption finds the most urgent a doctor as soon as they have seen the nurse.
    assert run["door_to_doctor_mean[resuscitation]"] == approx(run["nurse_wait_mean"] + 5, abs=0.2)


def test_an_overloaded_emergency_department_uses_each_shift_in_full(orrery):
    hours, doctors = (emergency_table("rota", column) for column in ("hours", "doctors"))
    run = example(orrery, "emergency_department", load=2, nurses=5, beds=1000)
    on_duty = hours @ doctors / hours.sum()
    assert on_duty < run["doctor_in_use"] < 1.02 * on_duty  # Those going off finish a patient.


def test_schelling_segregates_only_when_residents_care(orrery):
    assert example(orrery, "schelling", wanted=0)["segregation"] == approx(0.5, abs=0.025)
    run = example(orrery, "schelling", log="changes")
    assert run["segregation"] == approx(0.75, abs=0.04)
    assert run["turns"] < 100
    homes = {row.entity: row.value for row in run.rows("reference")}
    assert len(homes) == len(set(homes.values())) == 2250


def test_no_sheep_is_eaten_twice(orrery):
    run = example(orrery, "wolves_and_sheep", log="full", horizon=200)
    assert run["age_when_eaten_count"] == run["energy_at_kill_count"] > 200
    assert run["messages_dropped"] == 0
    for machine, series in (("Sheep", "sheep"), ("Wolf", "wolves")):
        alive = len(run.rows("create", machine)) - len(run.rows("drop", machine))
        assert run.series(series)[200] == alive > 0


def test_ising_agrees_with_onsager(orrery):
    coupling = 1 / 2.0
    modulus = 2 * math.sinh(2 * coupling) / math.cosh(2 * coupling) ** 2
    angles = (numpy.arange(1000) + 0.5) * math.pi / 2000
    elliptic = numpy.mean((1 - (modulus * numpy.sin(angles)) ** 2) ** -0.5)  # K, over pi / 2
    energy = -(1 + (2 * math.tanh(2 * coupling) ** 2 - 1) * elliptic) / math.tanh(2 * coupling)
    run = example(orrery, "ising", sweeps=1500)
    assert run["magnetisation"] == approx((1 - math.sinh(2 * coupling) ** -4) ** 0.125, abs=0.008)
    assert run["energy"] == approx(energy, abs=0.012)


def test_checkpoint_interval_agrees_with_daly(orrery):
    between = 5 * 365 * 86400 / 4000
    stretch = between * math.exp(600 / between) * math.expm1((3600 + 300) / between)
    run = example(orrery, "checkpoint_interval", years=20)
    assert run["efficiency"] == approx(3600 / stretch, abs=0.002)


def test_random_walks_spread_as_theory_says(orrery):
    steps, memory, kept = 50, 2 * 0.8 - 1, 1 - 0.05
    runner = (steps * (1 + memory) / (1 - memory)
              - 2 * memory * (1 - memory ** steps) / (1 - memory) ** 2)
    tethered = (1 - kept ** (2 * steps)) / (1 - kept ** 2)
    run = example(orrery, "random_walks", n=10000, horizon=steps)
    assert run["drifter_spread", "runner_spread", "tethered_spread"] == approx(
        (steps, runner, tethered), rel=4 * math.sqrt(2 / 10000))
