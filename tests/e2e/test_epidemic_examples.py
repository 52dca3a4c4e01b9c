"""The two epidemics with data files, each against a second method."""

import json

import numpy
import pandas
from pytest import approx

from harness import ROOT, read_table
from models import run_file

SCENARIOS = ROOT / "scenarios"
IN_BED = [3, 8, 26, 76, 225, 298, 258, 233, 189, 128, 68, 29, 14, 4]


def test_the_school_s_misfit_is_that_of_its_series(orrery):
    run = run_file(orrery, SCENARIOS / "boarding_school.yaml", "--log", "none")
    in_bed = numpy.array(list(run.series("in_bed").values()))
    assert run["misfit"] == approx(numpy.sqrt(numpy.mean((in_bed - IN_BED) ** 2)))
    assert run["peak"] == in_bed.max()


def test_a_large_school_follows_the_differential_equations_and_the_data(orrery):
    scale, steps = 200, 1000
    run = run_file(orrery, SCENARIOS / "boarding_school.yaml", "--log", "none", boys=763 * scale,
                   first_infectious=5 * scale, first_in_bed=3 * scale)
    well, infectious, in_bed, expected = 755, 5, 3, []
    for step in range(13 * steps + 1):
        if step % steps == 0:
            expected.append(in_bed)
        caught, confined = 2.5 * well * infectious / 763 / steps, infectious / steps
        well, infectious = well - caught, infectious + caught - confined
        in_bed += confined - in_bed / 2.5 / steps
    ours = numpy.array(list(run.series("in_bed").values())) / scale
    assert ours == approx(expected, abs=8)
    assert numpy.sqrt(numpy.mean((ours - IN_BED) ** 2)) < 30


def read_data(name, **options):
    return pandas.read_csv(SCENARIOS / "data" / "age_epidemic" / f"{name}.csv", **options)


def chain_binomial(rng, households, replicates, days):
    """The cases by replicate, day and band. No message is sent: each day, each susceptible person
    escapes all the infectious with a chance that follows from their numbers."""
    sample, contacts = read_data("households").values, read_data("contacts", index_col=0).values
    susceptibility, schedule = read_data("risk")["susceptibility"].values, read_data("schedule")
    sizes = sample[rng.integers(len(sample), size=households * replicates)]
    home, band = numpy.divmod(numpy.repeat(numpy.arange(sizes.size), sizes.ravel()), 4)
    town = home // households
    cohort = 4 * town + band

    def by_cohort(chosen):
        return numpy.bincount(cohort[chosen], minlength=4 * replicates).reshape(replicates, 4)

    well, exposed, infectious, over = range(4)
    ids = numpy.arange(len(town)) - numpy.searchsorted(town, town)
    state = numpy.where(ids < 20, exposed, well)
    everyone, cases = by_cohort(state >= 0), numpy.zeros((replicates, days + 1, 4))
    for day in range(1, days + 1):
        rule = schedule[schedule["day"] <= day].iloc[-1]
        closed = numpy.full((4, 4), rule["elsewhere"])
        closed[0, 0] = rule["schools"]
        ill, draws = state == infectious, rng.random(len(state))
        outside = (by_cohort(ill) @ (0.03 * contacts * (1 - closed)) / everyone).ravel()[cohort]
        housemates = numpy.bincount(home[ill], minlength=len(sizes))[home]
        escape = numpy.exp(-outside * susceptibility[band]) \
            * (1 - 0.08 * susceptibility[band]) ** housemates
        moves = draws < numpy.choose(state, [1 - escape, 1 / 3, 1 / 5, 0])
        cases[:, day] = by_cohort(moves & (state == exposed))
        state = numpy.minimum(state + moves, over)
    return cases


def test_cases_by_age_agree_with_a_chain_binomial_model(orrery):
    """The totals of each band are compared before, during and after the strictest closure."""
    households, replicates, days = 300, 200, 150
    orrery.write("job.yaml", json.dumps({
        "scenario": str(SCENARIOS / "age_epidemic.yaml"), "replicates": replicates, "log": "none",
        "set": {"households": households}}))
    orrery("sweep", "job.yaml", "-o", "out", "--backend", "vm")
    ours = numpy.stack([read_table(orrery.folder / "out", f"series/cases[{band}]")["value"]
                        for band in read_data("risk")["band"]], axis=1).reshape(replicates, -1, 4)
    theirs = chain_binomial(numpy.random.default_rng(1), households, replicates, days)
    ours, theirs = (numpy.add.reduceat(cases, [0, 35, 70], axis=1) for cases in (ours, theirs))
    error = numpy.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / replicates)
    assert (abs(ours.mean(axis=0) - theirs.mean(axis=0)) < 4 * error).all()
    assert (error[0] < 0.05 * theirs.mean(axis=0)[0]).all()
