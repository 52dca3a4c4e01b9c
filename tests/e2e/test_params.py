"""Derived, enum and file params: in scenarios, on the command line, in jobs and in the output."""

import csv
import itertools
import json
import shutil
import struct
from fractions import Fraction

import h5py
import pytest

import orrery as package
import reader
from harness import ROOT, assert_same_output, read_csv, read_results
from reports import report
from sweeps import read_status

RATES = """
    params: {R0: 2.5, gamma: 0.2, beta: R0 * gamma, double: 2 * beta, n: 1e2, m: n // 4}
    turns: 0
    machines: {M: {count: m}}
    observe: {results: {seen: double, size: count(M)}}
"""

# One server works through a trace of jobs, in their order or the shortest first.
QUEUE = """
    enums: {Policy: [fcfs, shortest]}
    params: {policy: Policy.fcfs, trace: {file: monday.csv}}
    turns: 1
    machines:
      Job:
        from: trace
        fields: {size: 0, wait: 0, served_by: Policy.fcfs}
        events:
          - name: serve
            actions:
              - served_by = policy
              - >-
                wait = sum(j.size for j in Job if
                (j.id < id if policy == fcfs else j.size < size))
    observe:
      series: {jobs: count(Job)}
      results: {waited: sum(j.wait for j in Job)}
"""
TRACES = {"monday.csv": [5, 1, 3], "tuesday.csv": [9, 2], "<b>$3, or$ =4.csv": [4, 8, 2, 1]}


def total_wait(sizes, policy):
    return sum(itertools.accumulate((sizes if policy == "fcfs" else sorted(sizes))[:-1]))


def write_queue(orrery, folder="."):
    orrery.write(f"{folder}/queue.yaml", QUEUE)
    for name, sizes in TRACES.items():
        orrery.write(f"{folder}/{name}", "\n".join(["size", *map(str, sizes)]))


def sweep(orrery, scenario, job, *options, folder="out"):
    orrery.write("job.yaml", f"scenario: {scenario}\n{job}")
    orrery("sweep", "job.yaml", "-o", folder, "--backend", "vm", *options)
    return read_results(orrery.folder / folder)


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize("sets, expected", [
    ([], ("0.5", "1.0", "25")),
    (["R0=5", "n=40"], ("1.0", "2.0", "10")),
    (["beta=0.125", "R0=5", "m=3"], ("0.125", "0.25", "3")),
])
def test_a_derived_param_follows_unless_it_is_set(orrery, sets, expected):
    orrery.write("rates.yaml", RATES)
    options = [word for assignment in sets for word in ("--set", assignment)]
    orrery("run", "rates.yaml", "-o", "out", *options)
    assert columns(read_results(orrery.folder / "out"), "beta", "seen", "size") == [expected]
    dump = json.loads(orrery("run", "rates.yaml", "--dump", *options).stdout)
    assert dump["params"]["beta"] == float(expected[0])
    orrery("replay", "out", "--rerun")
    with h5py.File(orrery.folder / "out" / "canonical.h5") as file:
        assert file.attrs["format_version"] == 1


def test_a_derived_param_follows_a_sweep_and_its_filter(orrery):
    orrery.write("rates.yaml", RATES)
    rows = sweep(orrery, "rates.yaml",
                 "sweep: {grid: {R0: [1, 2, 4], gamma: [0.25, 0.5]}, where: double >= 2}")
    assert columns(rows, "R0", "gamma", "seen") == [
        ("2.0", "0.5", "2.0"), ("4.0", "0.25", "2.0"), ("4.0", "0.5", "4.0")]
    orrery("replay", "out", "--rerun", "--run", "2", "-o", "one")
    assert columns(read_results(orrery.folder / "one"), "beta") == [("2.0",)]


def test_a_formula_that_fails_is_refused_unless_it_is_replaced(orrery):
    orrery.write("split.yaml", "params: {k: 2, each: 12 // k}\nturns: 0\nmachines: {M: {}}")
    orrery.write("job.yaml", "scenario: split.yaml\nsweep: {grid: {k: [1, 0]}}")
    refusal = orrery("check", "job.yaml", status=2).stderr
    assert "split.yaml:1:" in refusal and "at the point k = 0" in refusal
    orrery("sweep", "job.yaml", "-o", "out", "--set", "each=1")


