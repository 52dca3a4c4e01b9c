"""Cellular automata, which are the scenarios that native code steps as loops over rows."""

from .group import Group


class Cells(Group):
    """A quiet group whose steps are short, read only neighbours, and mostly set fields."""

    def __init__(self, rng, tag, topics):
        super().__init__(rng, tag, topics, quiet=True)

    def topology(self):
        grid = {"width": self.one(2, 5, 11), "height": self.one(1, 4), **self.one({}, {"depth": 3}),
                "wrap": self.one(True, False), "neighborhood": self.one("moore", "von_neumann")}
        return self.one({"grid": grid}, {"grid": grid}, {"ring": {"degree": 2}}, None)

    def states(self):
        return self.one(["S0"], ["S0"], ["S0", "S1"])

    def compound(self, scope, depth):
        left, right = self.atom(scope), self.integer(scope, depth - 1)
        around = ["sum(e.b for e in neighbors)", "count(e for e in neighbors if e.flag)",
                  "sum(e.f > f for e in neighbors)"]
        return self.one(f"({left} + {right})", f"max({left}, {right})", "uniform_int(-3, 9)",
                        f"({left} if flag else {right})", "(link.a if link != none else -1)",
                        *(around * 2 if scope.machine.topology else []))

    def real(self, scope):
        around = ["sum(e.f - f for e in neighbors) / 32", "sum(e.f for e in neighbors) / 32"]
        return self.one("random()", "f * rate", f"{self.atom(scope)} / 8",
                        *(around if scope.machine.topology else []))

    def condition(self, scope, depth=1):
        return self.one(f"{self.integer(scope, depth)} % 3 != 0", "chance(0.7)", "not flag")

    def on_create(self, scope):
        return [f"link = {scope.machine.peer.name}[b % 7]"]

    def quiet_actions(self, scope):
        def write():
            return self.one(f"{self.one('a', 'b')} = {self.integer(scope)} % 97",
                            f"f {self.one('=', '+=', '-=')} {self.real(scope)}",
                            f"flag = {self.condition(scope)}")
        return [f"let local = {self.atom(scope)}", *self.some(1, 2, write),
                {"if": self.condition(scope), "then": [write()]},
                *([self.write(scope)] if self.rng.random() < 0.1 else [])]
