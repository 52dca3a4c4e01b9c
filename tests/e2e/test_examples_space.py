"""The examples of space and of effects that land at once, each against a plain program."""

import random

import numpy
from pytest import approx

from harness import ROOT, read_log, read_results
from models import run_file, write_model

SCENARIOS = ROOT / "scenarios"


def columns(orrery, run, turn, machine, *names):
    entities = orrery.entities(run.folder, "--turn", turn, machine=machine)
    return numpy.array([[entity["fields"][name] for name in names] for entity in entities])


def fly(birds, i, side):
    ways = (birds[:, :2] - birds[i, :2] + side / 2) % side - side / 2
    distances = numpy.hypot(*ways.T)
    distances[i] = numpy.inf
    flock, closest, heading = distances <= 10, distances.argmin(), birds[i, 2:]
    if flock.any():
        heading += (0.005 * ways[flock] + 0.2 * birds[flock, 2:]).mean(axis=0)
        heading -= 0.2 * ways[closest] * (distances[closest] < 2)
    heading /= numpy.hypot(*heading)
    birds[i, :2] = (birds[i, :2] + heading) % side


def test_flocking_agrees_with_a_program_that_compares_all_pairs(orrery):
    model = write_model(orrery, (SCENARIOS / "flocking.yaml").read_text(), "{order: fixed}")
    run = run_file(orrery, model, n=100, side=60, horizon=20)
    birds = columns(orrery, run, 0, "Bird", "x", "y", "vx", "vy")
    for _ in range(20):
        for i in range(len(birds)):
            fly(birds, i, 60)
    assert columns(orrery, run, 20, "Bird", "x", "y", "vx", "vy") == approx(birds, abs=1e-8)
    assert run["final_order"] == approx(numpy.hypot(*birds[:, 2:].mean(axis=0)))


def test_the_scent_of_ants_agrees_with_a_stencil_and_no_crumb_is_taken_twice(orrery):
    side, turns = 21, 150
    run = run_file(orrery, SCENARIOS / "ants.yaml", side=side, n=200, horizon=turns)
    assert run["delivered"] > 500
    food = columns(orrery, run, 0, "Patch", "food"), columns(orrery, run, turns, "Patch", "food")
    assert food[1][food[0] > 0].min() == 0
    assert (food[0] - food[1]).sum() == run["delivered"] + run.series("carrying")[turns]

    deposits = numpy.zeros((turns + 1, side * side))
    log, routes = read_log(run.folder), run.names("messages")
    delivered = log["kind"] == run.names("kinds").index("message_delivered")
    laid = delivered & (log["slot"] == routes.index("add Patch.scent"))
    numpy.add.at(deposits, (log["turn"][laid], log["entity"][laid]), 60)
    scent = numpy.zeros((side, side))
    for turn in range(1, turns + 1):
        block = sum(numpy.roll(scent, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        scent = 0.95 * (0.7 * scent + 0.3 * (block - scent) / 8)
        scent += deposits[turn].reshape(side, side)
    assert columns(orrery, run, turns, "Patch", "scent").ravel() == approx(scent.ravel(), rel=1e-9)


class Meadow:
    """Wolves and sheep as a plain sequential program. An animal is [patch, energy]."""

    def __init__(self, rng, side, first_sheep, first_wolves):
        self.rng, self.side = rng, side
        self.grown_at = [0 if rng.random() < 0.5 else rng.randint(1, 20) for _ in range(side ** 2)]
        self.sheep, self.wolves = (
            [[rng.randrange(side ** 2), rng.uniform(1, 2 * meal)] for _ in range(count)]
            for count, meal in ((first_sheep, 4), (first_wolves, 20)))

    def live(self, animals, eat, birth):
        """One turn of a species. Returns those alive after it."""
        self.rng.shuffle(animals)
        after = [animal for animal in animals if animal[1] >= 1]
        for animal in list(after):
            dy, dx = divmod(self.rng.choice((0, 1, 2, 3, 5, 6, 7, 8)), 3)
            y, x = divmod(animal[0], self.side)
            animal[0] = (y + dy - 1) % self.side * self.side + (x + dx - 1) % self.side
            animal[1] += eat(animal[0]) - 1
            if self.rng.random() < birth:
                animal[1] /= 2
                after.append(list(animal))
        return after

    def turn(self, turn):
        def graze(patch):
            if self.grown_at[patch] > turn:
                return 0
            self.grown_at[patch] = turn + 20
            return 4

        def hunt(patch):
            if not flocks[patch]:
                return 0
            flocks[patch].pop(self.rng.randrange(len(flocks[patch])))
            return 20

        flocks = [[] for _ in self.grown_at]
        for sheep in self.live(self.sheep, graze, 0.04):
            flocks[sheep[0]].append(sheep)
        self.wolves = self.live(self.wolves, hunt, 0.05)
        self.sheep = [sheep for flock in flocks for sheep in flock]


def populations(orrery, delivery, params, turns, replicates):
    text = (SCENARIOS / "wolves_and_sheep.yaml").read_text()
    text = text.replace("delivery: step", f"delivery: {delivery}")
    orrery.write("model.yaml", text + "  results:\n    sheep_left: count(Sheep)\n"
                                      "    wolf_energy: sum(w.energy for w in Wolf)\n")
    orrery.write("job.yaml", f"scenario: model.yaml\nreplicates: {replicates}\nlog: none\n"
                             f"set: {({**params, 'horizon': turns})}")
    orrery("sweep", "job.yaml", "-o", delivery, "--backend", "vm")
    return numpy.array([[float(row[name]) for name in ("sheep_left", "wolf_energy")]
                        for row in read_results(orrery.folder / delivery)])


def test_wolves_and_sheep_agree_with_a_sequential_program_only_if_bites_land_at_once(orrery):
    params, turns, replicates = {"side": 14, "first_sheep": 200, "first_wolves": 40}, 8, 300
    rng, plain = random.Random(1), []
    for _ in range(replicates):
        meadow = Meadow(rng, **params)
        for turn in range(1, turns + 1):
            meadow.turn(turn)
        plain.append([len(meadow.sheep), sum(energy for _, energy in meadow.wolves)])

    def errors_apart(delivery):
        ours = populations(orrery, delivery, params, turns, replicates)
        error = numpy.sqrt((ours.var(axis=0) + numpy.var(plain, axis=0)) / replicates)
        return abs(ours.mean(axis=0) - numpy.mean(plain, axis=0)) / error

    assert errors_apart("step").max() < 4 < errors_apart("turn").min()
