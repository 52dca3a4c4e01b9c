name: batch_scheduler
description: >
  A cluster's queue, served first come or with EASY backfilling, which lets a job pass the head if
  that does not delay it. Any trace in the Standard Workload Format will do; this one is made up.
  A turn is a second.
enums:
  Policy: [first_come, backfill]
params:
  policy: Policy.backfill
  cores: 128
  trace: {file: data/batch_scheduler.swf}
turns: 10 ** 9
stop_when: count(Job.Future) + count(Job.Queued) + count(Job.Running) == 0
scheduling: {clock: event, work: event, order: fixed}
messages: {submitted: {}, start: {}, ended: {}, plan: {}}
machines:
  Job:
    from: {file: trace, comment: ";", header: [~, submit, ~, runtime, size, ~, ~, ~, asked], rename: {}}
    fields: {submit: 0, runtime: 0, size: 0, asked: 0, estimate: "max(asked, runtime)", due: 0}
    # A trace has -1 for what is not known, as for a job that was cancelled.
    initial_state: Future if runtime > 0 and 0 < size <= cores else Skipped
    on_create:
      - if: state == Future
        then:
          - emit_message: {message: submitted, target: self, delay: submit}
          - emit_message: {message: submitted, target: Scheduler, delay: submit}
    states:
      Future:
        messages_accepted:
          submitted: [{to: Queued}]
      Queued:
        messages_accepted:
          start:
            - actions:
                - due = turn + estimate
                - record(wait, turn - submit)
                - record(slowdown, max(1, (turn - submit + runtime) / max(runtime, 10)))
              to: Running
      Running:
        dwell: runtime
        events: [{actions: {emit_message: {message: ended, target: Scheduler}}, to: Done}]
      Done:
      Skipped:
  Scheduler:
    fields: {free: cores, planning: false}
    lists: {queue: Job, running: Job}
    functions:
      # A job that was started a moment ago has not yet had its message.
      ends(job): job.due if job.state == Running else turn + job.estimate
      launch(job):
        - remove(queue, job)
        - push(running, job)
        - free -= job.size
        - emit_message: {message: start, target: job}
      # The earliest time at which so many cores are sure to be free.
      free_at(needed):
        - let freed = free
        - for: job in argsort(ends(r) for r in running)
          do:
            - freed += job.size
            - if: freed >= needed
              then: [return ends(job)]
        - return turn
      # A job may start if it ends before the head's reservation, or uses cores that the head spares.
      fill_gaps(head):
        - let reserved = free_at(head.size)
        - let spare = free + sum(r.size for r in running if ends(r) <= reserved) - head.size
        - for: job in queue
          do:
            - let overlaps = ends(job) > reserved
            - if: job.size <= free and (not overlaps or job.size <= spare)
              then: [spare -= job.size * overlaps, launch(job)]
      # The plan is made once a turn, after that turn's other messages.
      replan():
        - if: not planning
          then: [planning = true, {emit_message: {message: plan, target: self}}]
    messages_accepted:
      submitted: [{actions: ["push(queue, sender)", replan()]}]
      ended: [{actions: ["remove(running, sender)", free += sender.size, replan()]}]
      plan:
        - actions:
            - planning = false
            - while: count(queue) > 0 and first(queue).size <= free
              do: [launch(first(queue))]
            - if: policy == backfill and count(queue) > 1
              then: [fill_gaps(first(queue))]
observe:
  every: 3600
  series: {queued: count(Job.Queued)}
  time_averages: {utilisation: "1 - Scheduler[0].free / cores"}
  results: {skipped: count(Job.Skipped)}
