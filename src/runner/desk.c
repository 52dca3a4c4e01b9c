#include "runner/desk.h"

#include <math.h>
#include <stdio.h>

#define STOCK_SECONDS 0.1
/* Tasks that have waited this long were taken for shorter than they are. */
#define STALE_SECONDS 0.5
enum { MOST_STOCK = 1 << 20 };

bool desk_init(Desk *desk, uint32_t threads, Bell *bell)
{
    *desk = (Desk){.bell = bell, .threads = threads, .asking = true};
    monitor_init(&desk->monitor);
    return backlog_init(&desk->backlog, threads);
}

void desk_free(Desk *desk)
{
    backlog_free(&desk->backlog);
    news_free(&desk->news);
    monitor_free(&desk->monitor);
}

static void raise_alarm(Desk *desk)
{
    if (!desk->urgent)
        bell_ring(desk->bell);
    desk->urgent = true;
}

/* Asks when half the stock is gone. The coordinator's batches shrink towards the end of the job,
 * and the stock with them. */
static void restock(Desk *desk)
{
    if (desk->asking)
        return;
    double affordable = desk->task_seconds > 0 ? STOCK_SECONDS / desk->task_seconds : 0;
    uint64_t stock = (uint64_t)fmin(affordable * desk->threads, MOST_STOCK);
    uint64_t low = (stock + 1 < desk->last_batch ? stock + 1 : desk->last_batch) / 2;
    uint64_t held = desk->busy + desk->backlog.tasks;
    if (held >= desk->threads + low)
        return;
    desk->news.head.want = desk->threads + stock - held;
    desk->asking = true;
    raise_alarm(desk);
}

void desk_deal(Desk *desk, const TaskRange *ranges, size_t count)
{
    monitor_enter(&desk->monitor);
    uint64_t before = desk->backlog.tasks;
    bool added = backlog_add(&desk->backlog, ranges, count);
    desk->last_batch = desk->backlog.tasks - before;
    desk->dealt_at = clock_seconds();
    desk->asking = false;
    restock(desk);
    monitor_notify(&desk->monitor);
    monitor_leave(&desk->monitor);
    Error error;
    if (!added)
        desk_fail(desk, error_no_memory(&error), &error);
}

static void return_stale_tasks(Desk *desk)
{
    if (desk->backlog.tasks == 0 || desk->busy < desk->threads ||
        clock_seconds() < desk->dealt_at + STALE_SECONDS)
        return;
    backlog_empty(&desk->backlog, &desk->news.returned);
    desk->task_seconds = fmax(desk->task_seconds, STALE_SECONDS);
    desk->urgent = true;
}

bool desk_collect(Desk *desk, bool anyway, News *news)
{
    monitor_enter(&desk->monitor);
    return_stale_tasks(desk);
    bool collect = anyway || desk->urgent;
    if (collect) {
        *news = desk->news;
        desk->news = (News){0};
        desk->urgent = false;
    }
    monitor_leave(&desk->monitor);
    return collect;
}

void desk_stop(Desk *desk, Stop stop)
{
    monitor_enter(&desk->monitor);
    if (desk->stop == STOP_NOT) {
        desk->stop = stop;
        desk->news.head.stopped = true;
        raise_alarm(desk);
        monitor_notify(&desk->monitor);
    }
    monitor_leave(&desk->monitor);
}

void desk_fail(Desk *desk, orr_status status, const Error *error)
{
    monitor_enter(&desk->monitor);
    if (desk->status == ORR_OK) {
        desk->status = status;
        desk->error = *error;
    }
    monitor_leave(&desk->monitor);
    desk_stop(desk, STOP_SAVING);
}

void desk_post(Desk *desk, const Figures *figures)
{
    monitor_enter(&desk->monitor);
    figures_add(&desk->news.head.figures, figures);
    monitor_leave(&desk->monitor);
}

void desk_notice(Desk *desk, NoticeKind kind, const char *format, ...)
{
    monitor_enter(&desk->monitor);
    desk->news.head.figures.warnings += kind == NOTICE_WARNING;
    if (desk->notices[kind] < NOTICES_SHOWN) {
        desk->notices[kind]++;
        Notice notice = {.kind = kind};
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(notice.text, sizeof notice.text, format, arguments);
        va_end(arguments);
        buffer_put(&desk->news.notices, &notice, sizeof notice);
    }
    monitor_leave(&desk->monitor);
}

static bool has_task(const Desk *desk)
{
    return desk->stop == STOP_NOT && desk->backlog.tasks > 0 && desk->aside == 0 && !desk->isolated;
}

bool desk_take(Desk *desk, uint32_t worker, double until, TaskRange *task)
{
    monitor_enter(&desk->monitor);
    /* The coordinator may need to hear of finished tasks before it can deal more, or end. */
    if (!has_task(desk) && desk->news.head.figures.finished > 0)
        raise_alarm(desk);
    while (!has_task(desk) && desk->stop == STOP_NOT && monitor_wait(&desk->monitor, until))
        continue;
    bool taken = has_task(desk);
    if (taken) {
        *task = backlog_take(&desk->backlog, worker);
        desk->busy++;
    }
    monitor_leave(&desk->monitor);
    return taken;
}

bool desk_isolate(Desk *desk)
{
    monitor_enter(&desk->monitor);
    desk->aside++;
    while (desk->stop == STOP_NOT && desk->busy > desk->aside)
        monitor_wait(&desk->monitor, INFINITY);
    desk->aside--;
    bool alone = desk->stop == STOP_NOT;
    desk->isolated |= alone;
    monitor_leave(&desk->monitor);
    return alone;
}

void desk_release(Desk *desk, const Figures *figures, const Verdict *verdict, double seconds)
{
    monitor_enter(&desk->monitor);
    figures_add(&desk->news.head.figures, figures);
    if (verdict)
        buffer_put(&desk->news.verdicts, verdict, sizeof *verdict);
    desk->task_seconds += (seconds - desk->task_seconds) / (desk->task_seconds > 0 ? 8 : 1);
    desk->busy--;
    if (desk->isolated || desk->aside > 0)
        monitor_notify(&desk->monitor);
    desk->isolated = false;
    restock(desk);
    monitor_leave(&desk->monitor);
}
