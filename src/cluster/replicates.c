#include "cluster/replicates.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "job/stopping.h"

/* A replicate that has been issued, but not yet passed to the stopping rule. */
typedef struct PendingReplicate {
    Value result;
    uint32_t partitions_done;
    bool failed;
} PendingReplicate;

typedef struct PointProgress {
    StoppingState stopping;
    uint64_t issued;   /* tasks */
    uint64_t forecast; /* replicates */
    ARRAY(PendingReplicate) pending;
    uint64_t first_pending; /* the replicate of pending.items[0] */
    bool is_candidate;      /* it is in Replicates.candidates */
} PointProgress;

struct Replicates {
    const Experiment *experiment;
    uint64_t partitions, threads;
    ARRAY(PointProgress)
    points; /* those begun, from first_point on; settled ones leave the front */
    uint64_t first_point, end_point;
    size_t leading_settled;
    ARRAY(uint64_t) candidates; /* points that may want more tasks */
    uint64_t lookahead;         /* replicates that a point may run ahead of its rule */
    uint64_t unsettled, settled, settled_runs;
    double unissued; /* the tasks that points under way are forecast to need still */
    Value results[];
};

orr_status replicates_new(const Experiment *experiment, RunRange runs, uint64_t threads,
                          Replicates **replicates, Error *error)
{
    size_t results = experiment->model->observers.result_count;
    Replicates *made = calloc(1, sizeof *made + results * sizeof(Value));
    if (!made)
        return error_no_memory(error);
    made->experiment = experiment;
    made->partitions = experiment->model->partition_count;
    made->threads = threads;
    made->first_point = runs.first / experiment->replicates;
    made->end_point = runs.end / experiment->replicates;
    made->lookahead = 1;
    *replicates = made;
    return ORR_OK;
}

void replicates_free(Replicates *replicates)
{
    if (!replicates)
        return;
    for (size_t i = 0; i < replicates->points.count; i++)
        array_free(&replicates->points.items[i].pending);
    array_free(&replicates->points);
    array_free(&replicates->candidates);
    free(replicates);
}

static uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t points_not_begun(const Replicates *replicates)
{
    return replicates->end_point - replicates->first_point - replicates->points.count;
}

/* Returns NULL if the point has settled. */
static PointProgress *find_point(Replicates *replicates, uint64_t number)
{
    if (number < replicates->first_point)
        return NULL;
    assert(number - replicates->first_point < replicates->points.count);
    PointProgress *point = &replicates->points.items[number - replicates->first_point];
    return point->stopping.done ? NULL : point;
}

/* Aims only half way to the forecast, because that is noisy and will be made again. */
static uint64_t tasks_wanted(const Replicates *replicates, const PointProgress *point)
{
    const Experiment *experiment = replicates->experiment;
    uint64_t seen = point->stopping.seen;
    uint64_t goal = seen + max_u64(replicates->lookahead, (point->forecast - seen) / 2);
    goal = min_u64(max_u64(goal, experiment->until.min), experiment->replicates);
    return max_u64(goal * replicates->partitions, point->issued) - point->issued;
}

static double tasks_forecast(const Replicates *replicates, const PointProgress *point)
{
    uint64_t total = point->stopping.done ? 0 : point->forecast * replicates->partitions;
    return (double)(max_u64(total, point->issued) - point->issued);
}

static orr_status add_candidate(Replicates *replicates, uint64_t number, Error *error)
{
    PointProgress *point = find_point(replicates, number);
    if (!point || point->is_candidate)
        return ORR_OK;
    point->is_candidate = true;
    return array_push(&replicates->candidates, number) ? ORR_OK : error_no_memory(error);
}

static orr_status begin_point(Replicates *replicates, Error *error)
{
    PointProgress point = {.forecast = replicates->experiment->until.min};
    if (!array_push(&replicates->points, point))
        return error_no_memory(error);
    replicates->unsettled++;
    replicates->unissued += tasks_forecast(replicates, &point);
    return add_candidate(replicates, replicates->first_point + replicates->points.count - 1, error);
}

/* With few points left, threads that would stand idle run replicates that may not be needed. */
static orr_status extend_lookahead(Replicates *replicates, Error *error)
{
    uint64_t tasks = max_u64(replicates->unsettled, 1) * replicates->partitions;
    uint64_t lookahead = (replicates->threads + tasks - 1) / tasks;
    if (lookahead <= replicates->lookahead)
        return ORR_OK;
    replicates->lookahead = lookahead;
    for (size_t i = 0; i < replicates->points.count; i++)
        TRY(add_candidate(replicates, replicates->first_point + i, error));
    return ORR_OK;
}

