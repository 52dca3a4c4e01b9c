"""The JSON Schema for scenarios agrees with the examples and with the loader."""

import copy
import json
import re

import jsonschema
import pytest
import yaml

from harness import ROOT

SCHEMA = json.loads((ROOT / "tools" / "schemas" / "scenario.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
EXAMPLES = [path for folder in ("scenarios", "tools/benchmarks", "tests/cases")
            for path in sorted((ROOT / folder).rglob("*.yaml"))
            if not path.name.startswith("refuse") and "machines:" in path.read_text()]

# One of every kind of map that has fixed keys.
EVERYTHING = yaml.safe_load("""
turns: 1
params: {people: {file: people.csv}}
tables: {rows: {from: {file: people}, columns: {f: int}}}
scheduling: {work: frame}
limits: {entities: 1000}
observe: {every: 1}
messages: {m: {}}
resources: {desk: {capacity: 1}}
spaces: {sky: {size: [1]}}
networks: {n: {of: Child}}
machines:
  Grid: {topology: {grid: {width: 2, height: 2}}}
  Ring: {count: 9, topology: {ring: {degree: 2}}}
  Random: {count: 9, topology: {erdos_renyi: {mean_degree: 2}}}
  Small: {count: 9, topology: {watts_strogatz: {degree: 2, rewire: 0.1}}}
  Hubs: {count: 9, topology: {barabasi_albert: {links: 2}}}
  Child: {}
  A:
    fields: {f: 0}
    references: {r: {machine: A}}
    states: {S: {hold: {resource: desk}, dwell: {fixed: 1}, events: [{name: e}]}}
    messages_accepted: {m: {handlers: []}}
    on_create:
      - emit_message: {message: m, target: self}
      - update_reference: {target: self, field: f, add: 1}
      - spawn: {machine: Child}
      - set_next_wake: {after: 1}
""")
PLACES = {
    "": "scenario",
    "scheduling": "scheduling",
    "limits": "limits",
    "observe": "observe",
    "spaces.sky": "space",
    "networks.n": "network",
    "resources.desk": "resource",
    "machines.A.states.S.hold": "hold",
    "params.people": "file_param",
    "tables.rows": "table",
    "machines.A": "machine",
    "machines.A.references.r": "reference",
    "machines.A.states.S": "state",
    "machines.A.states.S.dwell": "dwell",
    "machines.A.states.S.events.0": "choice",
    "machines.A.messages_accepted.m": "group",
    "machines.A.on_create.0.emit_message": "emit_message",
    "machines.A.on_create.1.update_reference": "update_reference",
    "machines.A.on_create.2.spawn": "spawn",
    "machines.A.on_create.3.set_next_wake": "set_next_wake",
    "machines.Grid.topology": "topology",
    "machines.Grid.topology.grid": "topology.properties.grid",
    "machines.Ring.topology.ring": "topology.properties.ring",
    "machines.Random.topology.erdos_renyi": "topology.properties.erdos_renyi",
    "machines.Small.topology.watts_strogatz": "topology.properties.watts_strogatz",
    "machines.Hubs.topology.barabasi_albert": "topology.properties.barabasi_albert",
}
STRANGER = "qqqqqqqqqqqq"


def follow(tree, path):
    for step in filter(None, path.split(".")):
        tree = tree[int(step) if step.isdigit() else step]
    return tree


def keys_that_the_loader_offers(orrery, place):
    orrery.write("people.csv", "f\n1\n")
    scenario = copy.deepcopy(EVERYTHING)
    follow(scenario, place).clear()
    follow(scenario, place)[STRANGER] = 1
    assert not VALIDATOR.is_valid(scenario)
    said = orrery("run", orrery.write("m.yaml", yaml.safe_dump(scenario)), status=2).stderr
    return set(re.search("expected one of: (.*)", said).group(1).split(", "))


def test_the_schema_and_the_sample_are_valid(orrery):
    orrery.write("people.csv", "f\n1\n")
    VALIDATOR.check_schema(SCHEMA)
    VALIDATOR.validate(EVERYTHING)
    orrery("check", orrery.write("m.yaml", yaml.safe_dump(EVERYTHING)))


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: str(path.relative_to(ROOT)))
def test_an_example_fits_the_schema(path):
    VALIDATOR.validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize("place", PLACES)
def test_the_schema_has_the_keys_of_the_loader(orrery, place):
    definition = follow(SCHEMA["definitions"], PLACES[place])
    assert keys_that_the_loader_offers(orrery, place) == set(definition["properties"])


def test_a_scenario_that_extends_another_may_remove_or_change_any_key(orrery):
    orrery.write("people.csv", "f\n1\n")
    orrery.write("base.yaml", yaml.safe_dump(EVERYTHING))
    changes = yaml.safe_load("""
        spaces: {sky: null}
        observe: {every: null}
        machines:
          Hubs: null
          Ring: {count: null, topology: null}
          Grid: {topology: {grid: {width: 3}}}
        """)
    assert not VALIDATOR.is_valid({"turns": 1, **changes})
    changes["extends"] = "base.yaml"
    orrery("check", orrery.write("m.yaml", yaml.safe_dump(changes)))
    VALIDATOR.validate(changes)
    for key in SCHEMA["definitions"]["scenario"]["properties"].keys() - {"extends"}:
        VALIDATOR.validate({**changes, key: None})
    assert not VALIDATOR.is_valid({**changes, STRANGER: None})


def test_the_schema_has_the_actions_of_the_loader(orrery):
    offered = keys_that_the_loader_offers(orrery, "machines.A.on_create.0")
    assert offered | {"then", "else", "do"} == set(SCHEMA["definitions"]["actions"]["properties"])
