/* Compiles a model's native code on a thread of its own, while tasks go on in the interpreter. */
#ifndef ORRERY_RUNNER_BUILDER_H
#define ORRERY_RUNNER_BUILDER_H

#include <stdatomic.h>

#include "job/experiment.h"
#include "runner/monitor.h"

/* A zeroed one has not started. */
typedef struct Builder {
    const Experiment *experiment;
    pthread_t thread;
    bool has_thread;
    atomic_bool abandoned;
    atomic_bool done; /* the rest may then be read */
    Buffer library;
    orr_status status;
    Error error;
} Builder;

/* One or the other: on this thread, or in the background. A signal to stop makes it fail. */
void builder_run(Builder *builder, const Experiment *experiment);
void builder_start(Builder *builder, const Experiment *experiment);

/* Ends a compile that is under way: that of a large model could outlast a time limit by minutes. */
void builder_free(Builder *builder);

#endif
