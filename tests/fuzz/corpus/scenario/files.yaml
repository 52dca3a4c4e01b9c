turns: 2
seed: 3
stop_when: count(A.Sick) == 0
limits: {entities: 100}
machines:
  A:
    from: people.csv
    topology: {edges: edges.csv}
    fields: {age: 0}
    references: {boss: A}
    states: {Well: {dwell: {uniform: [1, 2]}}, Sick: {passive_on_entry: true}}
  B: {count: 9, topology: {watts_strogatz: {degree: 2, rewire: 0.1}}}
observe: {every: 2, series: {age: mean(a.age for a in A)}}
