"""The rules of docs/reference/resources.md, each on a model small enough to follow by hand."""

import json

import pytest

from harness import read_table
from models import run_file, run_model, write_model

EVENT = "{clock: event, work: event}"
REGIMES = [EVENT, "{clock: event, work: event, update: sync}", "{clock: tick, work: event}",
           "{clock: event, work: event, delivery: step}"]


@pytest.fixture(params=REGIMES, ids=["async", "sync", "tick", "delivery-step"])
def run(orrery, request):
    return lambda model, **options: run_model(orrery, model, scheduling=request.param, **options)


def happenings(run, verb):
    """The (turn, entity) of each event whose name starts so."""
    names, slots = run.names("events"), read_table(run.folder, "log")["slot"]
    return [(row.turn, row.entity) for row, slot in zip(run.log, slots)
            if row.kind == "event" and names[slot].startswith(verb)]


def test_one_turns_arrivals_are_served_by_priority_and_then_in_order(run):
    done = run("""
        turns: 50
        enums: {Need: [high, low]}
        resources: {desk: 1}
        machines:
          Job:
            count: 4
            fields: {need: Need.high if id % 2 == 1 else Need.low}
            hold: {resource: desk, priority: need}
            dwell: 5
            events: [{actions: [drop]}]
        """)
    assert happenings(done, "get desk") == [(0, 1), (5, 3), (10, 0), (15, 2)]
    assert done["desk_wait_mean", "desk_in_use", "desk_queue"] == (7.5, 19 / 50, 27 / 50)


def test_entering_again_queues_again_but_a_plain_step_keeps_the_hold(run):
    model = """
        params: {again: true}
        turns: 12
        resources: {desk: 1}
        machines:
          Job: {count: 2, hold: desk, dwell: 4, events: [{when: again, to: Active}]}
        """
    assert happenings(run(model), "get") == [(0, 0), (4, 1), (8, 0), (12, 1)]
    assert happenings(run(model, again="false"), "get") == [(0, 0)]


def test_a_waiter_takes_messages_and_may_leave_by_one(run):
    done = run("""
        turns: 30
        messages: {poke: {}, leave: {}}
        resources: {desk: 1}
        machines:
          Boss:
            on_create:
              - emit_message: {message: poke, target: Job, delay: 2}
              - emit_message: {message: leave, target: "Job[1]", delay: 3}
          Job:
            count: 3
            fields: {pokes: 0}
            states:
              Busy: {hold: desk, dwell: 10, events: [{to: Out}]}
              Out: {}
            messages_accepted: {poke: [{actions: [pokes += 1]}], leave: [{to: Out}]}
        observe: {results: {pokes: sum(j.pokes for j in Job)}}
        """)
    assert happenings(done, "get") == [(0, 0), (10, 2)]
    assert done["pokes", "desk_wait_count"] == (3, 2)


def test_set_next_wake_takes_the_place_of_a_dwell_that_has_yet_to_start(run):
    done = run("""
        turns: 40
        messages: {hurry: {}}
        resources: {desk: 1}
        machines:
          Job:
            count: 4
            on_create:
              - {if: id == 1, then: [{set_next_wake: {after: 2}}]}
              - {if: id == 2, then: [{emit_message: {message: hurry, target: self, delay: 1}}]}
            hold: desk
            on_hold: {if: id == 3, then: [{set_next_wake: {after: 1}}]}
            dwell: 10
            events: [{name: end, actions: [drop]}]
            messages_accepted: {hurry: [{actions: [{set_next_wake: {after: 3}}]}]}
        """)
    assert happenings(done, "end") == [(10, 0), (12, 1), (15, 2), (16, 3)]


def test_a_unit_freed_as_patience_ends_is_still_given(run):
    done = run("""
        turns: 30
        resources: {desk: 1}
        machines:
          Job:
            count: 4
            states:
              Busy:
                hold: {resource: desk, patience: 5 if id < 3 else .inf, else: Left}
                dwell: 5
                events: [{actions: [drop]}]
              Left: {}
        """)
    assert happenings(done, "get") == [(0, 0), (5, 1), (10, 3)]
    assert happenings(done, "give up on desk") == [(5, 2)]


