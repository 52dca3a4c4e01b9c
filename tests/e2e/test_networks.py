"""Networks as a user meets them: their first links, their mistakes and their outputs."""

import json
import shutil

import h5py
import pytest

import orrery as package
import reader
from harness import ROOT
from models import run_file, run_model, write_model
from orrery.report.design import Design
from orrery.report.page import what_was_run
from sweeps import assert_resumes_alike

CHURN = ROOT / "tests" / "cases" / "network-churn.yaml"


def model(network="{of: A}", actions=(), count=6, results=None, **more):
    machine = {"count": count, "fields": {"v": 0.0}, "events": [{"actions": list(actions)}]}
    others = "".join(f"{key}: {value}\n" for key, value in more.items())
    return (f"turns: 2\nnetworks:\n  net: {network}\nmachines:\n  A: {json.dumps(machine)}\n"
            f"  B: {{count: 3}}\nobserve: {{results: {json.dumps(results or {})}}}\n{others}")


def links_of(orrery, run, *flags, network="net"):
    return {(entity["id"], link["other"]): link["fields"]
            for entity in orrery.entities(run.folder, *flags)
            for link in entity.get("links", {}).get(network, [])}


GENERATORS = {
    "ring: {degree: 4}": 48,
    "watts_strogatz: {degree: 4, rewire: 0.5}": 48,
    "barabasi_albert: {links: 2}": 42,
    "erdos_renyi: {mean_degree: 11}": 132,
    "grid: {width: 4, height: 3, wrap: false, neighborhood: von_neumann}": 34,
    "grid: {width: 2, height: 3, depth: 2, wrap: false, neighborhood: von_neumann}": 40,
}
READS = ["v = v / 3 + sum(l.w * l.other.v for l in links(net)) + pick(links(incoming(net))).w",
         "v += (pick(A) in net) + count(incoming(net)) + last(net).id + links(net)[pick(net)].w"]


@pytest.mark.parametrize("directed", ["false", "true"])
@pytest.mark.parametrize("generator", GENERATORS)
def test_a_fixed_network_reads_as_any_other_and_logs_nothing(orrery, generator, directed):
    network = f"{{of: A, {generator}, directed: {directed}, fields: {{w: random()}}}}"
    fixed, changing = (run_model(orrery, model(network, READS + more, 12,
                                               {"total": "sum(a.v for a in A)"}))
                       for more in ([], ["unlink(net, self)"]))
    links = links_of(orrery, fixed)
    assert links == links_of(orrery, changing) and len(links) == GENERATORS[generator]
    assert fixed["total"] == changing["total"]
    assert all((links[a, b] == links[b, a]) == (directed == "false") for a, b in links)
    assert not fixed.rows("link") and not fixed.rows("link_field")
    assert len(changing.rows("link")) == len(links) / (2 if directed == "false" else 1)


EDGES = "source,target,km,open\n2,0,1.5,true\n1,1,9,true\n0,1,,false\n0,2,4,\n2,0,7,false\n"


@pytest.mark.parametrize("actions", [[], ["unlink(net, self)"]], ids=["fixed", "changing"])
@pytest.mark.parametrize("shape, repeats, expected", [
    ("directed: false", "2 repeated links",
     {(0, 1): (3, False), (1, 0): (3, False), (0, 2): (7, False), (2, 0): (7, False)}),
    ("directed: true", "1 repeated link",
     {(0, 1): (3, False), (0, 2): (4, True), (2, 0): (7, False)}),
])
def test_an_edge_file_fills_fields_and_counts_repeats(orrery, actions, shape, repeats, expected):
    orrery.write("edges.csv", EDGES)
    network = f"{{of: A, edges: edges.csv, {shape}, fields: {{km: 3.0, open: true}}}}"
    run = run_model(orrery, model(network, actions))
    links = links_of(orrery, run)
    assert {ends: tuple(fields.values()) for ends, fields in links.items()} == expected
    assert repeats in run.stderr and "1 link from an entity to itself" in run.stderr


def test_between_two_machines_equal_ids_are_no_loop(orrery):
    orrery.write("edges.csv", "source,target\n1,1\n5,2\n")
    run = run_model(orrery, model("{of: A, to: B, edges: edges.csv}"))
    assert list(links_of(orrery, run)) == [(1, 1), (5, 2)] and "itself" not in run.stderr


