/* Agents in C: how a type is declared, and what its step can do. A plug-in needs no other header.
 *
 * A step must depend only on its state, its mail, its params and its own draws. States and messages
 * are copied and checkpointed as bytes, so they hold no pointers. Then a run gives the same bits
 * on any thread or rank, and after any resume. In C++, no exception may leave a step. */
#ifndef ORRERY_AGENT_H
#define ORRERY_AGENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ORR_AGENT_VERSION = 3, /* of the layout of orr_agent_type; earlier ones still work */
    ORR_MAX_STATE_SIZE = 1 << 30,
    ORR_MAX_MESSAGE_SIZE = 1024,
    ORR_MAX_MAILBOX_CAPACITY = 1 << 24
};

/* int64_t, double and bool: a scenario's int, float and bool. */
typedef enum orr_type { ORR_INT64 = 0, ORR_DOUBLE = 1, ORR_BOOL = 2 } orr_type;

/* A member of a struct, under a name that a scenario could use. */
typedef struct orr_field {
    const char *name;
    orr_type type;
    size_t offset;
} orr_field;

/* The agent that is stepping. It is good until the step returns. */
typedef struct orr_context orr_context;

typedef enum orr_next_kind {
    ORR_NEXT_SLEEP = 0,
    ORR_NEXT_WAIT = 1,
    ORR_NEXT_DONE = 2
} orr_next_kind;

/* What a step returns: see orr_sleep, orr_wait and orr_done. It replaces any earlier sleep. */
typedef struct orr_next {
    orr_next_kind kind;
    int64_t turns;
} orr_next;

/* An agent steps at most once in a turn, unless orr_sim_step_entity asks for more. Ids count from 0
 * within a type. A step must not use its sim. */
typedef orr_next orr_step_function(orr_context *context, void *state, int64_t id);

/* It, and all that it points to, must outlive every use: make it static. Whatever follows `step`
 * may be left zero. */
typedef struct orr_agent_type {
    uint32_t version; /* ORR_AGENT_VERSION */
    const char *name;
    size_t state_size;       /* of a struct that needs no more alignment than malloc gives */
    const orr_field *fields; /* the members that are logged, hashed and readable by name */
    size_t field_count;
    size_t message_size;     /* may be 0 */
    size_t mailbox_capacity; /* in messages; at least 1 */
    orr_step_function *step;

    /* Runs once, in turn 0. Without it an agent first steps in turn 1. */
    orr_step_function *init;

    /* The struct that orr_params gives. A scenario fills the listed members from its params of the
     * same names, and leaves the rest zero; a builder is handed the whole struct. */
    size_t params_size;
    const orr_field *params;
    size_t param_count;

    /* Whom it sends to besides its own kind: a builder's types, or a scenario's plug-in machines,
     * by name. Each must have the same message_size. */
    const char *const *peers;
    size_t peer_count;

    /* The names of the tallies that it records in. Each gives results, as a scenario's does. */
    const char *const *tallies;
    size_t tally_count;

    /* Mail that finds this type's inbox full fails the run, where it would be dropped. */
    bool fail_on_full_inbox;

    /* Under `order: keyed`, this lets Time Warp run the type on several threads. It promises that a
     * step changes nothing but its own state and what it asks of its context: no globals, files or
     * counters. A step may then run more than once, on mail that is later taken back, so it must
     * return whatever order its mail comes in. */
    bool safe_on_threads;
} orr_agent_type;

/* A plug-in library defines this. It gives the library's types, with NULL after the last. */
__attribute__((visibility("default"))) const orr_agent_type *const *orr_plugin_types(void);

/* Step again so many turns from now (below 1 means 1), or as soon as mail comes. */
static inline orr_next orr_sleep(int64_t turns)
{
    orr_next next = {ORR_NEXT_SLEEP, turns};
    return next;
}

/* Step again when more mail comes. What is unread stays in the inbox, but wakes nobody. */
static inline orr_next orr_wait(void)
{
    orr_next next = {ORR_NEXT_WAIT, 0};
    return next;
}

/* Never step again. The agent stays readable, in the state Done; mail to it is dropped. */
static inline orr_next orr_done(void)
{
    orr_next next = {ORR_NEXT_DONE, 0};
    return next;
}

