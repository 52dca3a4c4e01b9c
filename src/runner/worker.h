/* A worker: it takes task after task from the desk, and runs each in slices of some milliseconds.
 * Between slices it reports progress, checkpoints, stops, or moves to a new back end. */
#ifndef ORRERY_RUNNER_WORKER_H
#define ORRERY_RUNNER_WORKER_H

#include "runner/writer.h"

/* What all of a rank's workers are told. Any of the times may be INFINITY. */
typedef struct WorkerConfig {
    const Experiment *experiment;
    const char *folder;
    double deadline; /* heeded only after some work, so that every attempt makes progress */
    double checkpoint_every;
} WorkerConfig;

/* Returns once the desk has stopped and the writer has been given all that was done. Workers are
 * numbered from 0. */
orr_status worker_run(const WorkerConfig *config, WorkQueue *queue, Writer *writer, uint32_t number,
                      Error *error);

#endif
