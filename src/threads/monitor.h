/* The primitives that Orrery's threads wait on: a monotonic clock, a monitor (a mutex with its
 * condition variable), and a wakeup for a rank's main thread. */
#ifndef ORRERY_THREADS_MONITOR_H
#define ORRERY_THREADS_MONITOR_H

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"

/* Returns the seconds since some fixed moment, and never goes back. Every time and deadline in
 * Orrery is on this clock. */
double clock_seconds(void);

/* Returns the CPU seconds that the calling thread has used. */
double thread_cpu_seconds(void);

typedef struct Monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Monitor;

void monitor_init(Monitor *monitor);
void monitor_free(Monitor *monitor);
void monitor_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);

/* Call these two only inside the monitor. A wait may end early, so the caller checks its
 * condition in a loop. It returns false once the time `until`, which may be INFINITY, has come.
 * A notification wakes every waiting thread. */
bool monitor_wait(Monitor *monitor, double until);
void monitor_notify(Monitor *monitor);

/* Wakes a rank's main thread. A signal sent while that thread is awake is not lost: it cuts the
 * next wait short. */
typedef struct Wakeup {
    Monitor monitor;
    bool signalled;
} Wakeup;

void wakeup_signal(Wakeup *wakeup);
void wakeup_wait(Wakeup *wakeup, double seconds);

orr_status thread_start(pthread_t *thread, void *(*body)(void *), void *argument, Error *error);

#endif
