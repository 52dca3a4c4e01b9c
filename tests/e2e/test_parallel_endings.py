"""However a run on several lanes ends, or is stopped, it gives what one thread gives."""

import json
import os
import time
from pathlib import Path

import pytest
import yaml

from harness import SANITIZER, TIMEOUT, assert_same_output, read_results, stop
from lanes import assert_alike, on_lanes, on_one_thread
from models import Run, write_model

pytestmark = pytest.mark.threaded

METHODS = ["phases", "warp"]

# Either method can run this. At each `*_at`, a third of the nodes go wrong, so the lanes meet
# other failures than the one that comes first. The crier prints, which must happen just once.
RELAY = yaml.safe_load("""
params: {n: 40, birth_at: -1, step_at: -1, handler_at: -1, loop_at: -1, laps: 50, gain: 1}
turns: 30
scheduling: {clock: event, work: event, order: keyed}
messages: {baton: {size: int}}
machines:
  Node:
    count: n
    fields: {trace: 1 // (0 if birth_at == 0 and id % 3 == 2 else 1), total: 0}
    lists: {sizes: int}
    states:
      Idle:
        dwell: uniform_int(1, 3)
        events: &step
          - actions:
              - trace += 1 // (0 if turn == step_at and id % 3 == 2 else 1)
              - total += gain
              - let left = laps if turn == loop_at and id % 3 == 2 else 0
              - {while: left > 0, do: left -= 1}
              - emit_message:
                  {message: baton, target: pick(Node), payload: [trace], delay: "uniform_int(0, 6)"}
              - {if: count(sizes) > 2, then: clear(sizes)}
            to: Busy if chance(0.3) else Idle
      Busy: {dwell: 1, events: *step}
    messages_accepted:
      baton:
        - actions:
            - assert(turn != handler_at or id % 3 != 2, "the trace is", trace)
            - trace = (31 * trace + payload.size + sender.id) % 1000003
            - push(sizes, payload.size)
            - record(traces, trace / 7)
  Crier:
    references: {first_node: Node}
    dwell: 2
    events: [{actions: print("oyez")}]
observe:
  series: {busy: count(Node.Busy), traces: sum(node.trace for node in Node)}
  time_averages: {usually_busy: count(Node.Busy)}
""")
SYNC = {"scheduling": {**RELAY["scheduling"], "update": "sync"}}
SLOW_SUM = "sum(exp(spin(3)) for node in Node)"  # costly enough to be shared out


def observing(**keys):
    return {"observe": {**RELAY["observe"], **keys}}


# What each changes in the scenario, its params, and what its error says.
ENDINGS = {
    "at birth": ({}, {"birth_at": 0}, "turn 0, Node 2"),
    "in a step": ({}, {"step_at": 17}, "turn 17"),
    "in a handler": ({}, {"handler_at": 17}, "the trace is"),
    "in both": ({}, {"handler_at": 16, "step_at": 17}, "turn 16"),
    "by overflow": ({}, {"gain": 2 ** 60}, "overflow"),
    "in a commit": (SYNC, {"gain": 2 ** 60}, "overflow"),
    "in a measure": (observing(series={"odd": "1 // (11 - count(Node.Busy))"}), {}, "zero"),
    "by an invariant": (observing(invariants={"calm": "count(Node.Busy) < 11"}), {}, "calm"),
    "entities": ({"limits": {"entities": 25}}, {}, "25 entities"),
    "messages": ({"limits": {"messages": 103}}, {}, "103 messages"),
    "elements": ({"limits": {"elements": 86}}, {}, "86 elements"),
    "iterations": ({"limits": {"iterations": 49}}, {"loop_at": 17}, "49 iterations"),
    "iterations of a measure": (
        {"limits": {"iterations": 99}, **observing(results={"slow": SLOW_SUM}),
         "functions": {"spin(left)": ["let i = left", {"while": "i > 0", "do": "i -= 1"},
                                      "return i"]}}, {}, "99 iterations"),
    "work": ({"limits": {"work": 700}}, {}, "700 work"),
    "limits that are just reached": (
        {"limits": {"messages": 104, "elements": 87, "iterations": 50}}, {"loop_at": 17}, None),
    "stop_when a count": ({"stop_when": "count(Node.Busy) >= 11"}, {"step_at": 14}, None),
    "stop_when a sum": ({"stop_when": "sum(node.total for node in Node) > 300"}, {}, None),
}


