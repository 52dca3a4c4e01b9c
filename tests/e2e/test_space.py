"""Continuous space, and grids with depth. tests/world/test_space.c tests larger populations."""

import itertools
import json
import math

import pytest

from harness import assert_same_output
from models import BACKEND, run_model, write_model
from sweeps import assert_resumes_alike

SIZES = [12.0, 7.0, 3.5]


def pond(dimensions, wrap, scheduling=None, update="async", turns=12):
    """Fish that hop, breed, die and sleep, among reeds. Half of all places are on a lattice, so
    many lie on edges and on each other. Each fish notes what it finds, and where it was then."""
    axes = "xyz"[:dimensions]
    place = {axis: f"uniform_int(0, 2) * {size / 2} if chance(0.5) else uniform(-5, 20)"
             for axis, size in zip(axes, SIZES)}
    by_hand = "[f for f in Fish if f != self and distance(f) <= radius]"
    return {
        "turns": turns,
        "scheduling": scheduling or {},
        "spaces": {"pond": {"size": SIZES[:dimensions], "wrap": wrap}},
        "messages": {"nudge": {}},
        "functions": {"same(a, b)": "count(a) == count(b) and"
                                    " all(a[i] == b[i] for i in range(count(a)))"},
        "machines": {
            "Reed": {"count": 9, "space": "pond", "passive_on_entry": True},
            "Fish": {
                "count": 70, "max_count": 1000, "space": "pond",
                **({"update": update} if update == "sync" else {}),
                "fields": {"radius": "pick([0, 0.5, 1.75, 3.5, 6, 30, .inf])", "pull": 0.0},
                "on_create": ["assert(not (self in near(Fish, radius)))"],
                "messages_accepted": {"nudge": [{"actions": ["x -= 0.25"]}]},
                "states": {
                    "Awake": {"decision": "weighted", "events": [
                        {"weight": 6, "to": "Asleep if chance(0.2) else Awake", "actions": [
                            "let school = near(Fish, radius)",
                            f"assert(same(school, {by_hand}))",
                            "assert(same(near(Fish.Asleep, radius),"
                            " [f for f in school if f.state == Asleep]))",
                            "assert(nearest(Reed) == argmin(distance(r) for r in Reed))",
                            "assert(nearest(Fish.Awake) =="
                            " argmin(distance(f) for f in Fish.Awake if f != self))",
                            "pull = sum(dx(f) * f.radius for f in school if f.radius < 9)",
                            {"emit_message": {"message": "nudge", "target": "near(Fish, 0.5)"}},
                            *(f"{axis} = {to}" for axis, to in place.items())]},
                        {"actions": [{"spawn": {"machine": "Fish", "set": {"x": "x + 11"}}}]},
                        {"actions": ["drop"]}]},
                    "Asleep": {"events": [{"actions": ["x += 5"], "to": "Awake"}]}}}},
        "observe": {"results": {
            "pairs": "sum((f.id + 1) * (i + 1) * near(Fish, f.radius, f)[i].id for f in Fish"
                     " for i in range(count(near(Fish, f.radius, f))))",
            "closest": "sum((r.id + 1) * nearest(Fish, r).id for r in Reed)"}}}


def entities(orrery, folder, machine):
    return {entity["id"]: entity["fields"] for entity in orrery.entities(folder, machine=machine)}


def distance(one, other, wrap):
    ways = [(abs(one[axis] - other[axis]), size) for axis, size in zip("xyz", SIZES) if axis in one]
    ways = [min(way, size - way) if wrap else way for way, size in ways]
    return math.sqrt(sum(way * way for way in ways))


REGIMES = {"async": {}, "sync": {"scheduling": {"update": "sync"}}, "machine": {"update": "sync"},
           "step": {"scheduling": {"delivery": "step", "work": "frame"}}}


