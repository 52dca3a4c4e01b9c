name: boarding_school
description: >
  Influenza among the 763 boys of an English boarding school in 1978, and how far the model is from
  the number who were in bed each day. A boy spreads it until he is put to bed.
params:
  boys: 763
  first_infectious: 5
  first_in_bed: 3
  contacts: 2.5          # a day, each close enough to infect
  infectious_days: 1.0   # the means of two exponential times
  bed_days: 2.5
time: {unit: day, until: 13}
tables:
  observed: {from: data/boarding_school/in_bed.csv, columns: {day: int, in_bed: int}}
messages: {cough: {}}
machines:
  Boy:
    count: boys
    ignores: [cough]   # it does nothing to one who is not susceptible
    initial_state: InBed if id < first_in_bed
      else Infectious if id < first_in_bed + first_infectious else Susceptible
    states:
      Susceptible:
        dwell: forever
        messages_accepted:
          cough: [{to: Infectious}]
      # Two rates compete: the wait follows their sum, and each wins in proportion to its own.
      Infectious:
        dwell: exponential(1 / (contacts + 1 / infectious_days))
        decision: weighted
        events:
          - name: cough
            weight: contacts
            actions:
              - emit_message: {message: cough, target: pick(Boy)}
          - {name: go_to_bed, weight: 1 / infectious_days, to: InBed}
      InBed:
        dwell: exponential(bed_days)
        events: [{name: get_up, to: Recovered}]
      Recovered: {passive_on_entry: true}
observe:
  every: 1
  series:
    in_bed: {value: count(Boy.InBed), observed: {table: observed, at: day, value: in_bed}}
  results:
    misfit: sqrt(mean((series.in_bed[r.day] - r.in_bed) ** 2 for r in observed))
    peak: max(series.in_bed)
    attack_rate: 1 - count(Boy.Susceptible) / boys
