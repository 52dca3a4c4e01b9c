"""`orrery replay` on sound logs: rebuilding, the state at a turn, and executing again."""

import re
import resource
import shutil

import h5py
import pytest
import random_scenarios
from harness import BINARY, ROOT, assert_same_output, read_log, read_results, read_table, run
from reader import BLOCK, COLUMNS
from tampering import MENAGERIE, altered, replace, sweep

EXAMPLES = sorted((ROOT / "scenarios").glob("*.yaml"))
COUNTER = """
    turns: 9
    params: {limit: 100}
    scheduling: {clock: event, work: event}
    machines:
      Counter:
        count: 2
        fields: {n: 10 * id, half: 0.5, odd: false, huge: 1e308}
        references: {other: Counter}
        lists: {seen: int}
        dwell: 3
        events:
          - actions:
              - n += 1 + 0 // (limit - turn)
              - half = half / 2
              - odd = not odd
              - huge = huge * 10
              - other = Counter[1 - id]
              - push(seen, turn)
    """


@pytest.fixture(scope="module")
def logs(module_orrery):
    return {level: sweep(module_orrery, level, "--log", level)
            for level in ("full", "changes", "none")}


@pytest.fixture(scope="module")
def long_log(module_orrery):
    module_orrery("run", MENAGERIE, "--turns", 6000, "-o", "long", "--backend", "vm")
    assert read_table(module_orrery.folder / "long", "log_index")["rows"][0] > 3 * BLOCK
    return module_orrery.folder / "long"


@pytest.mark.threaded
@pytest.mark.parametrize("level", ["full", "changes"])
def test_every_run_is_rebuilt_from_its_log(orrery, logs, level):
    rows = len(read_log(logs[level])["turn"])
    result = orrery("replay", logs[level], "--threads", 2)
    assert f"ok: 4 runs rebuilt from {rows} log rows" in result.stdout
    assert result.stderr == ""


def test_one_run_is_rebuilt_from_the_file_itself(orrery, logs):
    rows = sum(read_table(logs["full"], "log_index")["rows"][4:6])
    result = orrery("replay", logs["full"] / "canonical.h5", "--run", 2)
    assert f"ok: 1 run rebuilt from {rows} log rows" in result.stdout


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_replays_to_the_live_state(orrery, example):
    # The influenza model's misfit reads every day of its series, so it cannot be cut short.
    length = [] if example.stem == "boarding_school" else ["--turns", 6]
    orrery("run", example, *length, "--backend", "vm", "-o", "logged")
    orrery("run", example, *length, "--backend", "vm", "--log", "none", "-o", "live")
    turn = min(4, int(read_results(orrery.folder / "logged")[0]["turns"]))
    rebuilt = orrery("replay", "logged", "--turn", turn, "--state").stdout
    assert rebuilt and rebuilt == orrery("replay", "live", "--turn", turn, "--state").stdout


@pytest.mark.expensive
def test_random_scenarios_replay_and_resume(orrery):
    for seed in range(40):
        orrery.write(f"{seed}.yaml", random_scenarios.scenario(seed))
    result = run([BINARY.parent / "tests" / "replay_properties"],
                 env={"ORRERY_SCENARIOS": orrery.folder / "*.yaml"})
    assert "Checks: 81, Failures: 0" in result.stdout


@pytest.mark.parametrize("level", ["changes", "none"])
def test_the_state_is_that_worked_out_by_hand(orrery, level):
    orrery("run", orrery.write("counter.yaml", COUNTER), "--log", level, "-o", "out")
    assert orrery.entities("out", "--turn", 0)[0] == {
        "run": 0, "turn": 0, "machine": "Counter", "id": 0, "state": "Active", "next_wake": 3,
        "fields": {"n": 0, "half": 0.5, "odd": False, "huge": 1e308},
        "references": {"other": None}, "lists": {"seen": []}}
    assert orrery.entities("out", "--turn", 8)[1] == {
        "run": 0, "turn": 8, "machine": "Counter", "id": 1, "state": "Active", "next_wake": 9,
        "fields": {"n": 12, "half": 0.125, "odd": False, "huge": "inf"},
        "references": {"other": 0}, "lists": {"seen": [3, 6]}}
    assert [(one["turn"], one["fields"]["n"]) for one in orrery.entities("out")] == [
        (9, 3), (9, 13)]


