"""The core of a random scenario: machines, their states and messages, and the code in them."""

from dataclasses import dataclass, field, replace
from functools import wraps

TOPIC_SHARE = 0.35  # how often an expression or an action comes from a topic, and not from here
TOPOLOGIES = [
    {"grid": {"width": 3, "height": 2}},
    {"grid": {"width": 2, "height": 3, "wrap": False, "neighborhood": "von_neumann"}},
    {"grid": {"width": 2, "height": 2, "depth": 2, "wrap": False}},
    {"grid": {"width": 1, "height": 2, "depth": 4, "neighborhood": "von_neumann"}},
    {"ring": {"degree": 2}},
    {"erdos_renyi": {"mean_degree": 2}},
    {"watts_strogatz": {"degree": 2, "rewire": 0.4}},
    {"barabasi_albert": {"links": 2}},
]


@dataclass
class Machine:
    """Besides these, each has the fields a, b, f and flag, and the lists numbers and friends."""
    name: str
    states: list
    topology: dict
    peer: "Machine" = None  # what its reference `link` and its list `friends` point at
    inverses: list = field(default_factory=list)  # of (name, machine)

    @property
    def grid(self):
        return (self.topology or {}).get("grid")


@dataclass(frozen=True)
class Scope:
    machine: Machine
    ints: tuple = ("a", "b", "id", "turn", "k")
    message: str = ""


class Topic:
    """A part of the language that a group may use. The hooks that take a scope give choices, each
    a piece of code or a function that makes one."""

    def __init__(self, group):
        self.group, self.rng = group, group.rng

    @staticmethod
    def suits(regime):
        return True

    def no_choices(self, scope, *details):
        return []

    collections = entities = integers = reals = conditions = writes = endings = no_choices

    def add_to(self, document):
        """Called when the document has the group's machines."""


def extended_by(hook):
    """Lets the group's topics answer some of a method's calls."""
    def decorate(method):
        @wraps(method)
        def extended(group, scope, *details):
            if group.rng.random() < TOPIC_SHARE:
                offers = [getattr(topic, hook)(scope, *details) for topic in group.topics]
                if any(offers):
                    return group.one(*group.rng.choice([offer for offer in offers if offer]))
            return method(group, scope, *details)
        return extended
    return decorate


