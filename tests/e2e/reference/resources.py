"""Resources, from docs/reference/resources.md. A queue is a list, sorted whenever it is read."""

from dataclasses import dataclass, field
from itertools import count

from .entities import FOREVER


def in_order(requests):
    return sorted(requests, key=lambda request: (request.priority, request.arrival))


@dataclass(eq=False)
class Resource:
    name: str
    spec: dict
    owner: object = None
    capacity: int = 0
    capacity_is_due: bool = True
    holders: list = field(default_factory=list)
    waiters: list = field(default_factory=list)

    def in_use(self):
        return sum(request.held for request in self.holders)


@dataclass(eq=False)
class Request:
    """One item of a `hold`, as one entity evaluated it."""
    entity: object
    resource: Resource
    priority: float
    amount: int
    patience: float
    otherwise: str
    held: int = 0
    arrival: int = None
    queued_at: int = None  # None once the wait has been tallied, or if it is not to be
    deadline: float = FOREVER


@dataclass
class Stay:
    """An entity's time in a state that has a `hold`."""
    state: str
    requests: list
    entered_at: int
    has_held: bool = False  # `on_hold` has run

    def lacks(self):
        return [request for request in self.requests if request.held < request.amount]


class Queues:
    def __init__(self, world):
        self.world, self.clock, self.arrivals = world, world.clock, count()
        self.resources = [Resource(name, spec)
                          for name, spec in world.document.get("resources", {}).items()]
        world.constants.update({resource.name: resource for resource in self.resources})
        self.stays, self.changed, self.agenda = {}, [], []

    def add_owner(self, owner):
        for name, spec in owner.machine.spec.get("resources", {}).items():
            owner.values[name] = Resource(name, spec, owner)
            self.resources.append(owner.values[name])
            self.note_change(owner.values[name])

    def note_activity(self, owner):
        for name, spec in owner.machine.spec.get("resources", {}).items():
            if isinstance(spec["capacity"], str):
                owner.values[name].capacity_is_due = True
                self.note_change(owner.values[name])

    def note_change(self, resource):
        resource.capacity_is_due |= resource.owner is None
        if resource not in self.changed:
            self.changed.append(resource)

    def attend_to(self, entity):
        if entity not in self.agenda:
            self.agenda.append(entity)

    def log(self, words, request):
        self.world.reached.add(words)
        self.world.note("event", request.entity, f"{words} {request.resource.name}")

    def evaluate(self, entity, item):
        scope = self.world.scope(entity)
        return Request(entity, scope(item["resource"]), scope(item.get("priority", 0)),
                       scope(item.get("amount", 1)),
                       self.clock.turns(scope(item["patience"])) if "patience" in item else FOREVER,
                       item.get("else"))

    def move(self, entity, state):
        """The entity enters a state, or is dropped if that is None."""
        items = entity.machine.spec["states"][state].get("hold", []) if state else []
        requests = [self.evaluate(entity, item) for item in items]
        requests = [request for request in requests if request.amount]
        if old := self.stays.pop(entity, None):
            for request in old.requests:
                self.give_up(request, requests if state != old.state else [])
        if items:
            self.stays[entity] = Stay(state, requests, self.clock.turn)
            self.queue_for_next(entity)
            self.attend_to(entity)

    def give_up(self, request, successors):
        resource = request.resource
        for requests in (resource.holders, resource.waiters):
            if request in requests:
                requests.remove(request)
                self.note_change(resource)
        for successor in successors:
            if successor.resource is resource and request.held:
                self.world.reached.add("kept in the next state")
                successor.held = min(request.held, successor.amount)
                successor.arrival = request.arrival
                resource.holders.append(successor)

    def queue_for_next(self, entity):
        lacking = self.stays[entity].lacks()
        if lacking and not any(request in request.resource.waiters for request in lacking):
            request = lacking[0]
            request.arrival = next(self.arrivals)
            request.queued_at = self.clock.turn
            request.deadline = self.clock.turn + request.patience
            request.resource.waiters.append(request)
            self.note_change(request.resource)
            self.log("queue for", request)

    def victims(self, head):
        """Those who must lose the resource for the head of its queue to have it, or None."""
        resource, victims = head.resource, []
        short = head.amount - head.held - max(0, resource.capacity - resource.in_use())
        for holder in in_order(resource.holders)[::-1] if resource.spec["preempt"] else []:
            if short > 0 and holder.priority > head.priority:
                victims.append(holder)
                short -= holder.held
        return victims if short <= 0 else None

    def preempt(self, request):
        entity, resource = request.entity, request.resource
        resource.holders.remove(request)
        if request.held == request.amount:
            resource.waiters.append(request)
        request.held = 0
        if not entity.waits:
            entity.waits, entity.dwell_left = True, entity.wake - self.clock.turn
        self.log("lose", request)
        self.attend_to(entity)

    def serve(self, request):
        resource = request.resource
        resource.waiters.remove(request)
        if not request.held:
            resource.holders.append(request)
        if request.queued_at is not None:
            wait = self.clock.duration(self.clock.turn - request.queued_at)
            self.world.measures.record(f"{resource.name}_wait", wait)
        request.held, request.queued_at, request.deadline = request.amount, None, FOREVER
        self.log("get", request)
        self.queue_for_next(request.entity)
        self.attend_to(request.entity)

    def give_out(self):
        while self.changed:
            resource = self.changed.pop(0)
            if resource.owner and resource.owner.dropped:
                self.world.reached.add("a dropped owner")
                continue
            if resource.capacity_is_due:
                resource.capacity = self.world.scope(resource.owner)(resource.spec["capacity"])
                resource.capacity_is_due = False
            if resource.capacity < resource.in_use():
                self.world.reached.add("a capacity below the units in use")
            while resource.waiters:
                head = in_order(resource.waiters)[0]
                if (victims := self.victims(head)) is None:
                    break
                for victim in victims:
                    self.preempt(victim)
                self.serve(head)

    def start_dwell(self, entity, stay):
        world, turn = self.world, self.clock.turn
        wake = None if entity.dwell_left is None else turn + entity.dwell_left
        if not stay.has_held:
            scope = world.scope(entity, waited=self.clock.duration(turn - stay.entered_at))
            scope.act(entity.machine.spec["states"][stay.state].get("on_hold", []))
            wake = scope.context.wake or wake
        stay.has_held, entity.waits, entity.dwell_left = True, False, None
        world.arm(entity, wake)

    def attend(self, entity, stay):
        if not stay.lacks():
            return self.start_dwell(entity, stay)
        request = min(stay.lacks(), key=lambda request: request.deadline)
        entity.wake = request.deadline
        if request.deadline <= self.clock.turn:
            self.log("give up on", request)
            self.world.execute(self.world.scope(entity), {"to": request.otherwise})

    def settle(self):
        self.give_out()
        while self.agenda:
            entity = self.agenda.pop(0)
            if entity.waits and not entity.dropped:
                self.attend(entity, self.stays[entity])
            self.give_out()

    def levels(self):
        for name in dict.fromkeys(resource.name for resource in self.resources):
            named = [resource for resource in self.resources if resource.name == name]
            yield f"{name}_in_use", "", sum(resource.in_use() for resource in named)
            yield f"{name}_queue", "", sum(len(resource.waiters) for resource in named)


FUNCTIONS = {
    "holders": lambda scope, resource: [one.entity for one in in_order(resource.holders)],
    "waiters": lambda scope, resource: [one.entity for one in in_order(resource.waiters)],
}
