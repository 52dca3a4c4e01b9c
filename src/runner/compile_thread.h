/* Compiles a model's native code on a thread of its own, while tasks go on in the interpreter. */
#ifndef ORRERY_RUNNER_COMPILE_THREAD_H
#define ORRERY_RUNNER_COMPILE_THREAD_H

#include <stdatomic.h>

#include "job/experiment.h"
#include "runner/monitor.h"

/* A zeroed one has not started. */
typedef struct CompileThread {
    const Experiment *experiment;
    pthread_t thread;
    bool has_thread;
    atomic_bool cancelled;
    atomic_bool done; /* the rest may then be read */
    Buffer library;
    orr_status status;
    Error error;
} CompileThread;

/* One or the other: on this thread, or in the background. A signal to stop makes it fail. */
void compile_thread_run_here(CompileThread *compile, const Experiment *experiment);
void compile_thread_start(CompileThread *compile, const Experiment *experiment);

/* Ends a compile that is under way: that of a large model could outlast a time limit by minutes. */
void compile_thread_free(CompileThread *compile);

#endif
