"""Enums, and tables as expressions read them."""

import json

import pytest

from models import run_model

TOP = {
    "enums": {"Sex": ["F", "M"], "Band": ["0-17", "18-64", "65+"], "Health": ["S", "I", "R"]},
    "params": {"R": 2.5},
    "tables": {"weights": [1, 10, 100], "payoff": [[3, 0], [5, 1]], "rates": ["R", "2 * R", 1],
               "next": ["Health.I", "R", "S"]}}


def model(results, actions=(), **top):
    return {
        "turns": 1, **TOP, "messages": {"grow": {"band": "Band"}}, **top,
        "machines": {"P": {
            "count": "count(weights) + 1", "lists": {"past": "Band"},
            "fields": {"sex": "Sex.F if id < 3 else M", "band": "Band[id % 3]", "h": "Health.S"},
            "events": [{"actions": list(actions)}],
            "messages_accepted": {"grow": [
                {"actions": ["push(past, band)", "band = payload.band"]}]}}},
        "observe": {"results": {f"r{i}": text for i, text in enumerate(results)}}}


def check(orrery, expected, actions=(), **options):
    run = run_model(orrery, model(expected, actions), **options)
    assert {text: run[f"r{i}"] for i, text in enumerate(expected)} == expected


def test_labels_compare_count_and_index(orrery):
    check(orrery, {
        "count(p for p in P if p.sex == F)": 3, "count(p for p in P if M == p.sex)": 1,
        "count(p for p in P if '65+' == p.band)": 1,
        "count(p for p in P if p.band >= '18-64')": 2,
        "count(p for p in P if p.band in ['0-17', '65+'])": 3,
        "sum(weights[p.band] for p in P)": 112, "int(Band['65+'])": 2,
        "sum(int(h) for h in Health)": 3, "count(Band)": 3, "last(Sex) == M": 1})


@pytest.mark.parametrize("update", ["async", "sync"])
def test_labels_go_in_fields_lists_and_payloads(orrery, update):
    send = {"emit_message": {"message": "grow", "target": "self", "payload": ["65+"]}}
    check(orrery, {"all(p.band == '65+' for p in P)": 1, "int(P[1].past[0])": 1,
                   "all(p.h == R for p in P)": 1, "R": 2.5},
          [send, "h = next[next[h]]"], scheduling=f"{{update: {update}}}")


def test_vectors_and_matrices_are_collections(orrery):
    check(orrery, {
        "payoff[1, 0]": 5, "payoff[1][1]": 1, "last(payoff[0])": 0, "count(payoff)": 2,
        "sum(sum(row) for row in payoff)": 9, "max(weights)": 100, "10 in weights": 1,
        "first(argmax(sum(row) for row in payoff))": 5, "sum(rates)": 8.5})


def test_a_cell_follows_the_params_of_its_run(orrery):
    orrery.write("m.yaml", json.dumps(model(["rates[1]"])))
    assert "14" in orrery("run", "m.yaml", "-o", "out", "--set", "R=7").stdout.split()


@pytest.mark.parametrize("text, says", [
    ("weights[3]", "the index 3 is outside the table 'weights', which has 3 values"),
    ("payoff[-1, 0]", "which has 2 rows"), ("payoff[0, 2]", "which has 2 columns"),
    ("int(Band[3])", "the index 3 is outside")])
def test_an_index_outside_fails_the_run(orrery, text, says):
    assert says in run_model(orrery, model([text]), status=3)["error"]


@pytest.mark.parametrize("text, top, says", [
    ("P[0].sex == Band[0]", {}, "must be a label of Sex"),
    ("P[0].sex + 1", {}, "int() gives a label's position"),
    ("P[0].band == '65'", {}, "did you mean '65+'"),
    ("int(F)", {}, "write Sex.F"), ("int('65+')", {}, 'write Band["65+"]'),
    ("weights[0, 1]", {}, "write one index"),
    ("1", {"tables": {"weights": [[1, 2], [3]]}}, "a list of one length"),
    ("1", {"tables": {"weights": ["random()"]}}, "params alone"),
    ("1", {"enums": {"Band": ["a", "a"]}}, "the label 'a' twice")])
def test_a_mistake_is_refused_with_what_to_write(orrery, text, top, says):
    orrery.write("m.yaml", json.dumps(model([text], **top)))
    assert says in orrery("check", "m.yaml", status=2).stderr