@pytest.mark.parametrize("regime", REGIMES)
@pytest.mark.parametrize("wrap", [True, False])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_searches_agree_with_brute_force_on_replayed_positions(orrery, dimensions, wrap, regime):
    model = pond(dimensions, wrap, **REGIMES[regime])
    run = run_model(orrery, model, "--seed", dimensions + 10 * wrap)
    fish, reeds = (entities(orrery, run.folder, machine) for machine in ("Fish", "Reed"))
    assert len(fish) > 30 and max(fish) > 100
    for one, (axis, size) in itertools.product(fish.values(), zip("xyz"[:dimensions], SIZES)):
        assert 0 <= one[axis] < size or (one[axis] == size and not wrap)
    schools = {i: [k for k in fish if k != i
                   and distance(fish[i], fish[k], wrap) <= float(fish[i]["radius"])] for i in fish}
    assert run["pairs"] == sum((i + 1) * (place + 1) * k for i in fish
                               for place, k in enumerate(schools[i]))
    assert run["closest"] == sum((i + 1) * min(fish, key=lambda k: distance(reed, fish[k], wrap))
                                 for i, reed in reeds.items())


@pytest.mark.parametrize("regime", REGIMES)
def test_a_resumed_run_equals_an_unbroken_one(orrery, regime):
    assert_resumes_alike(orrery, write_model(orrery, pond(2, True, turns=40, **REGIMES[regime])))


@pytest.mark.expensive
def test_native_code_gives_the_same_log(orrery):
    model = pond(3, True, scheduling={"delivery": "step"}, update="sync")
    assert_same_output(*(run_model(orrery, model, backend=backend).folder
                         for backend in ("vm", "native")))


def test_a_large_population_is_searched_alike_in_either_order(orrery):
    """It is large enough to be prefetched. Two of 10,000 points on a unit torus are within r of
    each other with the chance pi r^2."""
    model = """
        turns: 1
        spaces: {unit: {size: [1, 1]}}
        machines:
          Dot:
            count: 10000
            space: unit
            fields: {seen: 0, lean: 0.0}
            events:
              - actions:
                  - seen = count(near(Dot, 0.02))
                  - lean = sum(dx(d) for d in near(Dot, 0.02))
        observe:
          results:
            seen: mean(d.seen for d in Dot)
            lean: sum(d.lean for d in Dot)
    """
    runs = [run_model(orrery, model, "--log", "none", scheduling=f"{{order: {order}}}")
            for order in ("fixed", "random")]
    assert runs[0]["fingerprint"] == runs[1]["fingerprint"]
    assert runs[0]["seen"] == pytest.approx(9999 * math.pi * 0.02 ** 2, abs=0.2)
    assert runs[0]["lean"] == pytest.approx(0, abs=1e-12)


def ducks(action="x += 0", wrap=True, results=None, **duck):
    return {"turns": 1, "params": {"side": 10.0}, "scheduling": {"order": "fixed"},
            "spaces": {"pond": {"size": ["side", 4], "wrap": wrap}, "sky": {"size": [1]}},
            "machines": {"Duck": {"count": 2, "space": "pond", "events": [{"actions": [action]}],
                                  **duck},
                         "Kite": {"space": "sky"}, "Farmer": {}},
            "observe": {"results": results or {}}}


def test_places_come_from_fields_a_file_or_a_spawn(orrery):
    orrery.write("ducks.csv", "x,y\n12,\n,-1\n")
    model = ducks({"spawn": {"machine": "Duck", "set": {"x": "x - 3"}}}, max_count=4,
                  fields={"lane": 7, "y": "lane", "east": "2 * x"}, **{"from": "ducks.csv"})
    places = entities(orrery, run_model(orrery, model).folder, "Duck")
    assert [places[i]["y"] for i in range(4)] == [3, 3, 3, 3]
    assert (places[0]["x"], places[0]["east"], places[2]["x"]) == (2, 4, 9)
    assert places[3]["x"] == pytest.approx((places[1]["x"] - 3) % 10)


@pytest.mark.parametrize("wrap, ways", [(True, (-2, 2, 2, -2)), (False, (8, -8, 2, -2))])
def test_a_way_is_the_shortest_and_half_way_round_does_not_cross_the_edge(orrery, wrap, ways):
    results = {"a": "dx(Duck[0], Duck[1])", "b": "dx(Duck[1], Duck[0])",
               "c": "dy(Duck[0], Duck[1])", "d": "dy(Duck[1], Duck[0])"}
    model = ducks(wrap=wrap, results=results, fields={"x": "1 + 8 * id", "y": "1 + 2 * id"})
    assert run_model(orrery, model)["a", "b", "c", "d"] == ways


