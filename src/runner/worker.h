/* A worker takes one task after another from the work queue, and runs each in slices, each
 * of which ends when the watchdog asks for a pause. Between slices it may report progress, write a
 * checkpoint, stop, or switch to a new back end. */
#ifndef ORRERY_RUNNER_WORKER_H
#define ORRERY_RUNNER_WORKER_H

#include "runner/worker_slot.h"
#include "runner/writer.h"

/* The settings that a rank's workers share. Any of the times may be INFINITY. */
typedef struct WorkerConfig {
    const Experiment *experiment;
    const char *folder;
    double deadline; /* checked only after some work, so every attempt makes progress */
    double checkpoint_every;
    double timeout;                  /* of a task, in all its attempts */
    void (*print)(const char *line); /* as in RunOptions */
    ParallelMethod parallel;
    uint32_t threads; /* of the rank; there may be fewer workers */
} WorkerConfig;

/* Returns once the queue has stopped and all the worker's output has gone to the writer. Workers
 * are numbered from 0. */
orr_status worker_run(const WorkerConfig *config, WorkQueue *queue, Writer *writer,
                      WorkerSlot *slot, uint32_t number, Error *error);

#endif
