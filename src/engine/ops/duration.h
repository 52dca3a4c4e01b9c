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
 * failure, so neither counts. A negative dwell gives -1 even if it is nearer to 0, for that
 * warning. One that outlasts any run does not count either, and with `time` may be infinite. */
OPERATION(ROUND_DURATION)
{
    double wanted = b->f, whole = float_round(wanted), least = (double)c->i;
    if (UNLIKELY(wanted > (double)TURN_MAX)) {
        if (f->part->model->time.unit)
            whole = 1.5 * (double)TURN_MAX;
    } else if (LIKELY(wanted > 0)) {
        add_rounding(f, k, wanted, whole > least ? whole : least);
    } else if (wanted < 0 && whole == 0) {
        whole = -least;
    }
    return result_whole(f, a, whole);
}

#endif