def test_a_distance_is_compared_with_a_fixed_limit_as_with_any_other(orrery):
    """Many pairs are a rounding away from a limit. `+ a.zero` hides that the limit is fixed."""
    tests = [f"{left} {sign} {right}" for sign in ("<", "<=", ">", ">=")
             for left, right in (("distance(a, b)", "{}"), ("{}", "distance(a, b)"))]
    counts = {f"r{i}_{kind}": f"sum(count(b for b in Duck if {test.format(limit)}) for a in Duck)"
              for i, test in enumerate(tests)
              for kind, limit in (("fixed", "limit"), ("any", "limit + a.zero"))}
    model = {"params": {"limit": 0.5}, "turns": 0, "spaces": {"pond": {"size": [1.2, 1.2]}},
             "machines": {"Duck": {"count": 100, "space": "pond", "fields": {
                 "x": "id % 10 * 0.1", "y": "id // 10 * 0.1", "zero": 0.0}}},
             "observe": {"results": counts}}
    for limit in (0.5, 0.1, 0.1 + 0.2, 0.05 ** 0.5, 0.0, -0.5):
        run = run_model(orrery, model, limit=limit)
        assert all(run[f"r{i}_fixed"] == run[f"r{i}_any"] for i in range(len(tests)))
        assert limit < 0 or run["r0_fixed"] < run["r2_fixed"]


@pytest.mark.parametrize("backend", ["vm", "native"])
def test_a_local_that_held_what_was_near_can_hold_none(orrery, backend):
    model = """
        turns: 1
        spaces: {pond: {size: [9, 9]}}
        machines:
          Duck:
            count: 2
            space: pond
            fields: {x: 1.0, y: 1.0}
            references: {mate: Duck}
            events:
              - actions:
                  - let others = near(Duck, 1)
                  - others = [mate]
                  - x = sum(d.x for d in others)
        """
    assert "a read through none" in run_model(orrery, model, backend=backend, status=3).stderr


def test_an_argument_that_draws_is_evaluated_once(orrery):
    model = ducks("assert(distance(pick(Duck), pick(Duck)) in [0.0, hypot(3, 2)])",
                  count=50, fields={"x": "id % 2 * 3", "y": "id % 2 * 2"})
    assert run_model(orrery, model)["status"] == "ok"


def test_a_search_stays_whole_in_a_measure_by_group(orrery):
    seen = {"value": "sum(count(near(Duck, 99, d)) for d in Duck)", "by": "Duck.is_first"}
    run = run_model(orrery, ducks(count=4, fields={"is_first": "id == 0"}, results={"seen": seen}))
    assert run["seen[true]", "seen[false]"] == (3, 9)


@pytest.mark.parametrize("backend", sorted({"vm", BACKEND}))
@pytest.mark.parametrize("scheduling", [{}, {"update": "sync"}], ids=str)
@pytest.mark.parametrize("action, cause", [
    ("let n = count(near(Duck, -1))", "the radius of near is -1"),
    ("let n = count(near(Duck, .nan))", "the radius of near is nan"),
    ("x = sqrt(-1)", "the x of this Duck would be NaN"),
    ("y += .inf", "the y of this Duck would be infinite"),
    ("let d = distance(Duck[7])", "through none"),
    ("let d = nearest(Duck, Duck[7])", "through none"),
    ({"spawn": {"machine": "Kite", "set": {"x": ".nan"}}}, "the x of this Kite would be NaN"),
])
def test_an_impossible_value_fails_with_its_line(orrery, action, cause, scheduling, backend):
    run = run_model(orrery, {**ducks(action), "scheduling": scheduling}, status=3, backend=backend)
    lines = (orrery.folder / "model.yaml").read_text().splitlines()
    assert cause in run["error"]
    blamed = lines[int(run["error"].split(":")[1]) - 1]
    assert ("spawn" if isinstance(action, dict) else action) in blamed


