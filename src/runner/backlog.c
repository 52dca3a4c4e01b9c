#include "runner/backlog.h"

#include <assert.h>

static uint64_t range_length(TaskRange range)
{
    return range.end - range.first;
}

#ifndef NDEBUG
/* The invariant: `tasks` is the number of tasks in the ranges. */
static bool count_matches_ranges(const Backlog *backlog)
{
    uint64_t tasks = 0;
    for (uint32_t i = 0; i < backlog->workers; i++)
        tasks += range_length(backlog->assigned[i]);
    for (size_t i = backlog->next; i < backlog->unassigned.count; i++)
        tasks += range_length(backlog->unassigned.items[i]);
    return tasks == backlog->tasks;
}
#endif

bool backlog_init(Backlog *backlog, uint32_t workers)
{
    *backlog = (Backlog){.assigned = calloc(workers, sizeof(TaskRange))};
    backlog->workers = backlog->assigned ? workers : 0;
    return backlog->assigned != NULL;
}

void backlog_free(Backlog *backlog)
{
    array_free(&backlog->unassigned);
    free(backlog->assigned);
}

bool backlog_add(Backlog *backlog, const TaskRange *ranges, size_t count)
{
    assert(count_matches_ranges(backlog));
    size_t kept = 0;
    while (backlog->next < backlog->unassigned.count)
        backlog->unassigned.items[kept++] = backlog->unassigned.items[backlog->next++];
    backlog->unassigned.count = kept;
    backlog->next = 0;
    for (size_t i = 0; i < count; i++) {
        assert(ranges[i].first < ranges[i].end);
        if (!array_push(&backlog->unassigned, ranges[i]))
            return false;
        backlog->tasks += range_length(ranges[i]);
    }
    return true;
}

/* Takes the upper half of the longest assigned range, or all of it if it is a single task. */
static TaskRange steal_half(Backlog *backlog)
{
    TaskRange *longest = backlog->assigned;
    for (uint32_t i = 1; i < backlog->workers; i++)
        if (range_length(backlog->assigned[i]) > range_length(*longest))
            longest = &backlog->assigned[i];
    TaskRange half = *longest;
    half.first = longest->end = longest->first + range_length(*longest) / 2;
    return half;
}

TaskRange backlog_take(Backlog *backlog, uint32_t worker)
{
    assert(backlog->tasks > 0 && worker < backlog->workers);
    TaskRange *own = &backlog->assigned[worker];
    if (range_length(*own) == 0)
        *own = backlog->next < backlog->unassigned.count
                   ? backlog->unassigned.items[backlog->next++]
                   : steal_half(backlog);
    assert(own->first < own->end);
    backlog->tasks--;
    own->first++;
    return (TaskRange){own->first - 1, own->first, own->resume};
}

void backlog_drain(Backlog *backlog, Buffer *ranges)
{
    assert(count_matches_ranges(backlog));
    for (uint32_t i = 0; i < backlog->workers; i++) {
        if (range_length(backlog->assigned[i]) > 0)
            buffer_put(ranges, &backlog->assigned[i], sizeof(TaskRange));
        backlog->assigned[i] = (TaskRange){0};
    }
    while (backlog->next < backlog->unassigned.count)
        buffer_put(ranges, &backlog->unassigned.items[backlog->next++], sizeof(TaskRange));
    backlog->tasks = 0;
}
