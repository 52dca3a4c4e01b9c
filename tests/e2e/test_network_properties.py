"""Networks against a plain dictionary of pairs.

The scenario chooses its changes by arithmetic on ids and turns, so that Python can make the same
ones. Each entity also keeps a digest of all that it reads, in the order in which it reads it."""

import itertools
import json

import pytest

from harness import assert_same_output
from models import run_model

TURNS, PEOPLE, SHOPS, PRIME = 30, 12, 6, 1000003
SHAPES = {"undirected": "", "directed": "directed: true,", "bipartite": "to: Shop,"}

MODEL = """
params: {salt: 1}
turns: 30
scheduling: {order: fixed, update: UPDATE}
networks:
  net: {of: Person, SHAPE fields: {w: 7, f: 0.5}}
functions:
  h(k): (id * 7919 + turn * 104729 + salt * 1299709 + k * 15485863) ** 2 % 1000003
  mix(digest, value): (digest * 31 + value + 1) % 1000003
  target(k): TARGET[h(k) % (FIRST + turn // 2)]
  digest_of(start, members):
    - let digest = mix(start, count(members))
    - for: l in members
      do: ["digest = mix(digest, l.other.id + 100 * l.w + int(8 * l.f))"]
    - return digest
machines:
  Person:
    count: 12
    max_count: 200
    fields: {seen: 0}
    on_create:
      - if: target(20) != none
        then: ["link(net, target(20), w=id)"]
    events:
      - actions:
          - for: k in range(4)
            do:
              - let e = target(2 * k)
              - let choice = h(2 * k + 1) % 10
              - if: choice >= 7
                then: ["unlink(net, e)", continue]
              - if: e == none
                then: [continue]
              - if: choice < 3
                then: ["link(net, e)"]
                else:
                  - if: choice < 5
                    then: ["link(net, e, w=turn - k)"]
                    else: ["link(net, e, f=k / 4, w=0)"]
          - if: h(11) % 9 == 0
            then:
              - for: e in net
                do: [{if: e.id % 2 == 0, then: ["unlink(net, e)"]}]
          - let digest = digest_of(seen, links(net))
          - digest = digest_of(digest, links(INCOMING))
          - digest = mix(digest, target(12) in net)
          - digest = mix(digest, last(net).id if any(net) else 0)
          - seen = mix(digest, sum(e.id for e in net))
          - if: h(9) % 12 == 0
            then: [{spawn: {machine: Person}}]
          - if: h(10) % 16 == 0
            then: [drop]
"""
SHOP = """
  Shop:
    count: 6
    max_count: 200
    fields: {seen: 0}
    events:
      - actions:
          - seen = digest_of(seen, links(incoming(net)))
          - if: h(9) % 9 == 0
            then: [{spawn: {machine: Shop}}]
          - if: h(10) % 16 == 0
            then: [drop]
"""


def scenario(shape, update):
    two = shape == "bipartite"
    words = {"UPDATE": update, "SHAPE": SHAPES[shape], "TARGET": "Shop" if two else "Person",
             "FIRST": str(SHOPS if two else PEOPLE), "INCOMING": "net" if two else "incoming(net)"}
    text = MODEL + (SHOP[1:] if two else "")
    for word, meaning in words.items():
        text = text.replace(word, meaning)
    return text


def mix(digest, value):
    return (digest * 31 + value + 1) % PRIME


