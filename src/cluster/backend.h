/* Decides when the root compiles the model to native code and sends it to the ranks.
 *
 * Under the event clock, a model's size says little about how much work it is. So `auto` starts
 * on the interpreter, unless the code is in the cache. It compiles in the background once the
 * work seen so far shows that compiling will pay. Running tasks then switch over, with the same
 * results. */
#ifndef ORRERY_CLUSTER_BACKEND_H
#define ORRERY_CLUSTER_BACKEND_H

#include "cluster/root.h"
#include "runner/compile_thread.h"

typedef struct BackendPlan {
    NativeRequest request;
    CompileThread compile;
    bool compiling, decided;
} BackendPlan;

/* Call this on a zeroed plan, before any task runs. It fails only if the user asked for native
 * code and that cannot be built. */
orr_status backend_prepare(BackendPlan *plan, Root *root, Error *error);

/* Call this often while tasks run. It starts the compile when that will pay, and sends the
 * library when it is ready. */
void backend_review(BackendPlan *plan, Root *root, const Progress *progress);

/* Call this after the last task, even if backend_prepare failed. */
void backend_finish(BackendPlan *plan);

#endif
