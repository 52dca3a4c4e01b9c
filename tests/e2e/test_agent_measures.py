"""Agents in C that record, read tables and enums, and publish their fields only when needed."""

import pytest

from harness import ROOT, run
from models import run_model


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "libagent.so"
    run(["cc", "-shared", "-fPIC", "-I", ROOT / "include", ROOT / "tests/e2e/measuring_agent.c",
         "-o", path])
    return path


def agents(library, name, count=1, turns=10, **top):
    return {"turns": turns, **top, "machines": {
        "A": {"count": count, "plugin": {"library": str(library), "type": name}}}}


def ask(orrery, library, question, status=0):
    orrery.write("plan.csv", "day,rate\n0,1\n10,2\n20,4\n")
    orrery.write("risk.csv", "band,death\n18-64,0.01\n65+,0.125\n")
    return run_model(orrery, agents(
        library, "Asker", params={"question": question, "w": 0.25},
        enums={"Band": ["0-17", "18-64", "65+"]}, observe={"results": {"answer": "A[0].real"}},
        tables={"weights": [0.5, "3 * w"], "payoff": [[1, 2, 3], [4, 5, 6]],
                "plan": {"from": "plan.csv", "key": "day", "between": "linear",
                         "columns": {"day": "int", "rate": "float"}},
                "risk": {"from": "risk.csv", "key": "band",
                         "columns": {"band": "Band", "death": "float"}}}), status=status)


@pytest.mark.parametrize("question, answer", enumerate([3, 3, 0.75, 6, 1, 3, -1, 0.125, 3, 5]))
def test_an_agent_reads_tables_and_enums(orrery, library, question, answer):
    assert ask(orrery, library, question)["answer"] == answer


@pytest.mark.parametrize("question, words", enumerate([
    "there is no table 'plam'", "there is no row 2: 'payoff' has 2", "orr_table_double",
    "has no `key`", "has no row for the key 0", "there is no column 'rate'",
    "there is no label '66+'", "there is no label -1", "there is no tally 2"], 10))
def test_asking_for_what_is_not_there_fails_the_run(orrery, library, question, words):
    error = ask(orrery, library, question, status=3)["error"]
    assert error.startswith("turn 1, A 0: ") and words in error


def test_an_enum_param_arrives_as_its_position(orrery, library):
    assert ask(orrery, library, 'Band["65+"]')["answer"] == 0.75


def test_an_agent_records_after_the_warmup(orrery, library):
    """Agent 0 steps at every turn, and agent 1 at the odd ones."""
    done = run_model(orrery, agents(library, "Wanderer", 2, observe={
        "warmup": 4, "results": {"both": "turn_seen_count + id_seen_count"}}))
    assert done["turn_seen_count", "turn_seen_mean", "id_seen_mean", "both"] == (
        9, (45 + 21) / 9, 3 / 9, 18)
    orrery("replay", done.folder, "--rerun", "--plugin", library)


@pytest.mark.parametrize("update", ["async", "sync"])
def test_fields_that_are_published_late_give_the_same_run(orrery, library, update):
    """A log has every field published at every step. Without one, `real` waits until the end."""
    model = agents(library, "Wanderer", 5, 30, scheduling={"update": update}, observe={
        "series": {"n": {"value": "count(A)", "by": "A.odd"}, "steps": "sum(a.steps for a in A)"},
        "results": {"real": "sum(a.real for a in A)"}})
    model["machines"]["Watcher"] = {"fields": {"seen": 0},
                                    "events": [{"actions": ["seen += pick(A).whole"]}]}
    logged, plain = run_model(orrery, model), run_model(orrery, model, "--log", "none")
    assert plain.row == logged.row and plain["real"] > 0
    for name in ("n[true]", "steps"):
        assert plain.series(name) == logged.series(name)
    states = [orrery("replay", done.folder, "--state", "--turn", 7, "--rerun", "--plugin",
                     library).stdout for done in (logged, plain)]
    assert states[0] == states[1] != ""


def test_a_full_inbox_fails_the_run_if_the_type_asks(orrery, library):
    error = run_model(orrery, agents(library, "Strict", 2), status=3)["error"]
    assert error.startswith("turn 3: mail to A 1 found its inbox full")


def test_a_type_of_version_1_has_none_of_the_later_members(orrery, library):
    assert run_model(orrery, agents(library, "Old", 2))["mailbox_drops"] == 2 * 9 - 3
