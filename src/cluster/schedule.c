#include "cluster/schedule.h"

#include <assert.h>

#include "job/branch.h"

static uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

#ifndef NDEBUG
static uint64_t count_returned(const Schedule *schedule)
{
    uint64_t tasks = 0;
    for (size_t i = 0; i < schedule->returned.count; i++)
        tasks += schedule->returned.items[i].end - schedule->returned.items[i].first;
    return tasks;
}
#endif

static uint64_t count_undone(const Inventory *inventory, uint64_t task, uint64_t end)
{
    uint64_t undone = 0;
    while ((task = inventory_next_undone(inventory, task)) < end) {
        uint64_t range_end = min_u64(inventory_next_done(inventory, task), end);
        undone += range_end - task;
        task = range_end;
    }
    return undone;
}

orr_status schedule_init(Schedule *schedule, const Experiment *experiment, Inventory *inventory,
                         RunRange runs, uint64_t threads, Error *error)
{
    *schedule = (Schedule){.experiment = experiment, .inventory = inventory};
    if (experiment->adaptive) {
        schedule->stored_results = calloc(experiment->model->observers.result_count, sizeof(Value));
        if (!schedule->stored_results)
            return error_no_memory(error);
        return replicates_new(experiment, runs, threads, &schedule->replicates, error);
    }
    schedule->start = schedule->next = runs.first * experiment->model->partition_count;
    schedule->end = runs.end * experiment->model->partition_count;
    schedule->undone = count_undone(inventory, schedule->next, schedule->end);
    schedule->sealed = schedule->end - schedule->next - schedule->undone;
    return ORR_OK;
}

void schedule_free(Schedule *schedule)
{
    replicates_free(schedule->replicates);
    array_free(&schedule->returned);
    free(schedule->stored_results);
}

/* The first task from `task` on that has a checkpoint, or UINT64_MAX. */
static uint64_t next_checkpoint(const Inventory *inventory, uint64_t task)
{
    size_t count;
    const uint64_t *tasks = inventory_checkpoints(inventory, &count);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tasks[middle] < task)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? tasks[low] : UINT64_MAX;
}

/* Returns the longest range from `first`, an undone task, that can be handed out as one. A task
 * with a checkpoint gets a range to itself. */
static TaskRange undone_range(const Inventory *inventory, uint64_t first, uint64_t end)
{
    uint64_t checkpoint = next_checkpoint(inventory, first);
    if (checkpoint == first)
        return (TaskRange){first, first + 1, true};
    return (TaskRange){
        first, min_u64(min_u64(end, checkpoint), inventory_next_done(inventory, first)), false};
}

static void assign_range(Schedule *schedule, TaskRange range, Buffer *batch)
{
    assert(range.first < range.end && range.end <= schedule->experiment->task_count);
    buffer_put(batch, &range, sizeof range);
    schedule->outstanding += range.end - range.first;
}

/* assign_returned, assign_fixed and assign_adaptive each add to the batch until `limit` tasks
 * are outstanding, or they have no more to give. */

static void assign_returned(Schedule *schedule, uint64_t limit, Buffer *batch)
{
    while (schedule->outstanding < limit && schedule->returned.count > 0) {
        TaskRange *rest = &schedule->returned.items[schedule->returned.count - 1];
        uint64_t count = min_u64(rest->end - rest->first, limit - schedule->outstanding);
        assign_range(schedule, (TaskRange){rest->first, rest->first + count, rest->resume}, batch);
        rest->first += count;
        schedule->returned_tasks -= count;
        schedule->returned.count -= rest->first == rest->end;
    }
}

/* Moves `next` to an undone task that belongs to the present pass over the branches, and returns
 * the end of the stretch of such tasks that starts there. */
static uint64_t seek_branches(Schedule *schedule)
{
    const Experiment *experiment = schedule->experiment;
    for (;;) {
        schedule->next = inventory_next_undone(schedule->inventory, schedule->next);
        if (schedule->next >= schedule->end) {
            assert(!schedule->trunks_assigned);
            schedule->trunks_assigned = true;
            schedule->next = schedule->start;
            continue;
        }
        uint64_t run = experiment_task(experiment, schedule->next).run;
        bool is_first = experiment_first_branch(experiment, run) == run;
        uint64_t end = (is_first ? run + 1 : experiment_next_trunk(experiment, run)) *
                       experiment->model->partition_count;
        if (is_first != schedule->trunks_assigned)
            return min_u64(end, schedule->end);
        schedule->next = end;
    }
}

