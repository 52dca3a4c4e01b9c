/* A model's Specialization as C source. */
#ifndef ORRERY_CODEGEN_SPECIALIZATION_H
#define ORRERY_CODEGEN_SPECIALIZATION_H

#include "base/buffer.h"
#include "engine/specialization.h"

/* Defines the constant SPEC. It has every number, but no names, events or payload types: those are
 * NULL, so that no text of the user's is ever compiled. */
void specialization_write(const Specialization *spec, Buffer *out);

#endif
