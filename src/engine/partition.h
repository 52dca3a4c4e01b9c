/* A partition's state, as the engine's own files and native models see it.
 *
 * Within the engine a function that can fail returns false, having noted why in the partition: a
 * run has one way to fail, and the hot path carries no error around. */
#ifndef ORRERY_ENGINE_PARTITION_H
#define ORRERY_ENGINE_PARTITION_H

#include "engine/engine.h"
#include "model/program.h"
#include "numeric/stream.h"
#include "numeric/tally.h"
#include "queue/agenda.h"
#include "world/mutate.h"
#include "world/topology.h"

/* All that a native model is specialised for. Like a Layout, it is an argument of the hot path. */
typedef struct Shape {
    Layout layout;
    Regime regime;
    const MachineProgram *machines;
    const RouteProgram *routes;
    uint32_t width;      /* of an entry: head, target, payload, then the sender if it is carried */
    bool carries_sender; /* only if a handler or the log needs it */
    bool metrics;
    bool has_agents;
    bool watches_turns; /* there is a series, a time average or a `stop_when` */
} Shape;

Shape shape_for(const Model *model, LogLevel log, bool metrics);

struct Backend {
    /* Runs any routine but a delivery. It may be called from within another. */
    bool (*run)(Partition *part, uint32_t routine, Handle self);
    bool (*run_turns)(Partition *part, int64_t until, int64_t effort);
};

/* An entry's tag is a route, or for a wake a machine, with these flags. */
enum {
    TAG_INDEX = 0xFFFF,
    TAG_WAKE = 1 << 16,
    TAG_JOINED = 1 << 17 /* this envelope belongs to the queue entry of the one before it */
};

/* What the engine keeps for a machine, beside the world's columns. */
typedef struct Cohort {
    Stream *streams;
    uint16_t *next_state; /* under sync: the state as it will be after the commit */
    bool *pending;        /* created, but its first wake is not yet armed */
    ARRAY(uint32_t) due;  /* rows */
    Adjacency adjacency;
    int64_t width, height; /* of a grid */
    bool wraps;
    int64_t max_count;
    uint64_t stream_key, shuffle_key;
} Cohort;

typedef struct Entity {
    uint32_t machine;
    Handle handle;
} Entity;

/* A write that waits for the commit. `site` is the DEFER before it, or the SPAWN to be admitted. */
typedef struct Write {
    uint32_t site, row;
    Value value;
} Write;

/* A column as it will be after the commit. */
typedef struct Staging {
    void *cells;
    size_t size; /* in bytes, at the freeze: entities spawned since have not stepped */
} Staging;

/* A value that takes the place of an initial expression. */
typedef struct Given {
    uint32_t field; /* or GIVEN_STATE */
    Value value;
} Given;

/* At how many depths of the present drain an entity has been sent a watched message. */
typedef struct LoopMark {
    uint64_t generation;
    int64_t depths;
} LoopMark;

typedef struct Watch {
    LoopMark *marks;
    bool looped, too_deep; /* each guard, once it has cut this route */
    bool overflowed;       /* its mail has found an inbox full */
} Watch;

typedef struct Average {
    double value, sum;
    int64_t since; /* the first turn with this value */
} Average;

typedef ARRAY(Value) Words;

typedef enum Ending { ENDING_NOT_YET, ENDING_FINISHED, ENDING_FAILED, ENDING_STARVED } Ending;

struct Partition {
    World world;
    Shape shape;
    const Model *model;
    const Program *program;
    const PartitionProgram *observers;
    const Backend *backend;
    uint64_t seed;
    Limits limits;

    Value *registers, *outputs, *settings;
    Words stash;          /* a stack of members being looped over */
    ARRAY(uint32_t) rows; /* being sorted for the stash */
    ARRAY(Given) given;
    int spawn_depth;
    uint32_t interpreted; /* the routine for the present steps or delivery */

    ARRAY(uint32_t) machines;   /* this partition's */
    Cohort *cohorts;            /* by machine */
    struct orr_context *agents; /* if the model has any */
    ARRAY(Entity) activations;
    bool frozen;
    ARRAY(Write) writes;
    Staging *stagings; /* by field */

    /* The cascade queue, a depth at a time: one half is read while the other fills. */
    Words posted, delivering;
    int64_t envelopes;                     /* in it and on the agenda */
    uint64_t generation, first_generation; /* depths ever drained, now and when this drain began */
    Watch *watches;                        /* by route */
    int64_t queued, stale;                 /* entries on the agenda that count, and that do not */
    int64_t *slot_counts;
    bool found_unarmed;

    int64_t last_turn, next_sample, first_recorded;
    Value *results;
    Samples *series;
    Average *averages;
    Tally *tallies;

    Ending ending;
    Outcome outcome;
    char cause[256];
    uint32_t failed_site;
    Arena texts; /* the outcome's */
    Agenda agenda;
};

/* Each notes why the run fails, and returns false. */
COLD bool partition_fail(Partition *part, const char *format, ...) PRINTF_LIKE(2, 3);
COLD bool partition_starve(Partition *part);
COLD bool partition_pass_limit(Partition *part, const char *name, int64_t limit);
/* Says where, unless a routine further in has. */
COLD bool partition_locate(Partition *part, uint32_t site, uint32_t machine, Handle self);

/* Sets the outcome's warnings from what the guards have seen. */
bool partition_collect_warnings(Partition *part);

#endif
