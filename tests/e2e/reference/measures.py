"""Series, time averages, tallies and results, from docs/reference/measures.md."""

import math
from collections import defaultdict
from itertools import product
from types import SimpleNamespace

from .data import Label
from .entities import Entity
from .maths import mean, sd

STUDENT_95 = {2: 12.706204736, 3: 4.302652730, 4: 3.182446305}  # by the number of batches


def text_of(value):
    if isinstance(value, bool):
        return str(value).lower()
    return value.text if isinstance(value, Label) else str(value)


class Key:
    """One of the things that a measure is `by`."""

    def __init__(self, world, spec):
        path, self.bins = next(iter(spec.items())) if isinstance(spec, dict) else (spec, None)
        machine, self.field = path.split(".")
        self.machine = world.machines[machine]
        self.labels = self.bins or {"state": self.machine.spec["states"], "flag": [False, True],
                                    "band": world.constants.get("Band")}[self.field]

    def label(self, values):
        value = values[self.field]
        return max((low for low in self.bins if low <= value), default=None) if self.bins else value


class Group:
    def __init__(self, keys=(), labels=()):
        self.keys, self.labels = keys, labels
        self.machine = keys[0].machine if keys else None
        self.suffix = f"[{','.join(map(text_of, labels))}]" if keys else ""

    def has(self, machine, values):
        return machine is not self.machine or all(
            key.label(values) == label for key, label in zip(self.keys, self.labels))


class Measures:
    def __init__(self, world):
        self.world, self.clock, self.spec = world, world.clock, world.document["observe"]
        self.every, self.warmup = (self.clock.turns(self.spec[key]) for key in ("every", "warmup"))
        self.group, self.loops_in_group = Group(), 0
        self.entries, self.newcomers = [], {}
        self.series, self.totals = defaultdict(dict), defaultdict(int)
        self.tallies, self.levels = defaultdict(list), defaultdict(list)  # of (turn, value)

    def shows(self, entity, around=False):
        """Whether a collection holds the entity. What a member has around it is not cut down."""
        return around and self.loops_in_group > 0 or self.group.has(entity.machine, entity.values)

    def loop_over(self, members):
        for member in members:
            inside = isinstance(member, Entity) and member.machine is self.group.machine
            self.loops_in_group += inside
            try:
                yield member
            finally:
                self.loops_in_group -= inside

    def note_creation(self, entity):
        """The first entry shares the entity's values, and so follows it, until it is fixed."""
        self.newcomers[entity] = SimpleNamespace(machine=entity.machine, values=entity.values)
        self.entries.append(self.newcomers[entity])

    def fix_first_entry(self, entity):
        if entry := self.newcomers.pop(entity, None):
            entry.values = dict(entry.values)

    def note_entry(self, entity, state):
        self.fix_first_entry(entity)
        self.entries.append(
            SimpleNamespace(machine=entity.machine, values={**entity.values, "state": state}))

    def entered(self, members):
        return sum(entry.machine is members.machine and entry.values["state"] == members.state
                   and self.group.has(entry.machine, entry.values) for entry in self.entries)

    def record(self, name, value, group=None):
        if self.warmup == 0 or self.clock.turn > self.warmup:
            self.tallies[name, ""].append((self.clock.turn, value))
            if group is not None:
                self.world.reached.add("a tally by group")
                self.tallies[name, f"[{text_of(group)}]"].append((self.clock.turn, value))

    def groups(self, measure):
        by = measure.get("by", [])
        keys = [Key(self.world, key) for key in (by if isinstance(by, list) else [by])]
        self.world.reached.update(f"by {'bins' if key.bins else key.field}" for key in keys)
        return [Group(keys, labels) for labels in product(*(key.labels for key in keys))]

    def take(self, kind, known=lambda group: {}):
        """Yields the name, the group's suffix and the value of each measure of one kind."""
        for name, measure in self.spec[kind].items():
            measure = measure if isinstance(measure, dict) else {"value": measure}
            for group in self.groups(measure):
                self.group = group
                scope = self.world.scope(**known(group))
                value = scope(measure.get("value") or measure["increase"])
                self.group = Group()
                if "increase" in measure:
                    before, self.totals[name, group.suffix] = self.totals[name, group.suffix], value
                    value -= before
                yield name, group.suffix, value

    def broken_invariant(self):
        tests = self.spec.get("invariants", {})
        return next((name for name, test in tests.items() if not self.world.scope()(test)), None)

    def close_turn(self, stops):
        for entity in list(self.newcomers):
            self.fix_first_entry(entity)
        if stops or self.clock.turn % self.every == 0:
            for name, suffix, value in self.take("series"):
                self.series[name + suffix][self.clock.turn] = value
        if self.clock.turn > self.warmup:
            for name, suffix, value in [*self.take("time_averages"), *self.world.queues.levels()]:
                self.levels[name, suffix].append((self.clock.turn, value))

    def batch_interval(self, observations):
        count, length = self.spec["batches"], self.clock.last_turn - self.warmup
        ends = [-1, *(self.warmup + k * length // count for k in range(1, count + 1))]
        batches = [[value for turn, value in observations if start < turn <= end]
                   for start, end in zip(ends, ends[1:]) if end <= self.clock.turn]
        means = [mean(batch) for batch in batches if batch]
        return STUDENT_95[len(means)] * sd(means) / len(means) ** 0.5 if means[1:] else math.nan

    def results(self):
        """Every result, but for quantiles and for the tallies and averages that have no values."""
        results = {}
        for (name, suffix), observations in self.levels.items():
            results[name + suffix] = mean(value for _, value in observations)
        for (name, suffix), observations in self.tallies.items():
            values = [float(value) for _, value in observations]
            for word, summary in dict(count=len, mean=mean, sd=sd, min=min, max=max).items():
                results[f"{name}_{word}{suffix}"] = summary(values)
        for (name, suffix), observations in {**self.levels, **self.tallies}.items():
            if "batches" in self.spec:
                results[f"{name}_batch_ci95{suffix}"] = self.batch_interval(observations)

        def known(group):
            series = {name.removesuffix(group.suffix): list(samples.values())
                      for name, samples in self.series.items()}
            return {**results, "series": SimpleNamespace(**series)}

        for name, suffix, value in self.take("results", known):
            results[name + suffix] = value
        return results


FUNCTIONS = {
    "record": lambda scope, *arguments: scope.world.measures.record(*arguments),
    "entered": lambda scope, members: scope.world.measures.entered(members),
    "loop over": lambda scope, members: scope.world.measures.loop_over(members),
}