@pytest.mark.parametrize("params, advice", [
    ("{a: b, b: 1}", "only the params above it"),
    ("{a: 2 * b, b: 1}", "only the params above it"),
    ("{a: easy}", "write Policy.easy"),
    ("{a: people.csv}", "write {file: people.csv}"),
    ("{a: traces/day-1.swf}", "write {file: traces/day-1.swf}"),
    ("{a: Polcy.easy}", "did you mean 'Policy'"),
    ("{a: random()}", "draws at random"),
    ("{a: turn}", "params alone"),
    ("{a: }", "needs a value"),
    ("{a: {path: people.csv}}", "'path'"),
    ("{a: {file: people.csv}, b: a + 1}", "is a file"),
])
def test_a_mistake_in_a_param_says_what_to_write(orrery, params, advice):
    orrery.write("bad.yaml", f"enums: {{Policy: [fcfs, easy]}}\nparams: {params}\n"
                             "turns: 0\nmachines: {M: {}}")
    assert advice in orrery("check", "bad.yaml", status=2).stderr


@pytest.mark.parametrize("typed", ["shortest", "SHORTEST", "Policy.shortest", " shortest "])
def test_an_enum_param_is_set_by_its_label(orrery, typed):
    write_queue(orrery)
    dump = json.loads(orrery("run", "queue.yaml", "--dump", "--set", f"policy={typed}").stdout)
    assert dump["params"] == {"policy": "shortest", "trace": "monday.csv"}


@pytest.mark.parametrize("job, advice", [
    ("set: {policy: 1}", "choose from fcfs, shortest"),
    ("sweep: {grid: {policy: {from: fcfs, to: shortest, step: 1}}}", "list its values"),
    ("sweep: {grid: {policy: [fcfs, FCFS]}}", "has the value fcfs twice"),
    ("sweep: {grid: {trace: [monday.csv, monday.csv]}}", "has the value monday.csv twice"),
    ("sweep: {grid: {trace: [monday.csv, friday.csv]}}", "cannot read 'friday.csv'"),
    ("sweep: {grid: {trace: [monday.csv]}, where: trace == \"x.csv\"}", "no label 'x.csv'"),
])
def test_a_mistake_in_a_job_says_what_to_write(orrery, job, advice):
    write_queue(orrery)
    orrery.write("job.yaml", f"scenario: queue.yaml\n{job}")
    refusal = orrery("check", "job.yaml", status=2).stderr
    assert advice in refusal and "job.yaml:2:" in refusal


def test_a_seed_hashes_the_label_so_a_new_label_moves_none(orrery):
    def seed(label):
        state = 0
        for piece in struct.pack("<2q", 1, 0), b"policy", struct.pack("<q", 3), label, bytes(24):
            state = reader.xxh3(piece, state)
        return str(state % 2 ** 53)

    write_queue(orrery)
    orrery.write("wider.yaml", QUEUE.replace("[fcfs,", "[lottery, fcfs,"))
    for name in "queue", "wider":
        rows = sweep(orrery, f"{name}.yaml", "sweep: {grid: {policy: [fcfs, shortest]}}",
                     folder=name)
        assert [row["seed"] for row in rows] == [seed(b"fcfs"), seed(b"shortest")]


@pytest.mark.parametrize("design, count", [
    ("table: plan/points.csv", 3),
    ("latin_hypercube: {samples: 6, ranges: {policy: [fcfs, shortest], "
     "trace: [monday.csv, tuesday.csv]}}", 6),
    ("grid: {trace: [monday.csv, tuesday.csv, absent.csv], policy: [fcfs, shortest]}, where: "
     "'trace != \"absent.csv\" and (policy == fcfs or trace == \"tuesday.csv\")'", 3),
])
def test_every_design_takes_labels_and_files(orrery, design, count):
    write_queue(orrery)
    orrery.write("plan/points.csv", "Policy,trace\nFCFS,../tuesday.csv\nshortest,../monday.csv\n"
                                    "shortest,../tuesday.csv\n")
    rows = sweep(orrery, "queue.yaml", f"sweep: {{{design}}}")
    assert len(rows) == count
    assert len({row["policy"] for row in rows}) == len({row["trace"] for row in rows}) == 2
    for trace, policy, waited in columns(rows, "trace", "policy", "waited"):
        assert int(waited) == total_wait(TRACES[trace.removeprefix("../")], policy)


