"""A second implementation of docs/language.md, as plain and slow as can be, for the random
scenarios with no draws and `order: fixed`. It has no wheel, rows or compiler: it visits every
entity on every turn, and Python itself evaluates the expressions."""

import math
from collections import Counter, defaultdict, deque, namedtuple
from functools import cache
from types import SimpleNamespace

from random_scenarios import GRID_CELLS

Envelope = namedtuple("Envelope", "message target sender payload depth")
FOREVER = math.inf


def nearest(number):
    return int(math.copysign(math.floor(abs(number) + 0.5), number))


FUNCTIONS = {
    "true": True, "false": False, "none": None, "round": nearest,
    "count": lambda members: len(list(members)),
    "first": lambda members: next(iter(members), None),
    "last": lambda members: [None, *members][-1],
    **{function.__name__: function for function in (
        abs, any, max, min, range, sum, math.atan2, math.cos, math.exp, math.log, math.sin,
        math.sqrt)},
}


@cache
def compiled(text):
    if "argmax(e.a for e in " in text:  # the one use that the random scenarios make of it
        text = text.replace("argmax(e.a for e in ", "most_a(e for e in ")
    return compile(text, "<expression>", "eval")


def live(value):
    """What a stored value reads as."""
    if isinstance(value, list):
        return [live(item) for item in value]
    return None if isinstance(value, Entity) and value.dropped else value


class Entity:
    def __init__(self, machine):
        self.machine, self.id = machine, len(machine.entities)
        self.joined = self.dropped = self.wake_is_set = False
        self.wake, self.arrivals = FOREVER, []
        self.values = {"link": None, **{name: [] for name in machine.spec["lists"]}}
        machine.entities.append(self)

    def __getattr__(self, name):
        if name.startswith("fans_"):
            return [fan for fan in self.arrivals if fan.machine.name == name[5:]]
        return live(self.values[name])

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

    def drop(self):
        self.link_to(None)
        self.dropped = True


class Machine:
    def __init__(self, name, spec):
        self.name, self.spec, self.entities = name, spec, []

    def __iter__(self):
        return (entity for entity in self.entities if entity.joined and not entity.dropped)

    def __getitem__(self, id):
        return next((entity for entity in self if entity.id == id), None)

    def __getattr__(self, state):
        return [entity for entity in self if entity.state == state]


class Names(dict):
    """One run of a block of actions. It holds the locals, and looks up everything else."""

    def __init__(self, world, entity=None, **known):
        super().__init__(self=entity, turn=world.turn, **known)
        self.world, self.entity, self.wake = world, entity, None

    def __missing__(self, name):
        if name in self.world.names:
            return self.world.names[name]
        return name if name[0] == "S" else getattr(self.entity, name)

    def __call__(self, expression):
        return eval(compiled(expression), self) if isinstance(expression, str) else expression


class Return(Exception):
    pass


class Drop(Return):
    pass


class Break(Exception):
    pass