int64_t orr_now(const orr_context *context);
/* The earliest turn in which a step may still be undone: Time Warp's GVT, or else orr_now. It
 * depends on timing, so it must not affect an agent's state or its mail. */
int64_t orr_commit_time(const orr_context *context);
const void *orr_params(const orr_context *context);
/* How many agents there are of its own type, or of peers[peer]; those that are done included. */
int64_t orr_agent_count(const orr_context *context);
int64_t orr_peer_count(orr_context *context, size_t peer);
/* Its neighbours in its machine's topology, if there is one. An index past them fails the run. */
int64_t orr_neighbor_count(const orr_context *context);
int64_t orr_neighbor(orr_context *context, int64_t index);

/* The messages in its inbox: never more than the capacity. */
size_t orr_inbox_count(const orr_context *context);
/* Pops the oldest into `message`, or discards it if that is NULL. False if there is none. */
bool orr_receive(orr_context *context, void *message);

/* Copies a message, for the agent `to` of its own type or of peers[peer]. It is delivered at the
 * open of the turn `after` turns from now, where 0 also means the next. A turn's mail comes in the
 * order of sending. An unknown recipient, a negative delay, or a NULL message that has a size
 * fails the run. */
void orr_send(orr_context *context, int64_t to, const void *message, int64_t after);
void orr_send_to_peer(orr_context *context, size_t peer, int64_t to, const void *message,
                      int64_t after);

/* Fails this run, and no other, once the step has returned. The first reason is the one kept;
 * it may be NULL. */
void orr_fail(orr_context *context, const char *reason);

/* Adds a value to tallies[tally], unless the warm-up is not over. */
void orr_record(orr_context *context, size_t tally, double value);

/* The scenario's tables, by name. Rows and columns count from 0, a plain list of values is one row,
 * and a label is its position in its enum. A name or a position that is not there fails the run,
 * and gives 0. */
int64_t orr_table_rows(orr_context *context, const char *table);
int64_t orr_table_columns(orr_context *context, const char *table);
int64_t orr_table_column(orr_context *context, const char *table, const char *column);
double orr_table_double(orr_context *context, const char *table, int64_t row, int64_t column);
/* Not for a column of floats. */
int64_t orr_table_int(orr_context *context, const char *table, int64_t row, int64_t column);
/* For a table with a `key`: the row that `table[key]` finds, or -1 for none. */
int64_t orr_table_find(orr_context *context, const char *table, double key);
/* That row's cell, interpolated if the table has `between: linear`. No such row fails the run. */
double orr_table_lookup(orr_context *context, const char *table, double key, int64_t column);

/* The scenario's enums, by name, with the same rule for mistakes. A label outlives the step. */
int64_t orr_enum_count(orr_context *context, const char *name);
int64_t orr_enum_position(orr_context *context, const char *name, const char *label);
const char *orr_enum_label(orr_context *context, const char *name, int64_t position); /* or "" */

/* Draws from the agent's own stream: the scenario language's, bit for bit. An impossible argument
 * fails the run, and gives 0. */
double orr_random(orr_context *context); /* in [0, 1) */
bool orr_chance(orr_context *context, double p);
double orr_uniform(orr_context *context, double lo, double hi);
int64_t orr_uniform_int(orr_context *context, int64_t lo, int64_t hi); /* both ends in */
double orr_normal(orr_context *context, double mean, double sd);
double orr_lognormal(orr_context *context, double mu, double sigma);
double orr_exponential(orr_context *context, double mean);
double orr_gamma(orr_context *context, double shape, double scale);
double orr_weibull(orr_context *context, double shape, double scale);
double orr_triangular(orr_context *context, double lo, double mode, double hi);
int64_t orr_poisson(orr_context *context, double mean);
int64_t orr_binomial(orr_context *context, int64_t n, double p);
int64_t orr_geometric(orr_context *context, double mean); /* on 1, 2, ... */

/* The C library's functions give other bits on other CPUs. These do not. */
double orr_exp(double x);
double orr_log(double x);
double orr_pow(double x, double y);
double orr_sin(double x);
double orr_cos(double x);
double orr_atan2(double y, double x);

#ifdef __cplusplus
}
#endif

#endif
