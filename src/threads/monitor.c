#include "threads/monitor.h"

#include <errno.h>
#include <math.h>
#include <time.h>

/* This is some centuries away. Later deadlines are capped here, so that they fit a time_t. */
#define FAR_FUTURE 1e10

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double thread_cpu_seconds(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void monitor_init(Monitor *monitor)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&monitor->lock, NULL);
}

void monitor_free(Monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
}

void monitor_enter(Monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

void monitor_leave(Monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

bool monitor_wait(Monitor *monitor, double until)
{
    double seconds;
    double fraction = modf(fmin(until, FAR_FUTURE), &seconds);
    struct timespec limit = {.tv_sec = (time_t)seconds, .tv_nsec = (long)(fraction * 1e9)};
    return pthread_cond_timedwait(&monitor->changed, &monitor->lock, &limit) != ETIMEDOUT;
}

void monitor_notify(Monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

void wakeup_signal(Wakeup *wakeup)
{
    monitor_enter(&wakeup->monitor);
    wakeup->signalled = true;
    monitor_notify(&wakeup->monitor);
    monitor_leave(&wakeup->monitor);
}

void wakeup_wait(Wakeup *wakeup, double seconds)
{
    monitor_enter(&wakeup->monitor);
    if (!wakeup->signalled)
        monitor_wait(&wakeup->monitor, clock_seconds() + seconds);
    wakeup->signalled = false;
    monitor_leave(&wakeup->monitor);
}

orr_status thread_start(pthread_t *thread, void *(*body)(void *), void *argument, Error *error)
{
    errno = pthread_create(thread, NULL, body, argument);
    return errno == 0 ? ORR_OK : error_system(error, "cannot start a thread");
}
