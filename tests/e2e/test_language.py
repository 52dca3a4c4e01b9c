"""What expressions and actions mean, and what --dump shows, through the real program."""

import json
import random

from harness import read_results

PARAMS = {"a": 7, "b": -3, "half": 0.5, "yes": True}


def results_of(orrery, text):
    orrery("run", orrery.write("m.yaml", text), "-o", "out", "--log", "none")
    return read_results(orrery.folder / "out")[0]


def number(rng, depth):
    """Text with few parentheses, so that its meaning hangs on precedence."""
    if depth == 0:
        return rng.choice(["a", "b", "half", "yes", "2", "3", "1_0", "1.5", "2e0", "True"])
    x, y = number(rng, depth - 1), number(rng, rng.randrange(depth))
    return rng.choice([
        f"{x} + {y}", f"{x} - {y}", f"{x} * {y}", f"{x} / {y}", f"{x} // {y}", f"{x} % {y}",
        f"-{x}", f"({x})", f"-b ** 2 * {x}", f"{x} - 2 ** 2 ** 3", f"abs({x})", f"int({x})",
        f"min({x}, {y}, a)", f"({condition(rng, depth - 1)})",
        f"({x} if {condition(rng, depth - 1)} else {y} if yes else 0)",
        f"sum(i{depth} * {x} for i{depth} in range(b, 3) if i{depth} != 1)"])


def condition(rng, depth):
    if depth > 0 and rng.random() < 0.5:
        x, y = condition(rng, depth - 1), condition(rng, depth - 1)
        return rng.choice([f"{x} and {y}", f"{x} or {y}", f"not {x}"])
    text = number(rng, depth)
    for _ in range(rng.randint(1, 3)):
        text += f" {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {number(rng, depth)}"
    return text


def test_expressions_mean_what_they_do_in_python(orrery):
    rng, expected = random.Random(1), {}
    while len(expected) < 400:
        text = rng.choice([number, condition])(rng, 3)
        try:
            expected[text] = float(eval(text, dict(PARAMS)))
        except ZeroDivisionError:
            pass
    row = results_of(orrery, json.dumps({
        "turns": 0, "params": PARAMS, "machines": {"A": {}},
        "observe": {"results": {f"r{i}": text for i, text in enumerate(expected)}}}))
    assert {text: float(row[f"r{i}"]) for i, text in enumerate(expected)} == expected


def test_a_chained_comparison_draws_once_and_from_the_left(orrery):
    scenario = """
        turns: 0
        machines:
          A:
            count: 50
            fields: {held: false, after: 0.0}
            on_create: [%s, after = random()]
        observe:
          results:
            held: sum(e.held * 2 ** e.id for e in A)
            after: sum(e.after for e in A)
        """
    chained = results_of(orrery, scenario % "held = random() < random() < 0.9")
    orrery("run", orrery.write("plain.yaml", scenario % (
        "let u = random(), let v = random(), held = u < v and v < 0.9")), "-o", "plain")
    plain = read_results(orrery.folder / "plain")[0]
    assert (chained["held"], chained["after"]) == (plain["held"], plain["after"])


def test_the_shorthands_of_actions(orrery):
    row = results_of(orrery, """
        turns: 1
        x-twice: &twice [total *= 2, total *= 2]
        messages:
          note: {size: int, weight: float}
        machines:
          Größe:
            count: 4
            fields: {höhe: id * 7 % 4}
            initial_state: Odd if id % 2 == 1 else Even
            states: {Even: {}, Odd: {}}
          Judge:
            fields: {total: 3, tallest: -1, odd: 0, least: -9223372036854775808, got: 0.0}
            lists: {stack: int}
            on_create:
              - *twice
              - push(stack, 5)
              - push(stack, 6)
              - total += pop_last(stack)
              - let best = none
              - for: g in Größe
                do:
                  - odd += Odd == g.state and g.state == Größe.Odd
                  - if: best == none or g.höhe > best.höhe
                    then: best = g
              - self.tallest = best.id
              - emit_message: {message: note, target: self, payload: {weight: 1, size: 1e1}}
            messages_accepted:
              note:
                - actions: got = payload.size + payload.weight / 4
        observe:
          results:
            total: Judge[0].total
            left: count(Judge[0].stack)
            tallest: Judge[0].tallest
            odd: Judge[0].odd
            least: Judge[0].least
            got: Judge[0].got
        """)
    assert [row[name] for name in ("total", "left", "tallest", "odd", "least", "got")] == [
        "18", "1", "1", "2", str(-2**63), "10.25"]


