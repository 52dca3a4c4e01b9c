/* The event loop of every rank, the root included. It acts on the root's messages, runs tasks
 * and merge jobs on the rank's thread pool, and sends back reports and chunks.
 * cluster/protocol.h lists the messages. */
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
    orr_status native_status; /* of loading the native library */
    Error native_error;
    bool running; /* between START_TASKS and STOP_TASKS; only then is `runner` valid */
    TaskRunner runner;
    double report_due;
    MergeQueue merge_queue;
    bool ended;
    orr_status status; /* the attempt's, once it has ended */
} RankLoop;

/* Sends this rank's placement to the root. The loop must not move afterwards. */
void rank_loop_init(RankLoop *loop, Comm *comm, const Experiment *experiment,
                    const AttemptOptions *options);
void rank_loop_free(RankLoop *loop);

/* Sends whatever is due, and then handles one message, or sleeps briefly if none has come.
 * Returns true if the message is for the root's coordinator, in which case the caller acts on it
 * and frees it. */
bool rank_loop_step(RankLoop *loop, RankMessage *message);

/* Returns whether a stop signal has arrived or the launcher has died. Ranks outlive a killed
 * mpirun by a second or two, and use that time to save their work. */
bool rank_loop_is_told_to_stop(const RankLoop *loop);

/* What this rank records of itself in the parts that it writes. */
WriterOrigin rank_loop_origin(const RankLoop *loop);

#endif
