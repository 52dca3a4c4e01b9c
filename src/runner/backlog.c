#include "runner/backlog.h"

static uint64_t range_length(TaskRange range)
{
    return range.end - range.first;
}

bool backlog_init(Backlog *backlog, uint32_t workers)
{
    *backlog = (Backlog){.hands = calloc(workers, sizeof(TaskRange))};
    backlog->workers = backlog->hands ? workers : 0;
    return backlog->hands != NULL;
}

void backlog_free(Backlog *backlog)
{
    array_free(&backlog->queue);
    free(backlog->hands);
}

bool backlog_add(Backlog *backlog, const TaskRange *ranges, size_t count)
{
    size_t kept = 0;
    while (backlog->next < backlog->queue.count)
        backlog->queue.items[kept++] = backlog->queue.items[backlog->next++];
    backlog->queue.count = kept;
    backlog->next = 0;
    for (size_t i = 0; i < count; i++) {
        if (!array_push(&backlog->queue, ranges[i]))
            return false;
        backlog->tasks += range_length(ranges[i]);
    }
    return true;
}

static TaskRange split_fullest_hand(Backlog *backlog)
{
    TaskRange *fullest = backlog->hands;
    for (uint32_t i = 1; i < backlog->workers; i++)
        if (range_length(backlog->hands[i]) > range_length(*fullest))
            fullest = &backlog->hands[i];
    TaskRange half = *fullest;
    half.first = fullest->end = fullest->first + range_length(*fullest) / 2;
    return half;
}

TaskRange backlog_take(Backlog *backlog, uint32_t worker)
{
    TaskRange *hand = &backlog->hands[worker];
    if (range_length(*hand) == 0)
        *hand = backlog->next < backlog->queue.count ? backlog->queue.items[backlog->next++]
                                                     : split_fullest_hand(backlog);
    backlog->tasks--;
    hand->first++;
    return (TaskRange){hand->first - 1, hand->first, hand->resume};
}

void backlog_empty(Backlog *backlog, Buffer *ranges)
{
    for (uint32_t i = 0; i < backlog->workers; i++) {
        if (range_length(backlog->hands[i]) > 0)
            buffer_put(ranges, &backlog->hands[i], sizeof(TaskRange));
        backlog->hands[i] = (TaskRange){0};
    }
    while (backlog->next < backlog->queue.count)
        buffer_put(ranges, &backlog->queue.items[backlog->next++], sizeof(TaskRange));
    backlog->tasks = 0;
}
