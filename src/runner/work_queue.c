#include "runner/work_queue.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#define PREFETCH_SECONDS 0.1
/* If tasks have waited this long, their length was underestimated, and they are given back. */
#define STALE_SECONDS 0.5
enum { MAX_PREFETCH = 1 << 20 };

bool work_queue_init(WorkQueue *queue, uint32_t threads, Wakeup *wakeup)
{
    *queue = (WorkQueue){.wakeup = wakeup, .threads = threads, .request_pending = true};
    monitor_init(&queue->monitor);
    return backlog_init(&queue->backlog, threads);
}

void work_queue_free(WorkQueue *queue)
{
    backlog_free(&queue->backlog);
    rank_report_free(&queue->report);
    monitor_free(&queue->monitor);
}

/* Checks the queue's invariants, and leaves its monitor. */
static void check_and_leave(WorkQueue *queue)
{
    assert(queue->busy <= queue->threads);
    assert(queue->awaiting_isolation <= queue->busy);
    /* Beside an isolated worker, any other that holds a task is waiting for its own turn alone. */
    assert(!queue->isolated || queue->stop != STOP_NONE ||
           queue->busy == queue->awaiting_isolation + 1);
    assert(queue->report.header.tasks_wanted == 0 || (queue->request_pending && queue->urgent));
    monitor_leave(&queue->monitor);
}

static void mark_urgent(WorkQueue *queue)
{
    if (!queue->urgent)
        wakeup_signal(queue->wakeup);
    queue->urgent = true;
}

/* Asks for more tasks once half of those prefetched are gone. The coordinator's batches shrink
 * towards the end of the job, and the low-water mark shrinks with them. */
static void request_more_if_low(WorkQueue *queue)
{
    if (queue->request_pending)
        return;
    double affordable = queue->task_seconds > 0 ? PREFETCH_SECONDS / queue->task_seconds : 0;
    uint64_t prefetch = (uint64_t)fmin(affordable * queue->threads, MAX_PREFETCH);
    uint64_t low_water = (prefetch + 1 < queue->last_batch ? prefetch + 1 : queue->last_batch) / 2;
    uint64_t held = queue->busy + queue->backlog.tasks;
    if (held >= queue->threads + low_water)
        return;
    assert(held < queue->threads + prefetch);
    queue->report.header.tasks_wanted = queue->threads + prefetch - held;
    queue->request_pending = true;
    mark_urgent(queue);
}

void work_queue_add(WorkQueue *queue, const TaskRange *ranges, size_t count)
{
    monitor_enter(&queue->monitor);
    assert(queue->request_pending && queue->report.header.tasks_wanted == 0);
    uint64_t before = queue->backlog.tasks;
    bool added = backlog_add(&queue->backlog, ranges, count);
    queue->last_batch = queue->backlog.tasks - before;
    queue->last_batch_at = clock_seconds();
    queue->request_pending = false;
    request_more_if_low(queue);
    monitor_notify(&queue->monitor);
    check_and_leave(queue);
    Error error;
    if (!added)
        work_queue_fail(queue, error_no_memory(&error), &error);
}

/* Gives back tasks that are stuck behind long ones, so that another rank can run them. */
static void return_stale_tasks(WorkQueue *queue)
{
    if (queue->backlog.tasks == 0 || queue->busy < queue->threads ||
        clock_seconds() < queue->last_batch_at + STALE_SECONDS)
        return;
    backlog_drain(&queue->backlog, &queue->report.returned);
    queue->task_seconds = fmax(queue->task_seconds, STALE_SECONDS);
    queue->urgent = true;
}

bool work_queue_collect_report(WorkQueue *queue, bool force, RankReport *report)
{
    monitor_enter(&queue->monitor);
    return_stale_tasks(queue);
    bool collect = force || queue->urgent;
    if (collect) {
        *report = queue->report;
        queue->report = (RankReport){0};
        queue->urgent = false;
    }
    check_and_leave(queue);
    return collect;
}

