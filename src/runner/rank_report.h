/* What passes between a rank and the coordinator: tasks one way, and news of them the other. */
#ifndef ORRERY_RUNNER_RANK_REPORT_H
#define ORRERY_RUNNER_RANK_REPORT_H

#include "base/buffer.h"
#include "base/value.h"

typedef struct TaskRange {
    uint64_t first, end;
    bool resume; /* each has a checkpoint */
} TaskRange;

/* What a finished task adds to the decision on how many replicates its point needs. */
typedef struct TaskResult {
    uint64_t task;
    Value result; /* the one that is watched, if this task's partition computes it */
    bool failed;
} TaskResult;

typedef enum NoticeKind { NOTICE_WARNING, NOTICE_FAILURE, NOTICE_KINDS } NoticeKind;

/* Of each kind, so that a million failing runs do not flood the screen. */
enum { NOTICES_SHOWN = 10, NOTICE_SIZE = 1024 };

typedef struct Notice {
    NoticeKind kind;
    char text[NOTICE_SIZE];
} Notice;

typedef struct ProgressCounts {
    uint64_t finished, failed; /* tasks */
    uint64_t warnings;         /* shown or not */
    uint64_t bytes;            /* written */
    double advance;            /* in tasks: half of one's turns count as 0.5 */
    double inherited;          /* the part of that which came from checkpoints */
    double effort;             /* steps and deliveries */
} ProgressCounts;

void progress_counts_add(ProgressCounts *total, const ProgressCounts *more);

/* All that has happened on a rank since its last news. A zeroed one is empty. */
typedef struct RankReport {
    struct {
        ProgressCounts counts;
        uint64_t tasks_wanted; /* a request for up to so many tasks, which stands until it is met */
        bool stopped; /* by a signal, the time limit or a fault: the whole job should stop */
        bool last;    /* all that the rank did is sealed */
    } header;
    Buffer returned; /* TaskRanges that it will not run after all */
    Buffer task_results;
    Buffer notices;
} RankReport;

/* Sets `message->failed` if memory ran out, now or while the news was gathered. */
void rank_report_encode(const RankReport *report, Buffer *message);
/* False when memory runs out. Free the news either way. */
bool rank_report_decode(const Buffer *message, RankReport *report);
void rank_report_free(RankReport *report);

#endif
