/* Compiles a model's native code on a thread of its own, while tasks go on in the interpreter. */
#ifndef ORRERY_RUNNER_COMPILE_THREAD_H
#define ORRERY_RUNNER_COMPILE_THREAD_H

#include <stdatomic.h>

#include "codegen/native.h"
#include "threads/monitor.h"

/* A zeroed CompileThread has not started, and may be freed. */
typedef struct CompileThread {
    NativeRequest request;
    pthread_t thread;
    bool has_thread;
    atomic_bool cancelled;
    atomic_bool done; /* once this is set, any thread may read the members below */
    Buffer library;
    orr_status status;
    Error error;
} CompileThread;

/* Call one of these, once. The first compiles on the calling thread, and the second in the
 * background. A stop signal makes either fail. */
void compile_thread_run_here(CompileThread *compile, const NativeRequest *request);
void compile_thread_start(CompileThread *compile, const NativeRequest *request);

/* Cancels a compile that is under way, since that of a large model could outlast a time limit by
 * minutes. */
void compile_thread_free(CompileThread *compile);

#endif
