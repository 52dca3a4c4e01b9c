"""Invariants, `ignores`, and the warnings about the order of creation and the warm-up."""

import pytest

from harness import read_table
from models import run_model, write_model

COUNTER = """
turns: 30
machines:
  Other: {}
  M: {fields: {n: 0}, dwell: 10, events: [{actions: [n += 1]}]}
observe:
  invariants:
    fine: count(Other) == 1
    few enough: M[0].n < LIMIT
"""


@pytest.mark.parametrize("scheduling", ["{clock: event, work: event}",
                                        "{work: event, update: sync}"])
@pytest.mark.parametrize("limit, turn", [(0, 0), (2, 20), (3, 30)])
def test_an_invariant_fails_the_run_at_the_close_of_its_turn(orrery, scheduling, limit, turn):
    run = run_model(orrery, COUNTER.replace("LIMIT", str(limit)), scheduling=scheduling, status=3)
    assert run["error"].startswith("model.yaml:8:")
    assert run["error"].endswith(f"turn {turn}: the invariant 'few enough' does not hold")


def test_invariants_that_hold_change_nothing(orrery):
    checked = run_model(orrery, COUNTER.replace("LIMIT", "4"), scheduling="{work: event}")
    plain = run_model(orrery, COUNTER.split("observe")[0], scheduling="{work: event}")
    assert checked.row == plain.row


def pings(machine=(), asleep=()):
    """Each turn, `ping` is dropped by one Asleep and two Busy, and once for want of a recipient.
    `pong` is dropped by all three."""
    sends = [{"emit_message": {"message": message, "target": target}}
             for message, target in [("ping", "B"), ("pong", "B"), ("ping", "B[9]")]]
    return {"turns": 5, "messages": {"ping": {}, "pong": {}}, "machines": {
        "A": {"events": [{"actions": sends}]},
        "B": {"count": 3, "initial_state": "Asleep if id == 0 else Busy", "ignores": list(machine),
              "states": {"Busy": {}, "Asleep": {"ignores": list(asleep)}}}}}


@pytest.mark.parametrize("ignores, ignored", [
    ({"asleep": ["ping"]}, 1), ({"machine": ["ping"]}, 4), ({"machine": ["ping", "pong"]}, 7),
    ({"machine": ["pong"], "asleep": ["ping", "pong"]}, 4)])
def test_ignored_messages_are_counted_as_before_and_also_apart(orrery, ignores, ignored):
    run, plain = run_model(orrery, pings(**ignores)), run_model(orrery, pings())
    assert run.row == plain.row and run.log == plain.log and run["messages_dropped"] == 5 * 7
    assert read_table(run.folder, "ignored")["messages"].tolist() == [5 * ignored]


def test_ignores_names_a_declared_message(orrery):
    done = orrery("check", write_model(orrery, pings(asleep=["pnig"])), status=2)
    assert "'pnig' is not declared" in done.stderr and "'ping'" in done.stderr


HOME = {"fields": {"size": 0}, "on_create": ["size = count(members)"]}
PERSON = {"count": 3, "references": {"home": {"machine": "Home", "inverse": "members"}},
          "on_create": ["home = Home[0]"]}


@pytest.mark.parametrize("machines, size, warns", [
    ({"Home": HOME, "Person": PERSON}, 0, True),
    ({"Person": PERSON, "Home": HOME}, 3, False),
    ({"Home": HOME, "Person": {**PERSON, "count": 0}}, 0, False),
    ({"Home": HOME, "Person": {**PERSON, "on_create": []}}, 0, False)])
def test_an_inverse_that_is_read_before_it_is_filled_gets_a_warning(orrery, machines, size, warns):
    run = run_model(orrery, {"turns": 0, "machines": machines,
                             "observe": {"results": {"size": "Home[0].size"}}})
    assert run["size"] == size
    assert ("move Person above Home" in run.stderr) == ("warning" in run.stderr) == warns


WARMED = "params: {w: 5}\nturns: 10\nmachines: {M: {}}\nobserve: {warmup: w}\n"


@pytest.mark.parametrize("warmup, warns", [(9, False), (10, True), (11, True)])
def test_a_warmup_to_the_end_gets_a_warning(orrery, warmup, warns):
    stderr = run_model(orrery, WARMED, w=warmup).stderr
    assert ("model.yaml:4:19: warning: this warm-up lasts to the end" in stderr) == warns


def test_a_sweep_warns_once_if_some_warmups_are_too_long(orrery):
    write_model(orrery, WARMED)
    orrery.write("job.yaml", "scenario: model.yaml\nsweep: {grid: {w: [1, 10, 20]}}\n")
    assert orrery("check", "job.yaml").stderr.count("this warm-up") == 1
