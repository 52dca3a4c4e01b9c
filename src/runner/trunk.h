/* Has each trunk executed once, by whichever of its branches comes first, on any rank or shard.
 * That one holds the trunk's lock until it has saved the trunk's state, and the others wait to load
 * it. A lock ends with its process, so after a kill another branch takes the trunk over. */
#ifndef ORRERY_RUNNER_TRUNK_H
#define ORRERY_RUNNER_TRUNK_H

#include "runner/worker.h"

/* A trunk that takes less CPU time than this is as quickly executed again as read from a file. */
#define QUICK_TRUNK_SECONDS 5e-4

/* A worker's part in the trunk of its current task. */
typedef struct TrunkShare {
    const WorkerConfig *config;
    WorkQueue *queue;
    uint64_t task;     /* of the trunk's first branch */
    bool is_executing; /* the worker is in the trunk, and others may be waiting for it */
    int lock;
    double cpu_at_start; /* -INFINITY if it took the trunk up from a checkpoint */
    uint64_t quick; /* a bit by partition, modulo 64: its last trunk here was not worth a file */
} TrunkShare;

typedef enum TrunkStep { TRUNK_LOAD, TRUNK_EXECUTE, TRUNK_STOP } TrunkStep;

/* Says how a task whose partition is still in its trunk is to get to the trunk's end. It waits
 * while another worker is executing the trunk. */
TrunkStep trunk_join(TrunkShare *share, uint64_t task, Partition *partition);

/* After TRUNK_EXECUTE, call it once the partition has reached the trunk's end, or the worker gives
 * the task up. It accepts any further call. */
void trunk_leave(TrunkShare *share, Partition *partition);

#endif