static void assign_fixed(Schedule *schedule, uint64_t limit, Buffer *batch)
{
    while (schedule->outstanding < limit && schedule->undone > 0) {
        uint64_t bound =
            schedule->experiment->branch.is_on ? seek_branches(schedule) : schedule->end;
        uint64_t first = inventory_next_undone(schedule->inventory, schedule->next);
        uint64_t end = min_u64(bound, first + (limit - schedule->outstanding));
        TaskRange range = undone_range(schedule->inventory, first, end);
        assign_range(schedule, range, batch);
        assert(range.first >= schedule->next && range.end - range.first <= schedule->undone);
        schedule->undone -= range.end - range.first;
        schedule->next = range.end;
        assert(schedule->undone <= schedule->end - schedule->next ||
               schedule->experiment->branch.is_on);
    }
}

/* A task that an earlier attempt sealed is not run again. Its result is read from the store. */
static orr_status reuse_stored_result(Schedule *schedule, uint64_t task, Error *error)
{
    TaskResult task_result = {.task = task};
    TRY(inventory_read_task(schedule->inventory, task, &task_result.failed,
                            schedule->stored_results, error));
    task_result.result = schedule->stored_results[schedule->experiment->until.result];
    schedule->sealed++;
    return replicates_add_result(schedule->replicates, &task_result, error);
}

static orr_status assign_or_reuse(Schedule *schedule, TaskRange wanted, Buffer *batch, Error *error)
{
    for (uint64_t task = wanted.first; task < wanted.end;) {
        if (inventory_next_undone(schedule->inventory, task) == task) {
            TaskRange range = undone_range(schedule->inventory, task, wanted.end);
            assign_range(schedule, range, batch);
            task = range.end;
        } else {
            TRY(reuse_stored_result(schedule, task++, error));
        }
    }
    return ORR_OK;
}

static orr_status assign_adaptive(Schedule *schedule, uint64_t limit, Buffer *batch, Error *error)
{
    while (schedule->outstanding < limit) {
        TaskRange wanted;
        TRY(replicates_next(schedule->replicates, limit - schedule->outstanding, &wanted, error));
        if (wanted.first == wanted.end)
            break;
        TRY(assign_or_reuse(schedule, wanted, batch, error));
    }
    return ORR_OK;
}

orr_status schedule_next_batch(Schedule *schedule, uint64_t max_tasks, Buffer *batch, Error *error)
{
    uint64_t limit = schedule->outstanding + max_tasks;
    assign_returned(schedule, limit, batch);
    if (schedule->replicates)
        TRY(assign_adaptive(schedule, limit, batch, error));
    else
        assign_fixed(schedule, limit, batch);
    assert(schedule->outstanding <= limit);
    assert(schedule->returned_tasks == count_returned(schedule));
    return batch->failed ? error_no_memory(error) : ORR_OK;
}

orr_status schedule_apply_report(Schedule *schedule, const RankReport *report, Error *error)
{
    assert(report->header.counts.finished <= schedule->outstanding);
    assert(schedule->replicates || report->task_results.size == 0);
    schedule->outstanding -= report->header.counts.finished;
    const TaskRange *returned = (const TaskRange *)report->returned.bytes;
    for (size_t i = report->returned.size / sizeof *returned; i-- > 0;) {
        assert(returned[i].end - returned[i].first <= schedule->outstanding);
        if (!array_push(&schedule->returned, returned[i]))
            return error_no_memory(error);
        schedule->returned_tasks += returned[i].end - returned[i].first;
        schedule->outstanding -= returned[i].end - returned[i].first;
    }
    const TaskResult *task_results = (const TaskResult *)report->task_results.bytes;
    for (size_t i = 0; i < report->task_results.size / sizeof *task_results; i++)
        TRY(replicates_add_result(schedule->replicates, &task_results[i], error));
    return ORR_OK;
}

double schedule_left(const Schedule *schedule)
{
    double fresh =
        schedule->replicates ? replicates_left(schedule->replicates) : (double)schedule->undone;
    return fresh + (double)schedule->returned_tasks;
}

bool schedule_complete(const Schedule *schedule)
{
    if (schedule->replicates)
        return replicates_settled(schedule->replicates);
    return schedule->undone + schedule->returned_tasks + schedule->outstanding == 0;
}
