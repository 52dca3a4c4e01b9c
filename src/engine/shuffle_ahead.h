/* A shuffle is one thread's work. Where everyone steps in every turn, the next turn's is known
 * already, so one lane can make it while the others step. */
#ifndef ORRERY_ENGINE_SHUFFLE_AHEAD_H
#define ORRERY_ENGINE_SHUFFLE_AHEAD_H

#include "engine/partition.h"

/* Says whether to make one in this phase of the machine's steps, and if so makes room for it. */
bool shuffle_ahead_plan(Partition *part, uint32_t machine);
/* Runs on that lane. */
void shuffle_ahead_make(const Partition *part, uint32_t machine, size_t count);

/* Whether there is one for the present turn. */
bool shuffle_ahead_is_ready(const Partition *part, uint32_t machine);
/* Makes it the machine's list of the due. */
void shuffle_ahead_take(MachineRuntime *runtime);

void shuffle_ahead_free(MachineRuntime *runtime);

#endif
