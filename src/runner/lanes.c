#include "runner/lanes.h"

#include "threads/parallel.h"

/* In a sweep, a thread is often idle for a moment only. Starting lanes is worth it for a task that
 * has shown itself to be long. */
#define LONG_TASK_SECONDS 0.02

static bool is_forced(const WorkerConfig *config)
{
    return config->parallel == PARALLEL_PHASES || config->parallel == PARALLEL_WARP;
}

uint32_t lanes_count_workers(const WorkerConfig *config)
{
    uint64_t tasks = is_forced(config) ? 1 : config->experiment->task_count;
    return tasks < config->threads ? (uint32_t)tasks : config->threads;
}

uint32_t lanes_for_task(const WorkerConfig *config, WorkQueue *queue, double seconds)
{
    if (is_forced(config))
        return config->threads;
    uint64_t tasks = config->experiment->task_count;
    if (config->parallel == PARALLEL_OFF || config->threads == 1 ||
        (tasks > config->threads / 2 && seconds < LONG_TASK_SECONDS))
        return 0;
    uint32_t cores = parallel_cores(), threads = config->threads < cores ? config->threads : cores;
    uint64_t share = threads / work_queue_count_tasks(queue);
    return share > 1 ? (uint32_t)share : 0;
}
