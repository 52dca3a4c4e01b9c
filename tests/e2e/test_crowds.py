"""Paths that only many entities or messages take: the scan for the due, the screening of messages,
and steps left in the order of their rows. A full log turns off the last two, and so gives the
expected values. test_fingerprints.py pins the runs of CROWD."""
import pytest
import yaml

from harness import ROOT, read_table
from lanes import assert_alike, on_lanes, on_one_thread
from models import Run, run_model, write_model

CROWD = yaml.safe_load((ROOT / "tests/pins/order/crowd.yaml").read_text())


def with_and_without_log(orrery, model, *flags, **options):
    quick, logged = (run_model(orrery, model, "--log", log, "--quiet", *flags, **options)
                     for log in ("none", "full"))
    assert (quick.row, quick.stderr) == (logged.row, logged.stderr)
    return quick, logged


def test_a_failure_among_screened_messages_counts_only_those_before_it(orrery):
    run, _ = with_and_without_log(orrery, CROWD, status=3, handler_fails=9)
    assert "division by zero" in run.stderr and run["messages_dropped"] > 500


ECHOES = """
turns: 1
limits: {{messages: {limit}}}
messages: {{call: {{}}, echo: {{}}}}
machines:
  Caller:
    count: 200
    events: [{{actions: [emit_message: {{message: call, target: "Wall[id]"}}]}}]
  Wall:
    count: 200
    initial_state: Hard if id % 5 == 0 else Soft
    states:
      Soft: {{}}
      Hard:
        messages_accepted:
          call:
            - actions:
                - for: i in range(7)
                  do: [emit_message: {{message: echo, target: sender}}]
"""


@pytest.mark.parametrize("limit", [210, 240, 270])
def test_screened_messages_count_towards_the_limit_until_their_turn_comes(orrery, limit):
    run, _ = with_and_without_log(orrery, ECHOES.format(limit=limit), status=3)
    assert "messages" in run["error"] and run["messages_dropped"] > 0


@pytest.mark.parametrize("machine, immune", [([], []), (["cough"], []), ([], ["cough"])], ids=str)
@pytest.mark.parametrize("end", ["drop", "age += 1"])
def test_screened_messages_are_ignored_only_where_the_model_says(orrery, machine, immune, end):
    cough = {"emit_message": {"message": "cough", "target": "pick(Person)"}}
    model = {"turns": 8, "messages": {"cough": {}}, "machines": {"Person": {
        "count": 300, "fields": {"age": 0}, "ignores": machine,
        "initial_state": "Ill if id % 3 == 0 else Well if id % 3 == 1 else Immune",
        "states": {"Well": {"messages_accepted": {"cough": [{"to": "Ill"}]}},
                   "Ill": {"events": [{"actions": [cough]}]},
                   "Immune": {"ignores": immune,
                              "events": [{"when": "chance(0.1)", "actions": [end]}]}}}}}
    quick, logged = with_and_without_log(orrery, model)
    assert quick["messages_dropped"] > 500
    if machine or immune:
        assert read_table(quick.folder, "ignored")["messages"].tolist() == \
            read_table(logged.folder, "ignored")["messages"].tolist() != [0]


GROWING = """
turns: 6
params: {{fails: 0}}
machines:
  Plot:
    count: 100
    fields: {{crop: 0}}
    initial_state: Fallow if id % 3 == 0 else Growing
    states:
      Growing:
        dwell: 1
        events:
          - actions: ["crop += {gain} // (0 if turn == fails and chance(0.1) else 1)"]
            to: Fallow if chance(0.2) else Growing
      Fallow: {{dwell: 2, events: [{{to: Growing}}]}}
"""


@pytest.mark.parametrize("work", ["turn", "frame"])
@pytest.mark.parametrize("gain", ["uniform_int(1, 9)", "pick(Plot).crop + 1", "count(Plot.Fallow)"])
def test_only_steps_that_read_nothing_of_each_other_lose_their_shuffle(orrery, work, gain):
    with_and_without_log(orrery, GROWING.format(gain=gain), scheduling=f"{{work: {work}}}")


@pytest.mark.parametrize("work", ["turn", "frame"])
def test_such_steps_blame_the_entity_that_would_have_failed_first(orrery, work):
    blamed = {with_and_without_log(orrery, GROWING.format(gain=1), "--seed", seed, status=3,
                                   scheduling=f"{{work: {work}}}", fails=5)[0].stderr
              for seed in range(1, 4)}
    assert len(blamed) > 1


def test_a_replay_with_no_log_shows_the_world_that_the_failure_left(orrery):
    runs = with_and_without_log(orrery, GROWING.format(gain=1), status=3, fails=5)
    quick, logged = ([line for line in orrery("replay", run.folder, "--state").stdout.splitlines()
                      if '"turn":5' in line] for run in runs)
    assert quick == logged and len(logged) == 100


def test_a_run_resumes_from_a_turn_whose_wakes_have_no_entries(orrery):
    path, folder = write_model(orrery, {**CROWD, "turns": 400}), orrery.folder / "attempts"
    flags, stops = ("--log", "none", "--metrics"), 0
    while orrery("run", path, "-o", folder, "--backend", "vm", "--quiet", *flags,
                 *(["--time-limit", 0] if stops < 3 else []), status=(0, 75)).returncode:
        stops += 1
    assert stops == 3
    assert_alike(on_one_thread(orrery, path, *flags), Run(folder, ""), groups=["metrics"])


@pytest.mark.threaded
def test_time_warp_takes_over_from_a_scan(orrery):
    """The long loop makes Time Warp leave some turns to the serial engine."""
    path = write_model(orrery, """
        turns: 60
        scheduling: {clock: event, work: event, order: keyed}
        machines:
          Walker:
            count: 100
            dwell: 1
            fields: {far: 0}
            events:
              - actions:
                  - far += uniform_int(0, 9)
                  - if: id == 0 and turn == 20
                    then: [far += count(i for i in range(2000000) if i % 2 == 0)]
        """)
    run = on_lanes(orrery, path, "warp", 2)
    assert_alike(on_one_thread(orrery, path), run)
    assert run["steps"] == 60 * 100
