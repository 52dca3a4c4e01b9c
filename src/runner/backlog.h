/* The tasks that wait on a rank. A worker takes a whole range in hand and works through it, since
 * the store keeps consecutive tasks as one entry; one with none left takes half of another's. */
#ifndef ORRERY_RUNNER_BACKLOG_H
#define ORRERY_RUNNER_BACKLOG_H

#include "base/array.h"
#include "runner/rank_report.h"

typedef struct Backlog {
    uint64_t tasks;
    ARRAY(TaskRange) unassigned; /* from `next` on, in no worker's hand */
    size_t next;
    TaskRange *assigned;
    uint32_t workers;
} Backlog;

/* These two give false when memory runs out. */
bool backlog_init(Backlog *backlog, uint32_t workers);
bool backlog_add(Backlog *backlog, const TaskRange *ranges, size_t count);
void backlog_free(Backlog *backlog);

/* A range of one task, from a backlog that has some. */
TaskRange backlog_take(Backlog *backlog, uint32_t worker);

/* Appends every waiting task, as TaskRanges, and forgets them. */
void backlog_drain(Backlog *backlog, Buffer *ranges);

#endif
