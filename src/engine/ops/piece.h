/* What the pieces of a long routine share in native code: see codegen/long_routine.h. */
#ifndef ORRERY_ENGINE_OPS_PIECE_H
#define ORRERY_ENGINE_OPS_PIECE_H

#include "engine/ops/frame.h"

/* What a piece gives in place of the site at which the routine goes on. */
enum { PIECE_ENDED = -1, PIECE_FAILED = -2 };

/* Runs from `site` until control leaves the piece. `r` holds the temporaries. */
typedef int64_t Piece(Frame *shared, Value *r, int64_t site);

/* For the pieces of a routine so long that compiling it would be a wait. This takes a third off.
 * GCC may forget its command line's flags under this attribute, so the one that matters is
 * repeated. */
#if __has_attribute(optimize)
#define COMPILED_QUICKLY __attribute__((optimize("O1", "fp-contract=off")))
#else
#define COMPILED_QUICKLY
#endif

/* Defines a function for one operation, with its machine and its constant compiled in. */
#define DEFINE_CALL(function, name, machine_number, constant)                                      \
    __attribute__((noinline)) static Flow function(Frame *shared, Value *a, Value *b, Value *c,    \
                                                   Value *d, uint32_t site)                        \
    {                                                                                              \
        Frame frame = *shared;                                                                     \
        frame.spec = &SPEC;                                                                        \
        frame.machine = machine_number;                                                            \
        Flow flow = op_##name(&frame, a, b, c, d, constant, site);                                 \
        shared->sent = frame.sent;                                                                 \
        shared->sent_to = frame.sent_to;                                                           \
        shared->sent_for = frame.sent_for;                                                         \
        shared->iterations = frame.iterations;                                                     \
        shared->ranged = frame.ranged;                                                             \
        if (UNLIKELY(flow == FLOW_FAIL))                                                           \
            partition_locate_failure(frame.part, site, machine_number, frame.self);                \
        return flow;                                                                               \
    }

ALWAYS_INLINE bool run_pieces(Frame *frame, Value *temporaries, Piece *const *pieces, int64_t start,
                              int64_t piece_length)
{
    int64_t site = start;
    while (site >= 0)
        site = pieces[(site - start) / piece_length](frame, temporaries, site);
    return site == PIECE_ENDED;
}

#endif
