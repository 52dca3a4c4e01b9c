/* The checked tree as register code. */
#ifndef ORRERY_COMPILE_LOWER_H
#define ORRERY_COMPILE_LOWER_H

#include "compile/tree.h"

/* Sets model->program, in the model's arena, and the `droppable` and `lists_states` of `machines`,
 * which is model->schema.machines. All else in the model must be filled in. */
orr_status lower_program(Model *model, Machine *machines, const Tree *tree, Error *error);

#endif
