"""Jobs: the points and seeds that each design gives, and the mistakes that are refused."""

import itertools
import json
import math
import re
import statistics

import jsonschema
import pytest
import yaml
from scipy import stats

from harness import ROOT, read_results

SCENARIO = """
    params: {n: 1, k: 0, a: 0.5, b: 0.5, flag: false}
    turns: 1
    machines:
      M:
        count: n
        fields:
          v: normal(0, a)
    observe:
      results:
        y: sum(m.v for m in M)
"""
SCHEMA = json.loads((ROOT / "tools/schemas/job.json").read_text())


def write_job(orrery, body):
    orrery.write("s.yaml", SCENARIO)
    return orrery.write("job.yaml", f"scenario: s.yaml\nlog: none\n{body}\n")


def sweep(orrery, body):
    orrery("sweep", write_job(orrery, body), "-o", "out", "--force", "--quiet")
    return read_results(orrery.folder / "out")


def values(rows, *names):
    return [tuple(float(row[name]) for name in names) for row in rows]


@pytest.mark.parametrize("name, axis, expected", [
    ("a", "{from: 0.1, to: 0.3, step: 0.1}", [0.1, 0.2, 0.3]),
    ("a", "{from: 0.2, to: 0.3, step: 0.025}", [0.2, 0.225, 0.25, 0.275, 0.3]),
    ("b", "{from: 0.5, to: -0.5, step: -0.4}", [0.5, 0.1, -0.3]),
    ("a", "{from: 0, to: 3e30, step: 1e30}", [0, 1e30, 2e30, 3e30]),
    ("a", "{from: 0, to: 0.7, points: 8}", [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]),
    ("a", "{from: 0, to: 1, points: 4}", [0, 1 / 3, 2 / 3, 1]),
    ("a", "{from: 1e-6, to: 10, points: 8, scale: log}", [float(f"1e{e}") for e in range(-6, 2)]),
    ("k", "{from: 10, to: 1e3, points: 5, scale: log}", [10, 32, 100, 316, 1000]),
    ("k", "{from: -2, to: 4, points: 3}", [-2, 1, 4]),
    ("k", "['1_000', 1e6, 2.0]", [1000, 1000000, 2]),
])
def test_an_axis_takes_exactly_the_values_written(orrery, name, axis, expected):
    rows = sweep(orrery, f"sweep: {{grid: {{{name}: {axis}}}}}")
    assert [float(row[name]) for row in rows] == expected


def test_designs_are_crossed_in_order_and_filtered(orrery):
    orrery.write("t.csv", "a,flag\n0.25,true\n2,false\n")
    rows = sweep(orrery, "replicates: 2\nsweep:\n  grid: {k: [1, 2, 3], n: [2, 1]}\n"
                         "  table: t.csv\n  where: k != n or flag")
    points = [(k, n, a) for k, n, (a, flag)
              in itertools.product([1, 2, 3], [2, 1], [(0.25, True), (2, False)]) if k != n or flag]
    assert values(rows, "point", "replicate", "k", "n", "a") == [
        (index, replicate, *point) for index, point in enumerate(points) for replicate in (0, 1)]


@pytest.mark.parametrize("design", ["random", "latin_hypercube"])
def test_samples_are_uniform_and_independent(orrery, design):
    job = f"sweep: {{{design}: {{samples: 2000, ranges: {{a: [1, 3], b: [1, 3], k: [-1, 2]}}}}}}"
    a, b, k = zip(*values(sweep(orrery, job), "a", "b", "k"))
    assert stats.kstest(a, stats.uniform(1, 2).cdf).pvalue > 1e-3
    assert stats.pearsonr(a, b).pvalue > 1e-3
    assert set(k) == {-1, 0, 1, 2}
    assert stats.chisquare([k.count(value) for value in set(k)]).pvalue > 1e-3
    assert not set(a) & {value for value, in values(sweep(orrery, "seed: 2\n" + job), "a")}


def test_a_wider_or_reordered_grid_keeps_earlier_runs(orrery):
    def runs(body):
        return set(values(sweep(orrery, body), "a", "k", "replicate", "seed", "y"))

    narrow = runs("replicates: 2\nsweep: {grid: {a: [0.3, 1], k: [1]}}")
    wide = runs("replicates: 3\nsweep: {grid: {k: [2, 1], a: {from: 0.1, to: 1, step: 0.1}}}")
    assert narrow < wide
    assert len({run[3] for run in wide}) == 60