def test_on_hold_runs_once_and_preemption_keeps_the_dwell(run):
    done = run("""
        turns: 40
        resources: {bed: 2, doctor: {capacity: 1, preempt: true}}
        machines:
          Patient:
            count: 3
            states:
              Away: {dwell: 1 + 3 * id, events: [{to: Treated}]}
              Treated:
                hold: [bed, {resource: doctor, priority: -1 if id == 1 else 0}]
                on_hold: ["record(delay, waited)"]
                dwell: 10
                events: [{name: end, actions: [drop]}]
        """)
    assert happenings(done, "lose doctor") == [(4, 0)]
    assert happenings(done, "end") == [(14, 1), (21, 0), (31, 2)]
    assert done["delay_count", "delay_max", "bed_wait_max", "doctor_wait_max"] == (3, 14, 7, 7)


def test_a_message_changes_the_owners_capacity_and_a_fall_interrupts_nobody(run):
    done = run("""
        turns: 40
        machines:
          Ward:
            fields: {beds: 2}
            resources: {bed: beds}
            on_create:
              - update_reference: {target: self, field: beds, set: 0, delay: 1}
              - update_reference: {target: self, field: beds, set: 1, delay: 15}
          Patient: {count: 4, hold: "Ward[0].bed", dwell: 10, events: [{actions: [drop]}]}
        """)
    assert happenings(done, "get") == [(0, 0), (0, 1), (15, 2), (25, 3)]


def test_an_ownerless_capacity_is_worked_out_when_it_is_asked_for_or_given_up(run):
    done = run("""
        turns: 40
        resources: {desk: 1 if turn < 3 else 3}
        machines:
          Job: {count: 4, hold: desk, dwell: 10, events: [{actions: [drop]}]}
        """)
    assert happenings(done, "get") == [(0, 0), (10, 1), (10, 2), (10, 3)]


def test_a_dropped_owner_interrupts_nobody_and_serves_nobody(run):
    done = run("""
        turns: 40
        machines:
          Ship: {resources: {berth: 1}, dwell: 2, events: [{actions: [drop]}]}
          Guest:
            count: 2
            states:
              Aboard:
                hold: {resource: "Ship[0].berth", patience: 20, else: Ashore}
                dwell: 10
                events: [{name: end, to: Ashore}]
              Ashore: {}
        """)
    assert (happenings(done, "end"), happenings(done, "give up")) == ([(10, 0)], [(20, 1)])


def test_holders_and_waiters_are_collections_in_the_queues_order(run):
    done = run("""
        turns: 5
        resources: {desk: 2, shared: 1}
        machines:
          Job:
            count: 6
            fields: {odd: id % 2 == 1}
            hold: [{resource: desk, priority: -id}, shared]
          Other: {hold: shared}
        observe:
          results:
            held: sum(10 ** i * holders(desk)[i].id for i in range(count(holders(desk))))
            next: first(waiters(desk)).id
            final: last(waiters(desk)).id
            total: {value: sum(j.id for j in waiters(desk)), by: Job.odd}
            mixed: count(waiters(shared))
        """)
    assert done["held", "next", "final", "total[true]", "mixed"] == (45, 3, 0, 4, 2)


def test_the_shortest_queue_sees_those_who_joined_in_this_turn(orrery):
    done = run_model(orrery, """
        turns: 1
        functions: {load(t): count(holders(t.till)) + count(waiters(t.till))}
        machines:
          Lane: {count: 3, resources: {till: 1}}
          Shopper: {count: 9, hold: argmin(load(t) for t in Lane).till}
        observe: {results: {longest: max(load(t) for t in Lane)}}
        """, scheduling=EVENT)
    assert done["longest", "till_in_use", "till_queue"] == (3, 3, 6)


def test_a_long_chain_within_one_turn_trips_no_guard(run):
    done = run("""
        turns: 1
        messages: {done: {}}
        resources: {desk: 1}
        machines:
          Job:
            count: 3000
            hold: desk
            on_hold: {emit_message: {message: done, target: self}}
            messages_accepted: {done: [{actions: [drop]}]}
        """)
    assert done["desk_wait_count", "desk_wait_max", "cascade_loops_detected"] == (3000, 0, 0)


def test_a_resource_ties_its_holders_and_no_others(orrery):
    path = write_model(orrery, """
        time: {unit: day, until: 1}
        resources: {desk: 1}
        machines: {Bystander: {}, Clerk: {hold: desk}, Guest: {hold: desk}}
        """)
    dump = json.loads(orrery("run", path, "--dump").stdout)
    assert [partition["machines"] for partition in dump["plan"]["partitions"]] == \
        [["Bystander"], ["Clerk", "Guest"]]
    assert dump["resources"] == {"desk": {"owner": None, "preempt": False}}
    assert run_file(orrery, path)["desk_in_use", "desk_queue"] == (1, 1)


