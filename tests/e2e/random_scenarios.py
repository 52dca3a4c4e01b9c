"""Small random scenarios that use most of the language, for property tests.

`scenario(seed, regime)` gives YAML text that runs in milliseconds and never fails: numbers are
kept small, reads through `none` are guarded, and a handler sends on at most one message that can
lead to another. Every state has a dwell or is passive, and no observer that matters reads `turn`,
so both clocks must agree. To see one: python3 random_scenarios.py SEED
"""

import itertools
import random
import re
import sys
from dataclasses import dataclass, field, replace

import yaml

REGIMES = [
    {"clock": clock, "work": work, "update": update, "order": order}
    for clock, work, update, order in itertools.product(
        ("tick", "event"), ("turn", "frame", "event"), ("async", "sync"), ("random", "fixed"))
    if (clock, work) != ("event", "turn")
]
TURNS = 40
GRID_CELLS = 6
TOPOLOGIES = [
    {"grid": {"width": 3, "height": 2}},
    {"grid": {"width": 2, "height": 3, "wrap": False, "neighborhood": "von_neumann"}},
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


@dataclass(frozen=True)
class Scope:
    machine: Machine
    ints: tuple = ("a", "b", "id", "turn", "k")
    message: str = ""


class Group:
    """Machines that may touch each other, and their messages: `call` and `tell` may be sent on by
    a handler, and `note` ends a chain."""

    def __init__(self, rng, tag):
        self.rng, self.tag = rng, tag
        self.machines = [
            Machine(f"M{tag}{i}", [f"S{k}" for k in range(rng.randint(1, 3))],
                    rng.choice(TOPOLOGIES) if rng.random() < 0.3 else None)
            for i in range(rng.randint(1, 3))]
        for machine in self.machines:
            machine.peer = rng.choice(self.machines)
            machine.peer.inverses.append((f"fans_{machine.name}", machine))
        self.call, self.tell, self.note = (f"{word}_{tag}" for word in ("call", "tell", "note"))
        self.messages = {self.call: {}, self.note: {"size": "int"},
                         self.tell: {"size": "int", "level": "float", "who": self.machines[0].name}}

    def one(self, *makers):
        """One of the choices, called if it is a function."""
        choice = self.rng.choice(makers)
        return choice() if callable(choice) else choice

    def some(self, low, high, make):
        return [make() for _ in range(self.rng.randint(low, high))]

    def collection(self, scope):
        """One that holds no `none`."""
        other = self.rng.choice(self.machines)
        return self.one(other.name, f"{other.name}.{self.rng.choice(other.states)}",
                        *(name for name, _ in scope.machine.inverses),
                        *(["neighbors"] * 2 if scope.machine.topology else []))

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

    def integer(self, scope, depth=2):
        if depth == 0:
            return self.one(*scope.ints, str(self.rng.randint(0, 9)))
        left, right = (self.integer(scope, depth - 1) for _ in range(2))
        return self.one(
            left, f"({left} + {right})", f"({left} - {right})", f"({left} * {right} % 101)",
            f"({left} // 3)", f"{self.one('min', 'max')}({left}, {right})", f"abs({left})",
            self.one("uniform_int(-3, 9)", "poisson(2.5)", "binomial(30, 0.4)", "geometric(3)"),
            self.one("count(numbers)", "sum(numbers)", "count(friends)", "round(3 * sin(f))"),
            "(link.a if link != none else -1)", f"count({self.collection(scope)})",
            f"sum(e.b for e in {self.collection(scope)} if e.a % 2 == 0)",
            lambda: f"({left} if {self.condition(scope, depth - 1)} else {right})")

    def real(self, scope):
        return self.one(
            "random()", "normal(0, 1)", "exponential(2)", "gamma_dist(0.7, 1)", "weibull(2, 1)",
            "lognormal(0, 0.5)", "triangular(0, 1, 3)", "uniform(-1, 1)", "exp(cos(f))",
            "log(1 + abs(f))", "atan2(f, 2)", "abs(f) ** 0.3", "sqrt(abs(f)) * rate",
            f"{self.integer(scope, 1)} / 7")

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

    def write(self, scope):
        peer, number = self.entity(scope, scope.machine.peer), self.integer(scope)
        return self.one(
            f"{self.one('a', 'b')} = {number} % 97", f"a += {number} % 5", f"b -= {number} % 3",
            f"f = {self.real(scope)}", f"f += {self.real(scope)}",
            f"flag = {self.condition(scope)}", f"link = {peer}",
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

    def ending(self, scope):
        last = self.one("return", {"set_next_wake": "forever"},
                        *([] if scope.machine.topology else ["drop"] * 3))
        return {"if": "chance(0.1)", "then": [last]}

    def choice(self, scope, decision):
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
        choice = {"actions": actions + self.some(0, 1, lambda: self.ending(scope))}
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
            if self.rng.random() < share:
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

    def machine(self, machine):
        scope = Scope(machine)
        size = {"count": self.rng.randint(4, 7)}
        if not machine.topology:
            size = {"count": self.rng.randint(1, 6), "max_count": 100000}
        elif "grid" in machine.topology:
            size = {}
        return {
            **size, **({"topology": machine.topology} if machine.topology else {}),
            "fields": {"a": "id % 5", "b": "uniform_int(0, 9) + a", "f": "random()",
                       "flag": "chance(0.5)"},
            "references": {"link": {"machine": machine.peer.name,
                                    "inverse": f"fans_{machine.name}"}},
            "lists": {"numbers": "int", "friends": machine.peer.name},
            "initial_state": f"S0 if id % 3 < 2 else {machine.states[-1]}",
            "on_create": [*self.some(0, 2, lambda: self.write(scope)),
                          *self.some(0, 1, lambda: self.send(scope, self.note, "link"))],
            "states": {name: self.state(machine, name == "S0") for name in machine.states},
            "messages_accepted": self.handlers(machine, 0.7),
        }


STAND_INS = {
    r"chance\(([\d.]+)\)": r"((turn * 7 + id * 3 + a) % 10 < 10 * \1)",
    r"uniform_int\((-?\d+), (\d+)\)": r"(\1 + (turn + id * 5) % (\2 - \1 + 1))",
    r"(poisson|binomial|geometric)\([^()]*\)": "(1 + (turn + a) % 6)",
    r"\b(random|normal|exponential|gamma_dist|weibull|lognormal|triangular|uniform)\([^()]*\)":
        "((turn + id) % 8 / 4)",
    r"pick\(": "last(",
}


def without_draws(node):
    """A document, or a part of one, with arithmetic in place of each draw."""
    if isinstance(node, str):
        for pattern, stand_in in STAND_INS.items():
            node = re.sub(pattern, stand_in, node)
    elif isinstance(node, list):
        node = [without_draws(item) for item in node]
    elif isinstance(node, dict):
        node = {key: without_draws(value) for key, value in node.items()
                if key not in ("decision", "weight", "probability")}
        if isinstance(node.get("dwell"), dict):
            node["dwell"] = "2 + (b + turn) % 3 + f % 1"
    return node


class Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return True


def document(seed, regime=None, turns=TURNS):
    """The scenario as a dictionary. The regime changes nothing but `scheduling`."""
    rng = random.Random(seed)
    groups = [Group(rng, tag) for tag in "abc"[:rng.randint(1, 3)]]
    names = [machine.name for group in groups for machine in group.machines]
    stop = {"stop_when": f"sum(e.a for e in {names[0]}) > 250"} if rng.random() < 0.15 else {}
    return {
        "name": f"random_{seed}", "seed": seed, "params": {"k": 3, "rate": 0.6}, "turns": turns,
        **stop,
        "scheduling": {**(regime or REGIMES[seed % len(REGIMES)]),
                       "message_cascade_depth": rng.randint(1, 3),
                       "max_cascade_depth": rng.randint(3, 6)},
        "messages": {name: payload for group in groups for name, payload in group.messages.items()},
        "machines": {machine.name: group.machine(machine)
                     for group in groups for machine in group.machines},
        "observe": {
            "every": rng.randint(1, 4), "warmup": rng.choice([0, 0, 5]),
            "series": {f"first_state_{name}": f"count({name}.S0)" for name in names},
            "results": {f"total_{name}": f"sum(e.a + e.f for e in {name})" for name in names},
            "time_averages": {f"average_{name}": f"sum(e.f for e in {name})" for name in names},
        },
    }


def scenario(seed, regime=None, turns=TURNS):
    """The scenario as YAML. With no regime, successive seeds go through all twenty."""
    return yaml.dump(document(seed, regime, turns), Dumper=Dumper, sort_keys=False, width=1000)


if __name__ == "__main__":
    print(scenario(int(sys.argv[1])), end="")