@pytest.mark.sampled(2)
@pytest.mark.parametrize("method, ending", [
    (method, ending) for method in METHODS for ending in ENDINGS
    if (method, ending) != ("warp", "in a commit")])
def test_a_run_ends_as_on_one_thread(orrery, method, ending):
    keys, params, error = ENDINGS[ending]
    path, options = write_model(orrery, {**RELAY, **keys}), {"status": 3 if error else 0, **params}
    expected = on_one_thread(orrery, path, "--metrics", **options)
    assert (error or "") in expected.row["error"]
    assert "stop_when" not in keys or 5 < expected["turns"] < 29
    for lanes in 2, 7:
        assert_alike(expected, on_lanes(orrery, path, method, lanes, "--metrics", **options))


@pytest.mark.parametrize("method", METHODS)
def test_warnings_come_in_one_order_whichever_lane_has_the_cause(orrery, method):
    states = {f"S{i}": {"dwell": f"{i} - 9 * (1 + id)", "events": [{}]} for i in range(8)}
    path = write_model(orrery, {
        "turns": 3, "scheduling": RELAY["scheduling"],
        "machines": {"Node": {"count": 8, "initial_state": "Start", "states": {
            "Start": {"dwell": 1, "events": [{"when": f"id == {i}", "to": f"S{i}"}
                                             for i in range(8)]}, **states}}}})
    expected = on_one_thread(orrery, path)
    assert expected.stderr.count("negative") > 1
    assert_alike(expected, on_lanes(orrery, path, method, 3))


@pytest.mark.parametrize("method", METHODS)
def test_a_run_that_is_stuck_times_out_where_it_is(orrery, method):
    """The counters are those of the moment, even on one thread."""
    path = write_model(orrery, {**RELAY, "limits": {"iterations": 2 ** 62}})
    run = on_lanes(orrery, path, method, 3, "--timeout", 1, status=3, loop_at=2, laps=2 ** 61)
    assert run["status"] == "timeout"
    if not SANITIZER:  # under which the time may be up before the loop is known to stand
        assert run["turns"] == 2 and "model.yaml:" in run["error"]
        assert run.series("busy").keys() == {0, 1}
    orrery("replay", run.folder)


def test_a_timeout_names_an_event_that_time_warp_has_not_committed(orrery):
    """Each lap is so slow that the lane cannot reach the count at which it gives up the round."""
    path = write_model(orrery, """
        turns: 99
        scheduling: {clock: event, work: event, order: keyed}
        limits: {iterations: 4000000000000000000}
        machines:
          Node:
            count: 20000
            fields: {weight: random(), total: 0.0}
            dwell: 1 if id == 0 else 1000
            events:
              - actions:
                  - while: turn == 13
                    do: total = sum(exp(n.weight - total) for n in Node) / 1e9
    """)
    run = on_lanes(orrery, path, "warp", 2, "--timeout", 4 if SANITIZER else 0.7, status=3)
    assert run["status"] == "timeout" and run["turns"] <= 13
    assert "model.yaml:" in run["error"] and "turn 13, Node 0: timed out" in run["error"]
    orrery("replay", run.folder)


@pytest.mark.parametrize("method", METHODS)
def test_a_lane_is_not_left_in_a_loop_that_one_thread_would_never_reach(orrery, method):
    """All loop for ever in turn 3, but the first to step fails before it can."""
    path = write_model(orrery, """
        params: {first: -1}
        turns: 9
        scheduling: {order: keyed}
        limits: {iterations: 4000000000000000000}
        machines:
          Node:
            count: 8
            fields: {n: 0}
            events:
              - actions:
                  - assert(turn != 3 or id != first, "it is first")
                  - {while: turn >= 3 and first >= 0, do: n = 1 - n}
    """)
    first = next(row.entity for row in on_one_thread(orrery, path).rows("event") if row.turn == 3)
    assert_alike(on_one_thread(orrery, path, status=3, first=first),
                 on_lanes(orrery, path, method, 3, status=3, first=first))