def test_a_path_is_relative_to_where_it_is_written(orrery):
    write_queue(orrery, "model")
    (orrery.folder / "model" / "monday.csv").unlink()  # a file that is replaced is never read
    orrery.write("model/queue.csv", "size\n1\n1\n")
    orrery.write("jobs/queue.csv", "size\n20\n1\n")
    orrery.write("queue.csv", "size\n300\n1\n")
    orrery.write("jobs/job.yaml", "scenario: ../model/queue.yaml\nset: {trace: queue.csv}")
    orrery("sweep", "jobs/job.yaml", "-o", "job")
    orrery("sweep", "jobs/job.yaml", "-o", "option", "--set", "trace=queue.csv")
    for folder in "model", "jobs":
        shutil.rmtree(orrery.folder / folder)
    (orrery.folder / "queue.csv").unlink()
    for folder, waited in ("job", "20"), ("option", "300"):
        assert read_results(orrery.folder / folder)[0]["waited"] == waited
        orrery("replay", folder, "--rerun")


def test_a_swept_matrix_has_one_type_whatever_its_cells(orrery):
    orrery.write("mix.yaml", "params: {contacts: {file: whole.csv}}\nturns: 0\n"
                             "tables: {mix: {matrix: contacts}}\nmachines: {M: {}}\n"
                             "observe: {results: {first: 'sum(mix[0])'}}")
    orrery.write("whole.csv", "1,2\n3,4\n")
    orrery.write("halves.csv", "0.5,2,4\n3,4,1\n1,1,1\n")
    rows = sweep(orrery, "mix.yaml", "sweep: {grid: {contacts: [whole.csv, halves.csv]}}")
    assert columns(rows, "first") == [("3.0",), ("6.5",)]


@pytest.fixture(scope="module")
def study(module_orrery):
    """Three traces by two policies, on two ranks. Its files are then deleted."""
    write_queue(module_orrery, "study")
    module_orrery.write("study/job.yaml", f"""
        scenario: queue.yaml
        replicates: 2
        sweep: {{grid: {{trace: {json.dumps(list(TRACES))}, policy: [shortest, fcfs]}}}}
    """)
    module_orrery("sweep", "study/job.yaml", "-o", "out", "--backend", "vm", ranks=2)
    shutil.rmtree(module_orrery.folder / "study")
    return module_orrery.folder / "out"


def test_a_sweep_over_files_labels_its_rows(study):
    expected = [(trace, policy, total_wait(sizes, policy))
                for trace, sizes in TRACES.items() for policy in ("shortest", "fcfs")]
    assert columns(read_results(study)[::2], "trace", "policy", "waited") == [
        (trace, policy, str(wait)) for trace, policy, wait in expected]
    assert columns(read_csv(study / "summary.csv"), "trace", "policy") == [
        row[:2] for row in expected]
    with package.open(study) as experiment:
        summary = experiment.summary
        assert list(zip(summary["trace"], summary["policy"], summary["waited_mean"])) == expected
        assert list(summary["policy"].cat.categories) == ["fcfs", "shortest"]
        assert set(TRACES) < set(experiment.inputs)
        assert experiment.provenance["format_version"] == 2


def test_a_sweep_over_files_is_executed_again_without_them(module_orrery, study):
    assert "12 runs executed again" in module_orrery("replay", study, "--rerun").stdout
    module_orrery("replay", study, "--rerun", "--run", "5", "-o", "one")
    assert columns(read_results(module_orrery.folder / "one"), "trace", "waited") == [
        ("tuesday.csv", "2")]
    module_orrery("replay", "one", "--rerun")


def test_the_commands_show_labels(module_orrery, study):
    rows = csv.DictReader(module_orrery("log", study, "--run", "0").stdout.splitlines())
    assert [row["value"] for row in rows if row["slot"] == "served_by"] == ["shortest"] * 3
    lines = module_orrery("replay", study, "--run", "0", "--state").stdout.splitlines()
    assert json.loads(lines[0])["fields"]["served_by"] == "shortest"
    assert "monday.csv, tuesday.csv, <b>" in module_orrery("info", study).stdout
    write_queue(module_orrery)
    for policy in "fcfs", "shortest":
        module_orrery("run", "queue.yaml", "--set", f"policy={policy}", "-o", policy)
    differences = module_orrery("diff", "fcfs", "shortest", status=1).stdout
    assert "policy = fcfs" in differences and "served_by = shortest" in differences
    with package.open(study) as experiment:
        log = experiment.log(run=0)
        assert list(log["label"].dropna()) == ["shortest"] * 3
        assert (log["label"].notna() == (log["name"] == "served_by")).all()


