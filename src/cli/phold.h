/* PHOLD, the usual workload for comparing event queues. It is written on the public API alone. */
#ifndef ORRERY_CLI_PHOLD_H
#define ORRERY_CLI_PHOLD_H

#include "orrery/orrery.h"

typedef struct Phold {
    int64_t agents, terminal_time;
    double remote, stim;
    int64_t fanout, capacity;
    int64_t threads; /* for Time Warp, in the keyed order; or 0 for neither */
    bool no_batching, metrics;
} Phold;

/* An event is a step, or a message taken from an inbox. */
typedef struct PholdRun {
    orr_counters counters;
    orr_time_warp time_warp;
    int64_t events, fewest_events, most_events; /* in all, and of one agent */
    double events_sd;                           /* over the agents */
    int64_t fullest_inbox;
    int64_t wheel[ORR_WHEEL_TIERS][ORR_WHEEL_SLOTS]; /* with metrics on */
} PholdRun;

orr_status phold_run(const Phold *phold, uint64_t seed, PholdRun *run, orr_error *error);

#endif