def model_with(hold, resources="{desk: 1}", more=""):
    return f"""
        turns: 5
        resources: {resources}
        machines:
          Ward: {{resources: {{bed: 1}}}}
          Job: {{count: 2, references: {{ward: Ward}}, hold: {hold}, {more}}}
        """


@pytest.mark.parametrize("model, words", [
    (model_with("ward.bed"), "turn 0, Job 0: the owner of this resource is none"),
    (model_with("[desk, desk]"), "names one 'desk' twice"),
    (model_with("{resource: desk, amount: -id}"), "Job 1: the `amount` is -1"),
    (model_with("{resource: desk, priority: .nan}"), "the `priority` is NaN"),
    (model_with("{resource: desk, patience: -2, else: Active}"), "the `patience` is negative"),
    (model_with("{resource: desk, patience: 0, else: Active}"), "entered again and again"),
    (model_with("desk", "{desk: turn - 1}"), "the capacity is -1"),
    (model_with("desk", "{desk: 1}\n        limits: {work: 999}",
                "max_count: 9, on_hold: [{spawn: {machine: Job, activation: instant}}, drop]"),
     "turn 0: the limit of 999 work"),
])
def test_a_run_fails_with_the_cause(orrery, model, words):
    assert words in run_model(orrery, model, scheduling=EVENT, status=3)["error"]


@pytest.mark.parametrize("model, words", [
    (model_with("dsk"), "'dsk' is not declared under 'resources'; did you mean 'desk'?"),
    (model_with("desk", more="dwell: desk"), "'desk' is a resource, and has no value"),
    (model_with("desk", more="dwell: count(ward.bed)"), "count(holders(r))"),
    (model_with("desk", more="dwell: desk_queue"), "only 'results' can read that average"),
    (model_with("bed"), "each Ward has its own 'bed'; say whose"),
    (model_with("ward.desk"), "'desk' has no owner"),
    (model_with("self.bed"), "the owner of 'bed' must be an entity of Ward"),
    (model_with("desk if id else bed"), "name one resource here"),
    (model_with("{resource: desk, patience: 3}"), "'patience' needs 'else'"),
    (model_with("{resource: desk, else: Active}"), "'else' needs 'patience'"),
    (model_with("{resource: desk, amount: 0.5}"), "'amount' must be an int"),
    (model_with("[]", more="on_hold: drop"), "'on_hold' needs a 'hold'"),
    (model_with("desk", "{desk: 1, bed: 2}"), "there is a resource 'bed' already"),
    (model_with("desk", "{desk: -1}"), "a capacity must be at least 0"),
    (model_with("desk", "{desk: {preempt: true}}"), "capacity"),
    (model_with("desk", more='on_hold: "record(desk_wait, 1)"'), "desk_wait_count"),
])
def test_a_mistake_is_refused(orrery, model, words):
    assert words in orrery("check", write_model(orrery, model, EVENT), status=2).stderr


def test_a_hold_needs_dwells(orrery):
    refusal = orrery("check", write_model(orrery, model_with("desk")), status=2)
    assert "write 'work: event'" in refusal.stderr


def test_a_sync_machine_queues_before_the_next_machine_steps(orrery):
    done = run_model(orrery, """
        turns: 3
        resources: {desk: 1}
        machines:
          Early:
            update: sync
            states: &visit
              Away: {dwell: 1, events: [{actions: ["record(ahead, count(waiters(desk)))"], to: In}]}
              In: {hold: desk, dwell: forever}
          Late: {states: *visit}
        """, scheduling=EVENT)
    assert done["ahead_max"] == 1
    assert [row.machine for row in done.rows("event")][-1] == "Early"  # that of getting the desk


@pytest.mark.parametrize("hold", ["", "hold: desk, "])
def test_a_hold_in_another_state_does_not_move_a_newcomers_first_step(run, hold):
    done = run(f"""
        turns: 9
        resources: {{desk: 1}}
        messages: {{go: {{}}}}
        machines:
          Door:
            dwell: forever
            on_create:
              - spawn: {{machine: Job, as: job}}
              - emit_message: {{message: go, target: job}}
          Job:
            count: 0
            messages_accepted: {{go: [{{to: Walking}}]}}
            states:
              New: {{dwell: forever}}
              Walking: {{dwell: 3, events: [{{to: Served}}]}}
              Served: {{{hold}dwell: forever}}
          Clerk: {{hold: desk, dwell: forever}}
        """)
    assert done.steps("Job")[0] == 4  # active from turn 1
