"""Sending, delivery, the order of the cascade, and its guards."""

import pytest

from models import run_model


def send(target="self", payload=(), **more):
    return {"emit_message": {"message": "note", "target": target, "payload": list(payload), **more}}


def mail(actions, handler=(), count=1, turns=5, payload=None, **machine):
    """M[0] runs the actions at turn 1. Each note's size is written to `got`, and so to the log."""
    return {
        "turns": turns, "messages": {"note": {"size": "int"} if payload is None else payload},
        "machines": {"M": {
            "count": count, "fields": {"got": 0}, "references": {"other": "M"},
            "lists": {"friends": "M"},
            "events": [{"when": "turn == 1 and id == 0", "actions": actions}],
            "messages_accepted": {"note": {"handlers": [
                {"actions": ["got = payload.size", *handler]}]}}, **machine}}}


def received(run):
    return [(row.turn, row.entity, row.value) for row in run.rows("field", "M") if row.turn > 0]


@pytest.mark.parametrize("flags", [[], ["--no-batching"], ["--wake-queue", "heap"]], ids=str)
def test_the_cascade_is_first_in_first_out(orrery, flags):
    children = [send(payload=[f"payload.size * 10 + {digit}"]) for digit in (1, 2)]
    run = run_model(orrery, mail(
        [send(payload=[1]), send(payload=[2]), "got = -1"],
        [{"if": "payload.size < 10", "then": children}]), *flags)
    assert [size for _, _, size in received(run)] == [-1, 1, 2, 11, 12, 21, 22]


def test_delayed_messages_come_before_the_turns_own_in_order_of_sending(orrery):
    model = mail([], events=[{"actions": [send(payload=["turn * 10 + 1"], delay="3 - turn"),
                                          send(payload=["turn * 10 + 2"], delay="3 - turn")]}],
                 turns=3)
    assert received(run_model(orrery, model)) == [(3, 0, n) for n in (11, 12, 21, 22, 31, 32)]


def test_a_delay_is_rounded_and_what_is_due_after_the_end_is_never_counted(orrery):
    delays = [0.49, 0.5, 2.5, 4, 5, 2 ** 63 - 1, True]
    run = run_model(orrery, mail([send(payload=[i + 1], delay=d) for i, d in enumerate(delays)]))
    assert received(run) == [(1, 0, 1), (2, 0, 2), (2, 0, 7), (4, 0, 3), (5, 0, 4)]
    assert run["messages_delivered", "messages_dropped"] == (5, 0)


@pytest.mark.parametrize("delay", ["id - 1", "id - 0.6", "sqrt(id - 1)"])
def test_an_impossible_delay_fails_the_run(orrery, delay):
    assert "turn 1" in run_model(orrery, mail([send(payload=[1], delay=delay)]), status=3)["error"]


@pytest.mark.parametrize("target, recipients, dropped", [
    ("M", [0, 1, 2, 3], 0), ("M.Active", [0, 1, 2, 3], 0), ("friends", [3, 1], 1),
    ("M[2]", [2], 0), ("M[9]", [], 1), ("other", [], 1), ("last(M) if got == 0 else self", [3], 0)])
def test_targets(orrery, target, recipients, dropped):
    friends = ["push(friends, M[3])", "push(friends, other)", "push(friends, M[1])"]
    run = run_model(orrery, mail([*friends, send(target, [7])], count=4))
    assert [entity for _, entity, _ in received(run)] == recipients
    assert run["messages_delivered", "messages_dropped"] == (len(recipients), dropped)
    assert [row.value for row in run.rows("message_delivered")] == [0] * len(recipients)
    assert len(run.rows("message_dropped")) == dropped


def test_target_payload_and_delay_are_evaluated_in_order_once_each(orrery):
    def deliveries(*actions):
        return received(run_model(orrery, mail(list(actions), count=50, turns=99)))

    target, size, delay = "pick(M)", "uniform_int(1, 10 ** 9)", "uniform_int(0, 90)"
    assert deliveries(send(target, [size], delay=delay)) == deliveries(
        f"let t = {target}", f"let s = {size}", f"let d = {delay}", send("t", ["s"], delay="d"))
    broadcast = deliveries(send("M", [size], delay=delay))
    assert len(broadcast) == 50 and len({(turn, size) for turn, _, size in broadcast}) == 1


@pytest.mark.parametrize("delay", [0, 3])
def test_a_payload_keeps_the_values_of_its_sending(orrery, delay):
    payload = {"size": "int", "level": "float", "on": "bool", "who": "M", "nobody": "M"}
    whole = "payload.level == 2 and payload.on and payload.who == self and payload.nobody == none"
    run = run_model(orrery, mail(
        ["got = 5", send("M[1]", ["got", 2, "got > 1", "M[1]", "none"], delay=delay), "got = 6"],
        [f"got = sender.got * 100 + ({whole})"], count=2, payload=payload))
    assert received(run)[2:] == [(1 + delay, 1, 5), (1 + delay, 1, 601)]


def test_a_dropped_sender_reads_none(orrery):
    actions = [send("M[1]", [1]), "drop"]
    reply = ["got = 2 if sender == none else 3"]
    assert received(run_model(orrery, mail(actions, reply, count=2)))[-1] == (1, 1, 2)
    run = run_model(orrery, mail(actions, ["got = sender.got"], count=2), status=3)
    assert "none" in run["error"] and "M 1" in run["error"]