static orr_status issue(Replicates *replicates, uint64_t number, uint64_t count, TaskRange *tasks,
                        Error *error)
{
    PointProgress *point = find_point(replicates, number);
    uint64_t partitions = replicates->partitions;
    tasks->first = number * replicates->experiment->replicates * partitions + point->issued;
    tasks->end = tasks->first + count;
    replicates->unissued -= tasks_forecast(replicates, point);
    point->issued += count;
    assert(point->issued <= replicates->experiment->replicates * partitions);
    replicates->unissued += tasks_forecast(replicates, point);
    while ((point->first_pending + point->pending.count) * partitions < point->issued)
        if (!array_push(&point->pending, (PendingReplicate){0}))
            return error_no_memory(error);
    return ORR_OK;
}

orr_status replicates_next(Replicates *replicates, uint64_t max_tasks, TaskRange *tasks,
                           Error *error)
{
    *tasks = (TaskRange){0};
    for (;;) {
        if (replicates->candidates.count == 0)
            TRY(points_not_begun(replicates) > 0 ? begin_point(replicates, error)
                                                 : extend_lookahead(replicates, error));
        if (replicates->candidates.count == 0)
            return ORR_OK;
        uint64_t number = replicates->candidates.items[replicates->candidates.count - 1];
        PointProgress *point = find_point(replicates, number);
        uint64_t wanted = point ? tasks_wanted(replicates, point) : 0;
        if (wanted > 0)
            return issue(replicates, number, min_u64(wanted, max_tasks), tasks, error);
        replicates->candidates.count--;
        if (point)
            point->is_candidate = false;
    }
}

/* Drops an array's first `count` items once they are half of it, so that each moves O(1) times. */
static size_t drop_front(void *items, size_t *length, size_t count, size_t item_size)
{
    if (count == 0 || count * 2 < *length)
        return 0;
    *length -= count;
    memmove(items, (char *)items + count * item_size, *length * item_size);
    return count;
}

static void apply_rule(Replicates *replicates, PointProgress *point)
{
    const Experiment *experiment = replicates->experiment;
    size_t next = point->stopping.seen - point->first_pending;
    for (; !point->stopping.done && next < point->pending.count; next++) {
        const PendingReplicate *pending = &point->pending.items[next];
        if (pending->partitions_done < replicates->partitions)
            break;
        replicates->results[experiment->until.result] = pending->result;
        stopping_add(&point->stopping, experiment, pending->failed ? NULL : replicates->results);
    }
    point->first_pending +=
        drop_front(point->pending.items, &point->pending.count, next, sizeof(PendingReplicate));
    point->forecast = stopping_forecast(&point->stopping, experiment);
}

static void settle(Replicates *replicates, PointProgress *point)
{
    array_free(&point->pending);
    assert(point->stopping.done && replicates->unsettled > 0);
    replicates->unsettled--;
    replicates->settled++;
    replicates->settled_runs += point->stopping.seen;
    while (replicates->leading_settled < replicates->points.count &&
           replicates->points.items[replicates->leading_settled].stopping.done)
        replicates->leading_settled++;
    size_t dropped = drop_front(replicates->points.items, &replicates->points.count,
                                replicates->leading_settled, sizeof(PointProgress));
    replicates->first_point += dropped;
    replicates->leading_settled -= dropped;
}

orr_status replicates_add_result(Replicates *replicates, const TaskResult *task_result,
                                 Error *error)
{
    const Experiment *experiment = replicates->experiment;
    Task task = experiment_task(experiment, task_result->task);
    uint64_t number = task.run / experiment->replicates;
    uint64_t replicate = task.run % experiment->replicates;
    PointProgress *point = find_point(replicates, number);
    if (!point)
        return ORR_OK;
    assert(replicate >= point->stopping.seen &&
           replicate - point->first_pending < point->pending.count);
    PendingReplicate *pending = &point->pending.items[replicate - point->first_pending];
    assert(pending->partitions_done < replicates->partitions);
    pending->partitions_done++;
    pending->failed |= task_result->failed;
    if (task.partition == experiment->model->observers.results[experiment->until.result].partition)
        pending->result = task_result->result;
    if (replicate != point->stopping.seen || pending->partitions_done < replicates->partitions)
        return ORR_OK;

    replicates->unissued -= tasks_forecast(replicates, point);
    apply_rule(replicates, point);
    replicates->unissued += tasks_forecast(replicates, point);
    if (!point->stopping.done)
        return add_candidate(replicates, number, error);
    settle(replicates, point);
    return ORR_OK;
}

bool replicates_settled(const Replicates *replicates)
{
    return replicates->unsettled == 0 && points_not_begun(replicates) == 0;
}

double replicates_left(const Replicates *replicates)
{
    double runs_each = replicates->settled > 0
                           ? (double)replicates->settled_runs / (double)replicates->settled
                           : (double)replicates->experiment->until.min;
    return fmax(replicates->unissued, 0) +
           (double)points_not_begun(replicates) * runs_each * (double)replicates->partitions;
}
