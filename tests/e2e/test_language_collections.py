"""Computed collections, writes to lists by position, and the draws and maths that go with them."""

import itertools
import json
import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from models import run_model

VALUES = [3.5, -1.0, 8.25, 3.5, 0.0, 12.0, -7.5]


def one(actions, results=None, count=1, turns=1, machine=None, **top):
    """Every M runs the actions each turn."""
    return {
        "turns": turns, "tables": {"values": VALUES}, **top,
        "machines": {"M": {
            "count": count, "fields": {"n": 0, "f": 0.0}, "references": {"boss": "M"},
            "lists": {"items": "int", "reals": "float", "friends": "M"},
            "events": [{"actions": actions}], **(machine or {})}},
        "observe": {"results": results or {}}}


def printed(run):
    return [line.split(": ", 1)[1] for line in run.stderr.splitlines() if line.startswith("turn ")]


def shown(orrery, actions, **options):
    """What the actions print, as Python values."""
    return [json.loads(line) for line in printed(run_model(orrery, one(actions, **options)))]


def test_collections_are_what_python_makes_them(orrery):
    texts = ["[1, 2.5, 3]", "[]", "[v * 2 for v in values if v > 0]", "sorted(values)",
             "sorted(-i for i in range(40))",
             "[i * j for i in range(4) for j in range(i) if j > 0]",
             "[10, 20, 30][1]", "sorted(values)[2]", "range(5, 9)[3]"]
    assert shown(orrery, [f"print({text})" for text in texts]) == [
        eval(text, {"values": VALUES}) for text in texts]


def test_argsort_is_stable_and_puts_nan_last(orrery):
    keys = random.Random(1).choices([-2.5, -0.0, 0.0, 1.0, 7.0, math.inf, math.nan], k=200)
    got = shown(orrery, ["print(argsort(keys[i] for i in range(200)))"], tables={"keys": keys})
    assert got == [np.argsort(keys, kind="stable").tolist()]


def test_statistics_agree_with_numpy(orrery):
    shares = [0, 0.1, 0.25, 0.5, 0.9, 1]
    got = shown(orrery, [f"print(quantile(values, {q}))" for q in shares]
                + ["print(median(range(4)))", "print(sd(values))"])
    assert got[:-1] == [*np.quantile(VALUES, shares), 1.5]
    assert got[-1] == pytest.approx(np.std(VALUES, ddof=1), rel=1e-14)


def test_statistics_of_too_few_are_nan(orrery):
    run = run_model(orrery, one([], {"a": "median(M[0].items)", "b": "sd([1])",
                                     "c": "median([1, .nan, 2])"}))
    assert all(math.isnan(value) for value in run["a", "b", "c"])


def test_maths_agrees_with_the_c_library(orrery):
    texts = ["tan(1.2)", "tanh(-0.7)", "log10(45.0)", "lgamma(0.3)", "hypot(1e200, 3e200)", "pi"]
    got = shown(orrery, [f"print({text})" for text in texts])
    assert got == pytest.approx([eval(text, vars(math)) for text in texts], rel=5e-16)
    exact = ["[log10(10.0 ** i) for i in range(9)]", "[clamp(i, 1, 3) for i in range(5)]"]
    assert shown(orrery, [f"print({text})" for text in exact]) == [[*range(9)], [1, 1, 2, 3, 3]]


def test_a_local_holds_the_members_as_they_were(orrery):
    assert shown(orrery, [
        "items = [3, 1, 2]", "let held = items", "push(items, 9)", "print(held)",
        {"for": "v in held", "do": ["held = [w + v for w in held]"]}, "print(held)",
        "items = sorted(items)", "print(items)", "reals = items", "print(reals[3] / 2)",
    ]) == [[3, 1, 2], [9, 7, 8], [1, 2, 3, 9], 4.5]


def test_a_child_leaves_its_spawners_collections_alone(orrery):
    create = ["let mine = [id, id + 10]",
              {"if": "id < 3", "then": [{"spawn": {"machine": "M"}}]}, "print(mine)"]
    assert shown(orrery, [], machine={"on_create": create, "max_count": 9}) == [
        [i, i + 10] for i in (3, 2, 1, 0)]


