/* The lowering, which turns the checked tree (tree.h) into register code (model/program.h). */
#ifndef ORRERY_LOWER_LOWER_H
#define ORRERY_LOWER_LOWER_H

#include "lower/tree.h"

/* Sets model->program, in the model's arena, and the `droppable` and `lists_states` of `machines`,
 * which is model->schema.machines. All else in the model must be filled in. */
orr_status lower_program(Model *model, Machine *machines, const Tree *tree, Error *error);

#endif
