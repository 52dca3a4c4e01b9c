"""Groups whose code meets none of the obstacles to running on several lanes.

Nearly all the code of an ordinary group has one, so its phases would stay on one lane."""

from .group import Group, extended_by
from .measures import Measures
from .networks import Networks
from .space import Space


class Barren(Group):
    """It never spawns. Nothing else that it does stops the steps of a frozen world from being
    shared out."""

    def spawn(self, scope):
        return self.write(scope)

    def machine(self, machine):
        spec = super().machine(machine)
        return {**spec, "count": self.rng.randint(5, 12)} if "count" in spec else spec


class Reserved(Barren):
    """An entity reads of others only what is constant: their ids, their places and the field c.
    If the group `watches`, a step also reads all there is of the other machines, which do not
    change while its own machine steps. If not, it may print, and Time Warp can run it."""

    def __init__(self, rng, tag, topics, watches):
        self.watches = watches
        super().__init__(rng, tag, topics, quiet=False)

    def watched(self, scope):
        is_step = not scope.message and self.watches
        return [other for other in self.machines if is_step and other is not scope.machine]

    def collection(self, scope):
        choices = [self.rng.choice(self.machines).name,
                   *(["neighbors"] if scope.machine.topology else [])]
        for other in self.watched(scope):
            choices += [f"{other.name}.{self.rng.choice(other.states)}"]
            choices += [name for name, source in scope.machine.inverses if source is other]
        return self.rng.choice(choices + [
            one for topic in self.topics if isinstance(topic, (StillSpace, FixedNetworks))
            for one in topic.collections(scope)])

    def entity(self, scope, machine):
        name = machine.name
        choices = [f"pick({name})", f"{name}[b % 13]", f"pick(e for e in {name} if e.c > 3)"]
        if machine is scope.machine:
            choices += ["self", "pick(neighbors)" if machine.topology else "self"]
        if machine is scope.machine.peer:
            choices += ["link", "pick(friends)"]
        if machine is self.machines[0] and scope.message == self.tell:
            choices += ["payload.who"]
        if machine in self.watched(scope):
            choices += [f"pick({name}.{self.rng.choice(machine.states)})"] * 3
            choices += [f"argmax(e.a for e in {name})"]
        return self.rng.choice(choices)

    @extended_by("integers")
    def compound(self, scope, depth):
        left, right = self.atom(scope), self.integer(scope, depth - 1)
        return self.one(
            f"({left} + {right})", f"({left} * {right} % 101)", f"max({left}, {right})",
            "uniform_int(-3, 9)", "poisson(2.5)", "sum(numbers)", "count(friends)",
            "(link.c if link != none else -1)", f"sum(e.c for e in {self.collection(scope)})",
            *(f"sum(e.b for e in {other.name} if e.flag)" for other in self.watched(scope)))

    @extended_by("conditions")
    def condition(self, scope, depth=1):
        return self.one(f"{self.integer(scope, depth)} % 3 != 0", "chance(0.7)", "not flag")

    def atom(self, scope):
        """Those of `sender` and of a loop's `member` are in the scope."""
        return super().atom(scope).replace(".a", ".c")

    def action(self, scope, depth=1):
        if not self.watches and self.rng.random() < 0.05:
            return {"if": "chance(0.2)", "then": ['print("a is", a, "and f is", f)']}
        return super().action(scope, depth)

    def ending(self, scope):
        return self.one("return", {"set_next_wake": "forever"})

    def machine(self, machine):
        spec = super().machine(machine)
        spec["fields"]["c"] = "uniform_int(0, 9)"
        return spec


class StillSpace(Space):
    writes = Space.no_choices

    def members(self, machine):
        return machine.name


class FixedNetworks(Networks):
    writes = Networks.no_choices

    def integers(self, scope, depth):
        return [choice.replace("].a ", "].c ") for choice in super().integers(scope, depth)]


class MeasuresByConstants(Measures):
    integers = Measures.no_choices

    def keys(self, name):
        return self.group.one(f"{name}.state", {f"{name}.c": [1, 3, 20]})
