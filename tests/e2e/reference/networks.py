"""Networks, from docs/reference/networks.md, as a dictionary from linked pairs to their fields."""

from .entities import Members
from .topology import ring


class Network:
    def __init__(self, spec):
        self.spec, self.pairs = spec, {}
        self.directed = "to" in spec or spec["directed"]

    def generate(self, machine, scope_of):
        if "ring" not in self.spec:
            return
        for low, high in ring(len(machine.entities), **self.spec["ring"]):
            for source, target in [(low, high), (high, low)][:1 + self.directed]:
                self.add(machine[source], machine[target],
                         self.initial_values(scope_of(machine[source])), {})

    def initial_values(self, scope):
        return {name: scope(value) for name, value in self.spec["fields"].items()}

    def add(self, source, target, initial, given):
        if source is not target and not target.dropped:
            fields = self.pairs.setdefault((source, target), initial)
            fields.update(given)
            if not self.directed:
                self.pairs[target, source] = fields

    def discard(self, source, target):
        self.pairs.pop((source, target), None)
        if not self.directed:
            self.pairs.pop((target, source), None)

    def remove(self, entity):
        self.pairs = {pair: fields for pair, fields in self.pairs.items() if entity not in pair}

    def far_ends(self, entity, incoming=False):
        ends = [pair[not incoming] for pair in self.pairs if pair[incoming] is entity]
        return Members(sorted(ends, key=lambda end: end.id),
                       network=self, entity=entity, incoming=incoming)


class Link:
    def __init__(self, ends, other):
        self.network, self.other = ends.network, other
        self.pair = (other, ends.entity) if ends.incoming else (ends.entity, other)

    def __getattr__(self, name):
        return self.network.pairs[self.pair][name]


class Links(list):
    def __getitem__(self, other):
        return next((link for link in self if link.other is other), None)


def link(scope, ends, other, **given):
    initial = ends.network.initial_values(scope)
    scope.write(lambda: ends.network.add(scope.entity, other, initial, given))


def unlink(scope, ends, other):
    scope.write(lambda: ends.network.discard(scope.entity, other))


FUNCTIONS = {
    "link": link, "unlink": unlink,
    "links": lambda scope, ends: Links(Link(ends, other) for other in ends),
    "incoming": lambda scope, ends: ends.network.far_ends(ends.entity, incoming=True),
}
