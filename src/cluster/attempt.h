/* One attempt at an experiment, by all of a job's ranks: claim the folder, run what is left, and
 * merge. Whenever it is stopped or killed, the next attempt carries on from what is sealed. */
#ifndef ORRERY_CLUSTER_ATTEMPT_H
#define ORRERY_CLUSTER_ATTEMPT_H

#include "cluster/comm.h"
#include "runner/rank_report.h"
#include "store/merge/merge.h"
#include "store/reuse/reuse.h"

typedef enum BackendChoice { BACKEND_AUTO, BACKEND_VM, BACKEND_NATIVE } BackendChoice;

typedef struct AttemptOptions {
    const char *folder;
    FolderClaim claim;
    ReusePaths reuse;
    bool sharded; /* the attempt runs one shard, and does not merge */
    bool merge_only;
    uint32_t threads; /* for each rank; 0 gives each its share of the cores */
    BackendChoice backend;
    ParallelMethod parallel;
    double started;                               /* on clock_seconds */
    double time_limit, checkpoint_every, timeout; /* INFINITY for none */
    Provenance provenance;           /* the attempt adds the back end, ranks and threads */
    void (*print)(const char *line); /* as in RunOptions; any worker may call it */
} AttemptOptions;

typedef struct Progress {
    bool merging;
    double seconds;        /* since this stage began */
    double total;          /* tasks; only an estimate if the job is adaptive */
    uint64_t sealed;       /* tasks that earlier attempts did */
    ProgressCounts counts; /* of this attempt; while merging, `bytes` is what has been merged */
} Progress;

/* Callbacks that tell the user how the attempt is going. Only the root's main thread calls them. */
typedef struct AttemptListener {
    void (*notice)(void *context, NoticeKind kind, const char *text);
    void (*progress)(void *context, const Progress *progress); /* called very often */
    void (*merged)(void *context, const MergeReport *report);
    void *context;
} AttemptListener;

typedef enum AttemptOutcome {
    ATTEMPT_MERGED,
    ATTEMPT_ALREADY_FINISHED,
    ATTEMPT_SHARD_DONE,
    ATTEMPT_STOPPED
} AttemptOutcome;

_Static_assert(ATTEMPT_MERGED == 0, "a report starts out zeroed, and only other outcomes are set");

typedef struct AttemptReport {
    AttemptOutcome outcome;
    Progress progress;                 /* as it stood when the tasks ended */
    uint64_t shard_runs, shard_failed; /* for ATTEMPT_SHARD_DONE, over all attempts */
} AttemptReport;

/* Every rank calls this, and all get the same status. Only the root uses the listener, fills in
 * the report and gets the error's text, unless the Comm breaks. */
orr_status attempt_run(Comm *comm, const Experiment *experiment, const AttemptOptions *options,
                       const AttemptListener *listener, AttemptReport *report, Error *error);

#endif
