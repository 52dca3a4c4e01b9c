"""`order: keyed` through checkpoints, replays and branches. test_reference.py checks the order."""

import json

from harness import ROOT, assert_same_output, read_results
from sweeps import assert_resumes_alike

MIXED = ROOT / "tests/pins/order/keyed.yaml"  # with messages of several turns always in flight


def test_a_checkpoint_keeps_the_turn_in_which_each_message_was_sent(orrery):
    assert_resumes_alike(orrery, orrery.write("long.yaml", f"{{extends: {MIXED}, turns: 400}}"))
    orrery("replay", "out")
    orrery("replay", "out", "--rerun")


def test_futures_differ_in_their_order_and_a_rerun_finds_the_same(orrery):
    """Nothing is drawn, so only the ranks tell futures apart. The ballast has the trunk saved, and
    a rerun never loads it."""
    orrery.write("model.yaml", """
        turns: 12
        scheduling: {order: keyed}
        messages: {note: {serial: int}}
        machines:
          Writer:
            count: 6
            fields: {burnt: 0}
            events:
              - actions:
                  - {for: i in range(20000 if turn == 1 else 0), do: burnt += i}
                  - emit_message: {message: note, target: Reader, payload: [id], delay: 1 + id % 3}
          Reader:
            fields: {trace: 0}
            messages_accepted:
              note: [{actions: trace = (31 * trace + payload.serial) % 1000003}]
        observe:
          results: {trace: "Reader[0].trace"}
    """)
    orrery.write("job.yaml", json.dumps({"scenario": "model.yaml",
                                         "branch": {"at": 6, "replicates": 4}}))
    for threads in 1, 3:
        orrery("sweep", "job.yaml", "--backend", "vm", "--threads", threads, "-o", f"on{threads}")
    assert len({row["trace"] for row in read_results(orrery.folder / "on1")}) == 4
    assert_same_output(orrery.folder / "on1", orrery.folder / "on3")
    orrery("replay", "on3")
    orrery("replay", "on3", "--rerun")
