/* Works out each routine's summary (see model/effects.h) from the finished instructions. */
#ifndef ORRERY_LOWER_EFFECTS_H
#define ORRERY_LOWER_EFFECTS_H

#include "model/program.h"

/* Sets program->effects, in the model's arena, in time linear in the code. The program's code,
 * routines and registers must be final. It fails only for want of memory. */
orr_status summarize_effects(Model *model, Program *program, Error *error);

#endif
