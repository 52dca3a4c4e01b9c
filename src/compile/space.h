/* Continuous spaces: their declarations, the coordinates of machines in them, and the functions
 * that measure and search them. */
#ifndef ORRERY_COMPILE_SPACE_H
#define ORRERY_COMPILE_SPACE_H

#include "compile/check_code.h"
#include "model/space.h"

/* space.c */

extern const char *const AXIS_NAMES[SPACE_MAX_DIMENSIONS];

/* `node` may be NULL. */
orr_status declare_spaces(Checker *c, const YamlNode *node);
/* Reads a machine's `space`, and declares the coordinates that its `fields` leave out. They come
 * first, so that any field's initial value can read them. */
orr_status declare_coordinates(Checker *c, uint32_t machine);
/* The Field.axis of a field that a machine declares. */
uint32_t axis_named(const Checker *c, uint32_t machine, const char *name);
/* Gives those that declare_coordinates added their random initial values, and counts them. */
orr_status scatter_coordinates(Checker *c, uint32_t machine, uint32_t *count);

/* space_call.c */

bool is_space_function(const char *name);
void offer_space_functions(Suggestion *suggestion);
orr_status check_space_call(Checker *c, const Syntax *call, Term *term);

#endif