class Pairs:
    """The same model. An entity is a (machine, id) pair, and a link a pair of entities."""

    def __init__(self, shape, update, salt):
        self.shape, self.sync, self.salt = shape, update == "sync", salt
        self.targets = "Shop" if shape == "bipartite" else "Person"
        self.made = {"Person": PEOPLE, "Shop": SHOPS if shape == "bipartite" else 0}
        self.seen = {(machine, i): 0 for machine, count in self.made.items() for i in range(count)}
        self.links, self.turn, self.deferred = {}, 0, []
        for who in list(self.seen):
            self.on_create(who)

    def h(self, who, k):
        root = who[1] * 7919 + self.turn * 104729 + self.salt * 1299709 + k * 15485863
        return root ** 2 % PRIME

    def target(self, who, k):
        first = SHOPS if self.shape == "bipartite" else PEOPLE
        other = (self.targets, self.h(who, k) % (first + self.turn // 2))
        return other if other in self.seen else None

    def pair(self, who, other):
        return tuple(sorted((who, other))) if self.shape == "undirected" else (who, other)

    def outgoing(self, who):
        return [(other[1], self.links[self.pair(who, other)]) for other in sorted(self.seen)
                if self.pair(who, other) in self.links]

    def incoming(self, who):
        return [(other[1], self.links[self.pair(other, who)]) for other in sorted(self.seen)
                if self.pair(other, who) in self.links]

    def write(self, change, *arguments, **named):
        if self.sync and self.turn > 0:
            self.deferred.append(lambda: change(*arguments, **named))
        else:
            change(*arguments, **named)

    def link(self, who, other, **fields):
        if who != other and who in self.seen and other in self.seen:
            self.links.setdefault(self.pair(who, other), {"w": 7, "f": 0.5}).update(fields)

    def unlink(self, who, other):
        if other:
            self.links.pop(self.pair(who, other), None)

    def drop(self, who):
        del self.seen[who]
        self.links = {pair: fields for pair, fields in self.links.items() if who not in pair}

    def on_create(self, who):
        if who[0] == "Person" and self.target(who, 20):
            self.write(self.link, who, self.target(who, 20), w=who[1])

    def spawn(self, machine):
        child = (machine, self.made[machine])
        self.made[machine] += 1
        self.write(self.seen.__setitem__, child, 0)
        self.on_create(child)

    @staticmethod
    def digest_of(digest, members):
        digest = mix(digest, len(members))
        for other, fields in members:
            digest = mix(digest, other + 100 * fields["w"] + int(8 * fields["f"]))
        return digest

    def change_links(self, who):
        for k in range(4):
            other, choice = self.target(who, 2 * k), self.h(who, 2 * k + 1) % 10
            named = {"w": self.turn - k} if choice < 5 else {"f": k / 4, "w": 0}
            fields = {} if choice < 3 else named
            if choice >= 7:
                self.write(self.unlink, who, other)
            elif other:
                self.write(self.link, who, other, **fields)
        for other, _ in self.outgoing(who) if self.h(who, 11) % 9 == 0 else []:
            if other % 2 == 0:
                self.write(self.unlink, who, (self.targets, other))

    def read_links(self, who):
        mine = self.outgoing(who)
        ids = [other for other, _ in mine]
        digest = self.digest_of(self.seen[who], mine)
        digest = self.digest_of(digest, mine if self.shape == "bipartite" else self.incoming(who))
        sought = self.target(who, 12)
        digest = mix(digest, bool(sought) and sought[1] in ids)
        return mix(mix(digest, ids[-1] if ids else 0), sum(ids))

    def step(self, who):
        is_person = who[0] == "Person"
        if is_person:
            self.change_links(who)
            digest = self.read_links(who)
        else:
            digest = self.digest_of(self.seen[who], self.incoming(who))
        self.write(self.seen.__setitem__, who, digest)
        if self.h(who, 9) % (12 if is_person else 9) == 0:
            self.spawn(who[0])
        if self.h(who, 10) % 16 == 0:
            self.write(self.drop, who)

    def advance(self, turn):
        while self.turn < turn:
            self.turn += 1
            for who in sorted(self.seen):
                self.step(who)
            for change in self.deferred:
                change()
            self.deferred = []
        return {who: (seen, [{"other": other, "fields": fields}
                             for other, fields in self.outgoing(who)])
                for who, seen in self.seen.items()}


def replayed(orrery, run, turn):
    lines = orrery("replay", run.folder, "--turn", turn).stdout.splitlines()
    return {(entity["machine"], entity["id"]): (entity["fields"]["seen"],
                                                entity.get("links", {}).get("net", []))
            for entity in map(json.loads, lines)}


@pytest.mark.sampled(2)
@pytest.mark.parametrize("shape, update, salt",
                         itertools.product(SHAPES, ("async", "sync"), (1, 2, 3)))
def test_links_are_a_set_of_pairs(orrery, shape, update, salt):
    run = run_model(orrery, scenario(shape, update), "--log", "changes", salt=salt)
    pairs = Pairs(shape, update, salt)
    for turn in (0, 3 * salt, TURNS):
        assert replayed(orrery, run, turn) == pairs.advance(turn)
    assert all(run.rows(kind) for kind in ("link", "unlink", "link_field", "drop"))


@pytest.mark.sampled(2)
@pytest.mark.parametrize("shape, update", [("undirected", "sync"), ("bipartite", "async")])
def test_native_code_agrees(orrery, shape, update):
    vm, native = (run_model(orrery, scenario(shape, update), "--log", "changes", backend=backend)
                  for backend in ("vm", "native"))
    assert_same_output(vm.folder, native.folder)