void work_queue_stop(WorkQueue *queue, StopMode stop)
{
    assert(stop != STOP_NONE);
    monitor_enter(&queue->monitor);
    if (queue->stop == STOP_NONE) {
        queue->stop = stop;
        queue->report.header.stopped = true;
        mark_urgent(queue);
        monitor_notify(&queue->monitor);
    }
    check_and_leave(queue);
}

void work_queue_fail(WorkQueue *queue, orr_status status, const Error *error)
{
    assert(status != ORR_OK);
    monitor_enter(&queue->monitor);
    if (queue->status == ORR_OK) {
        queue->status = status;
        queue->error = *error;
    }
    check_and_leave(queue);
    work_queue_stop(queue, STOP_SAVING);
}

void work_queue_add_progress(WorkQueue *queue, const ProgressCounts *counts)
{
    monitor_enter(&queue->monitor);
    progress_counts_add(&queue->report.header.counts, counts);
    check_and_leave(queue);
}

void work_queue_notice(WorkQueue *queue, NoticeKind kind, const char *format, ...)
{
    monitor_enter(&queue->monitor);
    queue->report.header.counts.warnings += kind == NOTICE_WARNING;
    if (queue->notices[kind] < NOTICES_SHOWN) {
        queue->notices[kind]++;
        Notice notice = {.kind = kind};
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(notice.text, sizeof notice.text, format, arguments);
        va_end(arguments);
        buffer_put(&queue->report.notices, &notice, sizeof notice);
    }
    check_and_leave(queue);
}

static bool has_task(const WorkQueue *queue)
{
    return queue->stop == STOP_NONE && queue->backlog.tasks > 0 && queue->awaiting_isolation == 0 &&
           !queue->isolated;
}

bool work_queue_take(WorkQueue *queue, uint32_t worker, double until, TaskRange *task)
{
    monitor_enter(&queue->monitor);
    /* The coordinator may need to hear of finished tasks before it can send more, or finish. */
    if (!has_task(queue) && queue->report.header.counts.finished > 0)
        mark_urgent(queue);
    while (!has_task(queue) && queue->stop == STOP_NONE && monitor_wait(&queue->monitor, until))
        continue;
    bool taken = has_task(queue);
    if (taken) {
        *task = backlog_take(&queue->backlog, worker);
        queue->busy++;
    }
    check_and_leave(queue);
    return taken;
}

uint64_t work_queue_count_tasks(WorkQueue *queue)
{
    monitor_enter(&queue->monitor);
    uint64_t tasks = queue->busy + queue->backlog.tasks;
    check_and_leave(queue);
    return tasks;
}

bool work_queue_isolate(WorkQueue *queue)
{
    monitor_enter(&queue->monitor);
    assert(queue->busy > queue->awaiting_isolation);
    queue->awaiting_isolation++;
    while (queue->stop == STOP_NONE && queue->busy > queue->awaiting_isolation)
        monitor_wait(&queue->monitor, INFINITY);
    queue->awaiting_isolation--;
    bool alone = queue->stop == STOP_NONE;
    queue->isolated |= alone;
    check_and_leave(queue);
    return alone;
}

void work_queue_release(WorkQueue *queue, const ProgressCounts *counts,
                        const TaskResult *task_result, double seconds)
{
    monitor_enter(&queue->monitor);
    progress_counts_add(&queue->report.header.counts, counts);
    if (task_result)
        buffer_put(&queue->report.task_results, task_result, sizeof *task_result);
    queue->task_seconds += (seconds - queue->task_seconds) / (queue->task_seconds > 0 ? 8 : 1);
    assert(queue->busy > 0);
    queue->busy--;
    if (queue->isolated || queue->awaiting_isolation > 0)
        monitor_notify(&queue->monitor);
    queue->isolated = false;
    request_more_if_low(queue);
    check_and_leave(queue);
}
