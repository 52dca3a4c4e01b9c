/* The interpreter. */
#ifndef ORRERY_ENGINE_VM_H
#define ORRERY_ENGINE_VM_H

#include "engine/partition.h"

extern const Backend INTERPRETER;

#endif
