#include "runner/worker_slot.h"

void watched_task_recall(WatchedTask *task, const char *folder)
{
    if (!task->recalled)
        task->has_record = spent_time_read(folder, task->number, &task->earlier);
    task->recalled = true;
}

void watched_task_record(WatchedTask *task, const char *folder, TaskTime spent, double now)
{
    watched_task_recall(task, folder);
    spent_time_write(folder, task->number, watched_task_total(task, spent));
    task->has_record = true;
    task->recorded_at = now;
}

TaskTime watched_task_total(const WatchedTask *task, TaskTime spent)
{
    return (TaskTime){task->earlier.wall + spent.wall, task->earlier.cpu + spent.cpu};
}
