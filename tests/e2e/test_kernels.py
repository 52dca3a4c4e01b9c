"""With no log, a synchronous step stages its writes, skips its shuffle and is compiled as a kernel.
A full log turns all of that off, and so gives the expected values."""
import math

import pytest
from models import run_model

# Two chemicals, a threshold and a timer; in each step a field is written never, once or twice.
REACTION = """
params: {{side: 9, rate: 0.1}}
turns: 12
machines:
  Cell:
    topology:
      grid: {{width: side, height: 7, {grid}}}
    fields: {{u: random(), v: random(), lit: chance(0.5), age: 0}}
    events:
      - when: lit and u > 0.6
        actions: [lit = false, age = 0, u -= 0.25]
      - actions:
          - u += rate * sum(c.u - u for c in neighbors) / 8
          - u -= u * v * v
          - v = mean(c.v for c in neighbors) + u * v * v - rate * random()
          - if: max(c.u for c in neighbors) > 0.7
            then: ["lit = count(c for c in neighbors if c.lit) % 2 == 1"]
          - age = age + sum(c.age > age for c in neighbors) + 1
observe:
  results:
    u: sum(c.u * c.id for c in Cell)
    v: sum(c.v * c.id for c in Cell)
    lit: sum(c.id for c in Cell if c.lit)
    age: sum(c.age * c.id for c in Cell)
"""

GRIDS = ["wrap: true", "wrap: false, neighborhood: von_neumann", "radius: 2, wrap: false",
         "depth: 4, neighborhood: von_neumann"]


@pytest.mark.sampled(2)
@pytest.mark.parametrize("grid", GRIDS)
def test_a_grids_kernel_gives_what_single_steps_give(orrery, grid):
    model = REACTION.format(grid=grid)
    for side in (9, 2, 1):  # on a narrow torus a cell has fewer neighbours than its stencil
        logged = run_model(orrery, model, "--log", "full", backend="vm",
                           scheduling="{update: sync}", side=side)
        assert math.isfinite(logged["u"]) and logged["age"] > 0
        for backend in ("vm", "native"):
            assert run_model(orrery, model, "--log", "none", backend=backend,
                             scheduling="{update: sync}", side=side).row == logged.row


LATTICE = """
params: {{side: 9, fault: 0.0}}
turns: 6
machines:
  Site:
    topology:
      grid: {{width: side, height: 7, {grid}}}
    fields: {{spin: "uniform_int(-3, 3)", lit: chance(0.5), trace: 0.0}}
    events:
      - when: random() < exp(spin * sum(s.spin for s in neighbors) / -40.0)
        actions:
          - spin = -pick(neighbors).spin // (0 if chance(fault) else 1)
          - lit = count(s for s in neighbors if s.lit) % 3 == 1
          - for: s in neighbors
            do: [trace = trace / 2 + s.id]
observe:
  series: {{bonds: mean(s.spin * sum(t.spin for t in s.neighbors) for s in Site)}}
"""


@pytest.mark.parametrize("grid", GRIDS)
def test_a_shuffled_grids_kernel_gives_what_single_steps_give(orrery, grid):
    """A radius that a param gives hides the stencil, so each neighbour is then looked up."""
    model = LATTICE.format(grid=grid)
    radius = 2 if "radius" in grid else 1
    plain = LATTICE.format(grid=grid.replace("radius: 2, ", "") + f", radius: {radius} + side * 0")
    for params in ({"side": 40}, {"side": 2}, {"side": 40, "fault": 0.01, "status": 3}):
        expected = run_model(orrery, plain, backend="vm", **params)
        for backend in ("vm", "native"):
            run = run_model(orrery, model, backend=backend, **params)
            assert (run.row, run.log) == (expected.row, expected.log)