def test_the_state_agrees_with_each_run_s_series(orrery, logs):
    series = read_table(logs["full"], "series/birds")
    birds = [one["run"] for one in orrery.entities(logs["full"], "--turn", 23)
             if one["machine"] == "Bird"]
    assert [birds.count(run) for run in range(4)] == list(series["value"][series["turn"] == 23])


def test_the_state_deep_in_a_long_log(orrery, long_log):
    orrery("run", MENAGERIE, "--turns", 4321, "--log", "none", "-o", "live", "--backend", "vm")
    assert orrery.entities(long_log, "--turn", 4321) == orrery.entities("live")


def test_a_run_with_no_log_is_executed_again(orrery, logs):
    result = orrery("replay", logs["none"])
    assert "has no log" in result.stderr
    assert "ok: 4 runs executed again" in result.stdout


@pytest.mark.threaded
@pytest.mark.parametrize("level", ["full", "changes", "none"])
def test_rerun_executes_the_embedded_inputs(orrery, logs, level):
    result = orrery("replay", logs[level], "--rerun", "--threads", 2)
    assert "ok: 4 runs executed again" in result.stdout


def test_rerun_needs_no_file_but_the_log(orrery):
    orrery.write("data/people.csv", "wealth\n3\n5\n8\n")
    orrery.write("data/edges.csv", "source,target\n0,1\n1,2\n")
    orrery.write("jobs/points.csv", "gain\n1\n4\n")
    orrery.write("jobs/job.yaml", "scenario: ../models/model.yaml\nsweep: {table: points.csv}\n")
    orrery.write("models/model.yaml", """
        params: {gain: 1, scale: 1}
        turns: 5
        machines:
          Person:
            from: ../data/people.csv
            topology: {edges: ../data/edges.csv}
            fields: {wealth: 0}
            events:
              - actions:
                  - wealth += gain * scale * count(neighbors) + uniform_int(0, 9)
        observe:
          results:
            total: sum(p.wealth for p in Person)
        """)
    orrery("sweep", "jobs/job.yaml", "--set", "scale=3", "--log", "none", "-o", "bare")
    orrery("sweep", "jobs/job.yaml", "--set", "scale=3", "-o", "full")
    for folder in ("data", "jobs", "models"):
        shutil.rmtree(orrery.folder / folder)
    orrery("replay", "bare", "--rerun")
    orrery("replay", "bare", "--rerun", "-o", "again")
    assert_same_output(orrery.folder / "full", orrery.folder / "again")
    assert sorted(path.name for path in orrery.folder.iterdir()) == ["again", "bare", "full"]


def test_rerun_gives_one_run_of_a_sweep_its_full_log(orrery, logs):
    orrery("replay", logs["none"], "--rerun", "--run", 3, "-o", "one")
    whole, one = read_log(logs["full"]), read_log(orrery.folder / "one")
    start = read_table(logs["full"], "log_index")["start"][6]
    assert all(whole[name][start:].tobytes() == one[name].tobytes() for name in COLUMNS)
    orrery("replay", "one", "--rerun")


def test_rerun_never_writes_over_the_log_that_it_checks(orrery, logs):
    shutil.copytree(logs["none"], orrery.folder / "out")
    before = (orrery.folder / "out/canonical.h5").read_bytes()
    result = orrery("replay", "out", "--rerun", "-o", "./out/", "--force", status=2)
    assert "another folder" in result.stderr
    assert (orrery.folder / "out/canonical.h5").read_bytes() == before


def test_a_failed_run_replays_as_failed(orrery):
    orrery.write("counter.yaml", COUNTER)
    orrery.write("job.yaml", "scenario: counter.yaml\nsweep:\n  grid: {limit: [6, 100]}\n")
    orrery("sweep", "job.yaml", "-o", "out", status=3)
    for options in ([], ["--rerun"]):
        assert "1 of them ended in a failure" in orrery("replay", "out", *options).stdout
    orrery("replay", "out", "--rerun", "-o", "again")
    assert [one["run"] for one in orrery.entities("out", "--turn", 5)] == [0, 0, 1, 1]
    assert [one["run"] for one in orrery.entities("out", "--turn", 7)] == [1, 1]
    assert "failed during turn 6" in orrery("replay", "out", "--run", 0, "--state").stderr


def test_adaptive_replicates_leave_gaps_in_the_run_numbers(orrery):
    orrery.write("job.yaml", f"""
        scenario: {MENAGERIE}
        replicates: {{min: 2, max: 9, until: {{result: chimed, half_width: 1}}}}
        sweep:
          grid: {{rate: [0.3, 0.6]}}
        """)
    orrery("sweep", "job.yaml", "-o", "out", "--backend", "vm")
    assert "ok: 4 runs" in orrery("replay", "out", "--rerun").stdout
    assert {one["run"] for one in orrery.entities("out", "--run", 10)} == {10}
    assert "has no run 2" in orrery("replay", "out", "--run", 2, status=2).stderr


