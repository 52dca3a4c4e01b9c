"""Continuous space, and the coordinates of grids."""

from .group import Topic


class Space(Topic):
    """Most places are multiples of a half, so that entities meet, tie, and stand on the edges."""

    def __init__(self, group):
        super().__init__(group)
        self.size = group.one([6], [4, 2.5], [3, 5], [2, 3, 1.5])
        self.axes = "xyz"[:len(self.size)]
        self.placed = [machine for machine in group.machines if not machine.grid]

    def members(self, machine):
        return self.group.one(machine.name, f"{machine.name}.{self.rng.choice(machine.states)}")

    def collections(self, scope):
        if scope.machine.grid:
            return []
        radius = self.group.one(0, 0.5, 1, 1.5, "a % 4", 100)
        return [f"near({self.members(self.rng.choice(self.placed))}, {radius})"]

    def entities(self, scope, machine):
        if machine.grid:
            return [f"{machine.name}[a - 1, id % 3{', b % 5' if 'depth' in machine.grid else ''}]"]
        return [] if scope.machine.grid else [f"nearest({self.members(machine)})"]

    def integers(self, scope, depth):
        if scope.machine.grid:
            return ["(x + 2 * y + 4 * z)" if "depth" in scope.machine.grid else "(x + 2 * y)"]
        name, axis = self.rng.choice(self.placed).name, self.rng.choice(self.axes)
        return [f"floor({axis})", f"sum(round(2 * d{axis}(n)) for n in near({name}, 3))",
                f"sum(floor(2 * distance(n)) for n in {name})",
                f"sum(count(near({name}, distance(self, n), n)) for n in near({name}, 1))"]

    def writes(self, scope):
        if scope.machine.grid:
            return []
        axis, number = self.rng.choice(self.axes), self.group.atom(scope)
        return [f"{axis} += {number} / 2", f"{axis} -= 0.5", f"{axis} = {number} / 7 - 1",
                f"{axis} += uniform(-1, 1)"]

    def add_to(self, document):
        name = f"space_{self.group.tag}"
        for machine in self.placed:
            document.setdefault("spaces", {})[name] = {
                "size": self.size, "wrap": self.rng.random() < 0.5}
            spec = document["machines"][machine.name]
            spec["space"] = name
            for axis in self.axes:
                spec["fields"][axis] = self.group.one("id * 1.5 - 1", 1, "uniform(0, 2)")
            document["observe"]["results"][f"crowding_{machine.name}"] = \
                f"sum(count(near({machine.name}, 1, e)) for e in {machine.name})"
