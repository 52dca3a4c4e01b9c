"""Literals whose type only later code shows: whole numbers with an exponent, and `none`."""

import pytest

from models import run_file, run_model, write_model

COUNTED = """
    params: {n: %s, stock: %s, step: %s, temperature: 2e0}
    turns: n // 500 + %s
    machines:
      M:
        count: 2 * n
        fields: {left: stock, heat: temperature}
        events:
          - actions:
              - let most = left
              - left = binomial(most, 0.5)
              - left += step
              - left -= %s
              - heat *= 0.5
    observe:
      results: {left: sum(m.left for m in M), heat: sum(m.heat for m in M)}
    """


def test_a_number_with_an_exponent_is_an_int_where_it_must_be(orrery):
    plain = run_model(orrery, COUNTED % (1000, 2500, 10, 1, -100), temperature=2.5)
    spelt = run_model(orrery, COUNTED % ("1e3", "2.5E+3", "1e1", "1e0", "-1e2"), temperature=2.5)
    assert spelt.row == plain.row
    assert plain["heat", "turns"] == (2000 * 2.5 / 8, 3)


def test_such_an_int_takes_only_whole_overrides(orrery):
    model = write_model(orrery, "params: {n: 1e3}\nturns: n\nmachines: {M: }")
    assert "whole" in orrery("run", model, "--set", "n=2.5", status=2).stderr


@pytest.mark.parametrize("encoding, plus", [("utf-8", "+"), ("utf-16", "+"), ("utf-8", r"\x2B")])
def test_the_other_numbers_of_its_expression_stay_floats(orrery, encoding, plus):
    text = f"""
        turns: 0
        machines: {{M: {{fields: {{big: "binomial({plus}2 * 1e3, 1) * 1e17"}}}}}}
        observe: {{results: {{big: "M[0].big"}}}}
        """
    assert run_file(orrery, orrery.write("model.yaml", text.encode(encoding)))["big"] == 2e20


def searching(actions):
    """Both machines have `sugar`, so reading it from a local does not show which is meant."""
    return {"turns": 1, "observe": {"results": {"found": "Ant[0].sugar"}}, "machines": {
        "Cell": {"count": 4, "fields": {"sugar": "10 + id * (3 - id)"}},
        "Ant": {"fields": {"sugar": 0}, "lists": {"seen": "Cell"},
                "events": [{"actions": ["let best = none", *actions, "sugar = best.id"]}]}}}


def each(*actions):
    return {"for": "i in range(4)", "do": list(actions)}


@pytest.mark.parametrize("actions, found", [
    ([each({"if": "best == none or best.sugar < Cell[i].sugar", "then": "best = Cell[i]"})], 1),
    ([each("best = best if i == 3 else Cell[i]")], 2),
    (["let newest = none", each("best = newest", "newest = Cell[i]")], 2),
    (["let other = best", "other = Cell[3]", "best = other"], 3),
    ([each({"if": "best != none and best.sugar > 0", "then": "push(seen, best)"},
           "best = Cell[i]")], 3)])
def test_a_local_that_starts_as_none_is_of_the_machine_it_comes_to_hold(orrery, actions, found):
    assert run_model(orrery, searching(actions))["found"] == found


def test_in_shared_code_its_machine_may_differ_with_each_use(orrery):
    keep = ["let best = none", {"if": "best != none", "then": "size = best.size"}]
    sending = {"fields": {"size": 5},
               "on_create": {"emit_message": {"message": "call", "target": "Hub[0]"}}}
    handling = {"actions": [*keep, "best = sender", "size += best.size"]}
    run = run_model(orrery, {
        "turns": 0, "messages": {"call": {}}, "observe": {"results": {"size": "Hub[0].size"}},
        "machines": {"Ant": sending, "Bee": sending,
                     "Hub": {"fields": {"size": 0}, "messages_accepted": {"call": [handling]}}}})
    assert run["size"] == 10


@pytest.mark.parametrize("first", ["best = self", "sugar = best.sugar"])
def test_it_cannot_hold_two_machines(orrery, first):
    model = write_model(orrery, searching([first, "best = Cell[0]", "best = self"]))
    assert "must be an entity of" in orrery("check", model, status=2).stderr
