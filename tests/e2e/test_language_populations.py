"""How entities come to be: counts, grids, networks and CSV files."""

import pytest

from models import run_model, write_model


def neighbours(orrery, topology, *flags, **machine):
    """Each entity's neighbours, in order."""
    run = run_model(orrery, {"turns": 0, "machines": {"M": {
        "topology": topology, "lists": {"near": "int"}, **machine,
        "on_create": [{"for": "other in neighbors", "do": ["push(near, other.id)"]}]}}}, *flags)
    lists = [[] for _ in run.rows("create")]
    for row in run.rows("list_push"):
        lists[row.entity].append(row.value)
    return lists


@pytest.mark.parametrize("options, of_corner", [
    ({}, [19, 15, 16, 4, 1, 9, 5, 6]),
    ({"wrap": False}, [1, 5, 6]),
    ({"neighborhood": "von_neumann"}, [15, 4, 1, 5]),
    ({"neighborhood": "von_neumann", "radius": 2}, [10, 19, 15, 16, 3, 4, 1, 2, 9, 5, 6]),
    ({"wrap": False, "radius": 2}, [1, 2, 5, 6, 7, 10, 11, 12])])
def test_a_grids_neighbours_come_by_dy_then_dx(orrery, options, of_corner):
    lists = neighbours(orrery, {"grid": {"width": 5, "height": 4, **options}})
    assert len(lists) == 20 and lists[0] == of_corner


@pytest.mark.parametrize("wrap, outside", [(True, (14, 0, 7)), (False, (-1, -1, -1))])
def test_cells_are_found_by_x_and_y(orrery, wrap, outside):
    def found(cell):
        return f"Cell[{cell}].id if Cell[{cell}] != none else -1"

    run = run_model(orrery, {
        "turns": 0, "params": {"wrap": wrap},
        "machines": {"Cell": {"topology": {"grid": {"width": 5, "height": 3, "wrap": "wrap"}},
                              "fields": {"code": "10 * x + y"}}},
        "observe": {"results": {
            "sound": "all(Cell[c.x, c.y] == c and c.id == c.y * 5 + c.x for c in Cell)",
            "code": "Cell[13].code", "a": found("-1, -1"), "b": found("5, 0"),
            "c": found("-13, 31")}}})
    assert run["sound", "code"] == (1, 32) and run["a", "b", "c"] == outside


def test_a_ring_comes_by_id(orrery):
    assert neighbours(orrery, {"ring": {"degree": 4}}, count=7)[1] == [0, 2, 3, 6]


@pytest.mark.parametrize("topology, ends", [
    ({"watts_strogatz": {"degree": 4, "rewire": 0.5}}, 800),
    ({"barabasi_albert": {"links": 2}}, 794),
    ({"erdos_renyi": {"mean_degree": 4}}, pytest.approx(800, abs=160))])
def test_a_network_follows_the_seed(orrery, topology, ends):
    lists = neighbours(orrery, topology, count=200)
    assert sum(map(len, lists)) == ends
    assert lists == neighbours(orrery, topology, count=200, fields={"drawn": "random()"})
    assert lists != neighbours(orrery, topology, "--seed", 2, count=200)


def test_edges_from_a_file_are_undirected_and_simple(orrery):
    orrery.write("links.csv", "source,target\n3,0\n0,1\n1,0\n2,2\n")
    assert neighbours(orrery, {"edges": "links.csv"}, count=5) == [[1, 3], [0], [], [0], []]


def started_by(initial_state):
    """A cell that was never set would hold the first state of `Earlier`."""
    return {"turns": 0, "observe": {"results": {"on": "sum(2 ** c.id for c in Cell.On)"}},
            "machines": {"Earlier": {}, "Cell": {
                "count": 6, "topology": {"ring": {"degree": 2}}, "references": {"to": "Earlier"},
                "fields": {"size": "id + 1", "lit": True}, "states": {"Off": {}, "On": {}},
                "initial_state": initial_state}}}


@pytest.mark.parametrize("condition, on", [
    ("count(neighbors) == 2 and last(neighbors).id == 5", 0b010001),
    ("not any(n.state == On for n in neighbors if n.id < id)", 0b010101),
    ("sum(n.size for n in first(neighbors).neighbors if n.id <= id) > 4", 0b111000)])
def test_an_initial_state_reads_the_neighbours_made_before_it(orrery, condition, on):
    assert run_model(orrery, started_by(f"On if {condition} else Off"))["on"] == on


@pytest.mark.parametrize("initial_state", [
    "first(neighbors).state",
    "On if sum(n.size for n in neighbors) > 0 else Off",
    "On if count(n for n in neighbors if n.lit) > 0 else Off",
    "On if count(n for n in neighbors if n.size == 2) > 0 else Off",
    "On if count(n for n in neighbors if n.state == Off) > 0 else Off"])
def test_it_cannot_read_those_made_after(orrery, initial_state):
    error = run_model(orrery, started_by(initial_state), status=3)["error"]
    assert "turn 0, Cell 0: `initial_state` reads the neighbour 1, which is not made yet" in error


@pytest.mark.parametrize("table, warned", [
    ("home\n0\n", True), ("work\n0\n", False), ("home,state\n0,In\n", False)])
def test_it_is_warned_that_a_files_references_come_later(orrery, table, warned):
    orrery.write("people.csv", table)
    run = run_model(orrery, {"turns": 0, "machines": {"House": {}, "Person": {
        "from": "people.csv", "references": {"home": "House", "work": "House"},
        "initial_state": "Out if home == none else In", "states": {"In": {}, "Out": {}}}}})
    assert ("'home' is still none here" in run.stderr) == warned


def test_a_population_from_a_file(orrery):
    orrery.write("people.csv", "age,state,income,retired\n30,Ill,,false\n,,2.5,\n70,Well,4,\n")
    run = run_model(orrery, """
        turns: 1
        machines:
          Person:
            from: people.csv
            fields: {age: 100 // id, income: age * 10.0, retired: age > 65}
            initial_state: Old if retired else Well
            states:
              Well:
                events:
                  - actions: [spawn: {machine: Person}]
              Ill:
              Old:
            max_count: 9
        observe:
          results:
            ages: sum(p.age * 1000 ** p.id for p in Person)
            income: sum(p.income for p in Person)
            retired: count(p for p in Person if p.retired)
            states: Person[0].state == Ill and Person[1].state == Old and Person[2].state == Well
    """)
    assert run["ages", "income", "retired", "states"] == (33070100030, 636.5, 2, 1)


@pytest.mark.parametrize("machine, words", [
    ({"count": "n - 9"}, "count"),
    ({"count": "n", "max_count": 3}, "max_count"),
    ({"count": "1 // (n - 4)"}, "zero"),
    ({"count": "n", "topology": {"ring": {"degree": 3}}}, "even"),
    ({"count": "n", "topology": {"edges": "links.csv"}}, "count"),
    ({"count": 5, "topology": {"grid": {"width": "n", "height": 2}}}, "count"),
    ({"topology": {"grid": {"width": "n - 4", "height": 2}}}, "width")])
def test_an_impossible_population_is_refused_before_anything_runs(orrery, machine, words):
    orrery.write("links.csv", "source,target\n0,4\n")
    path = write_model(orrery, {"turns": 1, "params": {"n": 4}, "machines": {"M": machine}})
    said = orrery("run", path, "-o", "out", status=2).stderr
    assert "model.yaml:" in said and words in said.splitlines()[0]
    assert not (orrery.folder / "out").exists()
