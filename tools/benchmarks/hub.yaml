name: hub
description: One entity has n links, and each turn counts them, picks one, searches them and swaps one.
params: {n: 1000000, horizon: 3000000}
turns: horizon
networks:
  spokes: {of: Hub, to: Rim}
machines:
  Rim: {count: 2 * n, passive_on_entry: true}
  Hub:
    fields: {counted: 0, swaps: 0}
    on_create:
      - for: i in range(n)
        do: ["link(spokes, Rim[2 * i])"]
    events:
      - actions:
          - counted += count(spokes)
          - let stranger = pick(Rim)
          - if: stranger not in spokes
            then: ["unlink(spokes, pick(spokes))", "link(spokes, stranger)", swaps += 1]
observe:
  results:
    work: horizon
    mean_degree: Hub[0].counted / max(horizon, 1)
    swapped: Hub[0].swaps / max(horizon, 1)
