"""Machines, their entities, and the collections that an entity has."""

import math

from .topology import Grid

FOREVER = math.inf


def live(value):
    """What a stored value reads as."""
    if isinstance(value, list):
        return [live(item) for item in value]
    return None if isinstance(value, Entity) and value.dropped else value


class Members(list):
    """A collection that remembers where it came from, for the functions that need to know."""

    def __init__(self, members, **origin):
        super().__init__(members)
        vars(self).update(origin)


class Entity:
    """Its one reference is `link`, whose inverse in the machine M is `fans_M`."""

    def __init__(self, machine):
        self.machine, self.id = machine, len(machine.entities)
        self.joined = self.dropped = self.has_begun = False
        self.keeps_wake = False  # when it becomes active
        self.waits, self.dwell_left = False, None  # for resources, and the dwell that is to follow
        self.wake, self.arrivals = FOREVER, []
        self.values = {"link": None, **{name: [] for name in machine.spec.get("lists", {})}}
        if machine.grid:
            vars(self).update(zip("xyz", machine.grid.cells[self.id]))
        machine.entities.append(self)

    def __repr__(self):
        return f"{self.machine.name}[{self.id}]"

    def __getattr__(self, name):
        world = self.machine.world
        if name in world.networks:
            return world.networks[name].far_ends(self)
        if name.startswith("fans_"):
            return [fan for fan in self.arrivals
                    if fan.machine.name == name[5:] and world.measures.shows(fan, around=True)]
        value = live(self.values[name])
        return Members(value, field=name) if isinstance(value, list) else value

    def coming_state(self):
        """The description of the state that it is in once the writes have landed."""
        return self.machine.spec["states"][self.next_state]

    def store(self, name, value):
        if name == "link":
            self.link_to(value)
        elif name in ("x", "y", "z"):
            self.values[name] = self.machine.space.confine(name, value)
        else:
            self.values[name] = value

    def link_to(self, target):
        if self.link is not live(target):
            if self.link and self.joined:
                self.link.arrivals.remove(self)
            self.values["link"] = target
            if self.link and self.joined:
                self.link.arrivals.append(self)

    def join(self):
        self.joined = True
        if self.link:
            self.link.arrivals.append(self)
        self.machine.world.measures.note_creation(self)

    def enter(self, state):
        if state != self.state:
            self.machine.world.measures.note_entry(self, state)
        self.values["state"] = state

    def drop(self):
        self.link_to(None)
        self.dropped = True
        self.machine.world.queues.move(self, None)
        for network in self.machine.world.networks.values():
            network.remove(self)


class Machine:
    def __init__(self, world, name, spec):
        self.world, self.name, self.spec, self.entities = world, name, spec, []
        grid = spec.get("topology", {}).get("grid")
        self.grid, self.space = grid and Grid(**grid), world.spaces.get(spec.get("space"))

    def alive(self):
        return [entity for entity in self.entities if entity.joined and not entity.dropped]

    def __iter__(self):
        return filter(self.world.measures.shows, self.alive())

    def __getitem__(self, key):
        if isinstance(key, tuple):
            self.world.reached.add(f"a cell by {len(key)} coordinates")
            key = self.grid.id_at(key)
        return next((entity for entity in self.alive() if entity.id == key), None)

    def __getattr__(self, state):
        return Members((entity for entity in self if entity.state == state),
                       machine=self, state=state)