def test_equal_rows_of_a_table_get_seeds_of_their_own(orrery):
    orrery.write("t.csv", "a\n1\n1\n")
    assert len({row["seed"] for row in sweep(orrery, "sweep: {table: t.csv}")}) == 2


def test_common_random_numbers_share_seeds_across_points(orrery):
    rows = sweep(orrery, "replicates: 2\ncommon_random_numbers: TRUE\nsweep: {grid: {a: [1, 2]}}")
    seeds = [row["seed"] for row in rows]
    assert seeds[:2] == seeds[2:] and seeds[0] != seeds[1]


def test_replicates_stop_at_the_first_narrow_interval(orrery):
    grid = "\nsweep: {grid: {a: [0.01, 0.5, 1, 2, 50]}}"
    every = sweep(orrery, "replicates: 60" + grid)
    expected = []
    for point in range(5):
        rows = every[60 * point:60 * (point + 1)]
        y = [float(row["y"]) for row in rows]
        narrow = (n for n in range(3, 61)
                  if stats.t.ppf(0.95, n - 1) * statistics.stdev(y[:n]) / math.sqrt(n) <= 0.45)
        expected += rows[:next(narrow, 60)]
    until = "{result: y, half_width: 0.45, confidence: 0.9}"
    assert sweep(orrery, f"replicates: {{min: 3, max: 60, until: {until}}}" + grid) == expected
    assert 3 * 4 + 60 < len(expected) < 200


def test_the_folder_follows_what_changes_the_output(orrery):
    def folders_after(*options, **where):
        orrery("run", *options, "--quiet", **where)
        return len({path.name for path in orrery.folder.glob("**/out/s-*")})

    path = orrery.write("sub/s.yaml", SCENARIO)
    assert folders_after("sub/s.yaml", "--set", "k=1000") == 1
    assert folders_after(path, "--set", "k=1e3", "--set", "a=0.50", "--seed", 1, "--threads", 2,
                         "--wake-queue", "heap", "--no-batching", "--backend", "vm") == 1
    assert folders_after("./s.yaml", "--set", "k=1_000", cwd=path.parent) == 1
    changes = [("--set", "a=1"), ("--seed", 2), ("--turns", 2), ("--log", "none"), ("--metrics",),
               ("--metrics", "--no-batching")]
    for count, change in enumerate(changes, 2):
        assert folders_after(path, "--set", "k=1000", *change) == count


MISSHAPEN = [
    ("replicate: 3", "did you mean 'replicates'"),
    ("replicates: 0", "at least 1"),
    ("replicates: 2.5", "not a whole number"),
    ("replicates: {min: 2, max: 3}", "needs 'until'"),
    ("replicates: {min: 2, max: 3, until: {result: y, half_width: 0}}", "above 0"),
    ("replicates: {min: 2, max: 3, until: {result: y, half_width: 1, confidence: 95}}", "0.95"),
    ("seed: -1", "at least 0"),
    ("seed: 9007199254740992", "at most"),
    ("metrics: maybe", "neither true nor false"),
    ("sweep: {gird: {}}", "did you mean 'grid'"),
    ("sweep: {grid: {a: []}}", "is empty"),
    ("sweep: {grid: {a: 1}}", "write a list"),
    ("sweep: {grid: {a: [1, 2, 1.0]}}", "value 1 twice"),
    ("sweep: {grid: {a: {from: 0, to: 1}}}", "either 'step' or 'points'"),
    ("sweep: {grid: {a: {from: 1, to: 2, step: 1, scale: log}}}", "goes with 'points'"),
    ("sweep: {random: {samples: 2, ranges: {a: [1]}}}", "[low, high]"),
    ("sweep: {random: {ranges: {a: [0, 1]}}}", "needs 'samples'"),
]
SENSELESS = [
    ("sweep: {grid: {a: [low]}}", "not a number"),
    ("replicates: {min: 4, max: 3, until: {result: y, half_width: 1}}", "at least 'min'"),
    ("replicates: {min: 2, max: 3, until: {result: Y, half_width: 1}}", "did you mean 'y'"),
    ("set: {flg: true}", "did you mean 'flag'"),
    ("set: {k: 0.5}", "not a whole number"),
    ("set: {a: true}", "not a number"),
    ("set: {a: 1}\nsweep: {grid: {a: [1]}}", "both set and swept"),
    ("sweep: {grid: {a: [1]}, random: {samples: 1, ranges: {a: [0, 1]}}}", "swept twice"),
    ("sweep: {grid: {a: {from: 0, to: 1, step: 0}}}", "zero"),
    ("sweep: {grid: {a: {from: 0, to: 1, step: -0.1}}}", "backward"),
    ("sweep: {grid: {a: {from: 1, to: 0, step: 0.1}}}", "backward"),
    ("sweep: {grid: {a: {from: 1, to: 2, step: 1e-17}}}", "too small"),
    ("sweep: {grid: {a: {from: 0, to: .inf, step: 1}}}", "finite"),
    ("sweep: {grid: {a: {from: 0, to: 1, points: 3, scale: log}}}", "above 0"),
    ("sweep: {grid: {k: {from: 0, to: 2, step: 0.5}}}", "not a whole number"),
    ("sweep: {grid: {k: {from: 0, to: 3, points: 3}}}", "not all whole"),
    ("sweep: {grid: {k: {from: 1, to: 3, points: 9, scale: log}}}", "twice"),
    ("sweep: {random: {samples: 2, ranges: {a: [1, 0]}}}", "backward"),
    ("sweep: {grid: {k: &r {from: 1, to: 1e10, step: 1}, a: *r}}", "too many points"),
    ("replicates: 1e15\nsweep: {grid: {k: {from: 1, to: 1e5, step: 1}}}", "too many runs"),
    ("sweep: {grid: {k: [1, 2]}, where: k > 2}", "no point is left"),
    ("sweep: {grid: {k: [1, 0]}, where: 1 // k > 0}", "at the point k = 0"),
    ("sweep: {where: chance(0.5)}", "draw"),
    ("sweep: {grid: {a: [1, 2], n: [1, -1, 2]}}", "at the point a = 1, n = -1"),
    ("sweep: {table: absent.csv}", "cannot read"),
]


