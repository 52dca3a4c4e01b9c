/* A rank's watchdog is a thread that looks at every worker some twenty times a second, so that
 * nothing depends on a worker's coming out of a turn. It asks each run to pause at its next turn,
 * interrupts one that has timed out or that holds up a stop, hands finished tasks to the writer on
 * time, and records what is under way for `orrery status`. */
#ifndef ORRERY_RUNNER_WATCHDOG_H
#define ORRERY_RUNNER_WATCHDOG_H

#include "runner/worker.h"

typedef struct Watchdog {
    const WorkerConfig *config;
    WorkQueue *queue;
    WorkerSlot *slots; /* one for each of the queue's workers */
    uint32_t shard, rank;
    pthread_t thread;
    bool has_thread;
    Monitor monitor; /* guards `finishing` */
    bool finishing;

    double started, stopped_at, activity_due;
    bool has_activity_file;
} Watchdog;

/* The watchdog must not move afterwards. Finish it after a failure too. */
orr_status watchdog_start(Watchdog *watchdog, const WorkerConfig *config,
                          const WriterOrigin *origin, WorkQueue *queue, Error *error);

/* Call this once the workers have ended. */
void watchdog_finish(Watchdog *watchdog);

#endif
