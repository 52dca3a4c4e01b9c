/* One attempt at an experiment, by all of a job's ranks: claim the folder, run what is left, and
 * merge. Whenever it is stopped or killed, the next attempt carries on from what is sealed. */
#ifndef ORRERY_CLUSTER_ATTEMPT_H
#define ORRERY_CLUSTER_ATTEMPT_H

#include "cluster/comm.h"
#include "runner/rank_report.h"
#include "store/merge/merge.h"

typedef enum BackendChoice { BACKEND_AUTO, BACKEND_VM, BACKEND_NATIVE } BackendChoice;

typedef struct AttemptOptions {
    const char *folder;
    FolderClaim claim;
    bool sharded; /* so it does not merge */
    bool merge_only;
    uint32_t threads; /* of each rank; 0 for its share of its cores */
    BackendChoice backend;
    double started;                      /* on clock_seconds */
    double time_limit, checkpoint_every; /* INFINITY for none */
    Provenance provenance;               /* the attempt adds the back end, ranks and threads */
} AttemptOptions;

typedef struct Progress {
    bool merging;
    double seconds;        /* since this stage began */
    double total;          /* tasks, of which adaptive replicates allow only a guess */
    uint64_t sealed;       /* tasks that earlier attempts did */
    ProgressCounts counts; /* of this attempt; while merging, `bytes` is what has been merged */
} Progress;

/* Called on the root's main thread alone. */
typedef struct AttemptListener {
    void (*notice)(void *context, NoticeKind kind, const char *text);
    void (*progress)(void *context, const Progress *progress); /* very often */
    void (*merged)(void *context, const MergeReport *report);
    void *context;
} AttemptListener;

typedef enum AttemptOutcome {
    ATTEMPT_MERGED,
    ATTEMPT_ALREADY_FINISHED,
    ATTEMPT_SHARD_DONE,
    ATTEMPT_STOPPED
} AttemptOutcome;

typedef struct AttemptReport {
    AttemptOutcome outcome;
    Progress progress;                 /* as the running of tasks ended */
    uint64_t shard_runs, shard_failed; /* for ATTEMPT_SHARD_DONE, over all attempts */
} AttemptReport;

/* Every rank calls it, and all get the same status. The listener, the report and the error's text
 * are the root's alone, unless the link breaks. */
orr_status attempt_run(Comm *comm, const Experiment *experiment, const AttemptOptions *options,
                       const AttemptListener *listener, AttemptReport *report, Error *error);

#endif
