#include "runner/log_relay.h"

#include <assert.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "threads/parallel.h"

/* NULL once no more will come. */
static const LogBlock *await_block(LogRelay *relay)
{
    monitor_enter(&relay->monitor);
    while (relay->passed == relay->copied && !relay->is_closing)
        monitor_wait(&relay->monitor, INFINITY);
    bool has_block = relay->passed < relay->copied;
    int tasks_core = relay->tasks_core;
    monitor_leave(&relay->monitor);
    parallel_leave_core(tasks_core); /* Linux often wakes a thread there. */
    return has_block ? &relay->ring[relay->passed % RELAY_BLOCKS] : NULL;
}

static void *pass_blocks(void *argument)
{
    LogRelay *relay = argument;
    orr_status status = ORR_OK;
    for (const LogBlock *block; status == ORR_OK && (block = await_block(relay));) {
        status = relay->target.take(relay->target.context, block, &relay->error);
        monitor_enter(&relay->monitor);
        relay->status = status;
        relay->passed++;
        monitor_notify(&relay->monitor);
        monitor_leave(&relay->monitor);
    }
    return NULL;
}

static bool start_thread(LogRelay *relay)
{
    if (!relay->ring)
        relay->ring = malloc(RELAY_BLOCKS * sizeof *relay->ring);
    if (!relay->ring)
        return false;
    relay->copied = relay->passed = 0;
    relay->is_closing = false;
    relay->status = ORR_OK;
    monitor_init(&relay->monitor);
    Error ignored;
    if (thread_start(&relay->thread, pass_blocks, relay, &ignored) == ORR_OK)
        return true;
    monitor_free(&relay->monitor);
    return false;
}

/* The relay's thread writes `error` only before it sets a status other than ORR_OK. */
static orr_status report(const LogRelay *relay, orr_status status, Error *error)
{
    if (status != ORR_OK)
        *error = relay->error;
    return status;
}

/* A failure frees the place of the block that failed, so this never waits in vain. */
static orr_status await_room(LogRelay *relay, Error *error)
{
    monitor_enter(&relay->monitor);
    while (relay->copied - relay->passed == RELAY_BLOCKS)
        monitor_wait(&relay->monitor, INFINITY);
    orr_status status = relay->status;
    monitor_leave(&relay->monitor);
    return report(relay, status, error);
}

/* Writing straight to memory is quicker than taking each line back from the other core's cache. */
static void copy_past_cache(LogBlock *to, const LogBlock *from)
{
#ifdef __x86_64__
    for (size_t at = 0; at < sizeof *to / sizeof(__m128i); at++)
        _mm_stream_si128((__m128i *)to + at, _mm_load_si128((const __m128i *)from + at));
    _mm_sfence();
#else
    *to = *from;
#endif
}

/* The task keeps its own block, which so stays in its core's cache. */
static orr_status take_block(void *context, const LogBlock *block, Error *error)
{
    LogRelay *relay = context;
    if (relay->is_open && !relay->has_thread)
        relay->is_open = relay->has_thread = start_thread(relay);
    if (!relay->is_open)
        return relay->target.take(relay->target.context, block, error);
    TRY(await_room(relay, error));
    copy_past_cache(&relay->ring[relay->copied % RELAY_BLOCKS], block);
    monitor_enter(&relay->monitor);
    relay->copied++;
    relay->tasks_core = sched_getcpu();
    monitor_notify(&relay->monitor);
    monitor_leave(&relay->monitor);
    return ORR_OK;
}

LogSink log_relay_sink(LogRelay *relay, LogSink target)
{
    assert(!relay->is_open);
    relay->target = target;
    return (LogSink){.block = target.block, .take = take_block, .context = relay};
}

void log_relay_open(LogRelay *relay)
{
    relay->is_open = true;
}

orr_status log_relay_close(LogRelay *relay, Error *error)
{
    relay->is_open = false;
    if (!relay->has_thread)
        return ORR_OK;
    monitor_enter(&relay->monitor);
    relay->is_closing = true;
    monitor_notify(&relay->monitor);
    monitor_leave(&relay->monitor);
    pthread_join(relay->thread, NULL);
    monitor_free(&relay->monitor);
    relay->has_thread = false;
    return report(relay, relay->status, error);
}

void log_relay_free(LogRelay *relay)
{
    assert(!relay->has_thread);
    free(relay->ring);
}