@pytest.mark.threaded
def test_many_tiny_runs(orrery):
    orrery.write("counter.yaml", COUNTER.replace("turns: 9", "turns: 3"))
    orrery.write("job.yaml", f"scenario: counter.yaml\nreplicates: {BLOCK + 700}\n")
    orrery("sweep", "job.yaml", "-o", "out", "--backend", "vm")
    for options in ([], ["--rerun"]):
        assert f"ok: {BLOCK + 700} runs" in orrery("replay", "out", "--threads", 3, *options).stdout


def test_other_random_streams_are_said_plainly(orrery, logs):
    for level in ("full", "none"):
        with altered(logs[level], orrery.folder / f"{level}.h5") as file:
            file.attrs["stream_version"] = 99
    result = orrery("replay", "full.h5")
    assert "stream_version 99" in result.stderr and "ok: 4 runs rebuilt" in result.stdout
    for arguments in (["full.h5", "--rerun"], ["none.h5"]):
        assert "stream_version 99" in orrery("replay", *arguments, status=1).stderr


@pytest.mark.parametrize("options", [
    {}, {"chunks": (1000,)}, {"chunks": (777,), "compression": "gzip"},
    {"chunks": (50000,), "compression": "gzip", "shuffle": True, "fletcher32": True},
], ids=["contiguous", "plain", "deflated", "checksummed"])
def test_a_log_that_h5py_rewrote_still_replays(orrery, long_log, options):
    with altered(long_log, orrery.folder / "new.h5") as file:
        for name in COLUMNS:
            replace(file, f"log/{name}", file["log"][name][:], **options)
        file.attrs["orrery_version"] = "0.1.0"
    orrery("replay", "new.h5")


@pytest.mark.parametrize("options", [[], ["-l", "CONTI"], ["-f", "SHUF", "-f", "GZIP=1"]], ids=str)
def test_a_log_that_h5repack_rewrote_still_replays(orrery, long_log, options):
    run(["h5repack", *options, long_log / "canonical.h5", orrery.folder / "new.h5"])
    orrery("replay", "new.h5")
    assert orrery("diff", long_log, "new.h5").stdout == "same\n"


def test_the_documented_h5repack_command_copes_with_empty_columns(orrery):
    page = (ROOT / "docs/reference/reproduction.md").read_text()
    command = re.search(r"`(h5repack .*?) IN OUT`", page)[1]
    orrery("run", orrery.write("idle.yaml", "{turns: 1, machines: {Idle: {count: 1}}}"), "-o", "a")
    run([*command.split(), "a/canonical.h5", "b.h5"], cwd=orrery.folder)
    assert orrery("diff", "a", "b.h5").stdout == "same\n"


@pytest.mark.unsanitized
def test_memory_follows_the_world_and_not_the_log(orrery):
    orrery.write("busy.yaml", """
        turns: 6000
        machines:
          Clock:
            count: 500
            fields: {n: 0}
            events:
              - actions: [n += 1]
        """)
    orrery("run", "busy.yaml", "-o", "out", "--backend", "vm")
    limit = 40 * 2**20
    with h5py.File(orrery.folder / "out/canonical.h5") as file:
        assert sum(column.nbytes for column in file["log"].values()) > 5 * limit
    orrery("replay", "out", "--threads", 1, limits={resource.RLIMIT_DATA: limit})


@pytest.mark.parametrize("options, message", [
    (["--run", 4], "has no run 4"),
    (["--turn", 41, "--state"], "the last is turn 40"),
    (["-o", "again"], "-o needs --rerun"),
    (["--plugin", "library.so"], "--plugin needs --rerun"),
    (["--rerun", "--plugin", "library.so"], "made with no plug-in"),
    (["--rerun", "-o", "again", "--state"], "do not go with -o"),
])
def test_mistakes_on_the_command_line(orrery, logs, options, message):
    result = orrery("replay", logs["full"], *options, status=2)
    assert message in result.stderr and result.stdout == ""


def test_a_log_that_is_not_there(orrery):
    assert "No such file" in orrery("replay", "nowhere", status=2).stderr
    assert "holds no canonical.h5" in orrery("replay", ".", status=2).stderr
