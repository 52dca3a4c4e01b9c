/* The rounding of a float dwell or delay, which keeps the totals that the run may warn of. */
#ifndef ORRERY_ENGINE_OPS_DURATION_H
#define ORRERY_ENGINE_OPS_DURATION_H

#include "engine/ops/number.h"
#include "engine/warp/post.h"

ALWAYS_INLINE void add_rounding(Frame *f, uint32_t duration, double wanted, double given)
{
    if (partition_speculates(f->part, f->spec)) {
        warp_note(f->part->warp_lane, NOTE_ROUNDING, duration, (Value){.f = wanted},
                  (Value){.f = given});
        return;
    }
    f->lane->durations.rounding[duration].wanted += wanted;
    f->lane->durations.rounding[duration].given += given;
}

/* A duration of 0 asks for the shortest that there is, and a negative one has its own warning or
 * failure, so neither counts. Nor does one that outlasts any run. */
OPERATION(ROUND_DURATION)
{
    double wanted = b->f, least = (double)c->i, whole;
    Flow flow;
    if (LIKELY(wanted >= 0.5 && wanted < 0x1p52)) { /* as float_round, with one conversion */
        int64_t turns = (int64_t)(wanted + 0.5);
        whole = (double)turns;
        flow = result_int(a, turns);
    } else {
        whole = durations_round(f->part->model, wanted, least);
        flow = result_whole(f, a, whole);
        if (!(wanted > 0 && wanted <= (double)TURN_MAX))
            return flow;
        whole = whole > least ? whole : least;
    }
    add_rounding(f, k, wanted, whole);
    return flow;
}

#endif
