"""Measures by group, results that read other measures, batches and invariants."""

from .data import Enums
from .group import Topic


class Measures(Topic):
    def integers(self, scope, depth):
        machine = self.rng.choice(self.group.machines)
        return [f"entered({machine.name}.{self.rng.choice(machine.states)})"]

    def writes(self, scope):
        return [f"record(by_flag_{self.group.tag}, {self.group.atom(scope)}, flag)",
                'assert(a % 5 < 5, "a is", a)']

    def keys(self, name):
        keys = [f"{name}.flag", f"{name}.state", {f"{name}.a": [1, 3, 20]}]
        keys += [f"{name}.band"] if self.group.uses(Enums) else []
        return self.group.one(self.rng.choice(keys), self.rng.sample(keys, 2))

    def measure(self, machine):
        name, state = machine.name, f"{machine.name}.{self.rng.choice(machine.states)}"
        return self.group.one(
            f"count({name})", f"count({state})", f"entered({state})",
            f"sum(e.b for e in {state})", f"count(e for e in {name} if e.a > 2) - count({state})",
            f"sum(count({name}) for e in {name})",
            f"sum(count(e.fans_{name}) for e in {machine.peer.name})")

    def add_to(self, document):
        observe = document["observe"]
        observe["batches"] = self.group.one(2, 4)
        for machine in self.group.machines:
            name, keys = machine.name, self.keys(machine.name)
            observe["series"][f"level_{name}"] = {"value": self.measure(machine), "by": keys}
            observe["series"][f"rise_{name}"] = {
                "increase": f"entered({name}.{machine.states[-1]})", "by": self.keys(name)}
            observe["time_averages"][f"usual_{name}"] = {
                "value": self.measure(machine), "by": self.keys(name)}
            observe["results"].update({
                f"mean_{name}": {"value": f"mean(e.b for e in {name})", "by": self.keys(name)},
                f"peak_{name}": {"value": f"max(series.level_{name})", "by": keys},
                f"cost_{name}": f"2 * total_{name} + series.first_state_{name}[0]"})
            observe.setdefault("invariants", {})[f"all of {name} entered"] = \
                f"count({name}.S0) <= entered({name}.S0)"
