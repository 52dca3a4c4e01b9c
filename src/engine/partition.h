/* A partition's state, as the engine's own files and native models see it.
 *
 * Within the engine a function that can fail returns false, having noted why in the partition: a
 * run has one way to fail, and the hot path carries no error around. */
#ifndef ORRERY_ENGINE_PARTITION_H
#define ORRERY_ENGINE_PARTITION_H

#include "engine/engine.h"
#include "engine/specialization.h"
#include "numeric/stream.h"
#include "numeric/tally.h"
#include "queue/agenda.h"
#include "world/mutate.h"
#include "world/topology.h"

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
typedef struct MachineRuntime {
    Stream *streams;
    uint16_t *next_state; /* under sync: the state as it will be after the commit */
    bool *pending;        /* created, but its first wake is not yet armed */
    ARRAY(uint32_t) due;  /* rows */
    Adjacency adjacency;
    int64_t width, height; /* of a grid */
    bool wraps;
    int64_t max_count;
    uint64_t stream_key, shuffle_key;
} MachineRuntime;

typedef struct EntityRef {
    uint32_t machine;
    Handle handle;
} EntityRef;

/* A write that waits for the commit. `site` is the DEFER before it, or the SPAWN to be admitted. */
typedef struct DeferredWrite {
    uint32_t site, row;
    Value value;
} DeferredWrite;

/* A column as it will be after the commit. */
typedef struct StagedColumn {
    void *cells;
    size_t size; /* in bytes, at the freeze: entities spawned since have not stepped */
} StagedColumn;

/* A value that takes the place of an initial expression. */
typedef struct InitialValue {
    uint32_t field; /* or STATE_COLUMN */
    Value value;
} InitialValue;

/* At how many depths of the present drain an entity has been sent a watched message. */
typedef struct LoopMark {
    uint64_t generation;
    int64_t depths;
} LoopMark;

typedef struct CascadeGuard {
    LoopMark *marks;
    bool looped, too_deep; /* each guard, once it has cut this route */
    bool overflowed;       /* its mail has found an inbox full */
} CascadeGuard;

typedef struct TimeAverage {
    double value, sum;
    int64_t since; /* the first turn with this value */
} TimeAverage;

typedef ARRAY(Value) ValueArray;

typedef enum RunStatus { RUN_GOING, RUN_FINISHED, RUN_FAILED, RUN_OUT_OF_MEMORY } RunStatus;

struct Partition {
    World world;
    Specialization spec;
    const Model *model;
    const Program *program;
    const PartitionProgram *observers;
    const Backend *backend;
    uint64_t seed;
    Limits limits;

    Value *registers, *outputs, *settings;
    ValueArray stash;     /* a stack of members being looped over */
    ARRAY(uint32_t) rows; /* being sorted for the stash */
    ARRAY(InitialValue) supplied;
    int spawn_depth;
    uint32_t interpreted; /* the routine for the present steps or delivery */

    ARRAY(uint32_t) machines;   /* this partition's */
    MachineRuntime *runtimes;   /* by machine */
    struct orr_context *agents; /* if the model has any */
    ARRAY(EntityRef) activations;
    bool frozen;
    ARRAY(DeferredWrite) writes;
    StagedColumn *staged; /* by field */

    /* The cascade queue, a depth at a time: one half is read while the other fills. */
    ValueArray outbox, delivering;
    int64_t envelopes;                     /* in it and on the agenda */
    uint64_t generation, first_generation; /* depths ever drained, now and when this drain began */
    CascadeGuard *guards;                  /* by route */
    int64_t queued, stale;                 /* entries on the agenda that count, and that do not */
    int64_t *slot_counts;
    bool found_unarmed;

    int64_t last_turn, next_sample, first_recorded;
    Value *results;
    Samples *series;
    TimeAverage *averages;
    Tally *tallies;

    RunStatus status;
    Outcome outcome;
    char cause[256];
    uint32_t failed_site;
    Arena texts; /* the outcome's */
    Agenda agenda;
};

/* Each notes why the run fails, and returns false. */
COLD bool partition_fail(Partition *part, const char *format, ...) PRINTF_LIKE(2, 3);
COLD bool partition_out_of_memory(Partition *part);
COLD bool partition_exceed_limit(Partition *part, const char *name, int64_t limit);
/* Says where, unless a routine further in has. */
COLD bool partition_locate_failure(Partition *part, uint32_t site, uint32_t machine, Handle self);

/* Sets the outcome's warnings from what the guards have seen. */
bool partition_collect_warnings(Partition *part);

#endif
