"""A second method for resources: a small event simulation with plain lists, written from
docs/reference/resources.md. Each customer goes through stages, which each need some resources."""

import math
from dataclasses import dataclass, field


@dataclass
class Need:
    pool: object
    priority: int
    amount: int
    patience: float


@dataclass(eq=False)
class Claim:
    customer: "Customer"
    need: Need
    held: int = 0
    arrival: int = 0
    since: int = 0
    granted: bool = False

    def key(self):
        return self.need.priority, self.arrival


@dataclass(eq=False)
class Customer:
    stages: list  # of (needs, dwell); the first is the time before it arrives
    stage: int = -1
    claims: list = field(default_factory=list)
    left: float = 0
    ends: float = math.inf
    departure: tuple | None = None  # (time, whether it gave up)


@dataclass(eq=False)
class Pool:
    capacity: int
    preempt: bool
    queue: list = field(default_factory=list)
    holders: list = field(default_factory=list)
    waits: list = field(default_factory=list)
    busy_time: int = 0
    queue_time: int = 0


class Simulation:
    """`changes` holds (time, pool, capacity). No two outside events may fall at one time."""

    def __init__(self, pools, customers, changes):
        self.pools, self.customers, self.changes = pools, customers, sorted(changes, key=time_of)
        self.now = self.arrivals = self.preemptions = 0
        self.changed = []
        for customer in customers:
            self.enter(customer, 0)

    def note(self, pool):
        if pool not in self.changed:
            self.changed.append(pool)

    def set_held(self, claim, held):
        pool = claim.need.pool
        claim.held = held
        others = [other for other in pool.holders if other is not claim]
        pool.holders = others + [claim] if held else others

    def enter(self, customer, stage, gave_up=False):
        old, customer.stage, customer.ends = customer.claims, stage, math.inf
        needs, customer.left = [*customer.stages, ([], None)][stage]
        customer.claims = [Claim(customer, need) for need in needs]
        kept = {claim.need.pool: claim.held for claim in old if claim.held}
        for claim in customer.claims:
            self.set_held(claim, min(kept.get(claim.need.pool, 0), claim.need.amount))
            claim.granted = claim.held == claim.need.amount
            claim.arrival = next((o.arrival for o in old if o.need.pool is claim.need.pool), 0)
        for claim in old:
            if claim.held or claim in claim.need.pool.queue:
                self.note(claim.need.pool)
            claim.need.pool.queue = [other for other in claim.need.pool.queue if other is not claim]
            self.set_held(claim, 0)
        if customer.left is None:
            customer.departure = (self.now, gave_up)
        else:
            self.go_on(customer)

    def go_on(self, customer):
        if any(claim in claim.need.pool.queue for claim in customer.claims):
            return
        lacking = [claim for claim in customer.claims if claim.held < claim.need.amount]
        if not lacking:
            customer.ends = self.now + customer.left
            return
        self.arrivals += 1
        lacking[0].arrival, lacking[0].since = self.arrivals, self.now
        lacking[0].need.pool.queue.append(lacking[0])
        self.note(lacking[0].need.pool)

    def preempt(self, victim):
        self.preemptions += 1
        self.set_held(victim, 0)
        if victim.granted:
            victim.need.pool.queue.append(victim)
        if victim.customer.ends < math.inf:
            victim.customer.left, victim.customer.ends = victim.customer.ends - self.now, math.inf

    def serve(self, pool):
        while pool.queue:
            head = min(pool.queue, key=Claim.key)
            free = max(0, pool.capacity - sum(claim.held for claim in pool.holders))
            worse = sorted((claim for claim in pool.holders
                            if pool.preempt and claim.need.priority > head.need.priority),
                           key=Claim.key)
            if head.held + free + sum(claim.held for claim in worse) < head.need.amount:
                return
            while head.held + free < head.need.amount:
                free += worse[-1].held
                self.preempt(worse.pop())
            pool.queue.remove(head)
            self.set_held(head, head.need.amount)
            if not head.granted:
                pool.waits.append(self.now - head.since)
            head.granted = True
            self.go_on(head.customer)

    def next_event(self):
        events = [(c.ends, lambda c=c: self.enter(c, c.stage + 1)) for c in self.customers]
        events += [(claim.since + claim.need.patience,
                    lambda c=claim.customer: self.enter(c, len(c.stages), gave_up=True))
                   for pool in self.pools for claim in pool.queue if not claim.granted]
        events += [(change[0], self.change_capacity) for change in self.changes[:1]]
        return min(events, key=time_of)

    def change_capacity(self):
        _, pool, pool.capacity = self.changes.pop(0)
        self.note(pool)

    def run(self, end):
        """Time averages cover the closes of the turns from 1 to `end`."""
        while True:
            time, happen = self.next_event()
            for pool in self.pools:
                span = min(time, end + 1) - self.now
                pool.busy_time += span * sum(claim.held for claim in pool.holders)
                pool.queue_time += span * len(pool.queue)
            if time > end:
                return
            self.now = time
            happen()
            while self.changed:
                self.serve(self.changed.pop(0))


def time_of(event):
    return event[0]
