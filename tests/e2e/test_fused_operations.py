"""The engine's short cuts give what the general way gives."""
import pytest
from harness import read_results
from models import run_model

# A filter or a `+ 0` is enough to get the general loop.
PAIRS = [
    ("sum(c.lit for c in cell.neighbors)", "sum(c.lit for c in cell.neighbors if true)"),
    ("sum(c.size for c in cell.neighbors)", "sum(c.size + 0 for c in cell.neighbors)"),
    ("count(c for c in cell.neighbors if c.lit)", "sum(1 for c in cell.neighbors if c.lit)"),
    ("count(c for c in cell.neighbors if c.size == cell.size)",
     "sum(1 for c in cell.neighbors if c.size == cell.size)"),
    ("count(a for a in cell.ants if a.kind == 1)", "sum(1 for a in cell.ants if a.kind == 1)"),
    ("count(a for a in cell.ants if a.state == Old)",
     "sum(1 for a in cell.ants if a.state == Old)"),
    ("sum(count(a for a in c.ants if a.kind == 2) for c in cell.neighbors)",
     "sum(sum(a.kind == 2 for a in c.ants) for c in cell.neighbors)"),
]

SCENARIO = """
turns: 20
machines:
  Cell:
    topology: {topology}
    {count}
    fields:
      lit: chance(0.4)
      size: uniform_int(-2, 2)
    passive_on_entry: true
  Ant:
    count: 300
    fields: {{kind: id % 3}}
    references:
      home: {{machine: Cell, inverse: ants}}
    states:
      Young:
        events: &wander
          - when: chance(0.03)
            actions: [drop]
          - actions: [home = pick(Cell)]
            to: Old if chance(0.5) else Young
      Old:
        events: *wander
observe:
  results:
"""


@pytest.mark.parametrize("topology, count", [
    ("{grid: {width: 7, height: 5}}", ""),
    ("{grid: {width: 7, height: 5, neighborhood: von_neumann, wrap: false}}", ""),
    ("{erdos_renyi: {mean_degree: 6}}", "count: 40"),
])
def test_each_agrees_with_its_loop(orrery, tmp_path, topology, count):
    text = SCENARIO.format(topology=topology, count=count)
    for i, (fused, loop) in enumerate(PAIRS):
        text += f"    differ{i}: count(cell for cell in Cell if {fused} != {loop})\n"
        text += f"    nonzero{i}: count(cell for cell in Cell if {fused} != 0)\n"
    orrery("run", orrery.write("model.yaml", text), "-o", "out")
    row, = read_results(tmp_path / "out")
    for i, pair in enumerate(PAIRS):
        assert int(row[f"differ{i}"]) == 0, pair
        assert int(row[f"nonzero{i}"]) > 10, pair


@pytest.mark.parametrize("backend", ["vm", "native"])
def test_sole_writes_land_alike_with_and_without_a_log(orrery, backend):
    """With no log they go to copies of their columns, which the spawns move in mid-turn."""
    model = """
        turns: 6
        scheduling: {update: sync}
        machines:
          Apart:
            count: 3
            fields: {held: id}
            events:
              - actions: ["held = Apart[(id + 1) % 3].held"]
          Cell:
            count: 3
            max_count: 1000
            fields: {size: id, level: 0.5, lit: false}
            events:
              - actions:
                  - {if: turn % 2 == 0, then: size = size + 10}
                  - level = level + size
                  - lit = not lit
                  - spawn: {machine: Cell, set: {size: 100}}
        observe:
          results:
            held: Apart[1].held
            size: Cell[1].size
            level: Cell[1].level
            lit: count(c for c in Cell if c.lit)
            newborn: count(c for c in Cell if c.size == 100)
        """
    staged, noted = (run_model(orrery, model, "--log", log, backend=backend)
                     for log in ("none", "full"))
    assert staged["held", "size", "level", "lit", "newborn"] == (1, 31, 66.5, 63, 96)
    assert staged.row == noted.row


@pytest.mark.parametrize("backend", ["vm", "native"])
def test_a_population_large_enough_to_be_fetched_ahead(orrery, backend):
    """Those with no neighbours send to none."""
    run = run_model(orrery, """
        turns: 2
        scheduling: {work: event}
        messages: {call: {}}
        machines:
          Node:
            count: 9000
            topology: {erdos_renyi: {mean_degree: 1}}
            fields: {calls: 0, seen: 0, one: 1}
            events:
              - actions:
                  - seen += sum(n.one for n in neighbors)
                  - emit_message: {message: call, target: pick(neighbors)}
            messages_accepted: {call: [actions: calls += 1]}
        observe:
          results:
            wrong: count(n for n in Node if n.seen != 2 * count(n.neighbors))
            alone: count(n for n in Node if count(n.neighbors) == 0)
            calls: sum(n.calls for n in Node)
        """, "--log", "none", backend=backend)
    assert run["wrong"] == 0 and run["alone"] > 3000
    assert run["calls", "messages_dropped"] == (2 * (9000 - run["alone"]), 2 * run["alone"])