def test_continue_goes_to_the_next_member(orrery):
    skip = {"if": "n % 2 == 0", "then": ["continue"]}
    assert shown(orrery, [
        {"for": "i in range(5)", "do": ["n = i", skip, "print(n)"]},
        {"while": "n < 8", "do": ["n += 1", skip, "print(n)"]}]) == [1, 3, 5, 7]


@pytest.mark.parametrize("update", ["async", "sync"])
def test_edits_by_position_match_a_python_list_and_replay(orrery, update):
    rng, expected, actions = random.Random(2), [], []
    for _ in range(60):
        value, op = rng.randrange(-9, 9), rng.choice(["=", "+=", "-="])
        at = rng.randrange(len(expected) + 1)
        if at == len(expected) or rng.random() < 0.4:
            expected.insert(at, value)
            actions += [f"insert({name}, {at}, {value})" for name in ("items", "reals")]
        else:
            exec(f"expected[{at}] {op} {value}")
            actions += [f"{name}[{at}] {op} {value}" for name in ("items", "reals")]
    run = run_model(orrery, one(actions), scheduling=f"{{update: {update}}}")
    state = json.loads(orrery("replay", run.folder, "--run", 0, "--state").stdout)
    assert json.dumps(expected) in json.dumps(state)
    assert json.dumps([float(value) for value in expected]) in json.dumps(state)


def test_the_log_shows_an_elements_position(orrery):
    run = run_model(orrery, one(["reals = [1, 2]", "insert(reals, 1, 0.5)", "items = [4, 5]",
                                 "items[1] *= 3", "items[0] = 4"]))
    rows = orrery("log", run.folder, "--kind", "list_set", "--kind", "list_insert").stdout
    assert [row.split(",")[6:8] for row in rows.splitlines()[1:]] == [
        ["reals[1]", "0.5"], ["items[1]", "15"]]


def assert_uniform(counts, outcomes):
    assert set(counts) == set(outcomes)
    assert stats.chisquare(list(counts.values())).pvalue > 1e-4


@pytest.mark.parametrize("draw, size", [
    ("shuffled(range(4))", 4), ("sample(range(4), 2)", 2), ("sample(range(4), 3)", 3),
    ("sample([0, 1, 2, 3], 9)", 4), ("sample(i for i in range(9) if i < 4, 1)", 1),
    ("[m.id for m in sample(M, 2)]", 2), ("[m.id for m in sample(M.Active, 2)]", 2)])
def test_every_order_is_equally_likely(orrery, draw, size):
    drawn = shown(orrery, [f"let xs = {draw}", "print(xs)"],
                  count=4, turns=300)
    assert_uniform(Counter(map(tuple, drawn)), itertools.permutations(range(4), size))


def test_a_sample_passes_over_the_dropped(orrery):
    drawn = shown(orrery, [
        {"if": "id % 3 == 1", "then": ["drop"]},
        {"if": "turn > 1", "then": ["let xs = sample(M, 2)", "print([m.id for m in xs])"]}],
        count=7, turns=200)
    assert_uniform(Counter(map(tuple, drawn)), itertools.permutations([0, 2, 3, 5, 6], 2))


def test_a_small_sample_of_a_huge_range_is_quick(orrery):
    (drawn,) = shown(orrery, ["let xs = sample(range(10 ** 18), 5)", "print(xs)"])
    assert len(set(drawn)) == 5


def test_pick_weighted_follows_the_weights(orrery):
    drawn = Counter(shown(orrery, ["n = pick_weighted([1, 0, 3, 4][i] for i in range(4))",
                                   "print(n)"], turns=2000))
    assert set(drawn) == {0, 2, 3}
    assert stats.chisquare([drawn[0], drawn[2], drawn[3]], [250, 750, 1000]).pvalue > 1e-4
    run = run_model(orrery, one(["boss = self", "boss = pick_weighted(0 for m in M)"],
                                {"none": "M[0].boss == none"}))
    assert run["none"] == 1