def test_the_report_labels_its_tables_and_figures(study):
    page = report(study)
    assert "<td>&lt;b&gt;$3, or$ =4.csv</td>" in (study / "report.html").read_text()
    assert "b" not in dict(page.tags)
    for name in "result-waited", "result-waited-map":
        assert {*TRACES, "fcfs", "shortest"} <= set(page.figures[name])


def test_a_sweep_over_files_resumes_from_checkpoints_unless_a_file_has_changed(orrery):
    write_queue(orrery)
    orrery.write("queue.yaml", QUEUE.replace("turns: 1", "turns: 200000").replace(
        "observe:", "observe:\n      every: 10000"))
    sweep(orrery, "queue.yaml", "log: none\nsweep: {grid: {trace: [monday.csv, tuesday.csv]}}",
          folder="clean")
    command = ("sweep", "job.yaml", "-o", "out", "--backend", "vm", "--threads", 2)
    orrery(*command, "--time-limit", 0, status=75)
    assert read_status(orrery, "out")["checkpointed"] != "0"
    trace = orrery.folder / "tuesday.csv"
    saved = trace.read_text()
    trace.write_text("size\n9\n3")
    orrery(*command, status=2)
    trace.write_text(saved)
    orrery(*command)
    assert_same_output(orrery.folder / "clean", orrery.folder / "out")


@pytest.mark.expensive
def test_the_files_of_a_sweep_share_one_native_compile(orrery):
    write_queue(orrery)
    orrery.write("waits.csv", "wait,size\n1,2\n3,4\n")
    sweep(orrery, "queue.yaml", "sweep: {grid: {trace: [monday.csv, tuesday.csv, waits.csv]}}")
    orrery("sweep", "job.yaml", "-o", "native", "--backend", "native",
           env={"XDG_CACHE_HOME": orrery.folder / "cache"})
    assert_same_output(orrery.folder / "out", orrery.folder / "native")
    assert sum(path.is_file() for path in (orrery.folder / "cache").rglob("*")) == 1


VILLAGE = """
    enums: {Tie: [kin, "=1+1"]}
    params: {people: {file: north.csv}}
    turns: 1
    networks:
      ties: {of: Person, fields: {tie: Tie.kin}}
    machines:
      Home: {from: {file: homes.csv, key: number}}
      Person:
        from: {file: people, key: name}
        references: {home: Home}
        lists: {met: Tie}
        events:
          - when: id == 0
            actions: ["push(met, Tie[1])", "link(ties, Person[1], tie=Tie[1])"]
"""


@pytest.fixture(scope="module")
def village(module_orrery):
    module_orrery.write("village.yaml", VILLAGE)
    module_orrery.write("homes.csv", "number\n70\n12\n")
    module_orrery.write("north.csv", 'name,home\nZoë,12\n"=a,""b""",70\n')
    module_orrery.write("south.csv", "name,home\n5,70\n3,12\n4,\n")
    sweep(module_orrery, "village.yaml", "sweep: {grid: {people: [north.csv, south.csv]}}",
          folder="village")
    return module_orrery.folder / "village"


def test_entities_are_shown_with_the_keys_of_their_own_run(module_orrery, village):
    expected = [(0, "Zoë", 12), (0, '=a,"b"', 70), (1, 5, 70), (1, 3, 12)]
    lines = module_orrery("log", village, "--kind", "reference", "--format", "jsonl").stdout
    rows = map(json.loads, lines.splitlines())
    assert [(row["run"], row["key"], row["value_key"]) for row in rows] == expected
    rows = csv.DictReader(module_orrery("log", village, "--kind", "reference").stdout.splitlines())
    assert [row["key"] for row in rows] == ["Zoë", "'=a,\"b\"", "5", "3"]
    entities = map(json.loads, module_orrery("replay", village, "--state").stdout.splitlines())
    assert [entity["key"] for entity in entities] == [70, 12, "Zoë", '=a,"b"', 70, 12, 5, 3, 4]
    with package.open(village) as experiment:
        log = experiment.log(kind="reference")
        assert list(zip(log["run"], log["key"])) == [row[:2] for row in expected]
        assert list(experiment.keys("Person", run=1)) == [5, 3, 4]


