"""When effects land: `delivery: step`, and `update: sync` in one machine."""

import pytest

from models import run_model, write_model
from sweeps import assert_resumes_alike

WORK = ["turn", "frame"]
BY_STEP = "{{delivery: step, order: fixed, work: {}}}"


def test_a_cascade_ends_before_the_next_step_and_delayed_messages_come_first(orrery):
    run = run_model(orrery, """
        turns: 2
        messages: {ask: {}, answer: {}, late: {}}
        machines:
          Asker:
            count: 3
            fields: {saw: 0}
            events:
              - actions:
                  - saw = Desk[0].total
                  - emit_message: {message: ask, target: "Desk[0]"}
                  - emit_message: {message: late, target: "Desk[0]", delay: 1}
            messages_accepted:
              answer: [{actions: [{update_reference: {target: sender, field: total, add: 1}}]}]
          Desk:
            fields: {total: 0}
            messages_accepted:
              ask: [{actions: [{emit_message: {message: answer, target: sender}}]}]
              late: [{actions: [total += 100]}]
        observe:
          series: {first: "Asker[0].saw", last: "Asker[2].saw"}
    """, scheduling=BY_STEP.format("turn"))
    assert (run.series("first"), run.series("last")) == ({0: 0, 1: 0, 2: 303}, {0: 0, 1: 2, 2: 305})


@pytest.mark.parametrize("work", WORK)
def test_who_is_dropped_passive_or_armed_for_later_does_not_step(orrery, work):
    """The spawn takes the row of the entity that was dropped, and must not take its step."""
    run = run_model(orrery, """
        turns: 1
        messages: {hit: {}}
        machines:
          Wolf:
            events:
              - actions:
                  - emit_message: {message: hit, target: Sheep}
          Shepherd:
            events: [{actions: [{spawn: {machine: Sheep, activation: instant}}]}]
          Sheep:
            count: 5
            initial_state: Frozen if id == 4 else Grazing
            states:
              Grazing:
                events: [{name: graze}]
              Frozen: {passive_on_entry: true}
            messages_accepted:
              hit:
                - {when: id == 0, actions: [drop]}
                - {when: id == 1, to: Frozen}
                - {when: id == 2, actions: [{set_next_wake: {after: 3}}]}
                - {when: id == 3}
                - {to: Grazing}
    """, scheduling=BY_STEP.format(work))
    stepped = [row.entity for row in run.rows("event", "Sheep")]
    assert stepped == ([2, 3] if work == "turn" else [3])
    assert run["steps"] == 2 + len(stepped)


@pytest.mark.parametrize("update", ["async", "sync"])
def test_who_is_sent_to_queue_for_a_resource_does_not_step(orrery, update):
    run = run_model(orrery, """
        turns: 6
        messages: {go: {}}
        resources: {desk: 1}
        machines:
          Boss:
            events: [{when: turn == 1, actions: [{emit_message: {message: go, target: Clerk}}]}]
          Clerk:
            count: 2
            update: UPDATE
            states:
              Idle: {events: [{name: doze}], messages_accepted: {go: [{to: Busy}]}}
              Busy: {hold: desk, dwell: 2, events: [{to: Done}]}
              Done: {passive_on_entry: true}
    """.replace("UPDATE", update), scheduling=BY_STEP.format("frame"))
    assert [row.turn for row in run.rows("state", "Clerk")] == [1, 1, 3, 5]
    assert run["steps"] == 6 + 2


def test_the_loop_guard_starts_afresh_with_each_step(orrery):
    run = run_model(orrery, """
        turns: 1
        messages: {echo: {left: int}}
        machines:
          Caller:
            count: 30
            events: [{actions: [{emit_message: {message: echo, target: "Cave[0]", payload: [2]}}]}]
          Cave:
            messages_accepted:
              echo:
                - when: payload.left > 0
                  actions:
                    - emit_message: {message: echo, target: self, payload: [payload.left - 1]}
    """, scheduling=BY_STEP.format("turn"))
    assert run["messages_delivered", "cascade_loops_detected"] == (60, 0)


