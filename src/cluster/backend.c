#include "cluster/backend.h"

#include <math.h>

#include "cluster/protocol.h"
#include "runner/signals.h"

/* A run may end long before its last turn, so the work left is taken to be at most this many
 * times the work seen. */
#define MOST_EXTRAPOLATION 8.0
/* A step that takes longer, by looping over a population say, counts as several. */
#define LONGEST_STEP_SECONDS 1e-7

static orr_status broadcast_library(Root *root, const CompileThread *compile, Error *error)
{
    if (compile->status == ORR_OK) {
        protocol_broadcast(root->comm, TAG_FROM_ROOT_NATIVE_LIBRARY, compile->library.bytes,
                           compile->library.size);
        root->backend = "native";
    } else if (signals_caught()) {
        return ORR_OK; /* the signal ended the compiler, and the attempt is about to stop */
    } else if (root->options->backend == BACKEND_NATIVE) {
        return error_set(error, compile->status, "%s", compile->error.text);
    } else {
        error_format(error, "using the interpreter, which is slower: %s", compile->error.text);
        root->listener->notice(root->listener->context, NOTICE_WARNING, error->text);
    }
    return ORR_OK;
}

orr_status backend_prepare(BackendPlan *plan, Root *root, Error *error)
{
    const Experiment *experiment = root->experiment;
    BackendChoice choice = root->options->backend;
    root->backend = "vm";
    plan->request =
        (NativeRequest){experiment->model, experiment->log, experiment->metrics,
                        placement_common_instructions(root->placements, comm_size(root->comm))};
    plan->decided = choice != BACKEND_AUTO || native_is_cached(&plan->request);
    if (!plan->decided || choice == BACKEND_VM)
        return ORR_OK;
    compile_thread_run_here(&plan->compile, &plan->request);
    return broadcast_library(root, &plan->compile, error);
}

/* Estimates how many steps and deliveries each busy thread has left. */
static double effort_remaining(const Root *root, const Progress *progress)
{
    const ProgressCounts *counts = &progress->counts;
    double done = counts->advance - counts->inherited;
    double left = progress->total - (double)progress->sealed - counts->advance;
    if (done <= 0 || left <= 0)
        return 0;
    double threads = fmin((double)root->threads, ceil(left));
    double so_far = fmax(counts->effort / threads, progress->seconds / LONGEST_STEP_SECONDS);
    return so_far * fmin(left / done, MOST_EXTRAPOLATION);
}

void backend_review(BackendPlan *plan, Root *root, const Progress *progress)
{
    if (!plan->decided &&
        native_is_worthwhile(root->experiment->model, effort_remaining(root, progress))) {
        plan->decided = plan->compiling = true;
        compile_thread_start(&plan->compile, &plan->request);
    }
    if (plan->compiling && plan->compile.done) {
        plan->compiling = false;
        Error unused;
        (void)broadcast_library(root, &plan->compile, &unused);
    }
}

void backend_finish(BackendPlan *plan)
{
    compile_thread_free(&plan->compile);
}
