#include "engine/lane.h"

#include <inttypes.h>
#include <stdio.h>

bool lane_fail(Lane *lane, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(lane->failure.cause, sizeof lane->failure.cause, format, arguments);
    va_end(arguments);
    lane->failure.kind = FAILURE_OF_MODEL;
    return false;
}

bool lane_out_of_memory(Lane *lane)
{
    lane_fail(lane, CAUSE_OUT_OF_MEMORY);
    lane->failure.kind = FAILURE_OF_MEMORY;
    return false;
}

bool lane_out_of_time(Lane *lane)
{
    lane_fail(lane, CAUSE_TIMED_OUT);
    lane->failure.kind = FAILURE_OF_TIME;
    return false;
}

bool lane_exceed_limit(Lane *lane, const char *name, int64_t limit)
{
    return lane_fail(lane, "the limit of %" PRId64 " %s is passed; `limits: {%s: N}` sets it",
                     limit, name, name);
}

void lane_release(Lane *lane)
{
    free(lane->registers); /* The outputs are in the same block. */
    free(lane->memos);
    free(lane->durations.rounding);
    array_free(&lane->stash);
    array_free(&lane->outbox);
    array_free(&lane->writes);
    array_free(&lane->supplied);
    for (size_t i = 0; i < lane->buffer_stack.count; i++)
        array_free(&lane->buffer_stack.items[i]);
    array_free(&lane->buffer_stack);
    buffer_free(&lane->line);
    array_free(&lane->rows);
    array_free(&lane->sort_scratch);
    array_free(&lane->ranked);
}