@pytest.mark.parametrize("row, machine", [("6,0", "6 of A"), ("0,3", "3 of B")])
def test_an_edge_beyond_a_count_is_refused(orrery, row, machine):
    orrery.write("edges.csv", f"source,target\n0,0\n{row}\n")
    path = write_model(orrery, model("{of: A, to: B, edges: edges.csv}"))
    assert f"the entity {machine}" in orrery("check", path, status=2).stderr


def test_a_directed_file_read_as_undirected_gives_a_warning(orrery):
    orrery.write("edges.csv", "Source,Target,Type\n0,1,Directed\n")
    assert "'directed: true'" in run_model(orrery, model("{of: A, edges: edges.csv}")).stderr


def test_a_spawn_has_no_links_in_a_fixed_network(orrery):
    run = run_model(orrery, """
        turns: 2
        networks: {net: {of: A, ring: {degree: 2}}}
        machines:
          A: {count: 4}
          Maker: {events: [actions: [spawn: {machine: A}]]}
        observe: {results: {alone: "count(a for a in A if not any(a.net) and a not in A[0].net)"}}
    """)
    assert run["alone"] == 2
    assert [entity["links"]["net"] for entity in orrery.entities(run.folder)[4:6]] == [[], []]


def test_a_hub_keeps_its_links_in_order(orrery):
    hub = [{"if": "id == 0 and turn == 1",
            "then": [{"for": "a in shuffled(A)", "do": ["link(net, a, w=a.id)"]},
                     {"for": "a in net",
                      "do": [{"if": "a.id % 3 > 0", "then": ["unlink(net, a)"]}]}]}]
    results = {"degree": "count(A[0].net)",
               "ordered": "all(A[0].net[i].id == 3 * i + 3 for i in range(count(A[0].net)))",
               "weighted": "all(links(a.net)[A[0]].w == a.id for a in A[0].net)"}
    run = run_model(orrery, model("{of: A, fields: {w: 0}}", hub, 30_001, results), "--log", "none")
    assert run["degree", "ordered", "weighted"] == (10_000, 1, 1)


def test_a_message_reaches_all_who_are_linked_and_a_function_takes_a_network(orrery):
    run = run_model(orrery, """
        turns: 1
        messages: {hello: {}}
        networks: {net: {of: A, to: B, fields: {w: 2}}}
        functions:
          strength(ties): sum(l.w for l in links(ties))
          join(ties, e): ["link(ties, e)"]
        machines:
          A:
            count: 3
            on_create: [{for: i in range(id + 1), do: ["join(net, B[i])"]}]
            events: [actions: [emit_message: {message: hello, target: net}]]
          B: {count: 3, fields: {heard: 0}, messages_accepted: {hello: [actions: [heard += 1]]}}
        observe:
          results:
            all_heard: all(b.heard == count(incoming(net, b)) == 3 - b.id for b in B)
            total: sum(strength(a.net) for a in A)
    """)
    assert run["all_heard", "total"] == (1, 12)


FAILURES = {
    "link(net, A[99])": "a link to none",
    "v = first(links(net)).w": "a read through none",
    "v = net[0].v": "the index 0 is outside an entity's 0 links",
}


@pytest.mark.parametrize("update", ["async", "sync"])
@pytest.mark.parametrize("action", FAILURES)
def test_a_failure_gives_its_line(orrery, action, update):
    run = run_model(orrery, model("{of: A, fields: {w: 1}}", [action]), status=3,
                    scheduling=f"{{update: {update}}}")
    assert run["error"].startswith("model.yaml:5:") and FAILURES[action] in run["error"]


def test_a_removed_link_has_no_fields(orrery):
    actions = [{"for": "l in links(net)", "do": ["unlink(net, l.other)", "v = l.other.id + l.w"]}]
    run = run_model(orrery, model("{of: A, ring: {degree: 2}, fields: {w: 1}}", actions), status=3)
    assert "a link that has been removed" in run["error"]


