/* What a partition leaves when it ends, and a run's partitions together. */
#ifndef ORRERY_ENGINE_OUTCOME_H
#define ORRERY_ENGINE_OUTCOME_H

#include "model/model.h"

typedef struct Counters {
    int64_t steps, messages_delivered, messages_dropped, mailbox_drops, cascade_loops_detected;
} Counters;

void counters_add(Counters *total, const Counters *part);

static inline int64_t counters_work(const Counters *counters)
{
    return counters->steps + counters->messages_delivered;
}

enum { METRIC_TIERS = 4, METRIC_SLOTS = 256 };

/* These follow from the run alone, whichever structure holds its wakes. */
typedef struct QueueMetrics {
    int64_t peak_queued, processed, overflowed;
    const int64_t *slots; /* METRIC_TIERS x METRIC_SLOTS; NULL with metrics off */
} QueueMetrics;

/* These depend on timing, so they are in no hash and no checkpoint. */
typedef struct TimeWarpMetrics {
    int64_t executed, committed; /* steps and deliveries */
    int64_t rollbacks, anti_messages, gvt_rounds;
    int64_t cascaded_rollbacks; /* those of the rollbacks that an anti-message caused */
} TimeWarpMetrics;

static inline bool time_warp_has_run(const TimeWarpMetrics *metrics)
{
    return metrics->executed > 0 || metrics->gvt_rounds > 0;
}

typedef struct Samples {
    double *items;
    size_t count, capacity;
} Samples;

#define CAUSE_OUT_OF_MEMORY "out of memory"
#define CAUSE_TIMED_OUT "timed out"
/* Follows the cause of a failure inside a function. */
#define BEFORE_CALL " (in the call at "

/* A run that is cut off fails for want of time or memory, and not by a fault of its model. The
 * same run may succeed elsewhere, so it is never reused, and a rerun passes over it. */
typedef enum Cutoff {
    CUTOFF_NONE,
    CUTOFF_MEMORY,
    CUTOFF_TIME /* a run has its partitions' highest */
} Cutoff;

/* Tells from a failure's text, which is all that is stored of it, whether it was a cutoff. */
Cutoff failure_cutoff(const char *failure);

typedef struct Outcome {
    bool failed;
    const char *failure; /* one line: file, line, turn, entity and cause */
    int64_t turn;        /* the last, or the one that failed */
    Counters counters;
    /* It was copied from another experiment's output, which has counters only for whole runs. So
     * these are the run's, and not the partition's. */
    bool reused;
    int64_t messages_ignored; /* those of the dropped messages that the model means to drop */
    uint64_t state_hash;      /* 0 if it failed */
    const Value *results;  /* all of the model's; only this partition's are set, if it succeeded */
    const Samples *series; /* all of the model's; only this partition's have samples */
    int64_t every;
    QueueMetrics queue;
    TimeWarpMetrics time_warp;
    const char *const *warnings; /* a run shows each distinct text once */
    size_t warning_count;
} Outcome;

/* A sample is taken at each multiple of `every`, and one more where `stop_when` ends the run. */
static inline int64_t outcome_sample_turn(const Outcome *outcome, size_t sample)
{
    uint64_t turn = sample * (uint64_t)outcome->every;
    return turn < (uint64_t)outcome->turn ? (int64_t)turn : outcome->turn;
}

/* A row of results.csv. Zero it, give it `results`, add each partition in order, then seal it. */
typedef struct RunTotals {
    Value *results; /* the caller's, one for each of the model's; meaningless if it failed */
    bool failed, reused;
    Cutoff cutoff;             /* of any partition */
    uint32_t failed_partition; /* whose failure the run reports */
    int64_t turns;
    Counters counters;
    uint64_t fingerprint;
} RunTotals;

/* Reads the outcome's `failed`, `failure` if it has one, `turn`, `counters`, `reused`, `state_hash`
 * and `results`. */
void run_totals_add(RunTotals *totals, const Observers *observers, uint32_t partition,
                    const Outcome *outcome);
void run_totals_seal(RunTotals *totals, const Observers *observers);

#endif
