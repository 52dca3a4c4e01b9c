/* Starts a task's partition: from nothing, from its checkpoint, or from the end of its trunk. */
#include <inttypes.h>

#include "runner/active_task.h"
#include "store/parts/trunk_file.h"

static orr_status task_begin(Worker *worker, ActiveTask *active)
{
    task_free_partition(active);
    active->options.sink =
        log_relay_sink(&worker->relay, task_encoder_begin(worker->encoder, active->range.first));
    active->options.backend = task_backend(worker, active);
    active->options.print = worker->config->print;
    active->checkpointed_at = worker->now;
    return experiment_start_partition(worker->config->experiment, active->run,
                                      active->task.partition, active->options, &active->partition,
                                      worker->error);
}

static orr_status task_resume(Worker *worker, ActiveTask *active)
{
    active->loads_state = true;
    orr_status status = task_encoder_resume(worker->encoder, active->partition, worker->error);
    worker->now = clock_seconds();
    if (status == ORR_DAMAGED) {
        work_queue_notice(worker->queue, NOTICE_WARNING, "run %" PRIu64 " starts again: %s",
                          active->task.run, worker->error->text);
        active->range.resume = false;
        return task_begin(worker, active);
    }
    if (status == ORR_OK) {
        task_measure(active);
        active->counts.inherited = active->counts.advance;
        active->counts.effort = 0;
    }
    return status;
}

/* Loads the state at the end of a branch's trunk, unless this task is to execute the trunk. The
 * time that it waits for another worker to do so is not the task's own. */
static orr_status task_join_trunk(Worker *worker, ActiveTask *active, bool *stopped)
{
    const WorkerConfig *config = worker->config;
    TrunkStep step = trunk_join(&worker->trunk, active->range.first, active->partition);
    if (!active->range.resume)
        worker->now = active->started = active->checkpointed_at = clock_seconds();
    *stopped = step == TRUNK_STOP;
    /* Otherwise the first slice would end where it starts, and a short attempt make no progress. */
    if (partition_turn(active->partition) == config->experiment->branch.at)
        trunk_leave(&worker->trunk, active->partition);
    if (step != TRUNK_LOAD)
        return ORR_OK;
    active->loads_state = true;
    orr_status status = trunk_file_read(config->experiment, config->folder, worker->trunk.task,
                                        active->partition, worker->error);
    if (status == ORR_DAMAGED) {
        work_queue_notice(worker->queue, NOTICE_WARNING,
                          "run %" PRIu64 " executes its trunk again: %s", active->task.run,
                          worker->error->text);
        return task_begin(worker, active);
    }
    if (status == ORR_OK) {
        task_measure(active);
        active->counts.effort = 0;
    }
    return status;
}

static bool task_is_in_trunk(const Worker *worker, const ActiveTask *active)
{
    const Branching *branch = &worker->config->experiment->branch;
    return branch->is_on && partition_turn(active->partition) <= branch->at &&
           !partition_ended(active->partition);
}

orr_status task_start(Worker *worker, ActiveTask *active, bool *stopped)
{
    *stopped = false;
    TRY(task_begin(worker, active));
    if (active->range.resume)
        TRY(task_resume(worker, active));
    return task_is_in_trunk(worker, active) ? task_join_trunk(worker, active, stopped) : ORR_OK;
}
