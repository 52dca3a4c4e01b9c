description: >-
  Networks of every kind under births and deaths, for the tests that replay and resume each case.
  Whatever happens, a link is at both its ends.
turns: 40
enums: {Tie: [weak, strong]}
networks:
  friends:
    of: Person
    ring: {degree: 4}
    fields: {since: turn, trust: random(), tie: Tie.weak, close: false}
  buys: {of: Person, to: Shop, fields: {spent: 0.0}}
  streets: {of: Shop, barabasi_albert: {links: 2}, directed: true, fields: {km: 1 + turn + random()}}
machines:
  Person:
    count: 30
    max_count: 1000
    fields: {walked: 0.0}
    events:
      - actions:
          - link(friends, pick(Person), tie=pick(Tie), close=chance(0.5))
          - unlink(friends, pick(friends))
          - let shop = pick(Shop)
          - link(buys, shop, spent=walked)
          - walked += sum(s.km for s in links(incoming(shop.streets))) + sum(f.trust for f in links(friends))
          - {if: chance(0.05), then: [{spawn: {machine: Person}}]}
          - {if: chance(0.04), then: [drop]}
  Shop:
    count: 8
    max_count: 1000
    events: [{when: chance(0.02), actions: [{spawn: {machine: Shop}}]}]
observe:
  results:
    one_sided: count(f for p in Person for f in p.friends if p not in f.friends)
    unmatched: sum(count(p.buys) for p in Person) - sum(count(incoming(s.buys)) for s in Shop)
    streets: sum(count(s.streets) for s in Shop)
x-expect:
  exact: {one_sided: 0, unmatched: 0, streets: 26}