@pytest.mark.parametrize("body, advice", MISSHAPEN + SENSELESS)
def test_a_mistake_is_refused_with_its_place(orrery, body, advice):
    said = orrery("check", write_job(orrery, body).name, status=2).stderr
    assert advice in said and re.search(r"^job\.yaml:[34]:\d+: ", said, re.M)


def test_nothing_runs_when_a_late_point_cannot(orrery):
    job = write_job(orrery, "sweep: {grid: {n: {from: 500, to: -1, step: -1}}}")
    assert "n = -1" in orrery("sweep", job, status=2).stderr
    assert not (orrery.folder / "out").exists()


def test_a_point_that_is_filtered_out_need_not_be_able_to_run(orrery):
    assert values(sweep(orrery, "sweep: {grid: {n: [-1, 3]}, where: n > 0}"), "n") == [(3,)]


def test_check_goes_on_after_a_bad_file(orrery):
    write_job(orrery, "replicates: 3\nsweep: {grid: {k: [1, 2]}}")
    done = orrery("check", "absent.yaml", "job.yaml", "s.yaml", status=2)
    assert "absent.yaml" in done.stderr
    assert done.stdout == "job.yaml: ok, 2 points, 6 runs\ns.yaml: ok, 1 machine, 1 partition\n"


def test_a_job_and_a_scenario_are_not_mistaken_for_each_other(orrery):
    write_job(orrery, "")
    assert "orrery sweep" in orrery("run", "job.yaml", status=2).stderr
    assert "orrery run" in orrery("sweep", "s.yaml", status=2).stderr


def test_the_schema_takes_the_examples_and_refuses_misshapen_jobs():
    validator = jsonschema.Draft7Validator(SCHEMA)
    validator.check_schema(SCHEMA)
    examples = list((ROOT / "jobs").glob("*.yaml"))
    assert examples
    for path in examples:
        validator.validate(yaml.safe_load(path.read_text()))
    assert not [body for body, _ in MISSHAPEN
                if validator.is_valid(yaml.safe_load(f"scenario: s.yaml\n{body}"))]


@pytest.mark.parametrize("part, body", [
    (None, "zzzzzzzz: 1"),
    ("replicates", "replicates: {zzzzzzzz: 1}"),
    ("until", "replicates: {min: 1, max: 1, until: {zzzzzzzz: 1}}"),
    ("sweep", "sweep: {zzzzzzzz: 1}"),
    ("range", "sweep: {grid: {a: {zzzzzzzz: 1}}}"),
    ("sample", "sweep: {random: {zzzzzzzz: 1}}"),
])
def test_the_schema_has_the_keys_that_the_loader_has(orrery, part, body):
    said = orrery("check", write_job(orrery, body), status=2).stderr
    keys = re.search("expected one of: (.*)", said)[1].split(", ")
    assert set(keys) == set((SCHEMA["definitions"][part] if part else SCHEMA)["properties"])
