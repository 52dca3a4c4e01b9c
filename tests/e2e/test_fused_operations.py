"""Aggregates that have an operation of their own give what the general loop gives."""
import pytest
from harness import read_results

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
