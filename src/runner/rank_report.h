/* What passes between a rank and the coordinator while tasks run. The coordinator sends ranges
 * of tasks, and the rank sends back reports of its progress. See cluster/protocol.h for the
 * messages. */
#ifndef ORRERY_RUNNER_RANK_REPORT_H
#define ORRERY_RUNNER_RANK_REPORT_H

#include "base/buffer.h"
#include "base/value.h"

/* The tasks from `first` up to, but not including, `end`. */
typedef struct TaskRange {
    uint64_t first, end;
    bool resume; /* every task in the range has a checkpoint to resume from */
} TaskRange;

/* What an adaptive job needs to know of a finished task, to decide how many replicates its point
 * gets. */
typedef struct TaskResult {
    uint64_t task;
    Value result; /* what the stopping rule watches, if this task's partition computes it */
    bool failed;
} TaskResult;

typedef enum NoticeKind { NOTICE_WARNING, NOTICE_FAILURE, NOTICE_KINDS } NoticeKind;

/* Only so many notices of each kind are shown, so that a million failing runs do not flood the
 * screen. */
enum { NOTICES_SHOWN = 10, NOTICE_SIZE = 1024 };

/* A line of text for the user, which the root prints. */
typedef struct Notice {
    NoticeKind kind;
    char text[NOTICE_SIZE];
} Notice;

typedef struct ProgressCounts {
    uint64_t finished, failed; /* tasks */
    uint64_t warnings;         /* shown or not */
    uint64_t bytes;            /* written to the store */
    double advance;            /* progress in tasks: half of a task's turns count as 0.5 */
    double inherited;          /* the part of `advance` that came from checkpoints */
    double effort;             /* steps and deliveries */
    double parallel_seconds;   /* in which all the lanes of a task were at work */
} ProgressCounts;

void progress_counts_add(ProgressCounts *total, const ProgressCounts *more);

/* All that has happened on a rank since its previous report. A zeroed report is empty. */
typedef struct RankReport {
    struct {
        ProgressCounts counts;
        uint64_t tasks_wanted; /* asks for up to so many; stands until a batch answers it */
        bool stopped;          /* by a signal, the time limit or an error; all ranks should stop */
        bool last;             /* no report follows, and all the rank's output is sealed */
    } header;
    Buffer returned;     /* TaskRanges that the rank gives back without running them */
    Buffer task_results; /* TaskResults, if the job is adaptive */
    Buffer notices;      /* Notices */
} RankReport;

/* Sets `message->failed` if memory ran out, either now or while the report was gathered. */
void rank_report_encode(const RankReport *report, Buffer *message);
/* Returns false when memory runs out. Free the report either way. */
bool rank_report_decode(const Buffer *message, RankReport *report);
void rank_report_free(RankReport *report);

#endif
