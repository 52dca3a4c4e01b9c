/* Which of a routine's instructions can run. The lowering leaves some that cannot, such as the
 * dwell of a state that no event of a step leads to. */
#ifndef ORRERY_LOWER_REACH_H
#define ORRERY_LOWER_REACH_H

#include "model/program.h"

typedef enum Reach {
    REACH_EVER,
    REACH_LATE /* once the turn has passed every literal that it is compared with; only a guess */
} Reach;

/* Gives a flag for each instruction of the routine, from its start, which the caller frees. NULL
 * when memory runs out. */
bool *find_reached(const Program *program, const Routine *routine, Reach reach);

#endif
