name: emergency_department
description: >
  Patients see a triage nurse, and then need a bed and a doctor, the most urgent first. A more
  urgent patient takes a doctor from a less urgent one, and the least urgent may leave unseen.
  Arrivals follow the hour of the day, and doctors work in shifts. The figures are made up.
params: {nurses: 2, beds: 20, extra_doctors: 0, load: 1.0, days: 28}
time: {unit: minute, until: days * day}
enums:
  Triage: [resuscitation, emergent, urgent, standard, minor]
tables:
  arrivals: {from: data/emergency_arrivals.csv, key: hour, columns: {hour: int, per_hour: float}}
  rota: {from: data/emergency_rota.csv, columns: {hours: float, doctors: int}}
  share: [0.03, 0.15, 0.40, 0.32, 0.10]   # by Triage
machines:
  Town:   # Thinning: candidates come at the peak rate, and each hour keeps its share of them.
    fields: {peak: max(r.per_hour for r in arrivals)}
    dwell: exponential(hour / (peak * load))
    events:
      - when: chance(arrivals[int(time % day / hour)].per_hour / peak)
        actions: {spawn: {machine: Patient, activation: instant, set: {ward: first(Ward)}}}
  Ward:
    fields: {shift: 0}
    resources:
      nurse: nurses
      bed: beds
      doctor: {capacity: "rota[shift].doctors + extra_doctors", preempt: true}
    dwell: rota[shift].hours * hour
    events: [{name: handover, actions: [shift = (shift + 1) % count(rota)]}]
  Patient:
    count: 0
    references: {ward: Ward}
    fields: {arrived: time, triage: "pick_weighted(share[t] for t in Triage)"}
    states:
      Assessed: {hold: ward.nurse, dwell: "triangular(2, 4, 9)", events: [{to: Treated}]}
      Treated:
        hold:
          - resource: ward.bed
            priority: triage
            patience: 2 * hour if triage == minor else .inf
            else: Unseen
          - {resource: ward.doctor, priority: triage}
        on_hold: ["record(door_to_doctor, time - arrived, triage)", "record(unseen, false)"]
        dwell: lognormal(3, 0.5)
        events: [{to: Observed}]
      Observed:
        hold: ward.bed
        dwell: exponential(45)
        events: [{actions: ["record(stay, time - arrived)", drop]}]
      Unseen: {dwell: 0, events: [{actions: ["record(unseen, true)", drop]}]}
observe:
  warmup: day
  every: hour
  series:
    arrivals: {increase: entered(Patient.Assessed)}
    waiting: count(waiters(first(Ward).bed)) + count(waiters(first(Ward).doctor))
