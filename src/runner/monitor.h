/* What Orrery's threads wait on: a clock, a lock with its condition, and a bell. */
#ifndef ORRERY_RUNNER_MONITOR_H
#define ORRERY_RUNNER_MONITOR_H

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"

/* From some fixed moment; never set back. Every time and deadline here is on this clock. */
double clock_seconds(void);

typedef struct Monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Monitor;

void monitor_init(Monitor *monitor);
void monitor_free(Monitor *monitor);
void monitor_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);

/* From inside. A wait may end early; it gives false once `until`, perhaps INFINITY, has come. */
bool monitor_wait(Monitor *monitor, double until);
void monitor_notify(Monitor *monitor);

/* Wakes a rank's main thread. A ring while it is awake cuts its next wait short. */
typedef struct Wakeup {
    Monitor monitor;
    bool signalled;
} Wakeup;

void wakeup_signal(Wakeup *wakeup);
void wakeup_wait(Wakeup *wakeup, double seconds);

orr_status thread_start(pthread_t *thread, void *(*body)(void *), void *argument, Error *error);

#endif