def test_a_shuffle_in_batches_keeps_its_order(orrery):
    """Each step notes its place, and `mixed` is pinned from a shuffle of one row at a time. With a
    passive state the rows are written down first, and otherwise they are not."""
    model = """
        turns: 1
        machines:
          M:
            count: 140000
            fields: {place: 0}
            states:
              Before: {events: [{actions: [place = count(M.After)], to: After}]}
              After: AFTER
        observe:
          results:
            total: sum(m.place for m in M)
            mixed: sum(m.place * (m.id % 1009) for m in M)
        """
    for after in ("{events: [{to: After}]}", "{passive_on_entry: true}"):
        run = run_model(orrery, model.replace("AFTER", after), "--log", "none")
        assert run["total", "mixed"] == (140000 * 139999 // 2, 4929414342969)


# Steps and handlers both change states, some of which are passive, and new entities join in.
FOREST = """
turns: 9
messages: {{spark: {{}}}}
machines:
  Storm:
    events:
      - actions:
          - emit_message: {{message: spark, target: pick(Tree)}}
  Tree:
    count: 4500
    max_count: 9000
    update: {update}
    initial_state: Green if id % 3 > 0 else Bare
    states:
      Bare:
        events:
          - when: chance(0.01)
            actions:
              - spawn: {{machine: Tree, as: seedling}}
              - emit_message: {{message: spark, target: seedling}}
          - to: Green if chance(count(Tree.Green) / 9000) else Bare
      Green:
        events:
          - when: pick(Tree).state == Burning or chance(0.1)
            to: Burning
          - actions:
              - emit_message: {{message: spark, target: pick(Tree)}}
        messages_accepted: {{spark: {{handlers: [{{when: chance(0.2), to: Burning}}]}}}}
      Burning:
        events: [{{to: Rock if chance(0.2) else Bare}}]
        messages_accepted: {{spark: {{handlers: [{{to: Green}}]}}}}
      Rock: {{passive_on_entry: true}}
observe:
  series: {{green: count(Tree.Green), bare: count(Tree.Bare), rock: count(Tree.Rock)}}
"""


@pytest.mark.parametrize("backend, update, scheduling", [
    ("native", "async", "{update: sync}"), ("vm", "async", "{update: sync}"), ("vm", "sync", "{}"),
    ("vm", "sync", "{delivery: step}")])
def test_staged_states_are_those_that_the_commit_would_write(orrery, backend, update, scheduling):
    model = FOREST.format(update=update).replace("    update: async\n", "")
    logged, staged = (run_model(orrery, model, "--log", log, backend=on, scheduling=scheduling)
                      for log, on in (("full", "vm"), ("none", backend)))
    assert staged.row == logged.row
    for name in ("green", "bare", "rock"):
        assert staged.series(name) == logged.series(name) and logged.series(name)[9] > 100


def test_a_loop_that_is_only_sometimes_over_own_neighbors_follows_its_cell(orrery):
    model = """
        turns: 1
        scheduling: {update: sync}
        machines:
          Cell:
            topology: {grid: {width: 9, height: 7, neighborhood: von_neumann}}
            fields: {around: 0.0}
            events:
              - actions:
                  - let centre = Cell[4, 3]
                  - if: x == 1
                    then: [centre = self]
                  - for: c in centre.neighbors
                    do: [around += c.x / 4]
        observe:
          results: {total: sum(c.around for c in Cell)}
        """
    assert run_model(orrery, model, "--log", "none", backend="native")["total"] == 7 * (1 + 8 * 4)


def test_steps_in_fixed_order_see_the_writes_before_them(orrery):
    model = """
        turns: 1
        scheduling: {order: fixed}
        machines:
          Cell:
            topology:
              grid: {width: 40, height: 3, wrap: false, neighborhood: von_neumann}
            fields: {depth: 0.0}
            events:
              - actions: [depth = 1 + max(c.depth for c in neighbors)]
        observe:
          results: {corner: last(Cell).depth}
        """
    assert run_model(orrery, model, "--log", "none", backend="native")["corner"] == 40 + 3 - 1


FAILING = """
turns: 3
scheduling: {{update: sync}}
machines:
  Cell:
    count: 60
    fields: {{size: 1}}
    initial_state: {initial}
    states:
      Awake:
        events:
          - actions: ["size = 10 // (0 if turn == 2 and chance(0.2) else 1)"]
      Asleep: {asleep}
"""


@pytest.mark.parametrize("backend", ["vm", "native"])
@pytest.mark.parametrize("initial, asleep", [
    ("Awake", "{events: [{to: Awake}]}"),
    ("Asleep if id % 3 == 0 else Awake", "{passive_on_entry: true}")])
def test_a_skipped_shuffle_blames_the_entity_that_would_have_failed_first(orrery, backend, initial,
                                                                          asleep):
    model, blamed = FAILING.format(initial=initial, asleep=asleep), set()
    for seed in range(1, 5):
        skipped, shuffled = (
            run_model(orrery, model, "--log", log, "--seed", seed, backend=on, status=3)
            for log, on in (("none", backend), ("full", "vm")))
        assert "division by zero" in shuffled.stderr
        assert (skipped.row, skipped.stderr) == (shuffled.row, shuffled.stderr)
        blamed.add(shuffled.stderr)
    assert len(blamed) > 1


@pytest.mark.parametrize("backend", ["vm", "native"])
def test_a_remembered_result_is_the_result(orrery, backend):
    """There are more arguments than places to remember them. `+ zero` hides that they are few."""
    calls = ["exp({} / 300)", "log(1 + {})", "0.99 ** {}", "(1 + {}) ** 0.5", "sin({})", "cos({})",
             "exp({} * 0.01)", "exp({} / 0.01e4)", "sin({} * 0.01)", "sin({} / 0.01)",
             "tanh(-0.01 * {})", "log(7.5 / {})"]
    results = {f"r{i}_{kind}": f"sum({call.format(argument)} for n in range(2000))"
               for i, call in enumerate(calls)
               for kind, argument in (("few", "(n % 700)"), ("any", "(n % 700 + One[0].zero)"))}
    run = run_model(orrery, {"turns": 1, "machines": {"One": {"fields": {"zero": 0.0}}},
                             "observe": {"series": results, "results": results}}, backend=backend)
    assert run["r0_few"] == pytest.approx(sum(math.exp(n % 700 / 300) for n in range(2000)))
    for i in range(len(calls)):
        assert run.series(f"r{i}_few") == run.series(f"r{i}_any")


def test_the_mean_of_an_int_field_is_that_of_floats_added_in_order(orrery):
    """The larger fields have totals that a float cannot hold."""
    sizes = [1, 2 ** 42, 2 ** 44, 2 ** 47, -2 ** 52]
    run = run_model(orrery, {
        "turns": 0,
        "machines": {"M": {"count": 999, "fields": {
            f"f{i}": f"{size} * (id % 5 - 1) + id % 2" for i, size in enumerate(sizes)}}},
        "observe": {"results": {f"r{i}": f"mean(m.f{i} for m in M)" for i in range(len(sizes))}}})
    for i, size in enumerate(sizes):
        total = 0.0
        for n in range(999):
            total += size * (n % 5 - 1) + n % 2
        assert run[f"r{i}"] == total / 999
