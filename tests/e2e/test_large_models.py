"""Native code takes another form for a long routine or many machines, with the same results."""
import pytest

from harness import read_log
from models import run_model


def agree(orrery, model):
    interpreted, native = (
        run_model(orrery, model, "--log", "full", "--quiet", backend=backend, status=None)
        for backend in ("vm", "native"))
    assert (native.row, native.log, native.stderr) == \
        (interpreted.row, interpreted.log, interpreted.stderr)
    return native


def test_a_routine_in_pieces_keeps_its_locals_loops_messages_and_failures(orrery):
    arithmetic = [f"total = total * 0.5 + {i} * level" for i in range(350)]
    run = agree(orrery, {
        "turns": 9, "scheduling": {"work": "frame"}, "messages": {"tell": {"what": "float"}},
        "machines": {"Cell": {
            "count": 3, "fields": {"level": "random()"},
            "events": [{"actions": [
                "let total = 0.0",
                {"for": "round in range(3)", "do": [*arithmetic, {"emit_message": {
                    "message": "tell", "target": "self", "payload": ["total"], "delay": 1}}]},
                "level = 1 // (6 - turn) + random()"]}],
            "messages_accepted": {
                "tell": {"handlers": [{"actions": ["level += payload.what"]}]}}}}})
    assert "turn 6" in run.stderr and "division by zero" in run.stderr
    assert len(run.rows("message_delivered")) == 3 * 3 * 4


@pytest.mark.parametrize("count, update", [(150, "sync"), (8, "async")], ids=["in pieces", "whole"])
def test_each_state_of_many_has_its_own_code_and_dwell(orrery, count, update):
    """Every state is met. Some are passive, some ignore the message, and the machine is not the
    first, so its states do not count from 0."""
    def state(i):
        nudge = {"handlers": [{"actions": [f"x = x * 3 % 1009 + {i}"] * 3,
                               "to": f"S{(i + 7) % count}"}]}
        step = {"actions": [f"x += {i}", {"emit_message": {"message": "nudge", "delay": 1,
                                                           "target": "pick(Ring)"}}],
                "to": f"S{(i + 1) % count}"}
        active = {"dwell": 1 + i % 3, "events": [step]}
        return {**(active if i % 10 else {"passive_on_entry": True}),
                **({"messages_accepted": {"nudge": nudge}} if i % 6 != 3 else {})}

    run = agree(orrery, {
        "turns": 200, "scheduling": {"work": "frame", "update": update}, "messages": {"nudge": {}},
        "machines": {"First": {"states": {"A": {}, "B": {}}},
                     "Ring": {"count": 60, "fields": {"x": 0}, "ignores": ["nudge"],
                              "initial_state": "S1 if id < 30 else S5",
                              "states": {f"S{i}": state(i) for i in range(count)}}}})
    slots = read_log(run.folder)["slot"].tolist()
    assert len({slot for slot, row in zip(slots, run.log) if row.kind == "state"}) == count


def test_many_machines_step_and_deliver_in_their_order(orrery):
    count = 14
    machines = {f"M{i}": {
        "fields": {"seen": 0},
        "events": [{"actions": [{"emit_message": {"message": "ping", "target": f"M{i ^ 1}[0]"}}]}],
        "messages_accepted": {"ping": {"handlers": [{"actions": ["seen += 1"]}]}}}
        for i in range(count)}
    run = agree(orrery, {"turns": 5, "messages": {"ping": {}}, "machines": machines,
                         "observe": {"results": {"seen": f"M{count - 1}[0].seen"}}})
    assert run["seen"] == 5
