/* Lets another thread hash and compress a task's log, while the task goes on.
 *
 * A relay is a sink that passes each block on to a second sink, in order. It does so at once,
 * unless it has been opened. Then it copies the block, and a thread of its own passes that on. */
#ifndef ORRERY_RUNNER_LOG_RELAY_H
#define ORRERY_RUNNER_LOG_RELAY_H

#include "threads/monitor.h"
#include "world/log.h"

/* If so many blocks have yet to be passed on, the task waits. */
enum { RELAY_BLOCKS = 4 };

/* A zeroed one is closed. */
typedef struct LogRelay {
    LogSink target;
    bool is_open;
    bool has_thread; /* It starts with the first block, which most slices never fill. */
    LogBlock *ring;
    pthread_t thread;
    Monitor monitor; /* guards the rest */
    size_t copied, passed;
    int tasks_core;
    bool is_closing;
    orr_status status;
    Error error;
} LogRelay;

/* The sink to use in place of `target`. The relay must be closed, and must not move afterwards. */
LogSink log_relay_sink(LogRelay *relay, LogSink target);

/* A relay that cannot get its memory or its thread acts as if it were closed. */
void log_relay_open(LogRelay *relay);
/* Waits until the target has taken every block. After the target's first failure it is given no
 * more, and both the relay's sink and this return that failure. */
orr_status log_relay_close(LogRelay *relay, Error *error);

/* Of a relay that is closed. */
void log_relay_free(LogRelay *relay);

#endif
