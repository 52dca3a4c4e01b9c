"""A scenario's own functions, scenarios built on others, and print and assert."""

import json

import pytest

from harness import read_results
from models import run_model
from scenario_parts import each, when


def model(functions, actions, results=None, **machine):
    return {
        "turns": 1, "functions": functions, "enums": {"Size": ["small", "x-large"]},
        "machines": {"M": {
            "fields": {"n": 0, "x": 0.0}, "lists": {"items": "int"}, "references": {"boss": "M"},
            "events": [{"actions": actions}], **machine}},
        "observe": {"results": {"n": "M[0].n", "x": "M[0].x", **(results or {})}}}


def test_a_lone_return_needs_no_list(orrery):
    run = run_model(orrery, model({"twice(v)": "return 2 * v"}, ["n = 1 + twice(3)"]))
    assert run["n"] == 7


def test_a_function_runs_as_its_body_written_out(orrery):
    """The draws show that each argument is evaluated once, from left to right."""
    functions = {"gap(a, b)": "a * a - b", "bump(v)": ["v += 1", "n += v * v"]}
    called = ["x = gap(random(), gap(random(), 2))", "bump(uniform_int(1, 99))"]
    written = ["let a = random()", "let b = random()", "x = a * a - (b * b - 2)",
               "let v = uniform_int(1, 99) + 1", "n += v * v"]
    assert (run_model(orrery, model(functions, called))["fingerprint"]
            == run_model(orrery, model({}, written))["fingerprint"])


def test_each_call_takes_its_own_types(orrery):
    run = run_model(orrery, model({"twice(x)": "2 * x"}, ["n = twice(4)", "x = twice(0.25)"]))
    assert run["n", "x"] == (8, 0.5)


def test_return_leaves_only_the_function(orrery):
    functions = {
        "first_odd()": [each("m in M.Active", when("m.id % 2 == 1", "return m")), "return none"],
        "half(v)": [when("v == 0", "return 0"), "return v / 2"],
        "early()": ["n += 1", "return", "n += 1000"]}
    actions = [each("m in M.Active", "let odd = first_odd()", "n += 10 * odd.id", "early()"),
               "x = half(3)"]
    assert run_model(orrery, model(functions, actions, count=3))["n", "x"] == (33, 1.5)


def test_drop_in_a_function_ends_the_step(orrery):
    functions = {"leave()": [each("m in M.Active", when("id > 0", "drop"))]}
    run = run_model(orrery, model(functions, [each("m in M.Active", "leave()"), "n = 5"],
                                  {"left": "count(M)"}, count=4))
    assert run["n", "left"] == (5, 1)


def test_collections_go_in_and_come_out(orrery):
    functions = {
        "add(list, values)": [each("v in values", "push(list, v)")],
        "top(xs, k)": "[sorted(xs)[count(xs) - 1 - i] for i in range(k)]",
        "evens(k)": [when("k < 0", "return []"), "return [2 * i for i in range(k)]"],
        "take()": ["return pop_first(items)"]}
    actions = ["add(items, top(evens(5), 2))", "add(items, evens(-1))", "n = take()",
               "x = sum(items)"]
    assert run_model(orrery, model(functions, actions))["n", "x"] == (8, 6)


def test_a_function_that_changes_only_locals_serves_in_any_expression(orrery):
    functions = {"factorial(k)": ["let n = 1", each("i in range(k)", "n *= i + 1"), "return n"]}
    run = run_model(orrery, model(functions, ["n = 1 + factorial(3)"],
                                  {"a": "factorial(5) + factorial(2)", "b": "count(M)"},
                                  count="factorial(3)"))
    assert run["n", "a", "b"] == (7, 122, 6)


def test_a_machines_function_comes_first_and_a_built_in_last(orrery):
    scenario = model({"f()": "1", "abs(v)": "v + 100", "range(v)": "[7]"},
                     ["n = f() + abs(-1) + sum(range(3))"], {"top": "f()"})
    scenario["machines"]["M"]["functions"] = {"f()": "20"}
    run = run_model(orrery, scenario)
    assert run["n", "top"] == (126, 1)


def test_new_words_stay_free_as_names(orrery):
    fields = {"n": 0, "x": 0.0, "pi": 3, "continue": 0, "return": 1, "print": 0, "sample": 2}
    actions = ["continue = pi", "return += continue", "print = return * sample", "n = print"]
    assert run_model(orrery, model({}, actions, fields=fields))["n"] == 8