@pytest.mark.parametrize("limit, turn", [(5, 0), (6, 1)])
def test_links_count_towards_a_limit(orrery, limit, turn):
    text = model("{of: A, ring: {degree: 2}}", ["link(net, A[(id + 2) % 6])"],
                 limits=f"{{elements: {limit}}}")
    run = run_model(orrery, text, status=3)
    assert f"limit of {limit} elements" in run["error"] and run["turns"] == turn


MISTAKES = [
    ("{ring: {degree: 2}}", "v = 1", "'of'"),
    ("{of: Z}", "v = 1", "unknown machine 'Z'"),
    ("{of: A, ring: {degree: 2}, erdos_renyi: {mean_degree: 1}}", "v = 1", "one generator"),
    ("{of: A, ring: {degree: 3}}", "v = 1", "degree must be even"),
    ("{of: A, grid: {width: 2, height: 2}}", "v = 1", "the count of A is 6"),
    ("{of: A, to: B, ring: {degree: 2}}", "v = 1", "between two, give 'edges'"),
    ("{of: A, to: B, directed: false}", "v = 1", "is directed"),
    ("{of: A, fields: {other: 1}}", "v = 1", "another name"),
    ("{of: A, fields: {w: v}}", "v = 1", "as in link(network, e, field=v)"),
    ("{of: A, to: B}", "link(net, self)", "must be an entity of B"),
    ("{of: A, to: B}", "v = count(incoming(net))", "none arrives here"),
    ("{of: B, to: A}", "v = count(net)", "write incoming(net)"),
    ("{of: B, to: A}", "unlink(net, B[0])", "send it a message"),
    ("{of: A}", "link(A[0].net, self)", "only its own links"),
    ("{of: A}", "link(v, self)", "needs a network, such as 'net'"),
    ("{of: A}", "link(nett, self)", "did you mean 'net'"),
    ("{of: A}", "link(net)", "write link(network, entity)"),
    ("{of: A}", "v = count(neighbors)", "did you mean the network 'net'?"),
    ("{of: A, fields: {km: 1}}", "v = sum(a.km for a in net)", "as in l.km for l in links(net)"),
    ("{of: A}", "push(net, self)", "is a network"),
    ("{of: A}", "v = first(links(net)).v", "write '.other.v'"),
    ("{of: A, fields: {km: 1}}", "link(net, A[0], 2)", "link(net, e, km=1)"),
    ("{of: A, fields: {km: 1}}", "link(net, A[0], kms=2)", "did you mean 'km'"),
    ("{of: A, fields: {km: 1}}", "link(net, A[0], km=2, km=3)", "given twice"),
    ("{of: A, fields: {km: 1}}", "link(net, A[0], km=2.5)", "write it as `1.0`"),
    ("{of: A, fields: {km: 1}}", "first(links(net)).km = 2", "link(net, e, km="),
]


@pytest.mark.parametrize("network, action, advice", MISTAKES)
def test_a_mistake_says_what_to_write(orrery, network, action, advice):
    assert advice in orrery("check", write_model(orrery, model(network, [action])), status=2).stderr


def test_a_message_at_turn_0_chooses_a_state_by_degree(orrery):
    run = run_model(orrery, """
        turns: 0
        messages: {seed: {}}
        networks: {friends: {of: Person, grid: {width: 5, height: 4, wrap: false}}}
        machines:
          Person:
            count: 20
            on_create:
              - if: count(friends) > 5
                then: [emit_message: {message: seed, target: self}]
            messages_accepted:
              seed: [{to: Infected}]
            states: {Well: {}, Infected: {}}
        observe: {results: {seeds: count(Person.Infected)}}
        """)
    assert run["seeds"] == 3 * 2


def test_the_dump_describes_each_network(orrery):
    dumped = json.loads(orrery("run", CHURN, "--dump").stdout)["networks"]
    assert dumped["streets"] == {"of": "Shop", "to": "Shop", "directed": True, "changes": False,
                                 "barabasi_albert": {"links": 2}, "fields": {"km": "float"}}
    assert dumped["buys"]["changes"] and dumped["friends"]["fields"]["tie"] == "Tie"


@pytest.fixture(scope="module")
def churn(module_orrery):
    return run_file(module_orrery, CHURN, "--log", "changes")


