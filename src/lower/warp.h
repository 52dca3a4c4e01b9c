/* Decides which partitions Time Warp can run. An event must depend on nothing but its own entity,
 * its message and constants, and must change nothing but that entity, apart from effects that can
 * wait until it is committed. */
#ifndef ORRERY_LOWER_WARP_H
#define ORRERY_LOWER_WARP_H

#include "model/program.h"

/* Sets Program.writes and Program.warp_plans. It needs the effects. */
orr_status plan_time_warp(Model *model, Program *program, Error *error);

#endif
