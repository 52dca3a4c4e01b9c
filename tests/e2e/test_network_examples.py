"""The examples of networks, against known answers and second methods."""

import heapq
import math
import random

import numpy
from pytest import approx

from harness import ROOT, read_csv, read_results
from models import run_file

SCENARIOS = ROOT / "scenarios"


def replicates(orrery, name, count, turns, **params):
    """Each result of a shortened example, as an array over the runs."""
    orrery.write("short.yaml", f"extends: {SCENARIOS / name}.yaml\nturns: {turns}\n")
    orrery.write("job.yaml",
                 f"scenario: short.yaml\nreplicates: {count}\nset: {params}\nlog: none\n")
    folder = orrery.folder / f"out{len(orrery.started)}"
    orrery("sweep", "job.yaml", "-o", folder, "--backend", "vm")
    rows = read_results(folder)
    return lambda result: numpy.array([float(row[result]) for row in rows])


def assert_mean(sample, expected, expected_variance=0.0):
    error = math.sqrt(sample.var() / len(sample) + expected_variance)
    assert sample.mean() == approx(expected, abs=4 * error)


def discord_by_hand(rng, n, mean_degree, rewiring, turns):
    friends = [set() for _ in range(n)]
    for one in range(n):
        for other in range(one):
            if rng.random() < mean_degree / (n - 1):
                friends[one].add(other)
                friends[other].add(one)
    opinion = [rng.random() < 0.5 for _ in range(n)]
    for voter in (voter for _ in range(turns) for voter in rng.sample(range(n), n)):
        friend = rng.choice(tuple(friends[voter] or [voter]))
        if opinion[friend] == opinion[voter]:
            continue
        stranger = rng.randrange(n)
        if rng.random() >= rewiring:
            opinion[voter] = opinion[friend]
        elif stranger != voter and stranger not in friends[voter]:
            for one, other in ((voter, friend), (friend, voter),
                               (voter, stranger), (stranger, voter)):
                friends[one] ^= {other}
    return sum(opinion[one] != opinion[other] for one in range(n) for other in friends[one]) / 2


def test_voters_agree_with_a_plain_simulation(orrery):
    params = {"n": 60, "mean_degree": 4.0, "rewiring": 0.7}
    ours = replicates(orrery, "adaptive_voter", 600, 8, **params)("discordant")
    rng = random.Random(1)
    theirs = numpy.array([discord_by_hand(rng, turns=8, **params) for _ in range(400)])
    assert_mean(ours, theirs.mean(), theirs.var() / len(theirs))


def test_voters_who_only_rewire_split_in_two_and_keep_their_links(orrery):
    run = run_file(orrery, SCENARIOS / "adaptive_voter.yaml", "--log", "none", n=200, rewiring=1)
    assert run["discordant"] == 0 and run["minority"] > 0.3
    assert len(set(run.series("friendships").values())) == 1


def test_the_first_day_of_the_epidemic(orrery):
    """The cases are a stretch of the ring, so two people meet one of them at home. Everyone works
    with each case by chance, for 1, 2 or 3 hours."""
    n, cases, at_home, at_work, recovery = 200, 40, 0.9, 0.2, 0.25
    results = replicates(orrery, "contact_layers", 500, 1, n=n, first_cases=cases, turnover=0,
                         at_home=at_home, at_work=at_work, recovery=recovery)
    catches = numpy.mean([1 - (1 - at_work) ** hours for hours in (1, 2, 3)])
    escapes = (1 - 4 / (n - 1) * catches) ** cases
    assert_mean(results("immune"), cases * recovery)
    assert_mean(results("ill") + results("immune"), n - escapes * (n - cases - 2 * at_home))


def test_births_and_deaths_at_work(orrery):
    """A link lasts the day if both its ends do. A newcomer makes four picks among the n people, and
    has a link to each who is picked and survives."""
    n, turnover = 200, 0.3
    results = replicates(orrery, "contact_layers", 500, 1, n=n, turnover=turnover)
    picked = n * (1 - (1 - 1 / n) ** 4)
    assert_mean(results("work_links"),
                2 * n * (1 - turnover) ** 2 + n * turnover * picked * (1 - turnover))


def delays_to(gateway):
    """Dijkstra's algorithm, backwards from the gateway."""
    wires, delays, queue = read_csv(SCENARIOS / "packets.csv"), {}, [(0, gateway)]
    while queue:
        delay, router = heapq.heappop(queue)
        if router not in delays:
            delays[router] = delay
            for wire in wires:
                if int(wire["target"]) == router:
                    heapq.heappush(queue, (delay + int(wire["delay"]), int(wire["source"])))
    return [delay for router, delay in delays.items() if router != gateway]


def test_packets_take_the_quickest_routes(orrery):
    for gateway in (0, 5, 8):
        run = run_file(orrery, SCENARIOS / "packets.yaml", "--log", "none", "--turns", 100_000,
                       gateway=gateway, noise=0)
        delays = delays_to(gateway)
        assert run["unreachable"] == 8 - len(delays)
        assert run["latency_min", "latency_max"] == (min(delays), max(delays))
        assert run["latency_mean"] == approx(numpy.mean(delays), rel=0.015)
