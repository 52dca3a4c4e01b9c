/* A lane is what one thread holds while it executes a partition's code. All that the threads of a
 * run would share is in the Partition. The serial engine has one lane.
 *
 * Within the engine, a function that can fail returns false after it has noted the cause in the
 * lane. So a run has one way to fail, and the hot path carries no error around. */
#ifndef ORRERY_ENGINE_LANE_H
#define ORRERY_ENGINE_LANE_H

#include "engine/durations.h"
#include "engine/outcome.h"
#include "world/world.h"

typedef ARRAY(Value) ValueArray;

/* A write that waits for the commit. */
typedef struct DeferredWrite {
    uint32_t
        site; /* of the DEFER before the write, or of the SPAWN whose child is to be admitted */
    uint32_t row;
    Value value;
} DeferredWrite;

/* A value from a file or a spawn, which takes the place of a field's initial expression. */
typedef struct InitialValue {
    uint32_t field; /* or STATE_COLUMN */
    Value value;
} InitialValue;

typedef enum FailureKind { FAILURE_NONE, FAILURE_OF_MODEL, FAILURE_OF_MEMORY } FailureKind;

typedef struct Failure {
    FailureKind kind;
    uint32_t site; /* the instruction that failed, once partition_locate_failure has been told */
    char cause[256];
} Failure;

typedef struct Lane {
    Value *registers, *outputs;
    ValueArray stash;  /* a stack that holds the members of collections while code works on them */
    ValueArray outbox; /* the envelopes to be delivered at the next depth of this turn */
    ARRAY(DeferredWrite) writes;
    ARRAY(InitialValue) supplied; /* for the entity being made */
    int spawn_depth;
    uint32_t interpreted; /* the routine for the interpreter's present steps or delivery */
    Counters counters;
    DurationNotes durations;
    LogWriter log;
    ARRAY(uint32_t) rows; /* being sorted for the stash */
    SortScratch sort_scratch;
    Failure failure;
} Lane;

/* Each notes why the run fails, and returns false. */
COLD bool lane_fail(Lane *lane, const char *format, ...) PRINTF_LIKE(2, 3);
COLD bool lane_out_of_memory(Lane *lane);
/* `name` is the limit's key under `limits`. */
COLD bool lane_exceed_limit(Lane *lane, const char *name, int64_t limit);

void lane_release(Lane *lane);

#endif