class World:
    """`neighbours` maps (machine, id) to ids, and `watched` holds pairs of machine and message."""

    def __init__(self, document, neighbours, watched):
        self.document, self.regime = document, document["scheduling"]
        self.neighbours, self.watched = neighbours, watched
        self.machines = {name: Machine(name, spec) for name, spec in document["machines"].items()}
        self.names = {**FUNCTIONS, **document["params"], **self.machines,
                      "most_a": lambda members: max(members, key=lambda e: e.a, default=None)}
        self.turn, self.depth, self.writes = 0, 0, None
        self.queue, self.delayed, self.pending = deque(), defaultdict(list), []
        self.trace, self.counters = [], Counter()
        self.tallies, self.history = defaultdict(list), defaultdict(list)

    def write(self, entity, change):
        if self.writes is None:
            change()
        else:
            self.writes.append((entity, change))

    def create(self, machine, given):
        entity = Entity(machine)
        names = Names(self, entity)
        for name, initial in machine.spec["fields"].items():
            entity.values[name] = given[name] if name in given else names(initial)
        entity.link_to(given.get("link"))
        entity.values["state"] = entity.next_state = names(machine.spec["initial_state"])
        self.write(entity, entity.join)
        return entity

    def arm(self, entity, wake=None):
        state = entity.machine.spec["states"][entity.next_state]
        if entity.dropped or state.get("passive_on_entry"):
            entity.wake = FOREVER
        elif wake is not None:
            entity.wake, entity.wake_is_set = wake, True
        elif state["dwell"] == "forever":
            entity.wake = FOREVER
        else:
            entity.wake = self.turn + max(1, nearest(Names(self, entity)(state["dwell"])))

    def activate(self, entity):
        if not entity.wake_is_set:
            self.arm(entity)

    def execute(self, names, choice, is_step=False):
        entity, moved = names.entity, False
        try:
            self.act(names, choice["actions"])
            if "to" in choice:
                state = entity.next_state = names(choice["to"])
                self.write(entity, lambda: entity.values.update(state=state))
                moved = True
        except Drop:
            self.write(entity, entity.drop)
            return
        except Return:
            pass
        if is_step or moved or names.wake is not None:
            self.arm(entity, names.wake)

    def act(self, names, actions):
        for action in actions:
            if isinstance(action, str):
                self.statement(names, action)
            elif "if" in action:
                self.act(names, action["then"] if names(action["if"]) else action.get("else", []))
            elif "do" in action:
                self.loop(names, action)
            else:
                ((kind, details),) = action.items()
                getattr(self, kind)(names, details)

    def loop(self, names, action):
        try:
            while "while" in action and names(action["while"]):
                self.act(names, action["do"])
            if "for" in action:
                name, collection = action["for"].split(" in ", 1)
                for names[name] in list(names(collection)):
                    self.act(names, action["do"])
        except Break:
            pass

    def statement(self, names, text):
        if text in ("return", "drop", "break"):
            raise {"return": Return, "drop": Drop, "break": Break}[text]
        word, _, rest = text.partition("(")
        if " " not in word:
            name, _, argument = rest[:-1].partition(", ")
            return self.call(names, word, name, names(argument or None))
        name, operator, expression = text.removeprefix("let ").split(" ", 2)
        if expression.startswith("pop_"):
            names[name] = names(expression.removeprefix("pop_"))
            self.statement(names, expression)
        elif text.startswith("let ") or name in names:
            names[name] = names(expression) + (names[name] if operator == "+=" else 0)
        else:
            self.assign(names.entity, name, operator, names(expression))

    def assign(self, entity, name, operator, value):
        def change():
            if name == "link":
                entity.link_to(value)
            else:
                entity.values[name] = value if operator == "=" \
                    else entity.values[name] + (value if operator == "+=" else -value)
        self.write(entity, change)

    def call(self, names, word, name, value):
        if word == "record":
            warmup = self.document["observe"]["warmup"]
            self.tallies[name] += [value] if warmup == 0 or self.turn > warmup else []
            return
        items = names.entity.values[name]
        self.write(names.entity, {
            "push": lambda: items.append(value), "clear": items.clear,
            "pop_first": lambda: items.pop(0), "pop_last": items.pop,
            "remove": lambda: live(value) in live(items) and items.pop(
                live(items).index(live(value)))}[word])

    def set_next_wake(self, names, how):
        names.wake = FOREVER if how == "forever" else max(
            self.turn + 1, names(how["at"]) if "at" in how else self.turn + names(how["after"]))

    def spawn(self, names, how):
        given = {name: names(value) for name, value in how["set"].items()}
        child = self.create(self.machines[how["machine"]], given)
        self.execute(Names(self, child), {"actions": child.machine.spec["on_create"]})
        if how["activation"] == "instant":
            self.activate(child)
        else:
            self.pending.append(child)
        names[how["as"]] = live(child)

    def emit_message(self, names, how):
        target = names(how["target"])
        payload = [names(value) for value in how["payload"]]
        delay = nearest(names(how["delay"]))
        for one in [target] if target is None or isinstance(target, Entity) else target:
            envelope = Envelope(how["message"], one, names.entity, payload,
                                0 if delay else self.depth)
            (self.delayed[self.turn + delay] if delay else self.queue).append(envelope)

    def update_reference(self, names, how):
        operator, value = ("=", how["set"]) if "set" in how else ("+=", how["add"])
        self.emit_message(names, {**how, "message": (how["field"], operator), "payload": [value]})

    def note(self, kind, entity):
        self.counters[kind] += 1
        if entity:
            self.trace.append((self.turn, kind, entity.machine.name, entity.id))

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
        if isinstance(message, tuple):
            self.note("message_delivered", entity)
            return self.assign(entity, *message, envelope.payload[0])
        spec = entity.machine.spec
        groups = {**spec["messages_accepted"], **spec["states"][entity.state]["messages_accepted"]}
        payload = zip(self.document["messages"][message], live(envelope.payload))
        names = Names(self, entity, sender=live(envelope.sender),
                      payload=SimpleNamespace(**dict(payload)))
        choice = self.select(names, groups[message]["handlers"] if message in groups else [])
        self.note("message_delivered" if choice else "message_dropped", entity)
        if choice:
            self.execute(names, choice)

    def select(self, names, choices):
        return next((choice for choice in choices if names(choice.get("when", True))), None)

    def step(self, entity):
        names = Names(self, entity)
        choice = self.select(names, entity.machine.spec["states"][entity.state]["events"])
        self.counters["steps"] += 1
        if choice:
            self.note("event", entity)
        self.execute(names, choice or {"actions": []}, is_step=True)

    def is_due(self, entity):
        if self.regime["work"] != "turn":
            return entity.wake == self.turn
        return not entity.machine.spec["states"][entity.state].get("passive_on_entry")

    def everyone(self):
        return [entity for machine in self.machines.values() for entity in machine]

    def populate(self):
        for name, machine in self.machines.items():
            for _ in range(machine.spec.get("count", GRID_CELLS)):
                self.create(machine, {})
            for entity in machine:
                entity.neighbors = [machine[id] for id in self.neighbours[name, entity.id]]
        for entity in self.everyone():
            self.execute(Names(self, entity), {"actions": entity.machine.spec["on_create"]})
        for entity in self.everyone():
            self.activate(entity)

    def open_and_step(self):
        self.turn += 1
        while self.pending:
            self.activate(self.pending.pop(0))
        self.queue.extend(self.delayed.pop(self.turn, []))
        self.writes = [] if self.regime["update"] == "sync" else None
        for entity in [entity for entity in self.everyone() if self.is_due(entity)]:
            self.step(entity)

    def drain_and_close(self):
        """True if the run is over."""
        depths = defaultdict(set)
        while self.queue:
            self.depth = self.queue[0].depth + 1
            self.deliver(self.queue.popleft(), depths)
        writes, self.writes, self.depth = self.writes or [], None, 0
        for entity, change in writes:
            if not entity.dropped:
                change()
        names = Names(self)
        for kind in ("series", "time_averages", "results"):
            for name, expression in self.document["observe"][kind].items():
                self.history[name].append(names(expression))
        return self.turn == self.document["turns"] or names(self.document.get("stop_when", False))

    def run(self):
        self.populate()
        while not self.drain_and_close():
            self.open_and_step()
        return self
