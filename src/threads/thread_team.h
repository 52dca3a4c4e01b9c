/* A Team of threads, for the lanes of one partition. */
#ifndef ORRERY_THREADS_THREAD_TEAM_H
#define ORRERY_THREADS_THREAD_TEAM_H

#include <stdatomic.h>

#include "base/team.h"
#include "threads/thread_pool.h"

/* A zeroed one has no threads, and a size of 0. */
typedef struct ThreadTeam {
    Team team;
    uint32_t wanted_size;
    bool spins; /* Each lane has a core, so it may wait there for a moment. */
    ThreadPool pool;
    Monitor monitor;        /* for lanes that sleep while they wait */
    LaneFunction *function; /* NULL tells the threads to leave */
    void *context;
    atomic_uint next_lane, parties, arrived, sleepers;
    atomic_int wakers_core;  /* of the lane that last started or woke others */
    atomic_uint waiting;     /* at the barrier, or for a count */
    _Atomic double woken_at; /* when a wait last ended */
    atomic_llong parallel_nanoseconds;
    char padding[LANES_APART]; /* Arrivals must not disturb what waiting lanes watch. */
    atomic_size_t barriers_passed;
} ThreadTeam;

/* The caller counts as one. If threads cannot be started, the team is smaller. A size of 0 frees
 * it. It must not move while it has a size. */
void thread_team_resize(ThreadTeam *threads, uint32_t size);

/* For how long every lane has been at work, since this was last asked or the team was resized. */
double thread_team_take_parallel_seconds(ThreadTeam *threads);

#endif