def test_lists_and_links_show_labels(module_orrery, village):
    lines = module_orrery("replay", village, "--run", "0", "--state").stdout.splitlines()
    first = json.loads(lines[2])
    assert first["lists"]["met"] == [first["links"]["ties"][0]["fields"]["tie"]] == ["=1+1"]
    assert module_orrery("log", village, "--run", "0").stdout.count('"\'=1+1"') == 2
    with package.open(village) as experiment:
        assert list(experiment.links("ties")["tie"]) == ["=1+1"]
        assert list(experiment.log(run=0)["label"].dropna()) == ["=1+1"] * 2


@pytest.mark.parametrize("column", ["keys/index/count", "keys/index/start", "keys/index/machine",
                                    "schema/enums/label_count", "schema/link_fields/target"])
def test_impossible_keys_and_labels_are_refused(module_orrery, village, tmp_path, column):
    with h5py.File(shutil.copy(village / "canonical.h5", tmp_path), "r+") as file:
        file[column][0] = 99
    assert "is damaged" in module_orrery("log", tmp_path, status=1).stderr


SHARES = "params: {a: 0.0, b: 0.0, c: 0.0, ab: a + b}\nturns: 0\nmachines: {M: {}}"
TENTHS = "{from: 0, to: 1, step: 0.1}"


@pytest.mark.parametrize("where", [
    "a + b + c == 1", "a + b + c != 1", "a + b + c <= 1", "a + b + c < 1", "a + b - c >= 0",
    "a + b - c > 0", "0 <= a + b - c <= 1 / 5", "a * b == c / 5", "abs(a - b) <= c", "ab == c",
    "a + b in [c, 1]", "(a + b if a < b else a - b) == c", "a + b + c == 1 + 1 / 10 ** 13"
    " or a == 1",
])
def test_where_keeps_the_points_that_exact_decimals_would(orrery, where):
    orrery.write("shares.yaml", SHARES)
    orrery.write("job.yaml", f"scenario: shares.yaml\nsweep:\n  where: {json.dumps(where)}\n"
                             f"  grid: {{a: {TENTHS}, b: {TENTHS}, c: {TENTHS}}}")
    exact = where.replace("1 / ", "Fraction(1) / ")
    kept = sum(eval(exact, {"a": a, "b": b, "c": c, "ab": a + b, "Fraction": Fraction})
               for a, b, c in itertools.product([Fraction(i, 10) for i in range(11)], repeat=3))
    assert f"ok, {kept} points" in orrery("check", "job.yaml").stdout


def test_work_stored_under_revision_1_keeps_its_points(orrery):
    shutil.copytree(ROOT / "tests/fixtures/revision-1", orrery.folder, dirs_exist_ok=True)
    for folder in "half-finished", "new":
        orrery("sweep", "job.yaml", "-o", folder)
        orrery("replay", folder, "--rerun")
    assert len(read_results(orrery.folder / "half-finished")) == 62
    assert len(read_results(orrery.folder / "new")) == 66


def test_where_finds_nothing_near_an_infinity(orrery):
    orrery.write("shares.yaml", SHARES)
    rows = sweep(orrery, "shares.yaml", "sweep: {grid: {a: [1, .inf]}, where: a + b == 1}")
    assert columns(rows, "a") == [("1.0",)]


@pytest.mark.parametrize("value, bounds, warns", [
    ("0", "[0.0, 1.0]", True), ("0", "[0, 1.0]", True), ("0", "[1, 1.5e3]", False),
    ("0", "[0, 1]", True), ("0", "[0, 5]", True), ("int(0.0)", "[0, 1]", False),
    ("0", "[0, 9]", False), ("0.0", "[0.0, 1.0]", False)])
def test_a_range_of_floats_for_an_int_is_warned_of(orrery, value, bounds, warns):
    orrery.write("jab.yaml", f"params: {{uptake: {value}}}\nturns: 0\nmachines: {{M: {{}}}}")
    orrery.write("job.yaml", "scenario: jab.yaml\n"
                             f"sweep: {{random: {{samples: 8, ranges: {{uptake: {bounds}}}}}}}")
    assert ("write it as `0.0`" in orrery("check", "job.yaml").stderr) == warns


def test_a_fraction_for_an_int_says_how_to_make_it_a_float(orrery):
    orrery.write("rates.yaml", RATES)
    for param, advice in ("n", "write it as `100.0`"), ("m", "put its formula in float()"):
        assert advice in orrery("run", "rates.yaml", "--set", f"{param}=0.5", status=2).stderr
