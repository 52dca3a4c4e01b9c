/* Works out the footprints of steps and deliveries from the finished instructions. */
#ifndef ORRERY_LOWER_FOOTPRINT_H
#define ORRERY_LOWER_FOOTPRINT_H

#include "model/program.h"

/* `machines` and `routes` are the program's own. It fails only for want of memory. */
orr_status find_footprints(const Model *model, MachineProgram *machines, RouteProgram *routes,
                           Error *error);

#endif
