/* When the root makes native code and sends it to the ranks.
 *
 * Under the event clock, a model's size says little about its work. So `auto` starts on the
 * interpreter, unless the code is in the cache, and compiles in the background once the work seen
 * so far shows that it will pay. Tasks under way then move over, with the same results. */
#ifndef ORRERY_CLUSTER_BACKEND_H
#define ORRERY_CLUSTER_BACKEND_H

#include "cluster/root.h"
#include "runner/compile_thread.h"

typedef struct BackendPlan {
    CompileThread compile;
    bool compiling, decided;
} BackendPlan;

/* Before any task, on a zeroed plan. It fails only if the user insisted on native code. */
orr_status backend_prepare(BackendPlan *plan, Root *root, Error *error);

/* Often, while tasks run. */
void backend_review(BackendPlan *plan, Root *root, const Progress *progress);

/* After the last task, even if backend_prepare failed. */
void backend_finish(BackendPlan *plan);

#endif
