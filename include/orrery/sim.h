/* One run, of agents from a builder or of a scenario: advancing it and reading it.
 *
 * A `machine` is the name of a scenario's machine or of a builder's type. An unknown name or id is
 * ORR_BAD_INPUT, and changes nothing. Text that a sim gives out lasts as long as the sim.
 *
 * A `reserved` member is room for what later versions add, so that they need no recompiling. */
#ifndef ORRERY_SIM_H
#define ORRERY_SIM_H

#include "orrery/agent.h"
#include "orrery/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The next wake of an entity that only a message can wake. */
#define ORR_NEVER INT64_MAX

enum { ORR_WHEEL_TIERS = 4, ORR_WHEEL_SLOTS = 256, ORR_MAX_THREADS = 4096 };

typedef struct orr_sim orr_sim;

/* A number of any type is in `real`. An int, a bool (0 or 1) or a reference (an id, or -1 for none)
 * is also in `integer`, exactly. */
typedef struct orr_value {
    orr_type type;
    int64_t integer;
    double real;
} orr_value;

/* A row of the log, as docs/reference/format.md describes it. Later versions may add members at its
 * end. */
typedef struct orr_row {
    int64_t turn;
    const char *kind; /* "field", "wake", "message_delivered", "mailbox_drop", ... */
    const char *machine;
    int64_t entity;
    const char *name; /* of the field, state, event or message; "" for a kind with none */
    int64_t value;
    double real;
    bool is_real; /* the value is a float, and so in `real` */
    const char
        *value_machine; /* if the value is an entity, such as a sender, its machine; else NULL */
} orr_row;

/* How a sim is watched, which never changes a result. Zeroed or NULL, it is not. */
typedef struct orr_options {
    bool metrics; /* count the entries placed in each slot of the timing wheel */
    /* Gets every row of the full log before the call that made it returns: in order within a
     * partition, and a partition at a time. It must not use the sim. */
    void (*log)(void *log_context, const orr_row *row);
    void *log_context;
    int64_t reserved[8]; /* must be zeros */
} orr_options;

typedef struct orr_counters {
    int64_t steps;
    int64_t messages_delivered;
    int64_t messages_dropped; /* nobody was there to take them */
    int64_t mailbox_drops;    /* the inbox was full */
    int64_t cascade_loops_detected;
    int64_t processed;   /* queue entries taken: wakes, and batches of delayed messages */
    int64_t peak_queued; /* the most entries waiting at a turn's close, in any one partition */
    int64_t overflowed;  /* entries placed beyond the wheel's reach */
    int64_t reserved[8];
} orr_counters;

/* How a sim uses its threads, as `--parallel` says for a command. */
typedef enum orr_parallel {
    ORR_PARALLEL_AUTO = 0,   /* by whichever method pays, on no more threads than there are cores */
    ORR_PARALLEL_PHASES = 1, /* these two force a method, on all the threads */
    ORR_PARALLEL_WARP = 2
} orr_parallel;

/* What Time Warp has done so far. Unlike the counters, these depend on timing. */
typedef struct orr_time_warp {
    int64_t executed;  /* steps and deliveries, including those that were undone */
    int64_t committed; /* those that stood */
    int64_t rollbacks, anti_messages, gvt_rounds;
    int64_t cascaded_rollbacks; /* those that an anti-message caused */
    int64_t reserved[4];
} orr_time_warp;

typedef struct orr_entity {
    const char *state; /* an agent's is "Active" or "Done" */
    int64_t next_wake; /* a turn, or ORR_NEVER */
    const void *agent; /* an agent's struct, as it changes; NULL for any other entity */
    int64_t reserved[4];
} orr_entity;

/* Sample i was taken at turn i * `every`, or at orr_sim_time if that is sooner. */
typedef struct orr_series {
    const double *samples; /* they last as long as the sim */
    size_t count;
    int64_t every;
} orr_series;

/* Accepts NULL. */
void orr_sim_free(orr_sim *sim);

/* Has the sim advance on so many threads, the caller's included, from 1 (as at first) to
 * ORR_MAX_THREADS. They change no result and no row of the log, and the `log` function is still
 * called on the caller's thread alone. But an orr_entity's `agent` then lasts only until the sim
 * next advances. ORR_PARALLEL_WARP is ORR_BAD_INPUT unless Time Warp can run every partition. */
orr_status orr_sim_set_threads(orr_sim *sim, int64_t threads, orr_parallel method,
                               orr_error *error);

/* These go on to the end, or by so many turns if the end is further. Where a run pauses changes
 * nothing. After ORR_RUN_FAILED or ORR_NO_MEMORY the run has ended, and can still be read. */
orr_status orr_sim_run(orr_sim *sim, orr_error *error);
orr_status orr_sim_advance(orr_sim *sim, int64_t turns, orr_error *error);

/* Has one entity step now, at the end of the present turn, and delivers what it sends with no
 * delay. That is only for an entity that would step in the next turn; its next wake is then armed
 * anew. Any other is asleep: it is left alone, and the status is ORR_WAKE_DEFERRED. Either way
 * `next_wake`, unless it is NULL, gets the turn of its next step, or ORR_NEVER. After such a
 * step the sim advances on one thread, unless its method is ORR_PARALLEL_WARP. */
orr_status orr_sim_step_entity(orr_sim *sim, const char *machine, int64_t id, int64_t *next_wake,
                               orr_error *error);

/* These have no status to give, so they and orr_sim_warning need a sim that is not NULL.
 * The time is the last turn closed, which is 0 for a new sim; or the turn that failed. */
int64_t orr_sim_time(const orr_sim *sim);
bool orr_sim_ended(const orr_sim *sim);
orr_counters orr_sim_counters(const orr_sim *sim);
orr_time_warp orr_sim_time_warp(const orr_sim *sim);
/* The entries first placed in each slot so far. It needs the `metrics` option. */
orr_status orr_sim_wheel(const orr_sim *sim, int64_t counts[ORR_WHEEL_TIERS][ORR_WHEEL_SLOTS],
                         orr_error *error);
/* The warnings from loading and, once it has ended, from the run. NULL past the last. */
const char *orr_sim_warning(const orr_sim *sim, size_t index);

/* Gives `id` the lowest live id that is at least `from`, or -1. */
orr_status orr_sim_next_id(const orr_sim *sim, const char *machine, int64_t from, int64_t *id,
                           orr_error *error);
orr_status orr_sim_entity(const orr_sim *sim, const char *machine, int64_t id, orr_entity *entity,
                          orr_error *error);
/* A field or a reference; not a list. */
orr_status orr_sim_field(const orr_sim *sim, const char *machine, int64_t id, const char *field,
                         orr_value *value, orr_error *error);

/* Of a run that has ended well: a result, and the fingerprint, as results.csv would hold them. */
orr_status orr_sim_result(const orr_sim *sim, const char *name, orr_value *value, orr_error *error);
orr_status orr_sim_fingerprint(const orr_sim *sim, uint64_t *fingerprint, orr_error *error);

/* These give all of a kind at once, in the order of orr_scenario_describe. `count` must be the
 * number that there are. The params include the derived ones, and a label is its position. Results
 * and series are of a run that has ended well. */
orr_status orr_sim_params(const orr_sim *sim, orr_value *values, size_t count, orr_error *error);
orr_status orr_sim_results(const orr_sim *sim, orr_value *values, size_t count, orr_error *error);
orr_status orr_sim_series(const orr_sim *sim, orr_series *series, size_t count, orr_error *error);

#ifdef __cplusplus
}
#endif

#endif
