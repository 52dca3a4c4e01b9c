"""Networks: fixed or changing, with a direction or without, within a machine or between two."""

from collections import namedtuple

from .group import Topic

Network = namedtuple("Network", "name source target editable")


class Networks(Topic):
    """Each machine is the source of one network. The reference `link` shares its name with the
    action, which the language must allow."""

    def __init__(self, group):
        super().__init__(group)
        self.networks = {
            machine.name: Network(f"net_{machine.name}", machine, group.one(machine, machine.peer),
                                  editable=self.rng.random() < 0.8)
            for machine in group.machines}

    def collections(self, scope):
        return [self.networks[scope.machine.name].name,
                *(f"incoming({network.name})" for network in self.networks.values()
                  if network.target is scope.machine)]

    def entities(self, scope, machine):
        name, _, target, _ = self.networks[scope.machine.name]
        return [f"pick({name})", f"first({name})"] if target is machine else []

    def integers(self, scope, depth):
        name, source, target, _ = self.networks[scope.machine.name]
        choices = [f"sum(r.w + r.other.id for r in links({name}))",
                   f"({name}[a % count({name})].a if count({name}) > 0 else 0)"]
        if target is source.peer:
            choices += [f"(links({name})[link].w if link in {name} else -1)"]
        if target is source:
            choices += [f"sum(r.since - r.other.id for r in links(incoming({name})))",
                        f"count(n for n in {name} if self in n.{name})"]
        return choices

    def writes(self, scope):
        name, _, target, editable = self.networks[scope.machine.name]
        if not editable:
            return []

        def to_someone(action):
            return lambda: {"if": "true", "then": [f"let far = {self.group.entity(scope, target)}",
                                                   {"if": "far != none", "then": [action]}]}
        return [to_someone(f"link({name}, far)"), to_someone(f"unlink({name}, far)"),
                to_someone(f"link({name}, far, w={self.group.atom(scope)} % 7)"),
                {"for": f"edge in links({name})", "do": [{
                    "if": "edge.w % 3 == 0", "then": [f"unlink({name}, edge.other)"],
                    "else": [f"link({name}, edge.other, w=edge.w + 1)"]}]}]

    def add_to(self, document):
        for name, source, target, editable in self.networks.values():
            spec = {"of": source.name, "fields": {"w": "id % 4", "since": "turn"}}
            if target is not source:
                spec["to"] = target.name
            else:
                spec["directed"] = self.rng.random() < 0.5
                if not editable or self.rng.random() < 0.6:
                    spec["ring"] = {"degree": self.group.one(2, 4)}
            document.setdefault("networks", {})[name] = spec
            document["observe"]["series"][f"weight_{name}"] = \
                f"sum(r.w for e in {source.name} for r in links(e.{name}))"
