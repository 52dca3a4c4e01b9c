#include "runner/watchdog.h"

#include <math.h>

#include "runner/signals.h"

#define TICK_SECONDS 0.05

/* A task with a timeout has its time recorded this often, so that kills do not keep resetting it.
 */
#define SPENT_TIME_SECONDS 60.0
/* Only a task that lasts this long is worth a look at the disk for its earlier attempts. */
#define SHORT_TASK_SECONDS 0.5

/* The activity file is written more seldom as the job goes on, which spares a shared file system.
 */
#define ACTIVITY_LEAST_SECONDS 1.0
#define ACTIVITY_MOST_SECONDS 15.0
#define ACTIVITY_SLACK_SECONDS 10.0

static void enforce_timeout(const WorkerConfig *config, WatchedTask *task, double now)
{
    double age = now - task->started;
    if (age >= SHORT_TASK_SECONDS)
        watched_task_recall(task, config->folder);
    if (now >= task->recorded_at +
                   fmin(SPENT_TIME_SECONDS, fmax(config->checkpoint_every, SHORT_TASK_SECONDS)))
        watched_task_record(task, config->folder, (TaskTime){age, age}, now);
    if (task->earlier.wall + age >= config->timeout) {
        task->timed_out = true;
        partition_interrupt(task->partition);
    }
}

/* The first slice after a slow start gets its full time too, so that the attempt makes progress. */
static bool holds_up_stop(const Watchdog *watchdog, const WatchedTask *task, double now)
{
    return watchdog->queue->stop == STOP_DISCARDING ||
           now >= fmax(watchdog->stopped_at, task->running_since) + STOP_GRACE_SECONDS;
}

static void watch_task(Watchdog *watchdog, WatchedTask *task, double now)
{
    const WorkerConfig *config = watchdog->config;
    if (signals_caught() || now >= config->deadline)
        work_queue_stop(watchdog->queue, STOP_SAVING);
    if (watchdog->queue->stop != STOP_NONE)
        watchdog->stopped_at = fmin(watchdog->stopped_at, now);
    partition_request_pause(task->partition);
    if (config->timeout < INFINITY)
        enforce_timeout(config, task, now);
    if (holds_up_stop(watchdog, task, now))
        partition_interrupt(task->partition);
}

static void watch_worker(Watchdog *watchdog, WorkerSlot *slot, double now)
{
    pthread_mutex_lock(&slot->lock);
    if (slot->task.partition)
        watch_task(watchdog, &slot->task, now);
    if (slot->encoder && now >= slot->flush_at) {
        slot->flush_at = INFINITY;
        Error error;
        orr_status status = task_encoder_flush(slot->encoder, &error);
        if (status != ORR_OK)
            work_queue_fail(watchdog->queue, status, &error);
    }
    pthread_mutex_unlock(&slot->lock);
}

/* A task that there is no memory to list is left out. */
static void list_task(WorkerSlot *slot, double now, Activity *activity)
{
    pthread_mutex_lock(&slot->lock);
    const WatchedTask *task = &slot->task;
    if (task->partition)
        (void)array_push(&activity->tasks,
                         (TaskUnderWay){task->number, partition_peek_turn(task->partition),
                                        task->last_turn, task->earlier.wall + now - task->started});
    pthread_mutex_unlock(&slot->lock);
}

static void write_activity(Watchdog *watchdog, double now)
{
    Activity activity = {.threads = watchdog->queue->threads};
    for (uint32_t i = 0; i < watchdog->queue->threads; i++)
        list_task(&watchdog->slots[i], now, &activity);
    double interval =
        fmin(fmax((now - watchdog->started) / 10, ACTIVITY_LEAST_SECONDS), ACTIVITY_MOST_SECONDS);
    activity_write(watchdog->config->folder, watchdog->shard, watchdog->rank, &activity,
                   interval + ACTIVITY_SLACK_SECONDS);
    array_free(&activity.tasks);
    watchdog->activity_due = now + interval;
    watchdog->has_activity_file = true;
}

/* Returns false once the watchdog is to finish. */
static bool await_tick(Watchdog *watchdog)
{
    double until = clock_seconds() + TICK_SECONDS;
    monitor_enter(&watchdog->monitor);
    while (!watchdog->finishing && monitor_wait(&watchdog->monitor, until))
        continue;
    bool finishing = watchdog->finishing;
    monitor_leave(&watchdog->monitor);
    return !finishing;
}

static void *watchdog_main(void *argument)
{
    Watchdog *watchdog = argument;
    while (await_tick(watchdog)) {
        double now = clock_seconds();
        for (uint32_t i = 0; i < watchdog->queue->threads; i++)
            watch_worker(watchdog, &watchdog->slots[i], now);
        if (now >= watchdog->activity_due)
            write_activity(watchdog, now);
    }
    return NULL;
}

orr_status watchdog_start(Watchdog *watchdog, const WorkerConfig *config,
                          const WriterOrigin *origin, WorkQueue *queue, Error *error)
{
    double now = clock_seconds();
    *watchdog = (Watchdog){.config = config,
                           .queue = queue,
                           .slots = calloc(queue->threads, sizeof(WorkerSlot)),
                           .shard = origin->shard,
                           .rank = origin->rank,
                           .started = now,
                           .stopped_at = INFINITY,
                           .activity_due = now + SHORT_TASK_SECONDS};
    if (!watchdog->slots)
        return error_no_memory(error);
    monitor_init(&watchdog->monitor);
    for (uint32_t i = 0; i < queue->threads; i++)
        pthread_mutex_init(&watchdog->slots[i].lock, NULL);
    TRY(thread_start(&watchdog->thread, watchdog_main, watchdog, error));
    watchdog->has_thread = true;
    return ORR_OK;
}

void watchdog_finish(Watchdog *watchdog)
{
    if (!watchdog->slots)
        return;
    monitor_enter(&watchdog->monitor);
    watchdog->finishing = true;
    monitor_notify(&watchdog->monitor);
    monitor_leave(&watchdog->monitor);
    if (watchdog->has_thread)
        pthread_join(watchdog->thread, NULL);
    if (watchdog->has_activity_file)
        activity_remove(watchdog->config->folder, watchdog->shard, watchdog->rank);
    for (uint32_t i = 0; i < watchdog->queue->threads; i++)
        pthread_mutex_destroy(&watchdog->slots[i].lock);
    monitor_free(&watchdog->monitor);
    free(watchdog->slots);
}