def run_in_attempts(orrery, path, flags_of_attempts, status):
    """Each attempt stops as soon as it may. Gives the run, with the lines that it printed."""
    folder, lines = orrery.folder / "attempts", []
    for attempt in range(100):
        flags = flags_of_attempts[attempt % len(flags_of_attempts)]
        done = orrery("run", path, "-o", folder, "--backend", "vm", "--quiet", "--metrics",
                      "--time-limit", 0, *flags, status=(status, 75))
        lines += [line for line in done.stderr.splitlines() if line.startswith("turn ")]
        if done.returncode == status:
            assert attempt > len(flags_of_attempts)
            return Run(folder, lines)
    raise AssertionError("the attempts make no progress")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("step_at", [-1, 58])
def test_a_run_resumes_on_any_number_of_threads(orrery, method, step_at):
    model = {**RELAY, "turns": 60, "params": {**RELAY["params"], "n": 400, "step_at": step_at}}
    path, status = write_model(orrery, model), 0 if step_at < 0 else 3
    expected = on_one_thread(orrery, path, "--metrics", status=status)
    expected.stderr = [line for line in expected.stderr.splitlines() if line.startswith("turn ")]
    attempts = [("--parallel", method, "--threads", 3), ("--parallel", "off", "--threads", 1),
                ("--parallel", method, "--threads", 2), ("--parallel", method, "--threads", 7)]
    assert_alike(expected, run_in_attempts(orrery, path, attempts, status))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("every", [0, 0.001])
def test_a_failure_after_blocks_of_log_and_checkpoints(orrery, method, every):
    path, options = write_model(orrery, RELAY), {"status": 3, "n": 600, "handler_at": 28}
    expected = on_one_thread(orrery, path, **options)
    run = on_lanes(orrery, path, method, 3, "--checkpoint-every", every, **options)
    assert_alike(expected, run)
    assert len(expected.log) > 3 * 16384


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("trunk_fails_at", [-1, 7])
def test_branches_and_their_trunk_may_fail(orrery, method, trunk_fails_at):
    write_model(orrery, RELAY)
    orrery.write("job.yaml", json.dumps({
        "scenario": "model.yaml", "set": {"n": 300, "handler_at": trunk_fails_at},
        "branch": {"at": 12, "grid": {"step_at": [-1, 13, 20]}}}))
    for folder, flags in ("off", ["--threads", 1]), (method, ["--threads", 3]):
        orrery("sweep", "job.yaml", "-o", folder, "--backend", "vm", "--parallel", folder, *flags,
               status=3)
    assert [row["turns"] for row in read_results(orrery.folder / "off")] == \
        (["30", "13", "20"] if trunk_fails_at < 0 else ["7"] * 3)
    assert_same_output(orrery.folder / "off", orrery.folder / method)


@pytest.mark.parametrize("method", [*METHODS, "auto"])
def test_far_more_threads_than_cores_finish(orrery, method):
    path, cores = write_model(orrery, RELAY), os.sched_getaffinity(0)
    expected = on_one_thread(orrery, path)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert_alike(expected, on_lanes(orrery, path, method, 48))
    finally:
        os.sched_setaffinity(0, cores)


def count_busy_threads(pid):
    """Those but the main one that have had a tenth of a second of CPU time."""
    def seconds(task):
        try:
            fields = (task / "stat").read_text().rpartition(")")[2].split()
        except OSError:  # it has ended
            return 0
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return sum(seconds(task) >= 0.1 for task in Path(f"/proc/{pid}/task").iterdir()
               if task.name != str(pid))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="`auto` gives a core only one lane")
@pytest.mark.parametrize("order", ["random", "keyed"])
def test_the_last_long_run_of_a_sweep_takes_an_idle_thread(orrery, order):
    write_model(orrery, {
        "params": {"n": 1}, "turns": "1 if n < 9 else 10 ** 9", "scheduling": {"order": order},
        "machines": {"Walker": {"count": "n", "fields": {"x": 0.0},
                                "events": [{"actions": ["x += gamma_dist(2, 1)"]}]}}})
    orrery.write("job.yaml", json.dumps({"scenario": "model.yaml",
                                         "sweep": {"grid": {"n": [1, 2, 50000, 3]}}}))
    process = orrery.start("sweep", "job.yaml", "-o", "out", "--backend", "vm", "--log", "none",
                           "--threads", 2)
    deadline = time.monotonic() + TIMEOUT
    while count_busy_threads(process.pid) < 2:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    stop(process)
    assert process.returncode == 75
