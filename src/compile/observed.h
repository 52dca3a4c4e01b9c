/* A series's `observed: {table, at, value}`: the data that it is meant to reproduce. */
#ifndef ORRERY_COMPILE_OBSERVED_H
#define ORRERY_COMPILE_OBSERVED_H

#include "compile/checker.h"

orr_status read_observed(Checker *c, const YamlNode *node, Observations *observed);

#endif
