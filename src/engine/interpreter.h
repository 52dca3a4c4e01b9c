/* The interpreter. */
#ifndef ORRERY_ENGINE_INTERPRETER_H
#define ORRERY_ENGINE_INTERPRETER_H

#include "engine/partition.h"

extern const Backend INTERPRETER;

/* One entity's step and the cascade that it starts, between two turns. */
bool interpreter_step_one(Partition *part, uint32_t machine, Handle who);

#endif