def test_the_log_is_as_documented(churn):
    with h5py.File(churn.folder / "canonical.h5") as file:
        (entry,) = reader.table(file, "log_index")
        assert file.attrs["format_version"] == 2
        assert reader.World(file, entry).state_hash() == entry["state_hash"]


def test_info_and_the_report_name_the_networks(orrery, churn):
    info = orrery("info", churn.folder).stdout
    assert "streets (from Shop to Shop, fixed)" in info
    assert "friends (among Person, changing)" in info
    with package.open(churn.folder) as experiment:
        section = what_was_run(experiment, Design.of(experiment))
    assert "streets: from Shop to Shop, fixed, with km" in section
    assert "friends: among Person, changing" in section


def test_a_resumed_run_equals_an_unbroken_one(orrery):
    """The scenario has networks that are saved, and one that is built again."""
    longer = {"extends": str(CHURN), "machines": {"Person": {"count": 200}}}
    assert_resumes_alike(orrery, write_model(orrery, longer))


def test_the_state_is_the_same_with_no_log(orrery, churn):
    unlogged = run_file(orrery, CHURN, "--log", "none")
    assert orrery.entities(unlogged.folder, "--turn", 17) == \
        orrery.entities(churn.folder, "--turn", 17)
    orrery("replay", churn.folder, "--rerun")


@pytest.mark.parametrize("network", ["friends", "buys"])
def test_python_rebuilds_what_replay_shows(orrery, churn, network):
    with package.open(churn.folder) as experiment:
        rebuilt = experiment.links(network, turn=25).set_index(["source", "target"])
    shown = links_of(orrery, churn, "--turn", 25, network=network)
    assert rebuilt.to_dict("index") == {ends: fields for ends, fields in shown.items()
                                        if network == "buys" or ends[0] < ends[1]}


def test_the_rows_are_named(orrery):
    edits = [{"if": "id == 1",
              "then": ["link(net, B[2], km=2.5, big=9007199254740993)", "unlink(net, B[2])"]}]
    run = run_model(orrery, model("{of: A, to: B, fields: {km: 0.0, big: 0}}", edits), "--turns", 1)
    kinds = ["link", "link_field", "unlink"]
    assert orrery("log", run.folder, "--kind", ",".join(kinds)).stdout.splitlines()[1:] == [
        "0,0,1,link,A,1,net,2,B", "0,0,1,link_field,A,1,net[2].km,2.5,",
        "0,0,1,link_field,A,1,net[2].big,9007199254740993,", "0,0,1,unlink,A,1,net,2,B"]
    lines = orrery("log", run.folder, "--kind", "link_field", "--format", "jsonl").stdout
    assert json.loads(lines.splitlines()[0])["slot"] == "net[2].km"
    with package.open(run.folder) as experiment:
        rows = experiment.log(kind=kinds)[["name", "other", "value", "real"]]
    assert list(rows.itertuples(index=False, name=None)) == [
        ("net", 2, 2, 0), ("net.km", 2, 0, 2.5),
        ("net.big", 2, 9007199254740993, 0), ("net", 2, 2, 0)]


def test_diff_finds_the_first_link_that_differs(orrery):
    runs = [run_model(orrery, model("{of: A, fields: {km: 1}}", [f"link(net, A[5], km={km})"]))
            for km in (2, 3)]
    said = orrery("diff", *(run.folder for run in runs), status=1).stdout
    assert "link_field km of net to 5 = 3" in said
    assert runs[0].row["fingerprint"] != runs[1].row["fingerprint"]


@pytest.mark.parametrize("kind, column, value, cause", [
    ("link", "value", 10**6, "the other end of its link does not exist"),
    ("link", "kind", 20, "its link is not there"),
    ("unlink", "kind", 19, "its link is there already"),
    ("link", "slot", 2, "its machine has no such network"),
    ("link_field", "slot", 99, "its machine has no such network"),
])
def test_replay_refuses_an_impossible_row(orrery, churn, kind, column, value, cause):
    shutil.copy(churn.folder / "canonical.h5", orrery.folder)
    with h5py.File(orrery.folder / "canonical.h5", "r+") as file:
        file["log"][column][[row.kind for row in churn.log].index(kind)] = value
    assert cause in orrery("replay", "canonical.h5", status=None).stderr
