/* Decides which phases may run on several lanes. A phase is one machine's steps, one depth of the
 * drain, or one pass over a machine, at turn 0 or for a measure. It may if nothing that it reads of
 * other entities is written in it, and if each of its shared effects can wait for its end.
 *
 * A depth may hold messages of any routes. So a handler is judged against the writes of all
 * handlers, and a depth runs on one lane if it has a message whose handler has an obstacle. */
#ifndef ORRERY_LOWER_PHASES_H
#define ORRERY_LOWER_PHASES_H

#include "model/program.h"

/* Sets Program.obstacles, and each machine's `steps_in_parallel`. It needs the effects. */
orr_status find_phase_obstacles(Model *model, Program *program, MachineProgram *machines,
                                Error *error);

#endif
