"""Resources: priorities, amounts, patience, pre-emption, and capacities that change."""

from .group import Scope, Topic


class Resources(Topic):
    """Each entity of a new machine, the ward, owns beds, which only the group's first machine
    holds. Any machine may hold the line, which has no owner. One who gives up goes to a state that
    holds nothing, and `on_hold` moves nobody, so every settling ends."""

    def __init__(self, group):
        super().__init__(group)
        self.ward, self.bed, self.line, self.thanks = (
            f"{word}_{group.tag}" for word in ("Ward", "bed", "line", "thanks"))

    @staticmethod
    def suits(regime):
        return regime["work"] != "turn"

    def collections(self, scope):
        return [f"holders({self.ward}[0].{self.bed})", f"waiters({self.ward}[0].{self.bed})"]

    def integers(self, scope, depth):
        return [f"count(holders({self.line}))", f"count(waiters({self.line}))"]

    def item(self, resource):
        item = {"resource": resource}
        if self.rng.random() < 0.7:
            item["priority"] = self.group.one("a % 3", "-(turn % 4)", "id / 2")
        if self.rng.random() < 0.4:
            item["amount"] = self.group.one(2, "b % 3")
        if self.rng.random() < 0.5:
            item.update({"patience": self.group.one(0, 2, "2 * (a % 4)"), "else": "S9"})
        return item

    def hold(self, machine, state, resources):
        self.rng.shuffle(resources)
        state["hold"] = [self.item(resource) for resource in resources]
        thank = {"emit_message": {"message": self.thanks, "target": f"{self.ward}[id % 2]"}}
        if self.rng.random() < 0.6:
            state["on_hold"] = [f"record(waited_{self.group.tag}, waited)",
                                self.group.one(thank, self.group.write(Scope(machine)))]

    def ward_machine(self):
        closes = {"when": "id == 1 and turn > 15", "actions": ["drop"]}
        change = {"actions": ["shift += 1"]}
        return {
            "count": 2, "fields": {"shift": "id"},
            "resources": {self.bed: {"capacity": self.group.one(2, "(shift + 2) % 4"),
                                     "preempt": self.rng.random() < 0.7}},
            "states": {"S0": {"dwell": 4, "events": [*self.group.some(0, 1, lambda: closes),
                                                     change]}},
            "messages_accepted": {self.thanks: {"handlers": [change]}}}

    def add_to(self, document):
        document["messages"][self.thanks] = {}
        document["machines"][self.ward] = self.ward_machine()
        document.setdefault("resources", {})[self.line] = {
            "capacity": self.group.one(3, 5, "2 + turn // 5 % 3"),
            "preempt": self.rng.random() < 0.5}
        bed = f"{self.ward}[{self.group.one('id', 'a')} % count({self.ward})].{self.bed}"
        for machine in self.group.machines:
            states = document["machines"][machine.name]["states"]
            choices = [self.line, bed] if machine is self.group.machines[0] else [self.line]
            for name, state in states.items():
                needed = [resource for resource in choices
                          if (name, len(choices)) == ("S0", 2) or self.rng.random() < 0.5]
                if needed and "dwell" in state:
                    self.hold(machine, state, needed)
            states["S9"] = {"dwell": 2, "events": [{"actions": ["a += 1"], "to": "S0"}]}
