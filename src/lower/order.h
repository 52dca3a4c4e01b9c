/* Finds the machines that the engine need not shuffle. */
#ifndef ORRERY_LOWER_ORDER_H
#define ORRERY_LOWER_ORDER_H

#include "model/program.h"

/* Whether the machine's steps leave the same world in any order. None may read what another writes,
 * and no list of members may record the writes. The program must be finished, and its obstacles
 * found. If memory runs out the answer is no, which is always safe. */
bool steps_commute(const Model *model, uint32_t machine);

#endif
