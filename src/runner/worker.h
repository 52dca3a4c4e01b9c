/* A worker takes one task after another from the work queue, and runs each in slices of some
 * milliseconds. Between slices it may report progress, write a checkpoint, stop, or switch to a
 * new back end. */
#ifndef ORRERY_RUNNER_WORKER_H
#define ORRERY_RUNNER_WORKER_H

#include "runner/writer.h"

/* The settings that a rank's workers share. Either of the times may be INFINITY. */
typedef struct WorkerConfig {
    const Experiment *experiment;
    const char *folder;
    double deadline; /* checked only after some work, so every attempt makes progress */
    double checkpoint_every;
    void (*print)(const char *line); /* as in RunOptions */
} WorkerConfig;

/* Returns once the queue has stopped and all the worker's output has gone to the writer. Workers
 * are numbered from 0. */
orr_status worker_run(const WorkerConfig *config, WorkQueue *queue, Writer *writer, uint32_t number,
                      Error *error);

#endif