HUNT = """
    turns: 60
    messages: {bite: {}}
    machines:
      Wolf:
        count: 30
        events: [{actions: [{emit_message: {message: bite, target: pick(Sheep)}}]}]
      Sheep:
        count: 300
        max_count: 1000
        events: [{actions: [{update_reference: {target: pick(Sheep), field: met, add: id}}]}]
        fields: {met: 0}
        messages_accepted:
          bite: [{actions: [{spawn: {machine: Sheep, activation: instant}}, drop]}]
"""


@pytest.mark.parametrize("work", WORK)
def test_the_order_of_steps_survives_a_resume_that_renumbers_rows(orrery, work):
    assert_resumes_alike(orrery, write_model(orrery, HUNT, f"{{delivery: step, work: {work}}}"))


COLONY = """
    turns: 25
    machines:
      Nest: {count: 4, passive_on_entry: true}
      Egg:
        count: 0
        references: {nest: {machine: Nest, inverse: eggs}}
        on_create: [nest = pick(Nest), {if: chance(0.3), then: [drop]}]
        passive_on_entry: true
      Bird:
        count: 40
        max_count: 1000
        UPDATE
        fields: {rank: 0, eggs_seen: 0}
        lists: {past: int}
        states:
          Calm:
            events:
              - actions:
                  - rank = pick(Bird).rank + count(Bird.Cross)
                  - eggs_seen += count(Nest[0].eggs) + count(Egg) + count(past)
                  - push(past, rank)
                  - {if: chance(0.1), then: [{spawn: {machine: Egg}}, {spawn: {machine: Bird}}]}
                  - {if: chance(0.1), then: [drop]}
                to: Cross if chance(0.3) else Calm
          Cross: {dwell: 1 + rank % 3, events: [{to: Calm}]}
"""


@pytest.mark.parametrize("log", ["none", "full"])
@pytest.mark.parametrize("work", WORK)
def test_the_one_machine_that_steps_is_as_sync_as_the_whole_scenario(orrery, work, log):
    alone = run_model(orrery, COLONY.replace("UPDATE", "update: sync"), "--log", log,
                      scheduling=f"{{work: {work}}}")
    whole, neither = (run_model(orrery, COLONY.replace("UPDATE", ""), "--log", log,
                                scheduling=f"{{work: {work}, update: {update}}}")
                      for update in ("sync", "async"))
    assert alone["fingerprint"] == whole["fingerprint"] != neither["fingerprint"]
    if log == "full":
        assert alone.log == whole.log


@pytest.mark.parametrize("log", ["none", "full"])
@pytest.mark.parametrize("delivery, seen", [("turn", 1), ("step", 21)])
def test_handlers_of_a_sync_machine_write_at_once_after_its_commit(orrery, delivery, seen, log):
    run = run_model(orrery, """
        turns: 1
        messages: {add: {}}
        machines:
          Cell:
            count: 2
            update: sync
            fields: {v: id}
            events:
              - actions:
                  - v = Cell[1 - id].v
                  - emit_message: {message: add, target: "Cell[0]"}
            messages_accepted:
              add: [{actions: [v = v + 10]}]
          Watcher:
            fields: {seen: 0}
            events: [{actions: ["seen = Cell[0].v"]}]
        observe:
          results: {seen: "Watcher[0].seen", first: "Cell[0].v", second: "Cell[1].v"}
    """, "--log", log, scheduling=f"{{delivery: {delivery}}}")
    assert run["seen", "first", "second"] == (seen, 21, 0)


@pytest.mark.parametrize("scheduling, machine, message", [
    ("{delivery: step, update: sync}", "{}", "put 'update: sync' in the machines that need it"),
    ("{update: sync}", "{update: async}", "'scheduling' makes every machine sync"),
])
def test_what_cannot_go_together_is_refused(orrery, scheduling, machine, message):
    model = write_model(orrery, f"turns: 1\nmachines: {{A: {machine}}}", scheduling)
    assert message in orrery("check", model, status=2).stderr
