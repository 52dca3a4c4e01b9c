/* Finds the machines that the engine need not shuffle. */
#ifndef ORRERY_LOWER_ORDER_H
#define ORRERY_LOWER_ORDER_H

#include "model/program.h"

/* Whether the machine's steps leave the same world in any order. That takes a frozen world, and
 * writes that cannot fail and that no list of members records. The program must be finished. */
bool steps_commute(const Model *model, uint32_t machine);

#endif