class Group:
    """Machines that may touch each other, and their messages: `call` and `tell` may be sent on by
    a handler, and `note` ends a chain.

    The steps of a quiet group do little but write their own fields. With no log, the engine takes
    short cuts through such code, which a busy group would never reach."""

    def __init__(self, rng, tag, topics, quiet):
        self.rng, self.tag, self.quiet = rng, tag, quiet
        self.machines = [Machine(f"M{tag}{i}", self.states(), self.topology())
                         for i in range(rng.randint(1, 3))]
        for machine in self.machines:
            machine.peer = rng.choice(self.machines)
            machine.peer.inverses.append((f"fans_{machine.name}", machine))
        self.call, self.tell, self.note = (f"{word}_{tag}" for word in ("call", "tell", "note"))
        self.messages = {self.call: {}, self.note: {"size": "int"},
                         self.tell: {"size": "int", "level": "float", "who": self.machines[0].name}}
        self.topics = [topic(self) for topic in topics]

    def states(self):
        return [f"S{k}" for k in range(self.rng.randint(1, 3))]

    def topology(self):
        return self.one(*TOPOLOGIES) if self.rng.random() < (0.6 if self.quiet else 0.3) else None

    def uses(self, topic):
        return any(isinstance(one, topic) for one in self.topics)

    def one(self, *makers):
        """One of the choices, called if it is a function."""
        choice = self.rng.choice(makers)
        return choice() if callable(choice) else choice

    def some(self, low, high, make):
        return [make() for _ in range(self.rng.randint(low, high))]

    @extended_by("collections")
    def collection(self, scope):
        """One that holds no `none`."""
        other = self.rng.choice(self.machines)
        return self.one(other.name, f"{other.name}.{self.rng.choice(other.states)}",
                        *(name for name, _ in scope.machine.inverses),
                        *(["neighbors"] * 2 if scope.machine.topology else []))

    @extended_by("entities")
    def entity(self, scope, machine):
        name, state = machine.name, self.rng.choice(machine.states)
        choices = [f"pick({name})", f"pick({name}.{state})", f"first({name})", f"last({name})",
                   f"{name}[b % 7]", f"argmax(e.a for e in {name})",
                   f"pick(e for e in {name} if e.flag)"]
        if machine is scope.machine:
            choices += ["self", "pick(neighbors)" if machine.topology else "self"]
        if machine is scope.machine.peer:
            choices += ["link", "first(friends)", "pick(friends)"]
        if machine is self.machines[0] and scope.message == self.tell:
            choices += ["payload.who"] * 2
        choices += [f"{self.one('first', 'last', 'pick')}({inverse})"
                    for inverse, source in scope.machine.inverses if source is machine]
        return self.rng.choice(choices)

    def atom(self, scope):
        return self.one(*scope.ints, str(self.rng.randint(0, 9)))

    def integer(self, scope, depth=2):
        return self.compound(scope, depth) if depth else self.atom(scope)

    @extended_by("integers")
    def compound(self, scope, depth):
        left, right = (self.integer(scope, depth - 1) for _ in range(2))
        return self.one(
            left, f"({left} + {right})", f"({left} - {right})", f"({left} * {right} % 101)",
            f"({left} // 3)", f"{self.one('min', 'max')}({left}, {right})", f"abs({left})",
            self.one("uniform_int(-3, 9)", "poisson(2.5)", "binomial(30, 0.4)", "geometric(3)"),
            self.one("count(numbers)", "sum(numbers)", "count(friends)", "round(3 * sin(f))"),
            "(link.a if link != none else -1)", f"count({self.collection(scope)})",
            f"sum(e.b for e in {self.collection(scope)} if e.a % 2 == 0)",
            lambda: f"({left} if {self.condition(scope, depth - 1)} else {right})")

    @extended_by("reals")
    def real(self, scope):
        return self.one(
            "random()", "normal(0, 1)", "exponential(2)", "min(gamma_dist(0.7, 1), pareto(1, 3))",
            "(weibull(2, 1) * beta_dist(2, 3) + negative_binomial(0.5, 2))",
            "lognormal(0, 0.5)", "triangular(0, 1, 3)", "uniform(-1, 1)", "exp(cos(f))",
            "log(1 + abs(f))", "atan2(f, 2)", "abs(f) ** 0.3", "sqrt(abs(f)) * rate",
            f"{self.integer(scope, 1)} / 7")

    @extended_by("conditions")
    def condition(self, scope, depth=1):
        left, right = (self.integer(scope, depth) for _ in range(2))
        return self.one(
            f"{left} < {right}", f"{left} % 3 != 0", "chance(0.7)", "not flag", "f < 1 or flag",
            "link != none and link.flag", f"0 <= {left} < 40",
            f"any(e.flag for e in {self.collection(scope)})")

    def send(self, scope, message, target):
        payload = {self.call: [], self.note: [f"{self.integer(scope, 1)} % 50"],
                   self.tell: ["a", self.real(scope), self.entity(scope, self.machines[0])]}
        delay = self.one(0, 0, 0, 1, "uniform_int(0, 3)", "geometric(6)", 2.4, 300)
        return {"emit_message": {"message": message, "target": target,
                                 "payload": payload[message], "delay": delay}}

    def send_one(self, scope):
        target = self.entity(scope, self.rng.choice(self.machines))
        if scope.message and self.rng.random() < 0.4:
            target = "sender"
        return self.send(scope, self.one(*self.messages), target)

    def burst(self, scope):
        """Envelopes in a row to one entity, which batching may join."""
        return {"for": "copy in range(3)",
                "do": [self.send(scope, self.note, self.one("self", "link"))]}

    def spawn(self, scope):
        free = [machine for machine in self.machines if not machine.topology]
        if not free:
            return "flag = not flag"
        child = self.rng.choice(free)
        values = {"a": f"{self.integer(scope, 1)} % 20", "link": self.entity(scope, child.peer)}
        spawn = {"machine": child.name, "set": dict(self.rng.sample(list(values.items()), 1)),
                 "activation": self.one("instant", "next_turn"), "as": "child"}
        after = [self.send(scope, self.note, "child")]
        if child is scope.machine.peer:
            after += ["link = child", "push(friends, child)"]
        return {"if": f"count({child.name}) < 8", "then": [{"spawn": spawn}, self.one(*after)]}

    def write_field(self, scope):
        return self.one(
            lambda: f"{self.one('a', 'b')} = {self.integer(scope)} % 97",
            lambda: f"a += {self.integer(scope)} % 5", lambda: f"b -= {self.integer(scope)} % 3",
            lambda: f"f {self.one('=', '+=')} {self.real(scope)}", "f /= 2",
            lambda: f"flag = {self.condition(scope)}")

    @extended_by("writes")
    def write(self, scope):
        if self.rng.random() < 0.45:
            return self.write_field(scope)
        peer, number = self.entity(scope, scope.machine.peer), self.integer(scope)
        return self.one(
            f"link = {peer}",
            f"link = {self.one(peer, 'none')}", f"push(numbers, {number} % 5)",
            f"push(friends, {peer})", f"record(tally_{self.tag}, {self.real(scope)})",
            self.one("remove(numbers, a % 5)", "remove(friends, link)", "clear(numbers)"),
            {"set_next_wake": self.one({"after": f"{number} % 6"}, {"at": "turn + a % 9 - 2"})})

    def action(self, scope, depth=1):
        """In a step, or in the handler of any message but `note`."""
        target = self.entity(scope, self.rng.choice(self.machines))
        simple = [lambda: self.write(scope)] * 4 + [
            lambda: self.spawn(scope), lambda: self.burst(scope),
            lambda: self.send(scope, self.note, self.collection(scope)),
            {"update_reference": {"target": target, "field": "b", "delay": self.one(0, 2),
                                  self.one("set", "add"): "a % 4"}}]
        if depth == 0:
            return self.one(*simple)
        inner = replace(scope, ints=(*scope.ints, "member.a"))
        return self.one(
            *simple,
            lambda: {"if": self.condition(scope), "then": [self.action(scope, 0)],
                     "else": [self.action(scope, 0)]},
            lambda: {"for": f"member in {self.collection(scope)}",
                     "do": [self.write(inner), {"if": "chance(0.4)", "then": ["break"]}]},
            lambda: {"if": "true", "then": ["let laps = 0", {
                "while": "chance(0.6) and laps < 3", "do": ["laps += 1", self.write(scope)]}]})

    @extended_by("endings")
    def ending(self, scope):
        return self.one("return", {"set_next_wake": "forever"},
                        *([] if scope.machine.topology else ["drop"] * 3))

    def quiet_actions(self, scope):
        return [f"let local = {self.integer(scope)} % 11",
                *self.some(1, 3, lambda: self.write_field(scope)),
                *([self.action(scope, 0)] if self.rng.random() < 0.1 else [])]

    def busy_actions(self, scope):
        actions = [f"let local = {self.integer(scope)} % 11"]
        if not scope.message:  # first, while the list is as `count` saw it, under sync too
            actions.append({"if": "count(numbers) > 1", "then": [
                f"let taken = {self.one('pop_first', 'pop_last')}(numbers)", "b += taken"]})
        inner = replace(scope, ints=(*scope.ints, "local"))
        if scope.message == self.note:
            actions += self.some(1, 2, lambda: self.write(inner))
        else:
            actions += self.some(1, 3, lambda: self.action(inner))
            actions += self.some(0, 1 if scope.message else 3, lambda: self.send_one(inner))
        return actions + self.some(0, 1, lambda: {"if": "chance(0.1)",
                                                  "then": [self.ending(scope)]})

    def choice(self, scope, decision):
        choice = {"actions": self.quiet_actions(scope) if self.quiet else self.busy_actions(scope)}
        if self.rng.random() < 0.4:
            choice["when"] = self.condition(scope)
        if self.rng.random() < 0.5:
            states = scope.machine.states
            choice["to"] = f"{self.one(*states)} if local % 2 == 0 else {self.one(*states)}"
        if decision == "weighted":
            choice["weight"] = self.one(1, 2.5, "a % 3")
        if decision == "probability":
            choice["probability"] = self.one(0.3, "rate / 2")
        return choice

    def choices(self, scope, key):
        decision = self.one("first", "first", "weighted", "probability")
        return {"decision": decision, key: self.some(1, 3, lambda: self.choice(scope, decision))}

    def handlers(self, machine, share):
        groups = {}
        for message, payload in self.messages.items():
            if not self.quiet and self.rng.random() < share:
                ints = (*Scope.ints, "(sender.a if sender != none else 0)",
                        *(["payload.size"] if payload else []))
                groups[message] = self.choices(Scope(machine, ints, message), "handlers")
        return groups

    def state(self, machine, first):
        state = {"messages_accepted": self.handlers(machine, 0.25)}
        if not first and self.rng.random() < 0.2:
            return {"passive_on_entry": True, **state}
        dwell = self.one(1, {"fixed": 3}, "1 + a % 4", {"uniform": [1, 6]}, {"normal": [4, 2]},
                         {"exponential": 5}, *([] if first else ["forever"]))
        return {"dwell": dwell, **self.choices(Scope(machine), "events"), **state}

    def on_create(self, scope):
        if self.quiet:
            return [f"link = {self.entity(scope, scope.machine.peer)}"]
        return [*self.some(0, 2, lambda: self.write(scope)),
                *self.some(0, 1, lambda: self.send(scope, self.note, "link"))]

    def machine(self, machine):
        scope = Scope(machine)
        size = {"count": self.rng.randint(4, 7)}
        if not machine.topology:
            size = {"count": self.rng.randint(1, 6), "max_count": 100000}
        elif machine.grid:
            size = {}
        return {
            **size, **({"topology": machine.topology} if machine.topology else {}),
            "fields": {"a": "id % 5", "b": "uniform_int(0, 9) + a", "f": "random()",
                       "flag": "chance(0.5)"},
            "references": {"link": {"machine": machine.peer.name,
                                    "inverse": f"fans_{machine.name}"}},
            "lists": {"numbers": "int", "friends": machine.peer.name},
            "initial_state": f"S0 if id % 3 < 2 else {machine.states[-1]}",
            "on_create": self.on_create(scope),
            "states": {name: self.state(machine, name == "S0") for name in machine.states},
            "messages_accepted": self.handlers(machine, 0.7),
        }
