/* The tasks that wait on a rank, shared out by work stealing.
 *
 * Each worker is assigned a whole range and works through it, because the store keeps
 * consecutive tasks as one entry. A worker that finds no range left steals half of the longest
 * one. The backlog has no lock of its own: the work queue guards it. */
#ifndef ORRERY_RUNNER_BACKLOG_H
#define ORRERY_RUNNER_BACKLOG_H

#include "base/array.h"
#include "runner/rank_report.h"

typedef struct Backlog {
    uint64_t tasks;              /* in all the ranges below */
    ARRAY(TaskRange) unassigned; /* those before `next` have been assigned since */
    size_t next;
    TaskRange *assigned; /* what is left of each worker's range */
    uint32_t workers;
} Backlog;

/* These two return false when memory runs out. */
bool backlog_init(Backlog *backlog, uint32_t workers);
bool backlog_add(Backlog *backlog, const TaskRange *ranges, size_t count);
void backlog_free(Backlog *backlog);

/* Removes the worker's next task, and returns it as a range of one. The backlog must not be
 * empty. */
TaskRange backlog_take(Backlog *backlog, uint32_t worker);

/* Removes every waiting task, and appends them to `ranges` as TaskRanges. */
void backlog_drain(Backlog *backlog, Buffer *ranges);

#endif
