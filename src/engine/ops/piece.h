/* What the pieces of a long routine share in native code: see codegen/long_routine.h. */
#ifndef ORRERY_ENGINE_OPS_PIECE_H
#define ORRERY_ENGINE_OPS_PIECE_H

#include "engine/ops/frame.h"

/* What a piece gives in place of the site at which the routine goes on. */
enum { PIECE_ENDED = -1, PIECE_FAILED = -2 };

/* It outlasts each piece. A call leaves its flow here, and not in a local of the piece: the
 * compiler is slow to join a local's values from hundreds of places. */
typedef struct SharedFrame {
    Frame frame;
    Flow flow; /* the last that was not FLOW_NEXT */
} SharedFrame;

/* Runs from `site` until control leaves the piece. `r` holds the temporaries. */
typedef int64_t Piece(SharedFrame *shared, Value *r, int64_t site);

/* For the pieces of a routine so long that compiling it would be a wait. This takes a third off.
 * GCC may forget its command line's flags under this attribute, so the one that matters is
 * repeated. */
#if __has_attribute(optimize)
#define COMPILED_QUICKLY __attribute__((optimize("O1", "fp-contract=off")))
#else
#define COMPILED_QUICKLY
#endif

/* Defines a function for one operation, with its machine and its constant compiled in. It returns
 * false if the next instruction follows. */
#define DEFINE_CALL(function, name, machine_number, constant)                                      \
    __attribute__((noinline)) static bool function(SharedFrame *shared, Value *a, Value *b,        \
                                                   Value *c, Value *d, uint32_t site)              \
    {                                                                                              \
        Frame frame = piece_frame(shared, &SPEC, machine_number);                                  \
        Flow flow = op_##name(&frame, a, b, c, d, constant, site);                                 \
        return piece_end_call(shared, &frame, flow, site);                                         \
    }

/* Each event has its own constant, so one function takes any. */
#define DEFINE_LOG_EVENT(function, machine_number)                                                 \
    __attribute__((noinline)) static void function(SharedFrame *shared, uint32_t event)            \
    {                                                                                              \
        Frame frame = piece_frame(shared, &SPEC, machine_number);                                  \
        op_LOG_EVENT(&frame, NULL, NULL, NULL, NULL, event, 0);                                    \
    }

/* A copy in which the compiler can see the constants. */
ALWAYS_INLINE Frame piece_frame(const SharedFrame *shared, const Specialization *spec,
                                uint32_t machine)
{
    Frame frame = shared->frame;
    frame.spec = spec;
    frame.machine = machine;
    return frame;
}

ALWAYS_INLINE bool piece_end_call(SharedFrame *shared, const Frame *frame, Flow flow, uint32_t site)
{
    shared->frame.sent = frame->sent;
    shared->frame.sent_to = frame->sent_to;
    shared->frame.sent_for = frame->sent_for;
    shared->frame.iterations = frame->iterations;
    shared->frame.ranged = frame->ranged;
    if (flow == FLOW_NEXT)
        return false;
    if (UNLIKELY(flow == FLOW_FAIL))
        partition_locate_failure(frame->part, site, frame->machine, frame->self);
    shared->flow = flow;
    return true;
}

ALWAYS_INLINE bool run_pieces(SharedFrame *shared, Value *temporaries, Piece *const *pieces,
                              int64_t start, int64_t piece_length)
{
    int64_t site = start;
    while (site >= 0)
        site = pieces[(site - start) / piece_length](shared, temporaries, site);
    return site == PIECE_ENDED;
}

#endif
