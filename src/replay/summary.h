/* Summarises the runs of a canonical log: how many failed, and the range and mean of each param and
 * result. */
#ifndef ORRERY_REPLAY_SUMMARY_H
#define ORRERY_REPLAY_SUMMARY_H

#include "numeric/statistics.h"
#include "store/read/run_reader.h"

enum { SUMMARY_LABELS = 6 };

/* The statistics of a param over all runs, or of a result over the runs that did not fail. */
typedef struct ValueStats {
    Moments moments;
    Value least, most;
    /* An enum or a file param has only these: its first few values, and whether it has more. */
    const char *labels[SUMMARY_LABELS];
    uint32_t label_count;
    bool has_more_labels;
} ValueStats;

/* A zeroed LogSummary is empty. */
typedef struct LogSummary {
    uint64_t points, failed, timed_out;
    uint64_t first_failed;
    Error first_failure;
    StoredRun first;
    ValueStats *params, *results; /* one allocation */
} LogSummary;

/* Free it after a failure too. */
orr_status log_summary_read(LogSummary *summary, const Canonical *canonical, Error *error);
void log_summary_free(LogSummary *summary);

#endif