@pytest.mark.parametrize("draw, law", [
    ("beta_dist(2, 5)", stats.beta(2, 5)), ("beta_dist(0.3, 0.6)", stats.beta(0.3, 0.6)),
    ("pareto(2.5, 3)", stats.pareto(2.5, scale=3))])
def test_a_continuous_draw_follows_its_law(orrery, draw, law):
    drawn = shown(orrery, [f"f = {draw}", "print(f)"], turns=4000)
    assert stats.kstest(drawn, law.cdf).pvalue > 1e-4


def test_negative_binomial_follows_its_law(orrery):
    drawn = shown(orrery, ["n = negative_binomial(3, 0.5)", "print(min(n, 12))"], turns=6000)
    law = stats.nbinom(0.5, 0.5 / 3.5)
    expected = 6000 * np.append(law.pmf(range(12)), law.sf(11))
    assert stats.chisquare(np.bincount(drawn), expected).pvalue > 1e-4


def test_a_long_inverse_gives_by_position_what_a_walk_gives(orrery):
    """Hubs come and go, so their indexes are made, followed, given up and outlived."""
    def model(pick, last):
        return {"turns": 30, "machines": {
            "Hub": {"count": 3, "max_count": 9, "events": [
                {"when": "chance(0.1)", "actions": [{"spawn": {"machine": "Hub"}}, "drop"]}]},
            "Fan": {"count": 400, "fields": {"seen": 0},
                    "references": {"hub": {"machine": "Hub", "inverse": "fans"}},
                    "events": [{"actions": [
                        {"if": "hub == none or chance(0.3)", "then": ["hub = pick(Hub)"]},
                        f"seen += pick({pick}).id * 1000 + last({last}).id"]}]}}}

    walk = "f for f in hub.fans"
    assert (run_model(orrery, model("hub.fans", "hub.fans"))["fingerprint"]
            == run_model(orrery, model(walk, walk))["fingerprint"])


@pytest.mark.parametrize("action, says", [
    ("n = [1, 2][2]", "the index 2 is outside a list of 2"),
    ("items[0] = 1", "the index 0 is outside a list of 0"),
    ("insert(items, -1, 1)", "the index -1 is outside"),
    ("f = quantile(values, 1.5)", "q must be from 0 to 1"),
    ("items = sample(range(3), -1)", "at least 0"),
    ("n = pick_weighted(0 for i in range(3))", "no member with a weight above 0"),
    ("n = pick_weighted(-i for i in range(3))", "must be finite and at least 0"),
    ("f = beta_dist(0, 1)", "above 0"),
    ("n = count([i for i in range(1000)])", "the limit of 99 elements")])
def test_a_fault_fails_the_run(orrery, action, says):
    assert says in run_model(orrery, one([action], limits={"elements": 99}), status=3)["error"]


@pytest.mark.parametrize("actions, says", [
    (["let xs = sorted(M)"], "argsort(e.field for e in"),
    (["let xs = argsort(values)"], "for positions, write"),
    (["n = pick_weighted(values)"], "for a position, write"),
    (["let xs = [1]", "push(xs, 2)"], "give it new members whole"),
    (["let xs = [1]", "xs = [0.5]"], "must be an int"),
    (["items = [0.5]"], "an element of 'items' must be an int"),
    (["items = 3"], "holds a collection"),
    (["n = [1, 2]"], "is a collection, not one value"),
    (["let xs = [self, 1]"], "like the others"),
    (["print(random())"], "draw into a local first"),
    (["continue"], "outside any loop")])
def test_a_mistake_is_refused_with_what_to_write(orrery, actions, says):
    orrery.write("m.yaml", json.dumps(one(actions)))
    assert says in orrery("check", "m.yaml", status=2).stderr


def test_a_quantile_beside_an_infinite_or_huge_value(orrery):
    run = run_model(orrery, {"turns": 0, "machines": {"M": {}}, "observe": {"results": {
        "above": "median([1, .inf])", "below": "quantile([-.inf, 1], 0.75)",
        "between": "median([-1e308, 1e308])"}}})
    assert run["above", "below", "between"] == (float("inf"), float("-inf"), 0)
