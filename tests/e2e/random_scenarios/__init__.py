"""Small random scenarios that use most of the language, for property tests.

`scenario(seed, regime)` gives YAML text that runs in milliseconds and never fails: numbers are
kept small, reads through `none` are guarded, and a handler sends on at most one message that can
lead to another. Every state has a dwell or is passive, and no observer that matters reads `turn`,
so both clocks must agree. group.py makes the core of each scenario, and each other module adds a
topic to some of them. To see one, in tests/e2e: python3 -m random_scenarios SEED
"""

import itertools
import random

import yaml

from .cells import Cells
from .data import Enums, Tables
from .functions import Collections, Functions
from .group import Group
from .measures import Measures
from .networks import Networks
from .parallel import Barren, FixedNetworks, MeasuresByConstants, Reserved, StillSpace
from .resources import Resources
from .space import Space
from .stand_ins import without_draws
from .timing import MachineSync, RealTime, StepDelivery

__all__ = ["REGIMES", "automaton", "document", "for_phases", "for_time_warp", "scenario",
           "without_draws"]

REGIMES = [
    {"clock": clock, "work": work, "update": update, "order": order}
    for orders in (("random", "fixed"), ("keyed",))
    for clock, work, update, order in itertools.product(
        ("tick", "event"), ("turn", "frame", "event"), ("async", "sync"), orders)
    if (clock, work) != ("event", "turn")
]
TURNS = 40
TOPICS = [Enums, Tables, Functions, Collections, Space, Networks, Resources, Measures, MachineSync,
          StepDelivery, RealTime]
RESERVED_TOPICS = [Enums, Tables, Functions, Collections, StillSpace, FixedNetworks,
                   MeasuresByConstants, RealTime]


class Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return True


def observers(rng, names):
    return {
        "every": rng.randint(1, 4), "warmup": rng.choice([0, 0, 5]),
        "series": {f"first_state_{name}": f"count({name}.S0)" for name in names},
        "results": {f"total_{name}": f"sum(e.a + e.f for e in {name})" for name in names},
        "time_averages": {f"average_{name}": f"sum(e.f for e in {name})" for name in names},
    }


def assemble(rng, seed, regime, turns, groups):
    names = [machine.name for group in groups for machine in group.machines]
    stop = {"stop_when": f"sum(e.a for e in {names[0]}) > 150"} if rng.random() < 0.2 else {}
    result = {
        "name": f"random_{seed}", "seed": seed, "params": {"k": 3, "rate": 0.6}, "turns": turns,
        **stop,
        "scheduling": {**regime, "message_cascade_depth": rng.randint(1, 3),
                       "max_cascade_depth": rng.randint(1, 4)},
        "messages": {name: payload for group in groups for name, payload in group.messages.items()},
        "machines": {machine.name: group.machine(machine)
                     for group in groups for machine in group.machines},
        "observe": observers(rng, names),
    }
    for group in groups:
        for topic in group.topics:
            topic.add_to(result)
    return result


def document(seed, regime=None, turns=TURNS):
    """The scenario as a dictionary. It has about half of the topics that suit its regime."""
    rng, regime = random.Random(seed), regime or REGIMES[seed % len(REGIMES)]
    topics = [topic for topic in TOPICS if rng.random() < 0.5 and topic.suits(regime)]
    groups = [Group(rng, tag, topics, quiet=rng.random() < 0.3)
              for tag in "abc"[:rng.randint(1, 3)]]
    return assemble(rng, seed, regime, turns, groups)


def automaton(seed, order, turns=8):
    """The same for a cellular automaton, in which everyone steps in every turn."""
    rng = random.Random(seed)
    regime = {"clock": "tick", "work": "turn", "update": "async" if seed % 2 else "sync",
              "order": order}
    topics = [topic for topic, share in ((MachineSync, 0.9), (StepDelivery, 0.3), (Measures, 0.2))
              if rng.random() < share and topic.suits(regime)]
    return assemble(rng, seed, regime, turns, [Cells(rng, "a", topics)])


def for_phases(seed, turns=20):
    """One whose phases can nearly all be shared out among lanes."""
    rng, regime = random.Random(seed), REGIMES[7 * seed % len(REGIMES)]
    if regime["update"] == "sync" and seed % 4 != 1:
        topics = [topic for topic in TOPICS
                  if rng.random() < 0.5 and topic.suits(regime) and topic is not Resources]
        return assemble(rng, seed, regime, turns, [Barren(rng, "a", topics, quiet=False)])
    topics = [topic for topic in [*RESERVED_TOPICS, MachineSync]
              if rng.random() < 0.5 and topic.suits(regime)]
    return assemble(rng, seed, regime, turns, [Reserved(rng, "a", topics, watches=True)])


def for_time_warp(seed, turns=2 * TURNS):
    """One that Time Warp can run. No lane may pass a turn at which a measure reads fields, so most
    of these scenarios sample seldom, and have only counts in their time averages."""
    rng = random.Random(seed)
    regimes = [one for one in REGIMES if (one["order"], one["update"]) == ("keyed", "async")]
    topics = [topic for topic in RESERVED_TOPICS if rng.random() < 0.5]
    model = assemble(rng, seed, regimes[seed % len(regimes)], turns,
                     [Reserved(rng, "a", topics, watches=False)])
    if "stop_when" in model:
        model["stop_when"] += " and turn > 5"
    if rng.random() < 0.8:
        observe = model["observe"]
        observe["every"] *= 7
        observe["time_averages"] = {f"usually_{name}": f"count({name}.S0)"
                                    for name in model["machines"]}
    return model


def scenario(seed, regime=None, turns=TURNS):
    """The scenario as YAML. With no regime, successive seeds go through all thirty."""
    return yaml.dump(document(seed, regime, turns), Dumper=Dumper, sort_keys=False, width=1000)