def test_sender_is_read_in_the_machine_that_sent(orrery):
    row = results_of(orrery, """
        turns: 0
        messages: {hello: {}, reply: {}}
        x-caller: &caller
          on_create: {emit_message: {message: hello, target: Host}}
          messages_accepted: {reply: [actions: heard = sender.total]}
        machines:
          Whole: {<<: *caller, fields: {heard: 0.0, size: 2}}
          Part: {<<: *caller, fields: {size: 0.25, heard: 0.0}}
          Host:
            fields: {total: 0.0}
            messages_accepted:
              hello:
                - actions:
                    - total += sender.size
                    - emit_message: {message: reply, target: sender}
        observe:
          results:
            heard: Whole[0].heard + Part[0].heard
        """)
    assert float(row["heard"]) == 4.5


def test_a_conditional_target_may_span_machines_and_collections(orrery):
    row = results_of(orrery, """
        turns: 0
        machines:
          Left: {fields: {got: 0}}
          Right: {count: 3, fields: {got: 0.0}}
          Switch:
            count: 4
            on_create:
              - update_reference:
                  target: Left[0] if id == 0 else Right if id == 1
                    else none if id == 2 else Right[0]
                  field: got
                  add: 10 ** id
        observe:
          results:
            left: Left[0].got
            right: sum(r.got for r in Right)
        """)
    assert (int(row["left"]), float(row["right"]), int(row["messages_dropped"])) == (1, 1030, 1)


def test_the_dump_shows_the_resolved_scenario_and_its_plan(orrery):
    path = orrery.write("m.yaml", """
        params: {side: 2, rate: 0.5}
        turns: side * 10
        scheduling: {work: event}
        messages: {ball: {}}
        machines:
          Alone: {fields: {f: rate}, dwell: 1, events: [name: tick]}
          Cell: {topology: {grid: {width: side, height: side + 1, wrap: no}}}
          Player:
            max_count: 9
            references: {home: Cell}
            on_create: {emit_message: {message: ball, target: self}}
            messages_accepted:
              ball:
                - actions:
                    - emit_message: {message: ball, target: sender}
                    - spawn: {machine: Player}
        """)
    dump = json.loads(orrery("run", path, "--dump", "--set", "side=4", "--clock", "event").stdout)
    assert (dump["turns"], dump["params"]) == (40, {"side": 4, "rate": 0.5})
    assert (dump["regime"]["clock"], dump["regime"]["update"]) == ("event", "async")
    assert dump["machines"]["Alone"]["states"] == {"Active": {"passive": False, "events": ["tick"]}}
    assert dump["machines"]["Cell"]["count"] == 20
    assert dump["machines"]["Cell"]["topology"]["grid"]["wrap"] is False
    assert [plan["method"] for plan in dump["plan"].pop("parallel")] == ["phases", "off"]
    assert dump["plan"] == {
        "executor": "parallel",
        "partitions": [{"index": 0, "machines": ["Alone"], "independent": True},
                       {"index": 1, "machines": ["Cell", "Player"], "independent": False}],
        "independent": ["Alone"],
        "routes": [{"message": "ball", "from": "Player", "to": "Player", "watched": True}],
        "spawn_cycles": [["Player"]],
        "message_cycles": [[{"machine": "Player", "message": "ball"}]]}
