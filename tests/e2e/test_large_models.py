"""Native code takes another form for a long routine or many machines, with the same results."""
from models import run_model


def agree(orrery, model):
    interpreted, native = (run_model(orrery, model, "--log", "full", backend=backend, status=None)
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
