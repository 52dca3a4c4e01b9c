"""Functions, computed collections and edits of lists."""

from .group import Topic

FUNCTIONS = {
    "squared(v)": "v * v % 50",
    "bounded(a, least)": "clamp(a, least, least + 9)",  # its parameter hides a field
    "scaled(v)": "v + 1",
    "at_least(members, least)": "[m for m in members if m.a >= least]",
    "first_above(values, least)": [
        {"for": "v in values", "do": [{"if": "v > least", "then": ["return v"]}]}, "return -1"],
    "bump(amount)": ["a += amount % 3", {"if": "amount % 2 == 0", "then": ["return"]},
                     "b -= amount % 2"],
    "keep(values, v)": ["push(values, v % 5)", "return count(values) + squared(v)"],
    "nap(length)": [{"set_next_wake": {"after": "length % 4"}}],
    "leave(really)": [{"if": "really", "then": ["drop"]}, "f = 0.0"],
}
# These take the place of the scenario's function, and of a built-in one.
MACHINE_FUNCTIONS = {"scaled(v)": "2 * v + a", "abs(v)": "max(v, -v) % 60"}


class Functions(Topic):
    def collections(self, scope):
        return [f"at_least({self.rng.choice(self.group.machines).name}, {self.group.atom(scope)})"]

    def integers(self, scope, depth):
        def inner():
            return self.group.integer(scope, depth - 1)
        return [lambda: f"squared({inner()})", lambda: f"bounded({inner()}, a)",
                lambda: f"scaled({inner()})", lambda: f"first_above(numbers, {inner()} % 4)"]

    def writes(self, scope):
        number = self.group.atom(scope)
        return [f"bump(a + {number})", f"b = keep(numbers, {number})", f"nap({number})"]

    def endings(self, scope):
        return [] if scope.machine.topology else ["leave(flag)"]

    def add_to(self, document):
        document["functions"] = FUNCTIONS
        for machine in self.group.machines[::2]:
            document["machines"][machine.name]["functions"] = MACHINE_FUNCTIONS


class Collections(Topic):
    """The list `slots` has three elements or more once `on_create` has landed. Under `sync` a new
    entity can read it before then, so reads are guarded and writes are not."""

    def collections(self, scope):
        name = self.rng.choice(self.group.machines).name
        return [f"[c for c in {name} if c.flag]", f"argsort(c.a % 3 for c in {name})",
                f"shuffled({name})", f"sample({name}, 2)", "[c for c in friends if c != none]"]

    def entities(self, scope, machine):
        return [f"pick_weighted(c.b % 3 for c in {machine.name})",
                f"first(argsort(c.b for c in {machine.name}))"]

    def integers(self, scope, depth):
        number = self.group.atom(scope)
        return [f"sorted([a, b, {number}])[1]", f"[4, a, 9][{number} % 3]",
                f"(slots[{number} % 3] if count(slots) > 2 else 0)",
                "sum([i * j for i in slots for j in range(3) if i != j])"]

    def reals(self, scope):
        return [f"median([a, b, k, {self.group.atom(scope)}])", "sd([f, 1, a]) / 9",
                "quantile([a, b, id, 2], 0.3)",
                "tanh(f) + hypot(a, 2) / pi + tan(id % 3 / 3) * log10(2 + id) / lgamma(3 + id)"]

    def conditions(self, scope, *depth):
        return [f"{self.group.atom(scope)} in slots", "a % 5 not in [0, b % 5]"]

    def writes(self, scope):
        index, value = f"{self.group.atom(scope)} % 3", f"{self.group.atom(scope)} % 9"
        return [
            f"slots[{index}] {self.group.one('=', '+=', '-=')} {value}",
            f"slots = [{value}, b % 4, 1]",
            {"if": "count(slots) < 7", "then": [f"insert(slots, {index} + 1, {value})"]},
            {"if": "count(slots) > 2", "then": [
                self.group.one("slots = sorted(slots)", f"slots[{index}] *= -1")]},
            {"if": "true", "then": [
                "let before = slots", f"slots[0] = {value}", "b = sum(before) % 97"]},
            {"for": "slot in slots", "do": [
                {"if": "slot % 2 == 0", "then": ["continue"]}, "slots[2] += 1", "a += slot % 3"]}]

    def add_to(self, document):
        for machine in self.group.machines:
            spec = document["machines"][machine.name]
            spec["lists"]["slots"] = "int"
            spec["on_create"].insert(0, "slots = [a, id, 2]")