@pytest.mark.parametrize("model, message", [
    (ducks(space="pnd"), "unknown space 'pnd'; did you mean 'pond'?"),
    (ducks(topology={"grid": {"width": 2, "height": 1}}), "cannot also be in a space"),
    (ducks("x = dz(self)"), "the space of Duck has no z"),
    (ducks("x = z"), "z comes with a 'space' of three sizes"),
    (ducks("x = distance(Kite[0])"), "Duck is in 'pond' and Kite in 'sky'"),
    (ducks("x = count(near(Farmer, 1))"), "Farmer is in none"),
    (ducks("x = count(near(Duck))"), "write near(C, r), or near(C, r, e)"),
    (ducks("x = count(near(near(Duck, 1), 1))"), "searches a machine or a state"),
    (ducks("x = distance(3)"), "distance needs an entity here, but this is an int"),
    (ducks(results={"n": "count(near(Duck, 1))"}), "write near(C, r, e)"),
    ({**ducks(), "params": {"side": -1.0}}, "this size of 'pond' is -1"),
    ({**ducks(), "spaces": {"pond": {"size": 10}}}, "a list of one to three numbers"),
    ({**ducks(), "spaces": {}}, "must name one of the top-level 'spaces'"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_mistake_says_what_to_write(orrery, model, message):
    assert message in orrery("check", write_model(orrery, model), status=2).stderr


def test_a_scenario_keeps_its_own_names(orrery):
    run = run_model(orrery, """
        turns: 1
        functions: {distance(v): 2 * v}
        machines:
          Cell:
            topology: {grid: {width: 2, height: 1}}
            fields: {z: 3, near: 4, dx: 5}
        observe: {results: {total: "sum(distance(c.z) + c.near + c.dx for c in Cell)"}}
    """)
    assert run["total"] == 30


def test_the_dump_shows_spaces(orrery):
    dump = json.loads(orrery("run", write_model(orrery, ducks(wrap=False)), "--dump").stdout)
    assert dump["spaces"]["pond"] == {"size": [10, 4], "wrap": False}
    assert dump["machines"]["Duck"]["space"] == "pond"
    assert dump["machines"]["Duck"]["fields"] == {"x": "float", "y": "float"}


@pytest.mark.parametrize("neighborhood", ["moore", "von_neumann"])
@pytest.mark.parametrize("wrap", [True, False])
@pytest.mark.parametrize("size, radius", [((4, 3, 5), 1), ((2, 1, 3), 2), ((3, 2, 2), 7),
                                          ((8, 7, 7), 3), ((3, 4, 1), 1)])
def test_a_grid_with_depth_is_as_defined(orrery, size, radius, wrap, neighborhood):
    width, height, depth = size

    def cell(*place):
        x, y, z = (at % side if wrap else at for at, side in zip(place, size))
        inside = 0 <= x < width and 0 <= y < height and 0 <= z < depth
        return (z * height + y) * width + x if inside else -1

    steps = [step for step in itertools.product(range(-radius, radius + 1), repeat=3)
             if neighborhood == "moore" or sum(map(abs, step)) <= radius]
    grid = {"width": width, "height": height, "depth": depth, "radius": radius, "wrap": wrap,
            "neighborhood": neighborhood}
    run = run_model(orrery, {"turns": 0, "machines": {"Cell": {
        "topology": {"grid": grid}, "lists": {"around": "Cell"}, "references": {"up": "Cell"},
        "on_create": ["around = neighbors", "up = Cell[x - 1, y + 1, z + 1]"]}}})
    lines = orrery("replay", run.folder / "canonical.h5", "--state").stdout.splitlines()
    cells = [json.loads(line) for line in lines]
    assert len(cells) == width * height * depth
    for z, y, x in itertools.product(range(depth), range(height), range(width)):
        own = cell(x, y, z)
        around = dict.fromkeys(cell(x + dx, y + dy, z + dz) for dz, dy, dx in steps)
        assert cells[own]["lists"]["around"] == [i for i in around if i not in (-1, own)]
        up = cell(x - 1, y + 1, z + 1)
        assert cells[own]["references"]["up"] == (None if up < 0 else up)
