/* What every rank does, the root too: it obeys the root's messages with its own threads, and sends
 * back their news and their chunks. */
#ifndef ORRERY_CLUSTER_RANK_LOOP_H
#define ORRERY_CLUSTER_RANK_LOOP_H

#include "cluster/attempt.h"
#include "cluster/placement.h"
#include "codegen/native.h"
#include "runner/merge_queue.h"
#include "runner/task_runner.h"

typedef struct RankLoop {
    Comm *comm;
    const Experiment *experiment;
    const AttemptOptions *options;
    RankPlacement placement;
    Wakeup wakeup;
    ThreadPool pool; /* runs the workers, and later the merge jobs */
    Native *native;
    orr_status native_status; /* of loading it */
    Error native_error;
    bool running;
    TaskRunner runner;
    double report_due;
    MergeQueue merge_queue;
    bool ended;
    orr_status status; /* the attempt's, once it has ended */
} RankLoop;

/* Sends the root its seat. The member must not move. */
void rank_loop_init(RankLoop *loop, Comm *comm, const Experiment *experiment,
                    const AttemptOptions *options);
void rank_loop_free(RankLoop *loop);

/* Does what there is to do, or else sleeps a little. True if that brought a message for the root,
 * which is the caller's to act on and free. */
bool rank_loop_step(RankLoop *loop, RankMessage *message);

/* By a signal, or by its launcher's death. Ranks outlive a killed mpirun by a second or two, and
 * use it to save their work. */
bool rank_loop_is_told_to_stop(const RankLoop *loop);

#endif
