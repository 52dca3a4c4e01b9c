name: age_epidemic
description: >
  An epidemic that spreads within households and between age bands, while schools and other places
  close and open by a schedule. A turn is a day. The tables are made up, to show their layout.
enums:
  Band: ["0-17", "18-39", "40-64", "65+"]
params:
  households: 2000
  first_cases: 20
  home_risk: 0.08       # the chance a day of exposing each housemate
  contact_risk: 0.03    # the chance that a contact outside the home is an exposure
  latent_days: 3.0
  infectious_days: 5.0
  compliance: 1.0       # the share of a closure that people keep to
turns: 150
scheduling: {clock: event, work: event}
tables:
  # A sample of households: how many of each band live in one.
  sample: {matrix: data/age_epidemic/households.csv}
  # The contacts a day, outside the home, that someone of the row's band has with the column's.
  contacts: {matrix: data/age_epidemic/contacts.csv}
  risk:
    from: data/age_epidemic/risk.csv
    key: band
    columns: {band: Band, susceptibility: float, hospital: float}
  # The share of contacts that is closed, from each day on until the next row's.
  closed:
    from: data/age_epidemic/schedule.csv
    key: day
    between: previous
    columns: {day: int, schools: float, elsewhere: float}
functions:
  closure(a, b): closed[turn].schools if a == "0-17" and b == "0-17" else closed[turn].elsewhere
  exposures(a, b): contact_risk * contacts[a, b] * (1 - compliance * closure(a, b))
messages: {expose: {}}
machines:
  Cohort:   # everyone of one band, so that one of them can be picked
    count: count(Band)
    passive_on_entry: true
  Household:
    count: households
    passive_on_entry: true
    on_create:
      - let sizes = pick(sample)
      - for: b in Band
        do:
          - for: i in range(int(sizes[b]))
            do:
              - spawn: {machine: Person, set: {band: b, home: self}, activation: instant}
  Person:
    count: 0
    fields: {band: first(Band)}
    references:
      home: {machine: Household, inverse: members}
      cohort: {machine: Cohort, inverse: members}
    on_create: ["cohort = Cohort[band]"]
    initial_state: Exposed if id < first_cases else Susceptible
    ignores: [expose]   # most exposures come to nothing
    states:
      Susceptible:
        dwell: forever
        messages_accepted:
          expose: [{when: "chance(risk[band].susceptibility)", to: Exposed}]
      Exposed:
        dwell: {exponential: latent_days}
        events: [{to: Infectious}]
      Infectious:
        dwell: 1
        events:
          - name: spread
            actions:
              - for: other in home.members
                do:
                  - if: chance(home_risk)
                    then: [{emit_message: {message: expose, target: other}}]
              - for: b in Band
                do:
                  - for: i in range(poisson(exposures(band, b)))
                    do: [{emit_message: {message: expose, target: "pick(Cohort[b].members)"}}]
            to: Infectious if not chance(1 / infectious_days)
              else Hospital if chance(risk[band].hospital) else Recovered
      Hospital: {dwell: {exponential: 8}, events: [{to: Recovered}]}
      Recovered: {passive_on_entry: true}
observe:
  series:
    cases: {increase: entered(Person.Infectious), by: Person.band}
    in_hospital: count(Person.Hospital)
  results:
    attack_rate: {value: 1 - count(Person.Susceptible) / count(Person), by: Person.band}
    peak_beds: max(series.in_hospital)