def test_a_batch_follows_its_recipient_through_states_and_death(orrery):
    run = run_model(orrery, """
        turns: 1
        messages: {hit: {}}
        machines:
          Archer:
            events:
              - actions:
                  - for: arrow in range(5)
                    do: [emit_message: {message: hit, target: first(Knight)}]
          Knight:
            states:
              Well:
                messages_accepted: {hit: {handlers: [to: Hurt]}}
              Hurt:
                messages_accepted: {hit: {handlers: [actions: [drop]]}}
    """)
    assert run["messages_delivered", "messages_dropped"] == (2, 3)


def test_one_handler_serves_senders_of_several_machines(orrery):
    run = run_model(orrery, """
        turns: 1
        messages: {ask: {}, answer: {}}
        machines:
          A:
            fields: {answers: 0, weight: 2}
            <<: &asker
              events:
                - actions: [emit_message: {message: ask, target: Oracle}]
              messages_accepted: {answer: {handlers: [actions: [answers += 1]]}}
          B:
            count: 3
            fields: {weight: 0.25, answers: 0}
            <<: *asker
          Oracle:
            fields: {total: 0.0}
            messages_accepted:
              ask:
                handlers:
                  - actions:
                      - total += sender.weight
                      - emit_message: {message: answer, target: sender}
        observe:
          results:
            total: Oracle[0].total
            answers: 10 * A[0].answers + sum(b.answers for b in B)
    """)
    assert run["total", "answers"] == (2.75, 13)


def test_update_reference_is_a_message_whose_value_is_fixed_at_sending(orrery):
    def update(target, **write):
        return {"update_reference": {"target": target, "field": "got", **write}}

    run = run_model(orrery, mail(
        ["got = 5", update("M[1]", set="got", delay=2), update("M", add="got + 1"), "got = 10",
         {"update_reference": {"target": "M[1]", "field": "other", "set": "self"}}], count=2))
    assert received(run) == [(1, 0, 5), (1, 0, 10), (1, 0, 16), (1, 1, 6), (3, 1, 5)]
    assert [(row.entity, row.value) for row in run.rows("reference")] == [(1, 0)]
    assert run["messages_delivered"] == 4


def test_turn_zero_drains_after_every_on_create_and_before_observing(orrery):
    model = mail([], count=3, turns=0, on_create=["got = 1", send("M[id + 1]", [7])])
    model["observe"] = {"series": {"total": "sum(m.got for m in M)"}}
    assert run_model(orrery, model, scheduling="{update: sync}").series("total") == {0: 15}


ECHO = [send(payload=["payload.size + 1"])]


def test_the_loop_guard_allows_so_many_depths_a_drain_and_warns_once(orrery):
    model = mail([], ECHO, count=2, turns=3, events=[{"actions": [send(payload=[1])] * 2}])
    run = run_model(orrery, model, scheduling="{message_cascade_depth: 4}")
    assert run["messages_delivered", "cascade_loops_detected"] == (3 * 2 * 2 * 4, 3 * 2 * 2)
    assert len(run.rows("cascade_loop")) == 12 and run["messages_dropped"] == 0
    assert sum("cascade_loop" in line and "warning" in line
               for line in run.stderr.splitlines()) == 1


def test_the_backstop_passes_depths_up_to_its_own(orrery):
    run = run_model(orrery, mail([send(payload=[1])], ECHO),
                    scheduling="{message_cascade_depth: 100, max_cascade_depth: 6}")
    assert run["messages_delivered", "cascade_loops_detected"] == (7, 1)
    assert len(run.rows("cascade_depth_exceeded")) == 1


def test_a_delayed_message_starts_again_at_depth_zero(orrery):
    echo = [send(payload=["payload.size + 1"], delay="payload.size % 3 == 0")]
    run = run_model(orrery, mail([send(payload=[1])], echo),
                    scheduling="{message_cascade_depth: 3, max_cascade_depth: 2}")
    assert run["messages_delivered", "cascade_loops_detected"] == (15, 0)


def test_a_wave_through_many_entities_is_no_loop(orrery):
    wave = [send("M[id + 1]", [1])]
    run = run_model(orrery, mail(wave, wave, count=900))
    assert run["messages_delivered", "messages_dropped", "cascade_loops_detected"] == (899, 1, 0)


def test_the_backstop_cuts_a_loop_through_on_create(orrery):
    run = run_model(orrery, """
        turns: 1
        messages: {lay: {}}
        machines:
          Hen:
            events:
              - actions: [spawn: {machine: Egg}]
            messages_accepted: {lay: {handlers: [actions: [spawn: {machine: Egg}]]}}
          Egg:
            count: 0
            max_count: 5000
            on_create: [emit_message: {message: lay, target: first(Hen)}]
    """)
    assert run["messages_delivered", "cascade_loops_detected"] == (1001, 1)


def test_a_relay_of_short_lives_is_no_loop_though_their_rows_are_reused(orrery):
    relay = [{"spawn": {"machine": "M", "as": "heir"}}, send("heir", ["payload.size + 1"]), "drop"]
    run = run_model(orrery, mail([send(payload=[1])], [{"if": "payload.size < 99", "then": relay}],
                                 max_count=2))
    assert run["messages_delivered", "cascade_loops_detected"] == (99, 0)
