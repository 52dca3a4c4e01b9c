"""A run: its turns, steps, wakes and messages, from docs/reference/scheduling.md."""

from collections import Counter, defaultdict, namedtuple
from itertools import groupby
from operator import attrgetter
from types import SimpleNamespace

from .clock import Clock
from .data import Enum, load_table
from .entities import FOREVER, Entity, Machine, live
from .maths import CONSTANTS
from .measures import Measures
from .networks import Network
from .order import rank
from .resources import Queues
from .scope import Drop, Return, Scope
from .space import Space

Envelope = namedtuple("Envelope", "message target sender payload depth sent")


class World:
    """`neighbours` maps (machine, id) to ids for the topologies that are not grids, and `watched`
    holds the pairs of machine and message that the loop guard watches."""

    def __init__(self, document, neighbours, watched):
        self.document, self.regime = document, document["scheduling"]
        self.neighbours, self.watched = neighbours, watched
        self.trace, self.counters, self.reached = [], Counter(), set()
        self.clock = Clock(document)
        self.spaces = {name: Space(**spec) for name, spec in document.get("spaces", {}).items()}
        self.networks = {name: Network(spec) for name, spec in document.get("networks", {}).items()}
        self.machines = {name: Machine(self, name, spec)
                         for name, spec in document["machines"].items()}
        self.constants = {**CONSTANTS, **self.clock.units, **self.machines}
        self.load_data()
        self.measures, self.queues = Measures(self), Queues(self)
        self.writes = self.moves = None  # what is put off, while the world is frozen
        self.mail, self.delayed, self.depth = [], defaultdict(list), 0
        self.pending, self.broken_invariant, self.results = [], None, {}

    def load_data(self):
        enums = {name: Enum(labels) for name, labels in self.document.get("enums", {}).items()}
        self.constants.update(enums)
        self.constants.update({label.text: label for enum in enums.values() for label in enum})
        for name, value in self.document["params"].items():
            self.constants[name] = self.scope()(value)
        for name, spec in self.document.get("tables", {}).items():
            self.constants[name] = load_table(spec, enums, self.scope())
        self.reached.clear()

    def scope(self, entity=None, **known):
        return Scope(self, entity, **known)

    def everyone(self):
        return [entity for machine in self.machines.values() for entity in machine]

    def note(self, kind, entity, event=None):
        self.counters[kind] += 1
        if entity:
            self.trace.append((self.clock.turn, kind, entity.machine.name, entity.id, event))

    def write(self, entity, change):
        if self.writes is None:
            change()
        else:
            self.writes.append((entity, change))

    def freeze(self):
        self.writes, self.moves = [], {}

    def commit(self):
        writes, moves, self.writes, self.moves = self.writes or [], self.moves or {}, None, None
        for entity, change in writes:
            if not entity.dropped:
                change()
        for entity in moves:
            if not entity.dropped:
                self.queues.move(entity, entity.state)

    def create(self, machine, given):
        entity = Entity(machine)
        scope = self.scope(entity)
        for name, initial in machine.spec["fields"].items():
            entity.store(name, given[name] if name in given else scope(initial))
        entity.link_to(given.get("link"))
        entity.values["state"] = entity.next_state = scope(machine.spec.get("initial_state", "S0"))
        entity.waits = "hold" in entity.coming_state()
        self.write(entity, entity.join)
        self.queues.add_owner(entity)
        return entity

    def run_on_create(self, entity):
        self.execute(self.scope(entity), {"actions": entity.machine.spec.get("on_create", [])})

    def spawn(self, machine, given, activation):
        child = self.create(self.machines[machine], given)
        self.run_on_create(child)
        if activation == "instant":
            self.activate(child)
        else:
            self.pending.append(child)
        return child

    def activate(self, entity):
        if not entity.keeps_wake and not entity.dropped:
            self.begin_state(entity, None)

    def begin_state(self, entity, wake):
        if entity.has_begun:
            entity.dwell_left = None
        entity.has_begun, entity.waits = True, "hold" in entity.coming_state()
        if self.moves is None:
            self.queues.move(entity, entity.next_state)
        elif entity.waits or entity in self.queues.stays:
            self.moves[entity] = None
        self.arm(entity, wake)
        if entity.waits:
            entity.wake, entity.keeps_wake = FOREVER, True

    def arm(self, entity, wake):
        state = entity.coming_state()
        if entity.dropped or state.get("passive_on_entry"):
            entity.wake = FOREVER
        elif entity.waits:
            entity.dwell_left = entity.dwell_left if wake is None else wake - self.clock.turn
        elif wake is not None:
            entity.wake, entity.keeps_wake = wake, True
        elif state["dwell"] == "forever":
            entity.wake = FOREVER
        else:
            dwell = self.clock.turns(self.scope(entity)(state["dwell"]))
            entity.wake = self.clock.turn + max(1, dwell)

    def execute(self, scope, choice, is_step=False):
        entity = scope.entity
        try:
            scope.act(choice.get("actions", []))
            if "to" in choice:
                state = entity.next_state = scope(choice["to"])
                self.write(entity, lambda: entity.enter(state))
                return self.begin_state(entity, scope.context.wake)
        except Drop:
            return self.write(entity, entity.drop)
        except Return:
            pass
        if is_step or scope.context.wake is not None:
            self.arm(entity, scope.context.wake)

    def select(self, scope, choices):
        return next((choice for choice in choices if scope(choice.get("when", True))), None)

    def step(self, entity):
        self.counters["steps"] += 1
        if entity.waits:
            return self.queues.attend_to(entity)
        self.queues.note_activity(entity)
        scope, events = self.scope(entity), entity.machine.spec["states"][entity.state]["events"]
        choice = self.select(scope, events)
        if choice:
            self.note("event", entity, str(events.index(choice)))
        self.execute(scope, choice or {}, is_step=True)

    def send(self, message, target, sender, payload, delay):
        envelope = Envelope(message, target, sender, payload, 0 if delay else self.depth,
                            self.clock.turn)
        (self.delayed[self.clock.turn + delay] if delay else self.mail).append(envelope)

    def deliver(self, envelope, depths):
        message, entity = envelope.message, live(envelope.target)
        if envelope.depth > self.regime["max_cascade_depth"]:
            return self.note("cascade_depth_exceeded", envelope.target)
        if not entity:
            return self.note("message_dropped", envelope.target)
        depths[entity, message].add(envelope.depth)
        if (entity.machine.name, message) in self.watched \
                and len(depths[entity, message]) > self.regime["message_cascade_depth"]:
            return self.note("cascade_loop", entity)
        self.queues.note_activity(entity)
        if isinstance(message, tuple):
            self.note("message_delivered", entity)
            return self.scope(entity).write_field(*message, envelope.payload[0])
        spec = entity.machine.spec
        groups = {**spec["messages_accepted"],
                  **spec["states"][entity.state].get("messages_accepted", {})}
        payload = zip(self.document["messages"][message], live(envelope.payload))
        scope = self.scope(entity, sender=live(envelope.sender),
                           payload=SimpleNamespace(**dict(payload)))
        choice = self.select(scope, groups[message]["handlers"] if message in groups else [])
        self.note("message_delivered" if choice else "message_dropped", entity)
        if choice:
            self.execute(scope, choice)

    def drain(self):
        depths = defaultdict(set)
        while self.mail:
            envelopes, self.mail = self.mail, []
            self.depth = envelopes[0].depth + 1
            for envelope in self.in_order(envelopes, "messages", attrgetter("sent", "sender")):
                self.deliver(envelope, depths)
        self.depth = 0

    def in_order(self, items, what, origin):
        """`origin` gives an item's turn and entity, by which the keyed order places it."""
        def place(item):
            turn, entity = origin(item)
            return turn, rank(self.document["seed"], turn, entity)
        ordered = sorted(items, key=place) if self.regime["order"] == "keyed" else items
        if ordered != items:
            self.reached.add(f"{what} out of their usual order")
        return ordered

    def is_due(self, entity):
        if entity.dropped:
            return False
        if self.regime["work"] != "turn":
            return entity.wake == self.clock.turn
        return not entity.machine.spec["states"][entity.state].get("passive_on_entry")

    def populate(self):
        for name, machine in self.machines.items():
            grid = machine.grid
            for _ in grid.cells if grid else range(machine.spec["count"]):
                self.create(machine, {})
            for entity in machine:
                ids = grid.neighbours(entity.id) if grid else self.neighbours[name, entity.id]
                entity.neighbors = [machine[id] for id in ids]
        for network in self.networks.values():
            network.generate(self.machines[network.spec["of"]], self.scope)
        for entity in self.everyone():
            self.run_on_create(entity)
        for entity in self.everyone():
            self.activate(entity)

    def open_turn(self):
        self.clock.turn += 1
        while self.pending:
            self.activate(self.pending.pop(0))
        self.mail.extend(self.delayed.pop(self.clock.turn, []))
        due = [entity for entity in self.everyone() if self.is_due(entity)]
        if self.regime["update"] == "sync":
            self.freeze()
        self.after_step()
        for machine, entities in groupby(due, lambda entity: entity.machine):
            entities = self.in_order(list(entities), "steps", lambda one: (self.clock.turn, one))
            self.step_all(entities, frozen=machine.spec.get("update") == "sync")

    def step_all(self, entities, frozen):
        if frozen:
            self.reached.add("a sync machine")
            self.freeze()
        for entity in entities:
            if self.is_due(entity):
                self.step(entity)
            else:
                self.reached.add("a step lost to a handler")
            if not frozen:
                self.after_step()
        if frozen:
            self.commit()
            self.after_step()

    def after_step(self):
        if self.regime.get("delivery") == "step":
            self.drain()

    def close_turn(self):
        """True if the run is over."""
        self.drain()
        self.commit()
        self.queues.settle()
        while self.mail:
            self.reached.add("a message from on_hold")
            self.drain()
            self.queues.settle()
        self.broken_invariant = self.measures.broken_invariant()
        stops = self.scope()(self.document.get("stop_when", False))
        self.measures.close_turn(stops)
        return stops or self.broken_invariant or self.clock.turn == self.clock.last_turn

    def run(self):
        self.populate()
        while not self.close_turn():
            self.open_turn()
        self.results = self.measures.results()
        return self
