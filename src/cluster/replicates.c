#include "cluster/replicates.h"

#include <math.h>
#include <string.h>

#include "job/stopping.h"

/* A replicate that has been given out, and not yet passed to the rule. */
typedef struct Awaited {
    Value result;
    uint32_t partitions_heard;
    bool failed;
} Awaited;

typedef struct Point {
    Stopping stopping;
    uint64_t given;    /* tasks */
    uint64_t forecast; /* replicates */
    ARRAY(Awaited) awaited;
    uint64_t first_awaited; /* the replicate of awaited.items[0] */
    bool listed;            /* among the needy */
} Point;

struct Replicates {
    const Experiment *experiment;
    uint64_t partitions, threads;
    ARRAY(Point) points; /* those begun, from first_point on, less some that have settled */
    uint64_t first_point, end_point;
    size_t leading_settled;
    ARRAY(uint64_t) needy; /* points that may want more tasks */
    uint64_t lead;         /* how far each point may run ahead of its rule */
    uint64_t unsettled, settled, settled_runs;
    double ungiven; /* the tasks that points under way are forecast to need still */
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
    made->lead = 1;
    *replicates = made;
    return ORR_OK;
}

void replicates_free(Replicates *replicates)
{
    if (!replicates)
        return;
    for (size_t i = 0; i < replicates->points.count; i++)
        array_free(&replicates->points.items[i].awaited);
    array_free(&replicates->points);
    array_free(&replicates->needy);
    free(replicates);
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t points_not_begun(const Replicates *replicates)
{
    return replicates->end_point - replicates->first_point - replicates->points.count;
}

/* NULL if it has settled. */
static Point *find_point(Replicates *replicates, uint64_t number)
{
    if (number < replicates->first_point)
        return NULL;
    Point *point = &replicates->points.items[number - replicates->first_point];
    return point->stopping.done ? NULL : point;
}

/* Only half way to the forecast, which is noisy and will be made again. */
static uint64_t tasks_wanted(const Replicates *replicates, const Point *point)
{
    const Experiment *experiment = replicates->experiment;
    uint64_t seen = point->stopping.seen;
    uint64_t goal = seen + greatest(replicates->lead, (point->forecast - seen) / 2);
    goal = least(greatest(goal, experiment->until.min), experiment->replicates);
    return greatest(goal * replicates->partitions, point->given) - point->given;
}

static double tasks_forecast(const Replicates *replicates, const Point *point)
{
    uint64_t total = point->stopping.done ? 0 : point->forecast * replicates->partitions;
    return (double)(greatest(total, point->given) - point->given);
}

static orr_status enlist(Replicates *replicates, uint64_t number, Error *error)
{
    Point *point = find_point(replicates, number);
    if (!point || point->listed)
        return ORR_OK;
    point->listed = true;
    return array_push(&replicates->needy, number) ? ORR_OK : error_no_memory(error);
}

static orr_status begin_point(Replicates *replicates, Error *error)
{
    Point point = {.forecast = replicates->experiment->until.min};
    if (!array_push(&replicates->points, point))
        return error_no_memory(error);
    replicates->unsettled++;
    replicates->ungiven += tasks_forecast(replicates, &point);
    return enlist(replicates, replicates->first_point + replicates->points.count - 1, error);
}

/* With few points left, threads that would stand idle run replicates that may not be needed. */
static orr_status lengthen_lead(Replicates *replicates, Error *error)
{
    uint64_t tasks = greatest(replicates->unsettled, 1) * replicates->partitions;
    uint64_t lead = (replicates->threads + tasks - 1) / tasks;
    if (lead <= replicates->lead)
        return ORR_OK;
    replicates->lead = lead;
    for (size_t i = 0; i < replicates->points.count; i++)
        TRY(enlist(replicates, replicates->first_point + i, error));
    return ORR_OK;
}

static orr_status give(Replicates *replicates, uint64_t number, uint64_t count, TaskRange *tasks,
                       Error *error)
{
    Point *point = find_point(replicates, number);
    uint64_t partitions = replicates->partitions;
    tasks->first = number * replicates->experiment->replicates * partitions + point->given;
    tasks->end = tasks->first + count;
    replicates->ungiven -= tasks_forecast(replicates, point);
    point->given += count;
    replicates->ungiven += tasks_forecast(replicates, point);
    while ((point->first_awaited + point->awaited.count) * partitions < point->given)
        if (!array_push(&point->awaited, (Awaited){0}))
            return error_no_memory(error);
    return ORR_OK;
}

orr_status replicates_next(Replicates *replicates, uint64_t most, TaskRange *tasks, Error *error)
{
    *tasks = (TaskRange){0};
    for (;;) {
        if (replicates->needy.count == 0)
            TRY(points_not_begun(replicates) > 0 ? begin_point(replicates, error)
                                                 : lengthen_lead(replicates, error));
        if (replicates->needy.count == 0)
            return ORR_OK;
        uint64_t number = replicates->needy.items[replicates->needy.count - 1];
        Point *point = find_point(replicates, number);
        uint64_t wanted = point ? tasks_wanted(replicates, point) : 0;
        if (wanted > 0)
            return give(replicates, number, least(wanted, most), tasks, error);
        replicates->needy.count--;
        if (point)
            point->listed = false;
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

static void apply_rule(Replicates *replicates, Point *point)
{
    const Experiment *experiment = replicates->experiment;
    size_t next = point->stopping.seen - point->first_awaited;
    for (; !point->stopping.done && next < point->awaited.count; next++) {
        const Awaited *awaited = &point->awaited.items[next];
        if (awaited->partitions_heard < replicates->partitions)
            break;
        replicates->results[experiment->until.result] = awaited->result;
        stopping_add(&point->stopping, experiment, awaited->failed ? NULL : replicates->results);
    }
    point->first_awaited +=
        drop_front(point->awaited.items, &point->awaited.count, next, sizeof(Awaited));
    point->forecast = stopping_forecast(&point->stopping, experiment);
}

static void settle(Replicates *replicates, Point *point)
{
    array_free(&point->awaited);
    replicates->unsettled--;
    replicates->settled++;
    replicates->settled_runs += point->stopping.seen;
    while (replicates->leading_settled < replicates->points.count &&
           replicates->points.items[replicates->leading_settled].stopping.done)
        replicates->leading_settled++;
    size_t dropped = drop_front(replicates->points.items, &replicates->points.count,
                                replicates->leading_settled, sizeof(Point));
    replicates->first_point += dropped;
    replicates->leading_settled -= dropped;
}

orr_status replicates_hear(Replicates *replicates, const Verdict *verdict, Error *error)
{
    const Experiment *experiment = replicates->experiment;
    Task task = experiment_task(experiment, verdict->task);
    uint64_t number = task.run / experiment->replicates;
    uint64_t replicate = task.run % experiment->replicates;
    Point *point = find_point(replicates, number);
    if (!point)
        return ORR_OK;
    Awaited *awaited = &point->awaited.items[replicate - point->first_awaited];
    awaited->partitions_heard++;
    awaited->failed |= verdict->failed;
    if (task.partition == experiment->model->observers.results[experiment->until.result].partition)
        awaited->result = verdict->result;
    if (replicate != point->stopping.seen || awaited->partitions_heard < replicates->partitions)
        return ORR_OK;

    replicates->ungiven -= tasks_forecast(replicates, point);
    apply_rule(replicates, point);
    replicates->ungiven += tasks_forecast(replicates, point);
    if (!point->stopping.done)
        return enlist(replicates, number, error);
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
    return fmax(replicates->ungiven, 0) +
           (double)points_not_begun(replicates) * runs_each * (double)replicates->partitions;
}