@pytest.mark.parametrize("functions, action, says", [
    ({"f(a)": "g(a)", "g(a)": "f(a)"}, "n = f(1)", "f calls itself"),
    ({"f(a, b)": "a"}, "n = f(1)", "write f(a, b)"),
    ({"f()": "hidden"}, ["let hidden = 1", "n = f()"], "unknown name 'hidden'"),
    ({"f()": [when("n > 0", "return 1")]}, "n = f()", "may end without a value"),
    ({"f()": [when("n > 0", "return"), "return 1"]}, "n = f()", "may end without a value"),
    ({"f()": ["n += 1", "return n"]}, "x = 2 * f()", "may change only its locals"),
    ({"f()": [when("n > 0", "return self"), "return 1"]}, "n = f()", "like the function's others"),
    ({"f()": ["break"]}, each("i in range(2)", "f()"), "outside any loop"),
    ({"f(1)": "2"}, "n = 0", "then its parameters"),
    ({"f(a, a)": "2"}, "n = 0", "two parameters called 'a'"),
    ({"infect(a)": "2"}, "n = infcet(1)", "did you mean 'infect'"),
    ({}, "return 3", "only a function can give a value")])
def test_a_mistake_is_refused_with_what_to_write(orrery, functions, action, says):
    orrery.write("m.yaml", json.dumps(model(functions, [action])))
    assert says in orrery("check", "m.yaml", status=2).stderr


def test_deep_expansion_is_refused(orrery):
    functions = {f"f{i}()": f"f{i + 1}()" + " + 1" * 400 for i in range(30)} | {"f30()": "1"}
    orrery.write("m.yaml", json.dumps(model(functions, ["n = f0()"])))
    assert "past the depth limit" in orrery("check", "m.yaml", status=2).stderr


FAULTY = """
    turns: 1
    functions:
      share(a, b): a // BODY
    machines:
      M:
        fields: {n: 0}
        events: [{actions: ["n = share(1, n)"]}]
    """


def test_an_error_names_the_function_and_the_call(orrery):
    orrery.write("m.yaml", FAULTY.replace("BODY", "self"))
    said = orrery("check", "m.yaml", status=2).stderr
    assert "m.yaml:3:" in said and "m.yaml:7:30: note: in this call of share" in said
    orrery.write("m.yaml", FAULTY.replace("BODY", "b"))
    said = orrery("run", "m.yaml", "-o", "out", status=3).stderr
    assert "m.yaml:3:18: turn 1, M 0: integer division by zero (in the call at m.yaml:7:30)" in said


def test_print_shows_each_type_and_changes_nothing(orrery):
    action = "print('at', n, x + 0.1, n < 1, self, boss, state, Size[1], [1, 2], M)"
    run = run_model(orrery, model({}, [action]))
    assert "turn 1, M 0: at 0 0.1 true M[0] none Active x-large [1, 2] [M[0]]\n" in run.stderr
    assert run["fingerprint"] == run_model(orrery, model({}, []))["fingerprint"]


def test_a_sweep_prints_nothing_but_still_asserts(orrery):
    orrery.write("m.yaml", json.dumps(model({}, ["print('hello')", "assert(n > 0)"])))
    orrery.write("job.yaml", "scenario: m.yaml")
    assert "hello" not in orrery("sweep", "job.yaml", "-o", "out", status=3).stderr
    (row,) = read_results(orrery.folder / "out")
    assert row["error"].endswith("turn 1, M 0: assertion failed: assert(n > 0)")


def test_extends_merges_maps_and_replaces_the_rest(orrery):
    orrery.write("lib/people.csv", "age\n30\n50\n")
    orrery.write("lib/base.yaml", """
        params: {rate: 1, bonus: 0}
        turns: 9
        stop_when: turn == 2
        functions: {pay(): 1000}
        machines:
          Person:
            from: people.csv
            fields: {age: 0}
            events: [{actions: [age += 1000]}]
          Spare: {}
        observe: {results: {total: sum(p.age for p in Person) + bonus, gone: 1}}
        """)
    orrery.write("lib/bonus.yaml", "params: {bonus: 7, rate: 5}")
    orrery.write("m.yaml", """
        extends: [lib/base.yaml, lib/bonus.yaml]
        params: {rate: 2}
        turns: 3
        stop_when: null
        functions: {pay(): rate}
        machines:
          Person: {events: [{actions: [age += pay()]}]}
          Spare: ~
        observe: {results: {gone: null}}
        """)
    assert list(json.loads(orrery("run", "m.yaml", "--dump").stdout)["machines"]) == ["Person"]
    orrery("run", "m.yaml", "-o", "out")
    (row,) = read_results(orrery.folder / "out")
    assert row["total"] == str(30 + 50 + 2 * 3 * 2 + 7) and "gone" not in row
    for path in (orrery.folder / "lib").iterdir():
        path.unlink()
    orrery("replay", "out", "--rerun")


def test_extends_reports_a_mistake_in_its_own_file_and_refuses_a_cycle(orrery):
    orrery.write("a.yaml", "extends: b.yaml\nturns: 1")
    orrery.write("b.yaml", "machines: {M: {count: many}}")
    assert "b.yaml:1:23: error" in orrery("check", "a.yaml", status=2).stderr
    orrery.write("b.yaml", "extends: a.yaml")
    assert "a.yaml extends itself" in orrery("check", "a.yaml", status=2).stderr
