#include "cli/time_left.h"

#include <math.h>

/* A task is taken to go on at the pace of its turns so far. One that may stop early is taken to
 * last no longer than the tasks that have ended, unless it already has. */
static double whole_seconds(const TaskUnderWay *task, double usual)
{
    double by_pace =
        task->turn > 1 ? task->seconds * (double)(task->last_turn + 1) / (double)task->turn : NAN;
    return task->seconds < usual ? fmin(by_pace, usual) : by_pace;
}

double time_left(const Experiment *experiment, const RunCounts *counts, const Activity *activity)
{
    if (activity->threads == 0)
        return NAN;
    double usual = counts->task_seconds, whole = 0, rest = 0, longest = 0;
    double under_way = (double)activity->tasks.count;
    for (size_t i = 0; i < activity->tasks.count; i++) {
        const TaskUnderWay *task = &activity->tasks.items[i];
        double seconds = whole_seconds(task, usual);
        whole += seconds;
        rest += seconds - task->seconds;
        longest = fmax(longest, seconds - task->seconds);
    }
    double waiting = fmax((double)counts->left * experiment->model->partition_count - under_way, 0);
    double each = isnan(usual) ? whole / under_way : usual;
    double shared = (rest + waiting * each) / (double)activity->threads;
    return shared < longest ? longest : shared;
}
