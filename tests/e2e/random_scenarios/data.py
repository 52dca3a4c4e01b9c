"""Enums, tables and derived params."""

from pathlib import Path

from .group import Topic

HERE = Path(__file__).resolve().parent


class Enums(Topic):
    def integers(self, scope, depth):
        return ["int(band)", "count(l for l in bands if l == band)",
                "sum(int(l) for l in Band if l != policy)"]

    def conditions(self, scope, *depth):
        return ["band == old", 'band != "0-17"', "band == policy", "band in bands"]

    def writes(self, scope):
        group = self.group
        band = group.one("pick(Band)", f"Band[{group.atom(scope)} % 3]", "policy",
                         'Band["0-17"] if flag else Band.old')
        return [f"band = {band}", f"push(bands, {band})", f"remove(bands, {band})",
                f"record(by_band_{group.tag}, a, band)",
                lambda: {"emit_message": {"message": f"label_{group.tag}", "payload": [band],
                                          "target": group.entity(scope, scope.machine.peer)}}]

    def add_to(self, document):
        document["enums"] = {"Band": ["0-17", "mid", "old"]}
        document["params"]["policy"] = "Band.mid"
        message = f"label_{self.group.tag}"
        document["messages"][message] = {"band": "Band"}
        for machine in self.group.machines:
            spec = document["machines"][machine.name]
            spec["fields"]["band"] = "Band[id % 3]"
            spec["lists"]["bands"] = "Band"
            spec["messages_accepted"][message] = {
                "handlers": [{"actions": ["band = payload.band"]}]}


class Tables(Topic):
    def integers(self, scope, depth):
        one, other = self.group.atom(scope), self.group.atom(scope)
        by_band = ["weights[band]", "(risk[band].visits if risk[band] != none else 0)"]
        return [f"weights[{one} % 4]", f"payoff[{one} % 2, {other} % 3]", "doubled",
                f"sum(payoff[{one} % 2])", f"plan[{one}].doses",
                f"sum(r.doses for r in plan if r.day > {one})",
                *(by_band if self.group.uses(Enums) else [])]

    def reals(self, scope):
        return ["share", f"slope[{self.group.atom(scope)}].level"]

    def add_to(self, document):
        document["params"].update(doubled="2 * k + 1", share="rate / doubled")
        plan = {"from": str(HERE / "plan.csv"), "key": "day",
                "columns": {"day": "int", "doses": "int", "level": "float"}}
        document["tables"] = {
            "weights": [3, 1, "k", "doubled"], "payoff": [[3, 0, 2], [5, 1, "-k"]],
            "plan": {**plan, "between": "previous"}, "slope": {**plan, "between": "linear"}}
        if self.group.uses(Enums):
            document["tables"]["risk"] = {"from": str(HERE / "risk.csv"), "key": "band",
                                          "columns": {"band": "Band", "visits": "int"}}
