/* A lane is what one thread holds while it executes a partition's code. All that the threads of a
 * run would share is in the Partition. The serial engine has one lane.
 *
 * Within the engine, a function that can fail returns false after it has noted the cause in the
 * lane. So a run has one way to fail, and the hot path carries no error around. */
#ifndef ORRERY_ENGINE_LANE_H
#define ORRERY_ENGINE_LANE_H

#include "base/buffer.h"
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

/* A recent result of a costly operation. A zeroed one matches nothing. */
typedef struct Memo {
    Value b, c, result;
    uint32_t op;
} Memo;

enum { MEMO_BITS = 8 };

typedef enum FailureKind {
    FAILURE_NONE,
    FAILURE_OF_MODEL,
    FAILURE_OF_MEMORY,
    FAILURE_OF_TIME,
    FAILURE_OF_LANES /* see partition_needs_redo */
} FailureKind;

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
    ARRAY(InitialValue) supplied;   /* for the entity being made */
    ValueArray *buffers;            /* of computed collections, for the present depth of spawns */
    ARRAY(ValueArray) buffer_stack; /* those for every depth so far */
    int64_t selected_element;
    Buffer line;        /* what `print` or `assert` is about to say */
    Handle link_target; /* of the last LINK, or none if that could make no link */
    bool link_is_new;
    int spawn_depth;
    uint32_t interpreted; /* the routine of the present steps, delivery or pass */
    Counters counters;
    int64_t messages_ignored; /* those of the dropped messages that the model means to drop */
    bool pause_requested, interrupted; /* Other threads set these: see flag_is_set. */
    DurationNotes durations;
    LogWriter log;
    RowList rows; /* being searched or sorted */
    SortScratch sort_scratch;
    ValueArray ranked; /* what `order: keyed` is sorting */
    Failure failure;
    Memo *memos; /* by a hash of the operands; NULL if the program has no use for them */
} Lane;

/* Each notes why the run fails, and returns false. */
COLD bool lane_fail(Lane *lane, const char *format, ...) PRINTF_LIKE(2, 3);
COLD bool lane_out_of_memory(Lane *lane);
COLD bool lane_out_of_time(Lane *lane);
/* `name` is the limit's key under `limits`. */
COLD bool lane_exceed_limit(Lane *lane, const char *name, int64_t limit);

/* Reads a flag that another thread may set. Both forms are one plain load. The atomic one is for
 * ThreadSanitizer, and the volatile one lets gcc go on moving other loads out of the loop. */
ALWAYS_INLINE bool flag_is_set(const bool *flag)
{
#ifdef NDEBUG
    return UNLIKELY(*(const volatile bool *)flag);
#else
    return UNLIKELY(__atomic_load_n(flag, __ATOMIC_RELAXED));
#endif
}

/* Fails the run if it has been interrupted. The engine asks between steps and deliveries, and both
 * back ends ask in every loop that may be long, so no model can outlast an interrupt. */
ALWAYS_INLINE bool lane_may_continue(Lane *lane)
{
    if (!flag_is_set(&lane->interrupted))
        return true;
    lane_out_of_time(lane);
    return false;
}

void lane_release(Lane *lane);

#endif
